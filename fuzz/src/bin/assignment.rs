#![no_main]

passlens_fuzz::target!(assignment);
