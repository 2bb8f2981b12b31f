//! Tests of the text form: reading, printing, verifying, upgrading and repairing.

mod errors;
mod limits;
mod mutation;
mod patches;
mod printing;
mod reading;
mod repair;
mod shortcuts;
mod upgrade;

use passlens_ir::Module;
use passlens_ir::parse::parse_module;
use passlens_ir::print::module_to_string;

/// Modules that use all of the syntax between them, spelled as the printer spells it.
const MODULES: [&str; 3] = [
    include_str!("modules/globals.ll"),
    include_str!("modules/instructions.ll"),
    include_str!("modules/debug.ll"),
];

fn parsed(text: impl AsRef<[u8]>) -> Module {
    let text = text.as_ref();
    parse_module(text).unwrap_or_else(|error| panic!("{}", error.render("test.ll", text)))
}

fn reprinted(text: impl AsRef<[u8]>) -> String {
    module_to_string(&parsed(text))
}

/// The message, and the text that the error points at.
fn error(text: &str) -> (String, &str) {
    let Err(error) = parse_module(text.as_bytes()) else { panic!("this was accepted:\n{text}") };
    (error.message, &text[error.span])
}
