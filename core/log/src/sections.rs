//! Cuts a stream into banners, each with the IR under it. It holds one dump at a time.

use std::borrow::Cow;
use std::io::{BufRead, Read};

use passlens_ir::parse::MAX_SOURCE_BYTES;
use passlens_ir::parse::lexer::Kind;
use passlens_ir::repair::plain_line;

use crate::Remark;
use crate::banner::{Banner, Moment};
use crate::notices::Notices;
use crate::text::{starts_with_any, tokens, without_mark};

pub(crate) const IS_DIFF: &str =
    "-print-changed=diff leaves out too much to be judged; use -print-changed -print-module-scope";
pub(crate) const MODULE_START: &str = "; ModuleID = ";

/// How the lines outside functions start.
const TOP_LEVEL: &[&str] = &[
    "!",
    "@",
    "%",
    "$",
    "^",
    ";",
    "\n",
    "declare ",
    "attributes #",
    "target ",
    "source_filename",
    "module asm",
    "uselistorder",
];

pub(crate) struct Section {
    pub banner: Banner,
    /// Those since the banner before.
    pub remarks: Vec<Remark>,
    /// With plain line endings, and without what follows the IR.
    pub text: Vec<u8>,
    /// Whether the text is some blocks of a function.
    pub is_loop: bool,
    /// Whether the log ends with it.
    pub is_last: bool,
    pub lacks_newline: bool,
    pub place: Place,
}

/// Where the next line of a section belongs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Place {
    Start,
    TopLevel,
    Function,
    PastTheEnd,
}

pub(crate) struct Sections<R> {
    log: R,
    line: Vec<u8>,
    lacks_newline: bool,
    open: Option<Section>,
    pub notices: Notices,
    /// Whether the log ends within a banner.
    pub is_cut: bool,
}

impl<R: BufRead> Sections<R> {
    pub fn new(log: R) -> Self {
        Self {
            log,
            line: Vec::new(),
            lacks_newline: false,
            open: None,
            notices: Notices::default(),
            is_cut: false,
        }
    }

    pub fn next(&mut self) -> Result<Option<Section>, String> {
        while self.read_line()? {
            let line = without_mark(&self.line);
            // `opt -S 2>&1` writes its result after the last dump.
            let is_result = line.starts_with(MODULE_START.as_bytes())
                && self.open.as_ref().is_some_and(|open| open.place != Place::Start);
            let start =
                if is_result { Some((Banner::bare(Moment::Between), line)) } else { Banner::of(line) };
            if let Some((banner, rest)) = start {
                // The remarks of a pass come before the banner that follows it.
                let is_skipped = banner.moment == Moment::Skipped;
                let remarks = if is_skipped { Vec::new() } else { std::mem::take(&mut self.notices.remarks) };
                let mut section = Section::new(banner, remarks);
                if !rest.is_empty() {
                    section.take(rest)?;
                }
                if let Some(closed) = self.open.replace(section) {
                    return Ok(Some(closed));
                }
            } else {
                self.is_cut = starts_with_any(line, &["*** I", "; *** I"]);
                if !self.open.as_mut().map_or(Ok(false), |open| open.take(line))? {
                    self.notices.read(line);
                }
            }
        }
        Ok(self.open.take().map(|section| Section {
            is_last: true,
            lacks_newline: self.lacks_newline,
            ..section
        }))
    }

    fn read_line(&mut self) -> Result<bool, String> {
        self.line.clear();
        let read = self.log.by_ref().take(MAX_SOURCE_BYTES as u64 + 1).read_until(b'\n', &mut self.line);
        let length = check_size(read.map_err(|error| error.to_string())?)?;
        self.lacks_newline |= length > 0 && !self.line.ends_with(b"\n");
        if let Cow::Owned(plain) = plain_line(&self.line) {
            self.line = plain;
        }
        self.line.truncate(self.line.trim_ascii_end().len());
        self.line.push(b'\n');
        Ok(length > 0)
    }
}

fn check_size(length: usize) -> Result<usize, String> {
    if length > MAX_SOURCE_BYTES {
        return Err(format!("one dump is larger than the limit of {} MiB", MAX_SOURCE_BYTES >> 20));
    }
    Ok(length)
}

impl Section {
    fn new(banner: Banner, remarks: Vec<Remark>) -> Self {
        let has_dump = matches!(banner.moment, Moment::Between | Moment::Before | Moment::After);
        let place = if has_dump { Place::Start } else { Place::PastTheEnd };
        Self {
            banner,
            remarks,
            text: Vec::new(),
            is_loop: false,
            is_last: false,
            lacks_newline: false,
            place,
        }
    }

    /// Adds the line if it is a part of the dump. The first that is not ends the dump.
    fn take(&mut self, line: &[u8]) -> Result<bool, String> {
        if self.place == Place::Start {
            if line == b"\n" {
                return Ok(true);
            } else if starts_with_any(line, &["+", "-", " ", "*** IR for "]) {
                return Err(IS_DIFF.into());
            } else if line.starts_with(b"# Machine code") {
                self.banner.moment = Moment::Skipped;
            }
            self.is_loop = starts_with_any(line, &["; Preheader:", "; Loop:"]) || is_label(line);
            self.place = Place::TopLevel;
        }
        self.place = match self.place {
            Place::PastTheEnd => Place::PastTheEnd,
            _ if self.is_loop && (starts_with_any(line, &["  ", ";", "\n"]) || is_label(line)) => {
                Place::TopLevel
            }
            _ if self.is_loop => Place::PastTheEnd,
            Place::Function if line == b"}\n" => Place::TopLevel,
            Place::Function => Place::Function,
            _ if line.starts_with(b"define ") => Place::Function,
            _ if starts_with_any(line, TOP_LEVEL) => Place::TopLevel,
            _ => Place::PastTheEnd,
        };
        if self.place != Place::PastTheEnd {
            check_size(self.text.len() + line.len())?;
            self.text.extend_from_slice(line);
        }
        // A crash can interrupt a function.
        Ok(self.place == Place::TopLevel || self.place == Place::Function && line.starts_with(b"  "))
    }
}

pub(crate) fn is_label(line: &[u8]) -> bool {
    tokens(line).map(|(kind, _)| kind).eq([Kind::Label])
}
