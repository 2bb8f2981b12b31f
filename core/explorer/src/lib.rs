//! Runs a passlens pipeline, keeps its snapshots and builds views of them.
