//! The x86-64 backend of passlens.
