//! The `graph` command: a graph of the page, as DOT.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::ValueEnum;
use passlens_views::Place;
use passlens_views::graphs::{Extent, Kind, Overlay, SceneQuery, Settings, Subject};

use crate::failure::{Failure, Outcome};
use crate::input::InputArgs;
use crate::pipeline::PipelineArgs;
use crate::{output, session};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a function's CFG, alias sets, MemorySSA or dominator tree as DOT
    Graph(Args),
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    pipeline: PipelineArgs,
    /// What to draw
    #[arg(long, value_enum, default_value = "cfg")]
    kind: Drawing,
    /// The function to draw [default: the first that the passes change]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Write the graph to OUT, not to standard output
    #[arg(short, value_name = "OUT")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Drawing {
    Cfg,
    MustExecute,
    Frequency,
    AliasSets,
    Memoryssa,
    Dominators,
    PostDominators,
}

impl Drawing {
    fn subject(self, place: Place) -> Subject {
        let (kind, overlay) = match self {
            Drawing::Cfg => (Kind::Cfg, Overlay::None),
            Drawing::MustExecute => (Kind::Cfg, Overlay::MustExecute),
            Drawing::Frequency => (Kind::Cfg, Overlay::Frequency),
            Drawing::AliasSets => (Kind::AliasSets, Overlay::None),
            Drawing::Memoryssa => (Kind::MemorySsa, Overlay::None),
            Drawing::Dominators | Drawing::PostDominators => (Kind::Dominators, Overlay::None),
        };
        let post_dominators = self == Drawing::PostDominators;
        let settings = Settings { overlay, post_dominators, ..Settings::default() };
        Subject { place, kind, settings, metadata: false }
    }
}

impl Command {
    pub fn run(self) -> Outcome {
        let Command::Graph(args) = self;
        let (session, overview) = session::open(&args.input, &args.pipeline, "", args.function.as_deref())?;
        let function = overview.function.ok_or_else(|| Failure::new("the input defines no function"))?;
        let place = Place { function, step: overview.steps.len() - 1, decision: None };
        let query = SceneQuery { subject: args.kind.subject(place), extent: Extent::Whole };
        let scene = session.ask(query).map_err(Failure::new)?;
        let after = scene.graphs.last().expect("every step has an after side");
        output::write(args.output.as_deref(), |out| out.write_all(after.dot().as_bytes()))?;
        Ok(ExitCode::SUCCESS)
    }
}
