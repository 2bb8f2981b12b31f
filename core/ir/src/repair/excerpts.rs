//! Finds the IR inside something else: Markdown, a quoted mail, a diff or a log of dumps.

use std::collections::BTreeMap;

use super::Repaired;
use super::change_log::is_change_log;
use super::diffs::{has_hunks, is_normal_diff, new_sides};
use super::entries::whole_entries;
use super::text::{contains, lines, starts_with_any};

/// A part of the input that may be a module of its own.
#[derive(Default)]
pub(super) struct Excerpt {
    pub title: String,
    pub text: Vec<u8>,
    /// Whether it was made of a diff that shows some function only in part.
    pub is_partial: bool,
}

/// Gives no excerpt if the text does not have the form that it looks for.
type Splitter = fn(&[u8]) -> Vec<Excerpt>;

const UNQUOTED: &str = "Removed the `>` of a quotation from each line.";

/// From the outside in.
const WRAPPINGS: [(Splitter, &str); 4] = [
    (quotations, UNQUOTED),
    (code_blocks, "Took the IR out of its Markdown code block."),
    (diffs, "Took the new side of the diff: kept the `+` lines and dropped the `-` lines."),
    (dumps, "Took one dump out of the log."),
];

impl Repaired {
    pub(super) fn take_excerpt(&mut self, choice: usize) {
        let mut excerpts = vec![Excerpt { text: self.text.clone(), ..Excerpt::default() }];
        for (split, repair) in WRAPPINGS {
            let mut unwrapped = false;
            let parts = excerpts.into_iter().flat_map(|whole| {
                let mut parts = split(whole.text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&whole.text));
                parts.retain(|part| holds_ir(&part.text));
                if let [only] = &mut parts[..]
                    && !whole.title.is_empty()
                {
                    only.title.clone_from(&whole.title);
                }
                unwrapped |= !parts.is_empty();
                if parts.is_empty() { vec![whole] } else { parts }
            });
            excerpts = parts.collect();
            self.repairs.extend(unwrapped.then(|| repair.to_owned()));
        }
        if contains(&self.text, "\n; Loop:") && contains(&self.text, BANNER) {
            let warning = "The dumps of loop passes show only a loop, so they cannot be opened; \
                           `-print-module-scope` makes them whole.";
            self.warnings.push(warning.to_owned());
        }
        if excerpts.len() > 1 {
            self.choices = excerpts.iter().map(|excerpt| excerpt.title.clone()).collect();
        }
        let chosen = excerpts.swap_remove(choice.min(excerpts.len() - 1));
        let warning =
            "A function that the diff shows only in part is left out; `git diff -U9999` shows it whole.";
        self.warnings.extend(chosen.is_partial.then(|| warning.to_owned()));
        self.text = chosen.text;
        if is_change_log(&self.text) {
            self.replay_changes(if excerpts.is_empty() { choice } else { usize::MAX });
        }
    }

    pub(super) fn remove_prose_of_mail(&mut self) {
        if self.repairs.iter().any(|repair| repair == UNQUOTED) {
            let entries = whole_entries(&self.text);
            if entries.has_function && entries.is_partial {
                self.change(
                    entries.text,
                    "Removed the lines of the mail that are no whole function or declaration.",
                );
            }
        }
    }

    /// Compiler Explorer cuts long output off, usually in the middle of a function.
    pub(super) fn remove_truncated_end(&mut self) {
        let mut kept: Vec<&[u8]> = lines(self.text.trim_ascii_end()).collect();
        let says_truncated = |line: &mut &[u8]| {
            let line = line.trim_ascii_start().to_ascii_lowercase();
            starts_with_any(&line, &["[", "<", "(", "."]) && contains(&line, "truncated")
        };
        if kept.pop_if(says_truncated).is_none() {
            return;
        }
        let last_boundary = kept.iter().rposition(|line| starts_with_any(line, &["define ", "}"]));
        if let Some(start) = last_boundary.filter(|&at| kept[at].starts_with(b"define ")) {
            kept.truncate(start);
            self.warnings.push("The last function was cut off in the middle, so it is left out.".to_owned());
        }
        self.change(kept.concat(), "Removed the last line, which says that the output was truncated.");
    }
}

pub(super) fn has_several_dumps(text: &[u8]) -> bool {
    lines(text).filter(|line| contains(line, BANNER)).nth(1).is_some() && dumps(text).len() > 1
}

/// Whether a function is defined in it, perhaps still behind the marks of a diff.
fn holds_ir(text: &[u8]) -> bool {
    lines(text).any(|line| contains(line, "define") && line.contains(&b'@'))
}

pub(super) fn title(line: &[u8]) -> String {
    String::from_utf8_lossy(line.trim_ascii()).chars().take(120).collect()
}

/// The lines of each depth of quotation, the oldest first. Replies may stand between them.
fn quotations(text: &[u8]) -> Vec<Excerpt> {
    let mut by_depth = BTreeMap::<usize, Vec<u8>>::new();
    for mut line in lines(text) {
        let mut depth = 0;
        while let Some(rest) = line.strip_prefix(b">").or(line.strip_prefix(b" >")) {
            (line, depth) = (rest, depth + 1);
        }
        let line = line.strip_prefix(b" ").filter(|_| depth > 0).unwrap_or(line);
        by_depth.entry(depth).or_default().extend_from_slice(line);
    }
    // The normal format of `diff` marks its new lines with `>` too.
    if is_normal_diff(text) || !by_depth.range(1..).any(|(_, quoted)| holds_ir(quoted)) {
        return Vec::new();
    }
    let title = |depth| {
        if depth == 0 { "The mail itself".to_owned() } else { format!("Quoted with {}", ">".repeat(depth)) }
    };
    let excerpt = |(depth, text)| Excerpt { title: title(depth), text, is_partial: false };
    // A sentence of the reply may mention a `define`.
    let is_code = |(depth, text): &(usize, Vec<u8>)| {
        *depth > 0 || whole_entries(text).has_function || !new_sides(text).is_empty()
    };
    by_depth.into_iter().rev().filter(is_code).map(excerpt).collect()
}

/// A patch may follow the blocks of its commit message.
fn code_blocks(text: &[u8]) -> Vec<Excerpt> {
    let (mut blocks, mut outside, mut is_inside) = (Vec::<Excerpt>::new(), Vec::new(), false);
    for line in lines(text) {
        if starts_with_any(line.trim_ascii_start(), &["```", "~~~"]) {
            is_inside = !is_inside;
            let title = format!("Code block {}", blocks.len() + 1);
            blocks.extend(is_inside.then_some(Excerpt { title, ..Excerpt::default() }));
        } else {
            blocks
                .last_mut()
                .filter(|_| is_inside)
                .map_or(&mut outside, |block| &mut block.text)
                .extend_from_slice(line);
        }
    }
    if !blocks.is_empty() && has_hunks(&outside) && !new_sides(&outside).is_empty() {
        blocks.push(Excerpt { text: outside, ..Excerpt::default() });
    }
    blocks
}

fn diffs(text: &[u8]) -> Vec<Excerpt> {
    if is_change_log(text) { Vec::new() } else { new_sides(text) }
}

const BANNER: &str = "*** IR Dump ";

/// A banner in a log of LLVM's, and the lines up to the next.
pub(super) struct Section<'t> {
    pub title: String,
    pub lines: Vec<&'t [u8]>,
}

pub(super) fn sections(text: &[u8]) -> Vec<Section<'_>> {
    let mut sections = Vec::<Section>::new();
    let mut has_code = false;
    for line in lines(text) {
        // With both streams in one log, the output of `opt -S` follows the last dump with no banner.
        let is_output = has_code && line.starts_with(b"; ModuleID");
        if is_output || line.len() < 4096 && contains(line, "*** IR ") {
            let banner = if is_output { "Output".into() } else { String::from_utf8_lossy(line.trim_ascii()) };
            let title =
                banner.trim_matches([';', '#', '*', ':', ' ']).trim_start_matches("IR Dump ").to_owned();
            // A pass that changes nothing gets a banner alone.
            has_code = ["ignored", "no change", "filtered out"].iter().any(|end| title.ends_with(end));
            sections.push(Section { title, lines: Vec::new() });
        } else if let Some(section) = sections.last_mut() {
            has_code |= starts_with_any(line, &["define ", "+", "-", " "]);
            section.lines.push(line);
        }
    }
    sections
}

fn dumps(text: &[u8]) -> Vec<Excerpt> {
    let excerpt = |section: Section| Excerpt {
        title: title(section.title.as_bytes()),
        text: section.lines.concat(),
        is_partial: false,
    };
    if is_change_log(text) { Vec::new() } else { sections(text).into_iter().map(excerpt).collect() }
}
