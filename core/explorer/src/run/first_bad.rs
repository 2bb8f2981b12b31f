//! The first bad pass of a log, as a place to open and a report.

use passlens_views::Problem;
use passlens_views::run::{Bisection, Culprit, grouped};

use crate::bisect::{self, Findings, Judge};
use crate::export::llvm_flags;
use crate::{Session, names, report};

pub(super) fn search(session: &Session, base_url: &str) -> Result<Bisection, Problem> {
    let log = session.log.as_ref().ok_or_else(|| Problem::new("The input is not a log."))?;
    let (mut judge, mut findings) = (Judge::new(super::PAGE_OPTIONS, None, None), Findings::default());
    let mut replay = log.runs();
    for (index, run) in replay.by_ref().enumerate() {
        log.report_progress();
        findings.add(run, &mut judge);
        if let Some(found) = &findings.culprit {
            let culprit = culprit(session, found, index, base_url)?;
            let summary = format!(
                "The first bad pass is `{}`, in `{}`.",
                found.run.name,
                names::spoken(&culprit.function)
            );
            return Ok(Bisection { summary: summary + &doubts(&findings), culprit: Some(culprit) });
        }
    }
    findings.end(replay.ending(), replay.unseen());
    let mut summary =
        format!("No bad pass was found. Steps that changed the IR: {}.", grouped(findings.steps));
    summary.extend(findings.shortfall.iter().map(|why| format!(" But {why}.")));
    Ok(Bisection { summary: summary + &doubts(&findings), culprit: None })
}

fn doubts(findings: &Findings) -> String {
    findings.listed.first().map_or_else(String::new, |first| {
        let count = grouped(findings.undecided);
        format!(" Steps that could not be judged: {count}, first `{}` ({}).", first.pass, first.reason)
    })
}

/// `index` is that of the culprit's run among all runs of the log.
fn culprit(
    session: &Session,
    found: &bisect::Culprit,
    index: usize,
    base_url: &str,
) -> Result<Culprit, Problem> {
    let bisect::Culprit { run, function, verdict } = found;
    let (name, example) = (run.before.name_of(*function), verdict.counterexample().expect("it is to blame"));
    let timeline = session.timeline(&name)?;
    let step =
        timeline.steps.iter().rposition(|step| step.logged.as_ref().is_some_and(|it| it.index <= index));
    Ok(Culprit {
        function: name.into(),
        step: step.unwrap_or(0),
        input: example.input.clone(),
        report: report::of_pair(
            &run.before,
            &run.after,
            *function,
            &run.name,
            &llvm_flags(session.input()),
            example,
            base_url,
        ),
    })
}
