//! A script's own reasons, in which the names of the IR become references.

use monty_types::MontyObject;
use passlens_ir::{Function, Module};
use passlens_passes::{Check, Explanation, Prose, Reason, Ruling, Status, prose};

use super::{Mirror, wrong_arguments};
use crate::interpreter::Refusal;

const MAX_TEXT_BYTES: usize = 1_000;
const MAX_CHECKS: usize = 32;

/// The `why` and the `checks` of one call.
pub struct Grounds {
    why: Prose,
    checks: Vec<Check>,
}

pub struct Said(Explanation);

impl Grounds {
    pub fn read(mirror: &Mirror, why: &str, checks: &[MontyObject]) -> Result<Grounds, Refusal> {
        if checks.len() > MAX_CHECKS {
            return Err(format!("a reason may have at most {MAX_CHECKS} checks").into());
        }
        let check = |pair: &MontyObject| {
            let MontyObject::Tuple(pair) = pair else { return None };
            let [MontyObject::String(claim), MontyObject::Bool(holds)] = &pair[..] else { return None };
            let status = if *holds { Status::Held } else { Status::Failed };
            Some(Check { status, claim: linked(mirror, claim), evidence: Prose::default() })
        };
        let checks = checks.iter().map(check).collect::<Option<_>>().ok_or_else(wrong_arguments)?;
        Ok(Grounds { why: linked(mirror, why), checks })
    }

    pub fn for_ruling(self, ruling: Ruling, headline: Prose) -> Said {
        let headline = if self.why.0.is_empty() { headline } else { prose!("{}: {}", headline, self.why) };
        Said(Explanation { checks: self.checks, ..Explanation::new(ruling, headline) })
    }
}

fn linked(mirror: &Mirror, text: &str) -> Prose {
    let (mut rest, mut spans) = (&text[..text.floor_char_boundary(MAX_TEXT_BYTES)], Vec::new());
    while !rest.is_empty() {
        let is_sigil = |c: char| c == '%' || c == '@';
        let ends_piece = |c: char| match rest.starts_with(is_sigil) {
            true => !c.is_alphanumeric() && !"._-$".contains(c),
            false => is_sigil(c),
        };
        let end = rest.char_indices().skip(1).find(|&(_, c)| ends_piece(c)).map_or(rest.len(), |(at, _)| at);
        // A name may end a sentence.
        let named = [&rest[..end], rest[..end].trim_end_matches('.')]
            .into_iter()
            .find_map(|name| Some((name.len(), mirror.named.get(name)?.clone())));
        let (length, span) = named.unwrap_or_else(|| (end, rest[..end].to_owned().into()));
        spans.push(span);
        rest = &rest[length..];
    }
    Prose(spans)
}

impl AsRef<str> for Said {
    fn as_ref(&self) -> &str {
        if self.0.ruling == Ruling::Done { "Edited" } else { "Refused" }
    }
}

impl Reason for Said {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        self.0.clone()
    }
}
