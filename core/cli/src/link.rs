//! The `link` command.

use std::io::Write;
use std::process::ExitCode;

use passlens_explorer::repair::lit_pipeline;
use passlens_views::link::Link;
use passlens_views::overview::most_telling;
use passlens_views::{Document, Input, Optimizer, View, pipeline};

use crate::failure::{Failure, Outcome};
use crate::session::SessionArgs;
use crate::{function, output, session};

/// Where `make serve` has the site.
pub const LOCAL_SITE: &str = "http://127.0.0.1:8080/";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a link that opens the IR and the passes, or a log, in the page
    Link(Args),
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: SessionArgs,
    /// Where the site is served
    #[arg(long, value_name = "URL", default_value = LOCAL_SITE)]
    base: String,
    /// The function to open on
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Make the page run LLVM 22's passes. Without -passes, follow a lit test's RUN line, or else -O2
    #[arg(long, conflicts_with_all = ["after", "ignore_optnone", "ignore_noinline"])]
    llvm: bool,
    /// Flags for LLVM, such as `-unroll-count=4`
    #[arg(long, value_name = "FLAGS", requires = "llvm", allow_hyphen_values = true)]
    flags: Option<String>,
}

impl Command {
    pub fn run(self) -> Outcome {
        let Command::Link(args) = self;
        let link = if args.llvm { args.for_llvm()? } else { args.for_passlens()? };
        let url = link.url(&args.base).map_err(Failure::new)?;
        output::write(None, |out| writeln!(out, "{url}"))?;
        Ok(ExitCode::SUCCESS)
    }
}

impl Args {
    fn for_passlens(&self) -> Result<Link, Failure> {
        let (session, function) = session::open(&self.session, "default", self.function.as_deref())?;
        let mut link =
            Link::new(Document { input: session.input().clone(), ..Document::default() }, View::default());
        link.spell_out(pipeline::DEFAULT);
        if let Some(function) = session::function_or_first(&session, function) {
            let steps = session::timeline(&session, &function)?.summaries(&session);
            let step = most_telling(&steps);
            (link.view.function, link.view.step) = (Some(function), Some(step));
            link.at.step = Some(steps[step].label.clone());
        }
        Ok(link)
    }

    /// LLVM runs only in the page, so the page chooses the step.
    fn for_llvm(&self) -> Result<Link, Failure> {
        let source = self.session.input.read()?;
        let module = source.parse()?;
        let function = self.function.as_deref().map(|it| function::in_module(&module, it, &source.name));
        let function = function.transpose()?.map(|it| module.name_of(it).into());
        let (passes, flags) = match (self.session.pipeline.as_given(), lit_pipeline(&source.bytes)) {
            (Some(passes), _) => (passes, String::new()),
            (None, Some(lit)) => (lit.as_written, lit.flags.join(" ")),
            (None, None) => ("default<O2>".into(), String::new()),
        };
        let (ir, flags) = (session::text_of(&source)?, self.flags.clone().unwrap_or(flags));
        let input = Input { ir, passes, flags, engine: Optimizer::Llvm, ..Input::default() };
        Ok(Link::new(
            Document { input: input.into(), ..Document::default() },
            View { function, ..View::default() },
        ))
    }
}
