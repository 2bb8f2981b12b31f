//! The text of `explain`. Decisions come pass by pass and are printed function by function, so they wait
//! in a temporary file once they outgrow a buffer.

use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};

use passlens_explorer::names::{demangled_in, spoken};
use passlens_views::Place;
use passlens_views::why::{Check, Decision, Outcome, WhatIf};
use serde_json::{Value, json};
use tempfile::SpooledTempFile;

const BUFFER: usize = 4 << 20;

pub struct Report {
    is_json: bool,
    /// An error waits for [`Self::write`].
    spool: io::Result<BufWriter<SpooledTempFile>>,
    /// The function's rank, and the start and length of what is said about each step.
    parts: Vec<(usize, u64, usize)>,
}

impl Report {
    pub fn new(is_json: bool) -> Self {
        Report { is_json, spool: Ok(BufWriter::new(SpooledTempFile::new(BUFFER))), parts: Vec::new() }
    }

    pub fn add(&mut self, rank: usize, text: Vec<u8>) {
        let (Ok(spool), [_, ..]) = (&mut self.spool, &text[..]) else { return };
        let start = self.parts.last().map_or(0, |&(_, start, length)| start + length as u64);
        self.parts.push((rank, start, text.len()));
        if let Err(error) = spool.write_all(&text) {
            self.spool = Err(error);
        }
    }

    pub fn write(mut self, out: &mut impl Write) -> io::Result<()> {
        let (start, between, end, nothing) = if self.is_json {
            ("[\n", ",\n", "\n]\n", "[]")
        } else {
            ("", "\n", "", "The passes found nothing to decide.")
        };
        let (mut spool, mut text) = (self.spool?.into_inner()?, Vec::new());
        if self.parts.is_empty() {
            return writeln!(out, "{nothing}");
        }
        self.parts.sort();
        for (index, (_, offset, length)) in self.parts.into_iter().enumerate() {
            text.resize(length, 0);
            spool.seek(SeekFrom::Start(offset))?;
            spool.read_exact(&mut text)?;
            out.write_all(if index == 0 { start } else { between }.as_bytes())?;
            out.write_all(&text)?;
        }
        out.write_all(end.as_bytes())
    }
}

/// What is said about one step of one function. `what_ifs` are in the order of their decisions.
pub fn words(
    is_json: bool,
    pass: &str,
    place: &Place,
    decisions: &[Decision],
    what_ifs: &[WhatIf],
) -> Vec<u8> {
    let entries = decisions.iter().map(|decision| {
        let [start, end] =
            [0, 1].map(|more| what_ifs.partition_point(|it| it.decision < decision.index + more));
        Entry { place, pass, decision, what_ifs: &what_ifs[start..end] }
    });
    let mut text = Vec::new();
    let written = match decisions {
        [] => Ok(()),
        _ if is_json => write_json(&mut text, entries),
        _ => write_text(&mut text, place, pass, entries),
    };
    written.expect("a vector takes any text");
    text
}

struct Entry<'a> {
    place: &'a Place,
    pass: &'a str,
    decision: &'a Decision,
    what_ifs: &'a [WhatIf],
}

/// The members of an array, without its brackets.
fn write_json<'a>(out: &mut Vec<u8>, entries: impl Iterator<Item = Entry<'a>>) -> io::Result<()> {
    let array = format!("{:#}", entries.map(Entry::into_json).collect::<Value>());
    out.write_all(array.trim_start_matches("[\n").trim_end_matches("\n]").as_bytes())
}

fn write_text<'a>(
    out: &mut Vec<u8>,
    place: &Place,
    pass: &str,
    mut entries: impl Iterator<Item = Entry<'a>>,
) -> io::Result<()> {
    let mut text = Vec::new();
    entries.try_for_each(|entry| entry.write(&mut text))?;
    let text = demangled_in(str::from_utf8(&text).expect("it is made of strings"));
    write!(out, "{}, step {}: {pass}\n{text}", spoken(&place.function), place.step)
}

impl Entry<'_> {
    fn into_json(self) -> Value {
        let check = |Check { outcome, claim, evidence }: &Check| json!({ "outcome": outcome, "claim": claim.to_string(), "evidence": evidence.to_string() });
        let what_if =
            |it: &WhatIf| json!({ "premise": it.premise.to_string(), "result": it.result.to_string() });
        let source = self.decision.source.as_ref();
        json!({
            "function": self.place.function,
            "step": self.place.step,
            "pass": self.pass,
            "verdict": self.decision.ruling,
            "headline": self.decision.headline.to_string(),
            "file": source.map(|it| &it.file),
            "line": source.map(|it| it.line),
            "subject": self.decision.subject,
            "instruction": self.decision.instruction,
            "blockers": self.decision.blockers,
            "checks": self.decision.checks.iter().map(check).collect::<Value>(),
            "what_if": self.what_ifs.iter().map(what_if).collect::<Value>(),
        })
    }

    fn write(self, out: &mut Vec<u8>) -> io::Result<()> {
        let Entry { decision, what_ifs, .. } = self;
        let source = decision.source.as_ref().map(|source| format!(" ({source})")).unwrap_or_default();
        writeln!(out, "  {}: {}{source}", decision.ruling.label(), decision.headline)?;
        for line in decision.instruction.iter().flat_map(|text| text.lines()) {
            writeln!(out, "    | {line}")?;
        }
        for Check { outcome, claim, evidence } in &decision.checks {
            let answer = match outcome {
                Outcome::Held => "yes",
                Outcome::Failed => "NO ",
                Outcome::NotChecked => "-  ",
            };
            writeln!(out, "    {answer} {claim}{}{evidence}", if evidence.0.is_empty() { "" } else { ": " })?;
        }
        what_ifs.iter().try_for_each(|it| writeln!(out, "    what if {}? Then {}", it.premise, it.result))
    }
}
