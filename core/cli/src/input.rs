//! Reads IR from a file or from standard input.

use std::fs::File;
use std::io::{self, Read};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use passlens_explorer::repair::lit_pipeline;
use passlens_ir::parse::{MAX_SOURCE_BYTES, parse_module, parse_module_for};
use passlens_ir::repair::repair;
use passlens_ir::{Module, Threads};

use crate::failure::{Failure, note};
use crate::pipeline::Loaded;

#[derive(clap::Args)]
pub struct InputArgs {
    /// A file of LLVM IR as text; standard input if it is absent or `-`
    file: Option<PathBuf>,
    /// Repair pasted text first, and list each repair. Without -passes, follow a lit test's RUN line
    #[arg(long)]
    repair: bool,
    /// Which dump or code block to take, if the text holds several [default: the last]
    #[arg(long, value_name = "N", requires = "repair")]
    dump: Option<NonZeroUsize>,
}

pub struct Source {
    pub name: String,
    pub bytes: Vec<u8>,
    /// The pipeline that repair found in the text.
    pub passes: Option<String>,
    pub script: Option<Loaded>,
}

impl InputArgs {
    pub fn read(&self) -> Result<Source, Failure> {
        let source = Source::read(self.file.as_deref())?;
        if self.repair { source.repaired(self.dump) } else { Ok(source) }
    }
}

impl Source {
    pub fn read(path: Option<&Path>) -> Result<Self, Failure> {
        let path = path.filter(|path| path.as_os_str() != "-");
        let name = path.map_or("<stdin>".into(), |path| path.display().to_string());
        let bytes = match path {
            Some(path) => File::open(path).and_then(|file| read_up_to_limit(&file, file.metadata()?.len())),
            None => read_up_to_limit(io::stdin(), 0),
        };
        let bytes = bytes.map_err(|error| Failure::new(format!("cannot read {name}: {error}")))?;
        Ok(Self { name, bytes, passes: None, script: None })
    }

    pub fn parse(&self) -> Result<Module, Failure> {
        self.parse_for("", Threads::One)
    }

    /// A module that names no target gets the data layout of `triple`.
    pub fn parse_for(&self, triple: &'static str, threads: Threads) -> Result<Module, Failure> {
        parse_module_for(&self.bytes, triple, threads)
            .map_err(|error| Failure::rendered(error.render(&self.name, &self.bytes) + &self.repair_hint()))
    }

    fn repair_hint(&self) -> String {
        let repaired = repair(&self.bytes, usize::MAX);
        if repaired.repairs.is_empty() || parse_module(&repaired.text).is_err() {
            return String::new();
        }
        let repairs: String = repaired.repairs.iter().map(|repair| format!("\n  {repair}")).collect();
        format!("\nnote: `passlens opt --repair` can read this. It would report:{repairs}")
    }

    fn repaired(self, dump: Option<NonZeroUsize>) -> Result<Self, Failure> {
        let repaired = repair(&self.bytes, dump.map_or(usize::MAX, |number| number.get() - 1));
        let dumps = repaired.choices.len().max(1);
        if dump.is_some_and(|number| number.get() > dumps) {
            return Err(Failure::new(format!("--dump can be at most {dumps} for {}", self.name)));
        }
        if dump.is_none() && dumps > 1 {
            note("note: the text holds several pieces of IR; --dump N picks another than the last");
            repaired
                .choices
                .iter()
                .zip(1..)
                .for_each(|(title, number)| note(format!("{number:>6}  {title}")));
        }
        let lit = lit_pipeline(&repaired.text).unwrap_or_default();
        repaired.repairs.iter().for_each(|repair| note(format!("repaired: {repair}")));
        lit.notes().iter().for_each(|remark| note(format!("note: {remark}")));
        repaired.warnings.iter().for_each(|warning| note(format!("warning: {warning}")));
        Ok(Self { bytes: repaired.text, passes: lit.pipeline(), ..self })
    }
}

/// One byte more than the parser takes, so that it refuses an endless input and says why.
fn read_up_to_limit(input: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    let limit = MAX_SOURCE_BYTES as u64 + 1;
    let mut bytes = Vec::with_capacity(expected.min(limit) as usize);
    decoded(input).take(limit).read_to_end(&mut bytes).map(|_| bytes)
}

/// A script, an assignment or a submission. The error is the rest of a line that names the file.
pub fn read_text(path: &Path) -> Result<String, String> {
    const MOST_BYTES: u64 = 1 << 20;
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| decoded(file).take(MOST_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| format!("cannot be read: {error}"))? as u64 > MOST_BYTES {
        return Err(format!("is longer than {} MiB", MOST_BYTES >> 20));
    }
    String::from_utf8(bytes).map_err(|_| "is not text in UTF-8".into())
}

/// Text with a UTF-16 byte-order mark becomes UTF-8, and all else stays as it is.
pub fn decoded(input: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).build(input)
}
