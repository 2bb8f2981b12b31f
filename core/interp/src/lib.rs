//! An LLVM IR interpreter and refinement checker for passlens.
