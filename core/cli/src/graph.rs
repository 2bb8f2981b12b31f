//! The `graph` command: a graph of the page, as DOT.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use passlens_explorer::dataflow::topics;
use passlens_explorer::graphs::KINDS;
use passlens_explorer::{Session, find_line};
use passlens_views::Place;
use passlens_views::dataflow::{self, BoardQuery};
use passlens_views::graphs::{Extent, SceneQuery, Settings, Subject};

use crate::failure::{Failure, Outcome};
use crate::session::SessionArgs;
use crate::{output, session};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a function's CFG, alias sets, MemorySSA, dominator tree or a topic of the Dataflow tab as DOT
    Graph(Args),
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: SessionArgs,
    /// What to draw
    #[arg(long, default_value = "cfg", value_parser = PossibleValuesParser::new(drawings().map(|it| it.0)))]
    kind: String,
    /// Draw a topic of the page's Dataflow tab instead, with its caption
    #[arg(long, conflicts_with = "kind", value_parser = PossibleValuesParser::new(topics().map(|it| it.0)))]
    topic: Option<String>,
    /// Stop the topic after so many steps [default: all]
    #[arg(long, value_name = "N", requires = "topic")]
    step: Option<usize>,
    /// A choice of the topic's, such as registers=4, method=naive or order=postorder
    #[arg(long, value_name = "KEY=VALUE", requires = "topic", value_parser = key_and_value)]
    set: Vec<(String, String)>,
    /// The start of the line to slice at
    #[arg(long, value_name = "LINE", requires = "topic")]
    select: Option<String>,
    /// Spell instructions as a textbook does: x = a + b
    #[arg(long)]
    textbook: bool,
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
        let place = Place::new(function, last_step);
        let dot = match &args.topic {
            Some(topic) => args.draw_topic(&session, place, topic)?,
            None => args.draw_kind(&session, place)?,
        };
        output::write(args.output.as_deref(), |out| out.write_all(dot.as_bytes()))?;
        Ok(ExitCode::SUCCESS)
    }
}

impl Args {
    fn draw_kind(&self, session: &Session, place: Place) -> Result<String, Failure> {
        let (_, kind, settings) =
            drawings().find(|it| it.0 == self.kind).expect("clap takes only these names");
        let subject =
            Subject { place, kind: kind.into(), settings, metadata: false, textbook: self.textbook };
        let scene = session.ask(SceneQuery { subject, extent: Extent::Whole })?;
        Ok(scene.graphs.last().expect("every step has an after side").dot())
    }

    fn draw_topic(&self, session: &Session, place: Place, topic: &str) -> Result<String, Failure> {
        let mut settings = dataflow::Settings(self.set.iter().cloned().collect());
        settings.set(dataflow::Settings::TOPIC, Some(topic.into()));
        settings.0.extend(self.step.map(|step| (dataflow::Settings::STEP.into(), step.to_string())));
        let step = session.step(&place)?;
        let selection =
            self.select.as_deref().map(|start| find_line(&step, start)).transpose()?.map(|it| it.0);
        let board = session.ask(BoardQuery {
            place,
            settings,
            selection,
            textbook: self.textbook,
            extent: Extent::Whole,
        })?;
        board.refusal.as_ref().map_or_else(|| Ok(board.dot()), |refusal| Err(Failure::new(refusal)))
    }
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.into(), value.into())).ok_or("it must be KEY=VALUE")
}
