//! The checker, from the outside.

mod inputs;
mod refinement;

use passlens_ir::Module;

fn parse(ir: &str) -> Module {
    passlens_ir::parse::parse_module(ir.as_bytes())
        .unwrap_or_else(|error| panic!("{}", error.render("test", ir.as_bytes())))
}
