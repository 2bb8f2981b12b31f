//! What `--function` names.

use passlens_explorer::names;
use passlens_ir::{GlobalId, Module};

use crate::failure::Failure;

/// `wanted` is a symbol, a demangled name, or a part of just one name.
pub fn among(symbols: &[String], wanted: &str, file: &str) -> Result<String, Failure> {
    let symbol = names::find_function(symbols, wanted);
    symbol.map(String::from).map_err(|why| Failure::new(format!("{file} {why}")))
}

pub fn in_module(module: &Module, wanted: &str, file: &str) -> Result<GlobalId, Failure> {
    let symbols: Vec<String> = module.functions().map(|func| module.name_of(func.id()).into()).collect();
    Ok(module.find_global(&among(&symbols, wanted, file)?).expect("the module has that name"))
}
