//! The new side of a diff, in the unified, combined, context or normal format.

use super::entries::whole_entries;
use super::excerpts::{Excerpt, title};
use super::text::{lines, starts_with_any};

#[derive(Default)]
struct File {
    name: String,
    /// The new side of each. Unknown lines lie between them.
    hunks: Vec<Vec<u8>>,
}

/// Each file in which the diff shows a whole function. Those of IR are preferred.
pub(super) fn new_sides(text: &[u8]) -> Vec<Excerpt> {
    let mut excerpts = Vec::new();
    for file in files(text) {
        let hunks: Vec<_> = file.hunks.iter().map(|hunk| whole_entries(hunk)).collect();
        if hunks.iter().any(|hunk| hunk.has_function) {
            let is_partial = hunks.iter().any(|hunk| hunk.is_partial);
            let text = hunks.into_iter().flat_map(|hunk| hunk.text).collect();
            excerpts.push(Excerpt { title: file.name, text, is_partial });
        }
    }
    let is_ir = |excerpt: &Excerpt| excerpt.title.ends_with(".ll");
    if excerpts.iter().any(is_ir) {
        excerpts.retain(is_ir);
    }
    excerpts
}

pub(super) fn has_hunks(text: &[u8]) -> bool {
    lines(text).any(|line| Format::of_hunk(line).is_some())
}

pub(super) fn is_normal_diff(text: &[u8]) -> bool {
    let starts_hunk = |(header, next): (&[u8], &[u8])| {
        matches!(Format::of_hunk(header), Some(Format::Normal)) && starts_with_any(next, &["<", ">"])
    };
    lines(text).zip(lines(text).skip(1)).any(starts_hunk)
}

#[derive(Clone, Copy)]
enum Format {
    /// A merge has a column of marks for each parent. `new_lines` is how many the header announces.
    Unified {
        columns: usize,
        new_lines: Option<usize>,
    },
    Context,
    Normal,
}

impl Format {
    fn of_hunk(header: &[u8]) -> Option<Self> {
        let header = header.trim_ascii_end();
        let is_range =
            |part: &[u8]| !part.is_empty() && part.iter().all(|byte| matches!(byte, b'0'..=b'9' | b','));
        let mut ranges = header.split(|byte| b"acd".contains(byte));
        if header.starts_with(b"@@") {
            let columns = header.iter().take_while(|&&byte| byte == b'@').count() - 1;
            let range = header.split(|&byte| byte == b' ').find_map(|word| word.strip_prefix(b"+"));
            let count = |range: &str| range.split_once(',').map_or(Some(1), |(_, count)| count.parse().ok());
            Some(Self::Unified {
                columns,
                new_lines: range.and_then(|range| count(str::from_utf8(range).ok()?)),
            })
        } else if header.starts_with(b"*** ") && header.ends_with(b" ****") {
            Some(Self::Context)
        } else {
            (ranges.clone().count() == 2 && ranges.all(is_range)).then_some(Self::Normal)
        }
    }

    fn new_side(self, hunk: &[&[u8]]) -> Vec<u8> {
        match self {
            Self::Unified { columns, new_lines } => unified(hunk, columns, new_lines),
            Self::Context => {
                let (old, new) =
                    hunk.split_at(hunk.iter().position(|line| is_context_divider(line)).unwrap_or(0));
                // A side is left out if the hunk changes none of its lines.
                let new = marked(new, &["  ", "+ ", "! "]);
                if new.is_empty() { marked(old, &["  "]) } else { new }
            }
            Self::Normal => marked(hunk, &["> "]),
        }
    }
}

fn is_context_divider(line: &[u8]) -> bool {
    line.starts_with(b"--- ") && line.trim_ascii_end().ends_with(b" ----")
}

fn marked(hunk: &[&[u8]], marks: &[&str]) -> Vec<u8> {
    hunk.iter().filter(|line| starts_with_any(line, marks)).flat_map(|line| &line[2..]).copied().collect()
}

/// What follows the announced lines, such as the signature of a mail, is no part of the hunk.
pub(super) fn unified(hunk: &[&[u8]], columns: usize, new_lines: Option<usize>) -> Vec<u8> {
    let (mut side, mut count) = (Vec::new(), 0);
    for line in hunk {
        // A paste may have lost the space that marks an unchanged line.
        let (marks, rest) =
            line.split_at(line.iter().take(columns).take_while(|mark| b" +-".contains(mark)).count());
        if marks.is_empty() && new_lines.is_some_and(|announced| count >= announced) {
            break;
        }
        if !marks.contains(&b'-') && !line.starts_with(b"\\ ") {
            side.extend_from_slice(rest);
            count += 1;
        }
    }
    side
}

/// The headers are optional, since a browser copies none of them.
fn files(text: &[u8]) -> Vec<File> {
    let all: Vec<&[u8]> = lines(text).collect();
    let mut files = vec![File::default()];
    let is_bare = !has_hunks(text) && all.iter().any(|line| line.starts_with(b"+"));
    let format = is_bare.then_some(Format::Unified { columns: 1, new_lines: None });
    let is_header = |line: &[u8]| Format::of_hunk(line).is_some() || new_name(line).is_some();
    for part in all.chunk_by(|_, next| !is_header(next)) {
        let name = new_name(part[0]);
        files.extend(name.map(|name| File { name: title(name), hunks: Vec::new() }));
        let own_format = Format::of_hunk(part[0]);
        if let (Some(format), Some(file)) = (own_format.or(format), files.last_mut()) {
            file.hunks.push(format.new_side(&part[usize::from(is_header(part[0]))..]));
        }
    }
    files
}

/// The path in a line that names a file. The one that names the new side comes last.
fn new_name(line: &[u8]) -> Option<&[u8]> {
    let path = match line {
        _ if line.starts_with(b"diff ") => line.rsplit(|&byte| byte == b' ').next()?,
        _ if is_context_divider(line) => return None,
        _ => {
            line.strip_prefix(b"+++ ").or(line.strip_prefix(b"--- "))?.split(|&byte| byte == b'\t').next()?
        }
    };
    Some(path.strip_prefix(b"b/").unwrap_or(path))
}
