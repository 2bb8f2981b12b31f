//! The log of `-print-changed=diff`: a module, and then for each pass a diff of the blocks of a function.
//!
//! The diffs have no `define` line, so they are replayed on the module at the start.

use std::collections::BTreeSet;
use std::hash::Hasher;

use rustc_hash::FxHashMap;

use super::Repaired;
use super::diffs::unified;
use super::entries::starts_function;
use super::excerpts::{Section, sections};
use super::references::without_nodes;
use super::text::{contains, edited, lines, starts_with_any, tokens};
use crate::parse::lexer::{Kind, unescape};

struct Function {
    /// All since the function before it, up to and including the `define` line.
    head: Vec<u8>,
    body: Vec<u8>,
    fingerprint: u64,
}

#[derive(Default)]
struct Replay {
    functions: Vec<Function>,
    by_name: FxHashMap<Vec<u8>, usize>,
    tail: Vec<u8>,
    /// The function to try first for the next diff.
    cursor: usize,
    has_lost_change: bool,
    has_lost_references: bool,
}

pub(super) fn is_change_log(text: &[u8]) -> bool {
    lines(text).any(|line| line.starts_with(b"*** IR Dump After "))
        && sections(text).iter().any(Section::is_diff)
}

/// `-print-changed=diff-quiet` prints no module.
pub(super) fn has_module(text: &[u8]) -> bool {
    sections(text).iter().any(Section::is_module)
}

impl Section<'_> {
    fn is_diff(&self) -> bool {
        self.lines.iter().any(|line| starts_with_any(line, &["+  ", "-  "]))
            && !self.lines.iter().any(|line| contains(line, "define "))
    }

    fn is_module(&self) -> bool {
        self.lines.iter().any(|line| starts_function(line))
    }

    /// A pass over a module, or over a part of the call graph, lists all functions under its banner.
    fn is_listed(&self) -> bool {
        self.title.starts_with("IR for function")
    }
}

impl Repaired {
    /// Takes the module as it is after the pass at index `choice`, or else at the end.
    pub(super) fn replay_changes(&mut self, choice: usize) {
        let log = std::mem::take(&mut self.text);
        let sections = sections(&log);
        let from_first_module =
            &sections[sections.iter().take_while(|section| !section.is_module()).count()..];
        let passes: Vec<_> = from_first_module.chunk_by(|_, next| next.is_listed()).collect();
        let is_choice =
            |pass: &[Section]| pass.iter().any(|section| section.is_diff() || section.is_module());
        let choices: Vec<_> = (0..passes.len()).filter(|&index| is_choice(passes[index])).collect();
        let Some(&chosen) = choices.get(choice).or(choices.last()) else { return self.text = log.clone() };
        let mut replay = Replay::default();
        passes[..=chosen].iter().for_each(|pass| replay.pass(pass));
        self.choices = choices.iter().map(|&index| passes[index][0].title.clone()).collect();
        self.choices.truncate(if choices.len() > 1 { choices.len() } else { 0 });
        self.repairs
            .push("Replayed the diffs of `-print-changed` on the module at the start of the log.".to_owned());
        let warnings = [
            (
                !passes[chosen][0].is_module(),
                "The diffs show only blocks, so globals, parameters and the attributes of functions are as at the start.",
            ),
            (
                replay.has_lost_references,
                "The diffs number metadata and attribute groups in their own way, so the changed functions lose them, and passes may do less.",
            ),
            (replay.has_lost_change, "A diff fits no function of the module, so it is left out."),
        ];
        self.warnings
            .extend(warnings.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text.to_owned()));
        self.text = replay.module();
    }
}

impl Replay {
    fn of_module(lines: &[&[u8]]) -> Self {
        let (mut replay, mut rest) = (Self::default(), lines.iter());
        while let Some(line) = rest.next() {
            replay.tail.extend_from_slice(line);
            if starts_function(line) {
                let name = tokens(line).into_iter().find(|token| token.kind == Kind::Global);
                let name = name.map(|name| unescape(&line[name.span.range()][1..]).into_owned());
                replay.by_name.insert(name.unwrap_or_default(), replay.functions.len());
                let body: Vec<u8> = rest
                    .by_ref()
                    .take_while(|line| !line.starts_with(b"}"))
                    .copied()
                    .flatten()
                    .copied()
                    .collect();
                let (head, fingerprint) = (std::mem::take(&mut replay.tail), fingerprint(&body));
                replay.functions.push(Function { head, body, fingerprint });
            }
        }
        replay
    }

    fn pass(&mut self, sections: &[Section]) {
        if sections[0].is_module() {
            return *self = Self::of_module(&sections[0].lines);
        }
        // A loop pass of LLVM before 20 names only its loop. It follows a pass that named the function.
        let subject = sections[0].title.rsplit_once(" in function ").or(sections[0].title.split_once(" on "));
        let name = subject.map(|(_, name)| name.trim_end_matches(" omitted because no change"));
        let named = name.and_then(|name| self.by_name.get(name.as_bytes()).copied());
        self.cursor = if sections.len() > 1 { 0 } else { named.unwrap_or(self.cursor) };
        for section in sections.iter().filter(|section| section.is_listed() || section.is_diff()) {
            let old_lines = section.lines.iter().filter(|line| !line.starts_with(b"+"));
            let old: Vec<u8> =
                old_lines.flat_map(|line| line.strip_prefix(b"-").unwrap_or(line)).copied().collect();
            let found = self.find(fingerprint(&old)).or(named.filter(|_| !section.is_listed()));
            match found {
                Some(index) if section.is_diff() => self.set_body(index, &unified(&section.lines, 1, None)),
                Some(_) => {}
                None => self.has_lost_change |= section.is_diff(),
            }
            self.cursor = found.map_or(self.cursor, |index| index + usize::from(section.is_listed()));
        }
    }

    fn find(&self, fingerprint: u64) -> Option<usize> {
        let mut from_cursor = (self.cursor..self.functions.len()).chain(0..self.cursor);
        from_cursor.find(|&index| self.functions[index].fingerprint == fingerprint)
    }

    fn set_body(&mut self, index: usize, body: &[u8]) {
        let function = &mut self.functions[index];
        function.body = without_references(body);
        function.fingerprint = fingerprint(body);
        self.has_lost_references |= function.body != body;
        // A function with debug information needs it on its calls too.
        let start = function.head.len() - lines(&function.head).next_back().map_or(0, <[u8]>::len);
        let header = without_nodes(&function.head.split_off(start), |_| true, &mut BTreeSet::new());
        function.head.extend(header);
    }

    /// A function that has lost all its blocks was deleted.
    fn module(self) -> Vec<u8> {
        let mut text = Vec::new();
        for Function { head, body, .. } in self.functions {
            match body.trim_ascii() {
                [] => text.extend(lines(&head).filter(|line| !starts_function(line)).flatten()),
                _ => text.extend([&head[..], body.trim_ascii_end(), b"\n}\n"].concat()),
            }
        }
        [text, self.tail].concat()
    }
}

fn without_references(body: &[u8]) -> Vec<u8> {
    let plain_line = |line| {
        let line = without_nodes(line, |_| true, &mut BTreeSet::new());
        let groups = tokens(&line).into_iter().filter(|token| token.kind == Kind::AttributeGroup);
        edited(&line, groups.map(|group| (group.span.range(), "")))
    };
    lines(body).flat_map(plain_line).collect()
}

/// The same for all orders of the lines, since a diff puts deleted blocks where it likes.
fn fingerprint(body: &[u8]) -> u64 {
    let body = without_references(body);
    let of_line = |line: &[u8]| {
        let mut hasher = std::hash::DefaultHasher::new();
        let words = tokens(line);
        words.iter().for_each(|word| hasher.write(&line[word.span.range()]));
        if words.is_empty() { 0 } else { hasher.finish() }
    };
    lines(&body).map(of_line).fold(0, u64::wrapping_add)
}
