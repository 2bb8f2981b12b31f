//! The `link` command.

use std::io::Write;
use std::process::ExitCode;

use passlens_views::link::Link;
use passlens_views::{Document, View};

use crate::failure::{Failure, Outcome};
use crate::input::InputArgs;
use crate::pipeline::PipelineArgs;
use crate::{output, session};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a link that opens the IR and the passes in the page
    Link {
        #[command(flatten)]
        input: InputArgs,
        #[command(flatten)]
        pipeline: PipelineArgs,
        /// Where the site is served
        #[arg(long, value_name = "URL", default_value = "http://127.0.0.1:8080/")]
        base: String,
        /// The function to open on
        #[arg(long, value_name = "NAME")]
        function: Option<String>,
    },
}

impl Command {
    pub fn run(self) -> Outcome {
        let Command::Link { input, pipeline, base, function } = self;
        let (session, overview) = session::open(&input, &pipeline, "default", function.as_deref())?;
        let view =
            View { step: Some(overview.default_step()), function: overview.function, ..View::default() };
        let mut document = Document { input: session.input().clone(), c: None };
        document.set_passes(overview.passes);
        let url = Link { document, view, lesson: None }.url(&base).map_err(Failure::new)?;
        output::write(None, |out| writeln!(out, "{url}"))?;
        Ok(ExitCode::SUCCESS)
    }
}
