//! Lets long options be written with one dash, as LLVM's tools have them.

use std::ffi::{OsStr, OsString};

use crate::failure::Failure;

/// Turns `-passes=licm` into `--passes=licm`. An unknown word gets two dashes as well, and so is reported
/// whole: `-opt-disable` is never `-o pt-disable`.
pub fn respell(
    arguments: impl Iterator<Item = OsString>,
    cli: &clap::Command,
) -> Result<Vec<OsString>, Failure> {
    let mut arguments: Vec<OsString> = arguments.collect();
    let Some(command) = arguments.get(1).and_then(|name| cli.find_subcommand(name)) else {
        return Ok(arguments);
    };
    let option = |name: &str| command.get_arguments().find(|argument| argument.get_long() == Some(name));
    for argument in arguments.iter_mut().skip(2).take_while(|argument| *argument != "--") {
        let text = argument.to_string_lossy().into_owned();
        let Some(flag) = text.strip_prefix('-') else { continue };
        let name = flag.split('=').next().unwrap_or(flag);
        let is_level = matches!(name.as_bytes(), [b'O', _]);
        if name.len() > 1 && name.starts_with(char::is_alphabetic) && !is_level {
            if option(name).is_none() && passlens_passes::find_pass(name).is_some() {
                return Err(Failure::new(format!(
                    "`-{name}` is the old way to name a pass; write `-passes={name}`"
                )));
            }
            *argument = [OsStr::new("-"), argument].into_iter().collect();
        }
        // Values such as `-inf` follow.
        if option(name.trim_start_matches('-')).is_some_and(clap::Arg::is_allow_hyphen_values_set) {
            break;
        }
    }
    Ok(arguments)
}
