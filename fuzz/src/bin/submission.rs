#![no_main]

passlens_fuzz::target!(submission);
