//! What the steps of a log come to, for people and as JSON.

use passlens_explorer::bisect::{Culprit, Findings, Undecided};
use serde_json::{Value, json};

use crate::check::{COUNTEREXAMPLE, INCONCLUSIVE, report};

pub fn status(findings: &Findings) -> u8 {
    match findings.culprit {
        Some(_) => COUNTEREXAMPLE,
        None if findings.undecided > 0 || findings.shortfall.is_some() => INCONCLUSIVE,
        None => 0,
    }
}

pub fn text(findings: &Findings) -> String {
    let (steps, undecided) = (counted(findings.steps), findings.undecided);
    let mut lines = match (&findings.culprit, &findings.shortfall) {
        (Some(Culprit { run, function, verdict }), _) => vec![
            format!("first bad pass: {}", run.name),
            format!("step {}: {} on {}", findings.steps, run.pass, run.unit),
            report(&run.before.name_of(*function), verdict),
        ],
        (_, Some(why)) => vec![format!("inconclusive: {why}"), format!("no bad pass found in {steps}")],
        _ if undecided > 0 => vec![format!("inconclusive: no bad pass found in {steps}")],
        _ => vec![format!("no bad pass found in {steps}")],
    };
    if findings.culprit.is_none() && findings.proved > 0 {
        lines.push(format!("{} proved for all inputs", counted(findings.proved)));
    }
    if status(findings) == 0 && findings.partly_shown > 0 {
        lines.push(format!(
            "{} judged together with others or without metadata; \
                 -print-after-all -print-module-scope has all of each",
            counted(findings.partly_shown)
        ));
    }
    let when = if findings.culprit.is_some() { " before it" } else { "" };
    lines.extend((undecided > 0).then(|| format!("{}{when} could not be judged:", counted(undecided))));
    let listed = findings.listed.iter();
    lines.extend(listed.map(|it| format!("  step {}, {} on {}: {}", it.step, it.pass, it.unit, it.reason)));
    let unlisted = undecided - findings.listed.len() as u64;
    lines.extend((unlisted > 0).then(|| format!("  and {unlisted} more")));
    lines.join("\n")
}

pub fn json(findings: &Findings) -> Value {
    let culprit = findings.culprit.as_ref().map(|Culprit { run, function, verdict }| {
            let function = run.before.name_of(*function);
            json!({ "step": findings.steps, "pass": run.name, "unit": run.unit, "function": function, "result": verdict })
        });
    let entry =
        |it: &Undecided| json!({ "step": it.step, "pass": it.pass, "unit": it.unit, "reason": it.reason });
    json!({
        "status": status(findings),
        "first_bad_pass": culprit,
        "steps": findings.steps,
        "proved_steps": findings.proved,
        "partly_shown_steps": findings.partly_shown,
        "undecided_steps": findings.undecided,
        "undecided": findings.listed.iter().map(entry).collect::<Vec<_>>(),
        "shortfall": findings.shortfall,
    })
}

fn counted(steps: u64) -> String {
    format!("{steps} {}", if steps == 1 { "step" } else { "steps" })
}
