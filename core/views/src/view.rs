//! What the user is looking at. Links and drafts keep all of it.

use serde::{Deserialize, Serialize};

use crate::compare::Rival;
use crate::{Item, assembly, clang, graphs, is_default, run};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tab {
    #[default]
    Ir,
    Cfg,
    AliasSets,
    #[serde(rename = "memoryssa")]
    MemorySsa,
    Dominators,
    Run,
    Assembly,
}

impl Tab {
    pub const ALL: [Tab; 7] =
        [Tab::Ir, Tab::Cfg, Tab::AliasSets, Tab::MemorySsa, Tab::Dominators, Tab::Run, Tab::Assembly];

    pub fn title(self) -> &'static str {
        match self {
            Tab::Ir => "IR",
            Tab::Cfg => "CFG",
            Tab::AliasSets => "Alias sets",
            Tab::MemorySsa => "MemorySSA",
            Tab::Dominators => "Dominators",
            Tab::Run => "Run",
            Tab::Assembly => "Assembly",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct View {
    /// Without one, the first function that the pipeline changes is shown.
    #[serde(skip_serializing_if = "is_default")]
    pub function: Option<String>,
    /// Without one, the most telling step is shown: see [`crate::overview::Overview::default_step`].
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
    /// Whether debug and TBAA metadata is shown.
    #[serde(skip_serializing_if = "is_default")]
    pub metadata: bool,
    /// A second pipeline to compare the document's with.
    #[serde(skip_serializing_if = "is_default")]
    pub compare: Option<Rival>,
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
}

impl View {
    pub fn go_to_step(&mut self, step: usize) {
        self.step = Some(step);
        self.decision = None;
        self.spotlight = None;
    }

    pub fn select(&mut self, item: Option<Item>) {
        self.selection = item;
        self.spotlight = None;
    }

    /// Items belong to one function, so the selection does not carry over.
    pub fn go_to_function(&mut self, name: String) {
        self.function = Some(name);
        self.decision = None;
        self.select(None);
    }
}
