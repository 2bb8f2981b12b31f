//! The `link` command.

use std::io::Write;
use std::process::ExitCode;

use passlens_views::link::Link;
use passlens_views::overview::most_telling;
use passlens_views::{Document, View, pipeline};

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
        let (session, function) = session::open(&input, &pipeline, "default", function.as_deref())?;
        let mut link =
            Link::new(Document { input: session.input().clone(), ..Document::default() }, View::default());
        link.spell_out(pipeline::DEFAULT);
        if let Some(function) = session::function_or_first(&session, function) {
            let steps = session::timeline(&session, &function)?.summaries(&session);
            let step = most_telling(&steps);
            (link.view.function, link.view.step) = (Some(function), Some(step));
            link.at.step = Some(steps[step].label.clone());
        }
        drop(session);
        let url = link.url(&base).map_err(Failure::new)?;
        output::write(None, |out| writeln!(out, "{url}"))?;
        Ok(ExitCode::SUCCESS)
    }
}
