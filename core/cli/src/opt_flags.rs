//! Lets long options be written with one dash, as LLVM's tools have them.

use std::ffi::OsString;

use crate::failure::Failure;

/// Turns `-passes=licm` into `--passes=licm`, for each long option of the chosen command.
pub fn respell(
    arguments: impl Iterator<Item = OsString>,
    cli: &clap::Command,
) -> Result<Vec<OsString>, Failure> {
    let mut arguments: Vec<OsString> = arguments.collect();
    let Some(command) = arguments.get(1).and_then(|name| cli.find_subcommand(name)) else {
        return Ok(arguments);
    };
    let is_long = |name: &str| {
        name == "help" || command.get_arguments().any(|argument| argument.get_long() == Some(name))
    };
    for argument in arguments.iter_mut().skip(2).take_while(|argument| *argument != "--") {
        let Some(flag) = argument.to_str().and_then(|text| text.strip_prefix('-')) else { continue };
        let name = flag.split('=').next().unwrap_or(flag);
        if is_long(name) {
            *argument = format!("--{flag}").into();
        } else if passlens_passes::find_pass(name).is_some() {
            return Err(Failure::new(format!(
                "`-{name}` is the old way to name a pass; write `-passes={name}`"
            )));
        } else if name.len() > 2 && name.starts_with(char::is_alphabetic) && !name.starts_with('o') {
            // Otherwise it would be read as a bundle of one-letter flags, and the first of them blamed.
            *argument = format!("--{flag}").into();
        }
    }
    Ok(arguments)
}
