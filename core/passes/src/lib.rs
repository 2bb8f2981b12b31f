//! Optimization passes for passlens, and the reasons for what they do.
