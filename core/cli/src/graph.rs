//! The `graph` command: a graph of the page, as DOT.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use passlens_explorer::graphs::KINDS;
use passlens_views::Place;
use passlens_views::graphs::{Extent, SceneQuery, Settings, Subject};

use crate::failure::{Failure, Outcome};
use crate::session::SessionArgs;
use crate::{output, session};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a function's CFG, alias sets, MemorySSA or dominator tree as DOT
    Graph(Args),
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: SessionArgs,
    /// What to draw
    #[arg(long, default_value = "cfg", value_parser = PossibleValuesParser::new(drawings().map(|it| it.0)))]
    kind: String,
    /// The function to draw [default: the first that the passes change]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Write the graph to OUT, not to standard output
    #[arg(short, value_name = "OUT")]
    output: Option<PathBuf>,
}

/// Each name that `--kind` takes, with its kind of graph and its settings.
fn drawings() -> impl Iterator<Item = (&'static str, &'static str, Settings)> {
    KINDS.iter().flat_map(|kind| {
        let variants =
            kind.variants.iter().map(|&(name, choice)| (name, kind.name, Settings::default().with(choice)));
        [(kind.name, kind.name, Settings::default())].into_iter().chain(variants)
    })
}

impl Command {
    pub fn run(self) -> Outcome {
        let Command::Graph(args) = self;
        let (session, function) = session::open(&args.session, "", args.function.as_deref())?;
        let function = session::function_or_first(&session, function);
        let function = function.ok_or_else(|| Failure::new("the input defines no function"))?;
        let last_step = session::timeline(&session, &function)?.last_step();
        let (_, kind, settings) =
            drawings().find(|it| it.0 == args.kind).expect("clap takes only these names");
        let place = Place::new(function, last_step);
        let subject = Subject { place, kind: kind.into(), settings, metadata: false };
        let scene = session.ask(SceneQuery { subject, extent: Extent::Whole })?;
        let after = scene.graphs.last().expect("every step has an after side");
        output::write(args.output.as_deref(), |out| out.write_all(after.dot().as_bytes()))?;
        Ok(ExitCode::SUCCESS)
    }
}
