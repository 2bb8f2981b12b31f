//! Finds the IR inside something else: Markdown, a quoted mail, a diff or a log of dumps.

use super::Repaired;
use super::text::{contains, lines, starts_with_any};

/// A part of the input that may be a module of its own.
struct Excerpt {
    title: String,
    text: Vec<u8>,
}

/// Gives no excerpt if the text does not have the form that it looks for.
type Splitter = fn(&[u8]) -> Vec<Excerpt>;

/// From the outside in.
const WRAPPINGS: [(Splitter, &str); 4] = [
    (quotation, "Removed the `>` of a quotation from each line."),
    (code_blocks, "Took the IR out of its Markdown code block."),
    (new_sides, "Took the new side of the diff: kept the `+` lines and dropped the `-` lines."),
    (dumps, "Took one dump out of the log."),
];

impl Repaired {
    pub(super) fn take_excerpt(&mut self, choice: usize) {
        let mut excerpts = vec![Excerpt { title: String::new(), text: self.text.clone() }];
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
        self.text = excerpts.swap_remove(choice.min(excerpts.len() - 1)).text;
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

fn title(line: &[u8]) -> String {
    String::from_utf8_lossy(line.trim_ascii()).chars().take(120).collect()
}

fn quotation(text: &[u8]) -> Vec<Excerpt> {
    if !lines(text).map(<[u8]>::trim_ascii).all(|line| line.is_empty() || line.starts_with(b">")) {
        return Vec::new();
    }
    let unquoted =
        lines(text).map(|line| line.strip_prefix(b"> ").or(line.strip_prefix(b">")).unwrap_or(line));
    vec![Excerpt { title: String::new(), text: unquoted.collect::<Vec<_>>().concat() }]
}

fn code_blocks(text: &[u8]) -> Vec<Excerpt> {
    let (mut blocks, mut is_inside) = (Vec::<Excerpt>::new(), false);
    for line in lines(text) {
        if starts_with_any(line.trim_ascii_start(), &["```", "~~~"]) {
            is_inside = !is_inside;
            let title = format!("Code block {}", blocks.len() + 1);
            blocks.extend(is_inside.then_some(Excerpt { title, text: Vec::new() }));
        } else if let Some(block) = blocks.last_mut().filter(|_| is_inside) {
            block.text.extend_from_slice(line);
        }
    }
    blocks
}

/// Each file of a diff as it is after the change. The headers are optional.
fn new_sides(text: &[u8]) -> Vec<Excerpt> {
    const HEADERS: &[&str] =
        &["diff ", "index ", "Index: ", "====", "new file ", "deleted file ", "@@", "\\ "];
    if !lines(text).any(|line| line.starts_with(b"+")) {
        return Vec::new();
    }
    let has_headers = lines(text).any(|line| line.starts_with(b"+++ "));
    let mut files: Vec<_> =
        (!has_headers).then(|| Excerpt { title: String::new(), text: Vec::new() }).into_iter().collect();
    for line in lines(text) {
        if let Some(path) = line.strip_prefix(b"+++ ") {
            let path = path.split(|&byte| byte == b'\t').next().unwrap_or(path);
            files.push(Excerpt { title: title(path.strip_prefix(b"b/").unwrap_or(path)), text: Vec::new() });
        } else if let Some(file) =
            files.last_mut().filter(|_| !line.starts_with(b"-") && !starts_with_any(line, HEADERS))
        {
            file.text.extend_from_slice(line.strip_prefix(b"+").or(line.strip_prefix(b" ")).unwrap_or(line));
        }
    }
    files.retain(|file| !has_headers || file.title.ends_with(".ll"));
    files
}

const BANNER: &str = "*** IR Dump ";

fn dumps(text: &[u8]) -> Vec<Excerpt> {
    let mut dumps = Vec::<Excerpt>::new();
    let mut has_function = false;
    for line in lines(text) {
        // With both streams in one log, the output of `opt -S` follows the last dump with no banner.
        let is_output = has_function && line.starts_with(b"; ModuleID");
        if is_output || line.len() < 4096 && contains(line, "*** IR ") {
            let banner = if is_output { "Output".to_owned() } else { title(line) };
            let title =
                banner.trim_matches([';', '#', '*', ':', ' ']).trim_start_matches("IR Dump ").to_owned();
            dumps.push(Excerpt { title, text: Vec::new() });
            has_function = false;
        } else if let Some(dump) = dumps.last_mut() {
            has_function |= line.starts_with(b"define ");
            dump.text.extend_from_slice(line);
        }
    }
    dumps
}
