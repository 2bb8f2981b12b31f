//! The `check` command.

use crate::failure::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self) -> Outcome {
        match self {}
    }
}

/// The flags of `opt` that check each pass.
#[derive(clap::Args)]
pub struct EachPass {}

impl EachPass {
    pub fn is_on(&self) -> bool {
        false
    }

    pub fn check(
        &self,
        _pass: &str,
        _before: &passlens_ir::Module,
        _after: &passlens_ir::Module,
    ) -> Result<(), crate::failure::Failure> {
        Ok(())
    }
}
