//! Simplification of instructions.
