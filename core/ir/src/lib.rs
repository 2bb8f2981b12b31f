//! LLVM IR for passlens: data structures, parser, printer and verifier.
