//! The lines such as `*** IR Dump After LICMPass on f ***`.

use crate::names;
use crate::text::starts_with_any;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Moment {
    /// The IR as it is between two passes: at the start, at the end, or around a pass manager.
    Between,
    Before,
    After,
    /// After a pass that changed nothing.
    Unchanged,
    /// After a pass whose result is not printed, since it deleted its loop or is filtered out.
    Unprinted,
    /// Whatever follows is of no interest, such as machine code.
    Skipped,
}

/// What a pass runs on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    Module,
    /// Functions that call each other.
    Cycle(Vec<String>),
    Function(String),
    /// A loop in the function of the pass before.
    Loop,
    /// The legacy pass manager leaves it to the dump.
    Untold,
}

#[derive(Clone, Debug)]
pub(crate) struct Banner {
    pub moment: Moment,
    pub pass: String,
    pub unit: String,
    pub scope: Scope,
    /// Whether it is from `-print-after-all` or the legacy pass manager, which print what has not changed too.
    pub is_comment: bool,
}

impl Banner {
    pub fn bare(moment: Moment) -> Self {
        Self { moment, pass: String::new(), unit: String::new(), scope: Scope::Module, is_comment: false }
    }

    /// The banner that the line starts with, and the rest of the line.
    pub fn of(line: &[u8]) -> Option<(Self, &[u8])> {
        if line.starts_with(b"# *** IR ") {
            return Some((Self::bare(Moment::Skipped), &[]));
        } else if !starts_with_any(line, &["*** IR ", "; *** IR "]) {
            return None;
        }
        let is_comment = line[0] == b';';
        let line = &line[if is_comment { "; *** IR " } else { "*** IR " }.len()..];
        let end = line.windows(4).position(|window| window == b" ***")?;
        let (title, rest) = (String::from_utf8_lossy(&line[..end]), &line[end + 4..]);
        let mut banner = Self { is_comment, ..Self::titled(&title)? };
        // Under `-print-module-scope` the legacy pass manager names the unit after the banner.
        let note = String::from_utf8_lossy(rest.trim_ascii());
        let noted = |start| note.strip_prefix(start)?.strip_suffix(')');
        if let Some(function) = noted("(function: ") {
            (banner.unit, banner.scope) = (function.into(), Scope::Function(function.into()));
        } else if let Some(header) = noted("(loop: ") {
            (banner.unit, banner.scope) = (format!("loop {header}"), Scope::Loop);
        }
        Some((banner, if starts_with_any(rest, &["; ", "define ", "declare "]) { rest } else { &[] }))
    }

    fn titled(title: &str) -> Option<Self> {
        const FORMS: &[(&str, &str, Moment)] = &[
            ("Dump At Start", "", Moment::Between),
            ("Dump Before ", "", Moment::Before),
            ("Dump After ", " omitted because no change", Moment::Unchanged),
            ("Dump After ", " filtered out", Moment::Unprinted),
            ("Dump After ", " (invalidated)", Moment::After),
            ("Dump After ", "", Moment::After),
            ("Deleted After ", "", Moment::Unprinted),
            ("Pass ", " invalidated", Moment::Unprinted),
            ("Pass ", " ignored", Moment::Skipped),
        ];
        let (subject, moment) = FORMS.iter().find_map(|&(start, end, moment)| {
            Some((title.strip_prefix(start)?.strip_suffix(end)?, moment))
        })?;
        let is_legacy = subject.ends_with(')') && !subject.contains(" on (");
        let (pass, unit) = subject.split_once(" on ").filter(|_| !is_legacy).unwrap_or((subject, ""));
        // `-print-pass-numbers` gives `12-LICMPass`.
        let numbered = pass.split_once('-').filter(|(number, _)| number.parse::<u64>().is_ok());
        let pass = numbered.map_or(pass, |(_, pass)| pass);
        let is_machine_pass = !unit.is_empty() && pass.contains(' ') && !pass.contains(['<', ':']);
        let moment = match moment {
            _ if is_machine_pass => Moment::Skipped,
            Moment::Before | Moment::After if names::only_runs_others(pass) => Moment::Between,
            _ if names::only_runs_others(pass) => Moment::Skipped,
            moment => moment,
        };
        Some(Self { pass: pass.into(), unit: unit.into(), scope: scope(pass, unit), ..Self::bare(moment) })
    }
}

fn scope(pass: &str, unit: &str) -> Scope {
    let cycle = unit.strip_prefix('(').and_then(|unit| unit.strip_suffix(')'));
    match (unit, cycle, unit.split_once(" in function ")) {
        ("[module]", ..) => Scope::Module,
        (_, Some(functions), _) => Scope::Cycle(functions.split(", ").map(String::from).collect()),
        (.., Some((_, function))) if unit.starts_with("loop ") => Scope::Function(function.into()),
        _ if names::runs_on_loops(pass) || unit == "<unnamed loop>" || unit.contains("Loop at depth ") => {
            Scope::Loop
        }
        ("", ..) => Scope::Untold,
        _ => Scope::Function(unit.into()),
    }
}
