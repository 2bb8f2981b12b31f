//! Analyses for passlens, each answer with its witness.
