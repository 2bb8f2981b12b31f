//! Where the log comes from: a file, or a run of the user's `opt`.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use indicatif::{ProgressBar, ProgressStyle};
use passlens_explorer::bisect::Findings;

use crate::failure::Failure;

/// The dump before each change has the result of a pass that deleted its loop, which has none after it.
const LOG_FLAGS: [&str; 4] = ["-print-changed", "-print-before-changed", "-print-module-scope", "-S"];
/// How much of its first words is shown if the program fails.
const OPENING_BYTES: u64 = 2_000;

#[derive(clap::Args)]
#[group(id = "running")]
pub struct Opt {
    /// Run this build of LLVM's opt on the module to get the log
    #[arg(long, value_name = "PROGRAM", requires = "pipeline")]
    opt: Option<PathBuf>,
    /// The pipeline for --opt
    #[arg(long, short, value_name = "LIST", requires = "opt", group = "pipeline")]
    passes: Option<String>,
    /// The optimization level for --opt
    #[arg(short = 'O', requires = "opt", group = "pipeline", value_parser = ["0", "1", "2", "3", "s", "z"])]
    level: Option<String>,
    /// Further flags for --opt
    #[arg(last = true, requires = "opt")]
    pub flags: Vec<OsString>,
}

pub struct Log {
    pub text: Box<dyn Read>,
    size: Option<u64>,
    program: Option<Program>,
}

struct Program {
    name: String,
    child: Child,
    opening: Vec<u8>,
}

impl Opt {
    pub fn open(&self, file: &Path) -> Result<Log, Failure> {
        let (opened, verb, name) = match &self.opt {
            Some(program) => (self.start(program, file), "run", program.as_path()),
            None => (open_file(file), "read", file),
        };
        opened.map_err(|error| Failure::new(format!("cannot {verb} {}: {error}", name.display())))
    }

    fn start(&self, program: &Path, module: &Path) -> io::Result<Log> {
        let module = if module == "-" { module.into() } else { std::path::absolute(module)? };
        let (result, mut command) = (tempfile::NamedTempFile::new()?, Command::new(program));
        command.arg(module).args(self.passes.iter().map(|passes| format!("-passes={passes}")));
        command.args(self.level.iter().map(|level| format!("-O{level}"))).args(&self.flags).args(LOG_FLAGS);
        let mut child = command.stdout(result.reopen()?).stderr(Stdio::piped()).spawn()?;
        let (mut log, mut opening) = (child.stderr.take().expect("it is piped"), Vec::new());
        log.by_ref().take(OPENING_BYTES).read_to_end(&mut opening)?;
        // The result ends the log, in case the last pass has no dump.
        let text = Box::new(Cursor::new(opening.clone()).chain(log).chain(result));
        Ok(Log {
            text,
            size: None,
            program: Some(Program { name: program.display().to_string(), child, opening }),
        })
    }
}

fn open_file(path: &Path) -> io::Result<Log> {
    if path == "-" {
        return Ok(Log { text: Box::new(io::stdin()), size: None, program: None });
    }
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    Ok(Log { size: metadata.is_file().then_some(metadata.len()), text: Box::new(file), program: None })
}

impl Log {
    /// It is drawn on standard error, and only if that is a terminal.
    pub fn progress_bar(&self) -> ProgressBar {
        let (bar, template) = match self.size {
            Some(size) => (ProgressBar::new(size), "{bar:30} {bytes}/{total_bytes} {wide_msg}"),
            None => (ProgressBar::no_length(), "{spinner} {bytes} {wide_msg}"),
        };
        bar.with_style(ProgressStyle::with_template(template).expect("the template is valid"))
    }

    /// Stops the program if the rest of its log is not needed, and fails if it did not do its job.
    pub fn close(self, findings: &Findings) -> Result<(), Failure> {
        let Some(Program { name, mut child, opening }) = self.program else { return Ok(()) };
        if !findings.has_read_all() {
            _ = child.kill();
        }
        let status = child.wait().map_err(|error| Failure::new(format!("cannot run {name}: {error}")))?;
        if status.success() || !findings.has_read_all() {
            return Ok(());
        }
        let opening = String::from_utf8_lossy(&opening);
        let complaint = opening.split("*** IR ").next().unwrap_or_default().trim_end();
        Err(Failure::new(format!("{name} failed ({status})\n{complaint}").trim_end()))
    }
}
