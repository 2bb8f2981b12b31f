//! `passlens asm` and `passlens build`.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use passlens_explorer::names::demangled_in;
use passlens_passes::{Pass, find_pass};
use passlens_x86::{Options, Syntax};

use crate::failure::{Failure, Outcome};
use crate::input::InputArgs;
use crate::pipeline::{self, Job, PipelineArgs};
use crate::{linker, output};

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
                let job = source.load()?;
                let mut assembly = String::new();
                let syntax = if intel { Syntax::Intel } else { Syntax::Att };
                source.compile(job, syntax, |piece| assembly += piece)?;
                output::write(output.as_deref(), |out| out.write_all(assembly.as_bytes()))?;
            }
            Command::Build { source, output, cc_args } => {
                let mut job = source.load()?;
                job.passes = dropping_inlined(job.passes);
                linker::link(&output, cc_args, |take| source.compile(job, Syntax::Att, take))?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Source {
    fn load(&self) -> Result<Job, Failure> {
        self.pipeline.load(&self.input, passlens_x86::TRIPLE, false)
    }

    fn compile(
        &self,
        Job { mut module, passes, mut runner }: Job,
        syntax: Syntax,
        take: impl FnMut(&str),
    ) -> Result<(), Failure> {
        pipeline::run(&passes, &mut runner, &mut module)?;
        let options = Options { syntax, check_allocation: self.verify_regalloc };
        let outcome = passlens_x86::compile_in_pieces(&module, options, runner.options.threads, take);
        // The process is about to end, which frees a large module faster than its destructor would.
        std::mem::forget(module);
        outcome.map_err(|error| Failure::new(demangled_in(&error.to_string())))
    }
}

/// A program has no use for a local function that is inlined everywhere, so no later pass need work on it.
fn dropping_inlined(passes: Vec<Pass>) -> Vec<Pass> {
    let with_sequel = |pass: Pass| {
        let sequel = (*pass.name == *"inline").then(|| find_pass("globaldce")).flatten();
        [pass].into_iter().chain(sequel)
    };
    passes.into_iter().flat_map(with_sequel).collect()
}
