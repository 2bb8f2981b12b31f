//! What the user is looking at.

use serde::{Deserialize, Serialize};

use crate::compare::Rival;
use crate::overview::{Overview, most_telling};
use crate::{After, Document, Item, Place, assembly, clang, dataflow, graphs, is_default, run};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Tab {
    #[default]
    Ir,
    /// The name of a kind of graph.
    Graph(String),
    Run,
    Assembly,
    Dataflow,
}

impl Tab {
    pub fn name(&self) -> &str {
        match self {
            Tab::Ir => "ir",
            Tab::Graph(name) => name,
            Tab::Run => "run",
            Tab::Assembly => "assembly",
            Tab::Dataflow => "dataflow",
        }
    }
}

impl From<String> for Tab {
    fn from(name: String) -> Self {
        [Tab::Ir, Tab::Run, Tab::Assembly, Tab::Dataflow]
            .into_iter()
            .find(|tab| tab.name() == name)
            .unwrap_or(Tab::Graph(name))
    }
}

impl From<Tab> for String {
    fn from(tab: Tab) -> Self {
        tab.name().into()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct View {
    /// Without one, the first function that the pipeline changes is shown.
    #[serde(skip_serializing_if = "is_default")]
    pub function: Option<String>,
    /// Without one, the most telling step is shown: see [`most_telling`].
    #[serde(skip_serializing_if = "is_default")]
    pub step: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    pub decision: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    pub tab: Tab,
    #[serde(skip_serializing_if = "is_default")]
    pub selection: Option<Item>,
    /// Something that a reason mentions, pointed out while the selection stays where it is.
    #[serde(skip_serializing_if = "is_default")]
    pub spotlight: Option<Item>,
    /// The words by which Why narrows a long list of decisions.
    #[serde(skip_serializing_if = "is_default")]
    pub filter: String,
    /// Whether debug and TBAA metadata is shown.
    #[serde(skip_serializing_if = "is_default")]
    pub metadata: bool,
    /// Whether instructions are spelled as in a textbook: `x = a + b`.
    #[serde(skip_serializing_if = "is_default")]
    pub textbook: bool,
    /// A second pipeline to compare the document's with.
    #[serde(skip_serializing_if = "is_default")]
    pub compare: Option<Rival>,
    /// Whether the pass's own result is shown, although the user has written a version of it.
    #[serde(skip_serializing_if = "is_default")]
    pub original: bool,
    /// Whether the user is writing the lesson, so that changes to the IR and the passes go into it.
    #[serde(skip_serializing_if = "is_default")]
    pub authoring: bool,
    /// Whether the editor shows the IR or the C, although there is a script.
    #[serde(skip_serializing_if = "is_default")]
    pub hides_script: bool,
    /// The step of the lesson, if one is open, counted from 0.
    #[serde(skip_serializing_if = "is_default")]
    pub lesson_step: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub graphs: graphs::Settings,
    #[serde(skip_serializing_if = "is_default")]
    pub clang: clang::Settings,
    #[serde(skip_serializing_if = "is_default")]
    pub run: run::Settings,
    #[serde(skip_serializing_if = "is_default")]
    pub assembly: assembly::Settings,
    #[serde(skip_serializing_if = "is_default")]
    pub dataflow: dataflow::Settings,
}

impl View {
    pub fn go_to_step(&mut self, step: usize) {
        self.step = Some(step);
        self.decision = None;
        self.spotlight = None;
    }

    /// Forgets everything that is named by an id. A [`crate::bookmark::Bookmark`] stores that.
    pub fn forget_items(&mut self) {
        self.decision = None;
        self.select(None);
        self.graphs.within = None;
        self.graphs.members.clear();
        self.graphs.folded.clear();
    }

    /// The function and step on show, with the defaults filled in.
    pub fn place(&self, overview: &Overview, document: &Document) -> Option<Place> {
        let function = overview.function.clone()?;
        let step = self.step.unwrap_or_else(|| most_telling(&overview.steps)).min(overview.steps.len() - 1);
        let edit = document.edit_at(&function, step, &overview.steps[step].label);
        let (decision, after) = match (&self.compare, edit.filter(|_| !self.original)) {
            (Some(rival), _) => (None, After::Rival(rival.clone())),
            (None, Some(edit)) => (None, After::Written(edit.text.clone())),
            (None, None) => (self.decision, After::Pass),
        };
        Some(Place { function, step, decision, after })
    }

    pub fn select(&mut self, item: Option<Item>) {
        self.selection = item;
        self.spotlight = None;
    }

    /// Items belong to one function, so the selection does not carry over.
    pub fn go_to_function(&mut self, name: String) {
        self.function = Some(name);
        self.forget_items();
    }
}
