//! `passlens asm` and `passlens build`.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::{self, ExitCode};

use passlens_explorer::names::demangled_in;
use passlens_x86::{Options, Syntax};

use crate::failure::{Failure, Outcome};
use crate::input::InputArgs;
use crate::output;
use crate::pipeline::{self, PipelineArgs};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Compile LLVM IR to x86-64 assembly
    Asm {
        #[command(flatten)]
        source: Source,
        /// Write the assembly to OUT, not to standard output
        #[arg(short, value_name = "OUT")]
        output: Option<PathBuf>,
        /// Write Intel syntax, not AT&T
        #[arg(long)]
        intel: bool,
    },
    /// Compile LLVM IR to an x86-64 program, which `cc` links
    Build {
        #[command(flatten)]
        source: Source,
        /// The program to write
        #[arg(short, value_name = "PROGRAM")]
        output: PathBuf,
        /// Further arguments for `cc`, such as libraries and object files
        #[arg(last = true, value_name = "CC_ARGS")]
        cc_args: Vec<OsString>,
    },
}

#[derive(clap::Args)]
pub struct Source {
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    pipeline: PipelineArgs,
    /// Prove each register allocation right, which is slow
    #[arg(long)]
    verify_regalloc: bool,
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Command::Asm { source, output, intel } => {
                let assembly = source.compile(if intel { Syntax::Intel } else { Syntax::Att })?;
                output::write(output.as_deref(), |out| out.write_all(assembly.as_bytes()))?;
            }
            Command::Build { source, output, cc_args } => {
                link(&source.compile(Syntax::Att)?, output, cc_args)?
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Source {
    fn compile(&self, syntax: Syntax) -> Result<String, Failure> {
        let (mut module, passes) = self.pipeline.load_for(&self.input, passlens_x86::TRIPLE)?;
        pipeline::run(&passes, &mut self.pipeline.runner(), &mut module)?;
        let assembly =
            passlens_x86::compile(&module, Options { syntax, check_allocation: self.verify_regalloc });
        // The process is about to end, which frees a large module faster than its destructor would.
        std::mem::forget(module);
        assembly.map_err(|error| Failure::new(demangled_in(&error.to_string())))
    }
}

fn link(assembly: &str, program: PathBuf, cc_args: Vec<OsString>) -> Result<(), Failure> {
    output::check_writable(&program)
        .map_err(|error| Failure::new(format!("cannot write {}: {error}", program.display())))?;
    let write = || {
        let mut file = tempfile::Builder::new().prefix("passlens").suffix(".s").tempfile()?;
        file.write_all(assembly.as_bytes()).map(|()| file)
    };
    let file = write().map_err(|error| Failure::new(format!("cannot write a temporary file: {error}")))?;
    let status =
        process::Command::new("cc").arg(file.path()).args(cc_args).arg("-lm").arg("-o").arg(program).status();
    match status {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(Failure::new(format!("`cc` could not link the program ({status})"))),
        Err(error) => Err(Failure::new(format!(
            "cannot run `cc`: {error}. Install gcc or clang, which link the program"
        ))),
    }
}
