//! Repairs a pasted text.

use passlens_ir::repair::{RunLine, repair, run_line};
use passlens_passes::parse_pipeline;
use passlens_views::repair::{Repair, Request, Response};
use passlens_views::{Input, Problem};

/// The pipeline of a lit test, as far as passlens has its passes.
pub fn lit_pipeline(source: &[u8]) -> Option<RunLine> {
    run_line(source, |pass| parse_pipeline(pass).is_ok())
}

pub(crate) fn answer(input: &Input, Request::Repair(query): Request) -> Result<Response, Problem> {
    let repaired = repair(input.ir.as_bytes(), query.dump.unwrap_or(usize::MAX));
    let lit = lit_pipeline(&repaired.text).unwrap_or_default();
    let text = String::from_utf8_lossy(&repaired.text);
    Ok(Response::Repair(Repair {
        ir: (text != *input.ir).then(|| text.into_owned()),
        passes: lit.pipeline().filter(|passes| *passes != input.passes),
        notes: [repaired.repairs, lit.notes(), repaired.warnings].concat(),
        dumps: repaired.choices,
    }))
}
