//! Repairs a pasted text.

use passlens_ir::parse::parse_module;
use passlens_ir::repair::{RunLine, repair_knowing, run_line};
use passlens_passes::parse_pipeline;
use passlens_views::repair::{Command, Repair, Request, Response};
use passlens_views::{Input, Problem, pair_text};

use crate::session::is_log;
use crate::{IS_WHOLE, Session, has_pair, too_small};

/// The pipeline of a lit test, as far as passlens has its passes.
pub fn lit_pipeline(source: &[u8]) -> Option<RunLine> {
    run_line(source, |pass| parse_pipeline(pass).is_ok())
}

/// Whether the text is a module with `@src` and `@tgt`.
pub fn is_pair(text: &str) -> bool {
    text.contains("@tgt") && parse_module(text.as_bytes()).is_ok_and(|module| has_pair(&module))
}

/// Two whole modules, one after the other, as a pair.
fn two_modules(text: &str) -> Option<String> {
    let second = ["; ModuleID = ", "source_filename = "].into_iter().find_map(|opening| {
        let starts_line = |&at: &usize| at == 0 || text[..at].ends_with('\n');
        let starts: Vec<usize> =
            text.match_indices(opening).map(|(at, _)| at).filter(starts_line).take(3).collect();
        (starts.len() == 2).then(|| starts[1])
    })?;
    let (before, after) = text.split_at(second);
    [before, after]
        .iter()
        .all(|it| parse_module(it.as_bytes()).is_ok())
        .then(|| pair_text("change", "[module]", before, after))
}

/// `session` is the latest. If it has read this text, a second copy of a large module is spared.
pub(crate) fn answer(
    input: &Input,
    session: Option<&Session>,
    Request::Repair(query): Request,
) -> Result<Response, Problem> {
    if !IS_WHOLE {
        return too_small();
    } else if is_log(&input.ir) {
        return Ok(Response::Repair(Repair::default()));
    } else if let Some(pair) = two_modules(input.ir.trim_start_matches('\u{feff}')) {
        let notes = vec!["The text is two modules. They are the two sides of one step.".into()];
        return Ok(Response::Repair(Repair { ir: Some(pair), notes, ..Repair::default() }));
    }
    let is_read = session.is_some_and(|it| it.log.is_none() && it.input().ir == input.ir);
    let is_valid = || is_read || parse_module(input.ir.as_bytes()).is_ok();
    let repaired = repair_knowing(input.ir.as_bytes(), query.dump.unwrap_or(usize::MAX), is_valid);
    let text = String::from_utf8_lossy(&repaired.text);
    let lit = lit_pipeline(&repaired.text);
    let is_pair = lit.is_none() && is_pair(&text);
    let command = lit.as_ref().map(|lit| Command {
        passes: lit.as_written.clone(),
        flags: lit.flags.join(" "),
        is_beyond_us: !lit.lacking.is_empty() || lit.passes.iter().any(|pass| pass.starts_with("default")),
    });
    let lit = lit.unwrap_or_default();
    let of_pair =
        is_pair.then(|| "`@src` and `@tgt` are the two sides of one step, so no pass runs.".to_owned());
    Ok(Response::Repair(Repair {
        ir: (text != *input.ir).then(|| text.into_owned()),
        passes: lit.pipeline().or(is_pair.then(String::new)).filter(|passes| *passes != input.passes),
        notes: [repaired.repairs, lit.notes(), Vec::from_iter(of_pair), repaired.warnings].concat(),
        dumps: repaired.choices,
        command,
    }))
}
