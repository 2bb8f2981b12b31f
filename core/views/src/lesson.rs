//! Lessons: a program, and a few steps that each set the view. docs/instructors.md describes the file.
//!
//! A lesson names lines by their text and holds no answers. The explorer finds the lines, and answers
//! each question from what the passes did.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::clang::CSource;
use crate::run::ForcedMove;
use crate::{Document, Item, Prose, Tab, View, dataflow, graphs};

queries! {
    in Lesson;
    Scene(SceneQuery) => Scene,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lesson {
    pub title: String,
    #[serde(default)]
    pub summary: String,
    pub passes: String,
    pub ir: String,
    /// The C that `ir` was compiled from.
    pub c: Option<String>,
    /// A pass or an analysis in Python.
    pub script: Option<String>,
    #[serde(rename = "step")]
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    /// Paragraphs, in which backquotes enclose code.
    pub text: String,
    /// A pipeline to use in this step in place of the lesson's.
    pub passes: Option<String>,
    /// A script to use in this step in place of the lesson's.
    pub script: Option<String>,
    /// Without one, the first function.
    pub function: Option<String>,
    /// `input`, a pass, or `licm#2` for its second run. Without one, the last pass.
    pub pass: Option<String>,
    #[serde(default)]
    pub tab: Tab,
    #[serde(default)]
    pub graphs: graphs::Settings,
    #[serde(default)]
    pub dataflow: dataflow::Settings,
    #[serde(default)]
    pub textbook: bool,
    /// The start of a line of the function.
    pub select: Option<String>,
    /// Whether to make the refused move of the selected line anyway.
    #[serde(default)]
    pub force: bool,
    /// The arguments and buffers for the Run tab.
    pub input: Option<String>,
    pub ask: Option<Question>,
    /// What the text says of some lines, so that it is noticed when the optimizer no longer agrees.
    #[serde(default)]
    pub claims: BTreeMap<String, Fate>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Question {
    /// Asks which lines meet this fate. The other kind of question has `set` and `at`.
    pub which: Option<Fate>,
    /// A column and a row of the table in the Dataflow tab. It asks for the members of that cell.
    pub set: Option<String>,
    pub at: Option<String>,
    /// The choices. A set has by default all that is anywhere in its table.
    #[serde(default)]
    pub of: Vec<String>,
}

/// What a pass does to an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    /// It was in a loop, and is now in fewer loops or gone.
    LeavesLoop,
    /// It is in another place, itself or merged with a twin.
    Moves,
    Disappears,
    Appears,
    Stays,
}

/// Reads a lesson or an assignment. The error starts with its line.
pub fn read_toml<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    toml::from_str(&text).map_err(|error| {
        let line = error
            .span()
            .map_or(0, |span| text.bytes().take(span.start).filter(|&byte| byte == b'\n').count());
        format!("line {}: {}", line + 1, error.message())
    })
}

impl Lesson {
    pub fn parse(text: &str) -> Result<Lesson, String> {
        let lesson: Lesson = read_toml(text)?;
        let is_clear = |step: &Step| match &step.ask {
            Some(Question { which: Some(_), set: None, at: None, .. }) => true,
            Some(Question { which: None, set: Some(_), at: Some(_), .. }) => step.tab == Tab::Dataflow,
            other => other.is_none(),
        };
        if let Some(index) = lesson.steps.iter().position(|step| !is_clear(step)) {
            let needs = "either `which`, or `set` and `at` in the tab `dataflow`";
            return Err(format!("step {}: `ask` needs {needs}", index + 1));
        }
        if lesson.steps.is_empty() { Err("a lesson needs at least one [[step]]".into()) } else { Ok(lesson) }
    }

    /// What is in the editor at a step.
    pub fn document(&self, step: usize) -> Document {
        let passes = self.steps[step].passes.as_ref().unwrap_or(&self.passes);
        let c = self
            .c
            .as_deref()
            .filter(|text| !text.is_empty())
            .map(|text| CSource { compiled: true, ..CSource::new(text) });
        let script = self.steps[step].script.as_deref().or(self.script.as_deref());
        let mut document = Document { c, ..Document::new(&self.ir, passes) };
        document.set_script(script.filter(|text| !text.is_empty()).map(Into::into));
        document
    }
}

fn quoted(text: &str) -> String {
    toml_writer::ToTomlValue::to_toml_value(text)
}

/// The lesson's `text` with `document` as what `step` shows. All else stays as its author wrote it.
pub fn with_document(text: &str, step: usize, document: &Document) -> Option<String> {
    let Document { input: old, c: old_c, .. } =
        Lesson::parse(text).ok().filter(|it| step < it.steps.len())?.document(step);
    let (new, mut text) = (&document.input, text.trim_start_matches('\u{feff}').to_owned());
    let mut set = |key: &str, value: &str| {
        let table = toml::de::DeTable::parse(&text).ok()?.into_inner();
        let of_step = table.get("step")?.get_ref().get(step)?.get_ref().get(key);
        match of_step.or(table.get(key)).map(toml::Spanned::span) {
            Some(span) => text.replace_range(span, &quoted(value)),
            None => text.insert_str(0, &format!("{key} = {}\n", quoted(value))),
        }
        Some(())
    };
    let [old_c, new_c] = [&old_c, &document.c].map(|c| c.as_ref().map_or("", |c| &c.text));
    let [old_script, new_script] = [&old, new].map(|input| input.script.as_deref().unwrap_or_default());
    let fields = [
        ("ir", &*old.ir, &*new.ir),
        ("passes", &old.passes, &new.passes),
        ("c", old_c, new_c),
        ("script", old_script, new_script),
    ];
    fields.into_iter().filter(|(_, old, new)| old != new).try_for_each(|(key, _, new)| set(key, new))?;
    Some(text)
}

/// A lesson about `document` for an instructor to fill in, which explains its own format.
pub fn template(document: &Document) -> String {
    let c = document.c.as_ref().map(|c| format!("c = {}\n", quoted(&c.text))).unwrap_or_default();
    let (passes, ir) = (quoted(&document.input.passes), quoted(&document.input.ir));
    format!(
        "title = \"My lesson\"\npasses = {passes}\n{c}ir = {ir}\n{}",
        include_str!("lesson_template.toml")
    )
}

/// Asked of the step's document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SceneQuery {
    pub step: Step,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    /// With a question, this is of the step before the pass, so as to give nothing away.
    pub view: View,
    pub pass_step: usize,
    /// With a question about a set, the settings that show the answer, and its row and column.
    pub solved: Option<(dataflow::Settings, [String; 2])>,
    pub forced: Option<ForcedMove>,
    pub answers: Vec<Answer>,
    pub false_claims: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// A member of a set is none.
    pub item: Option<Item>,
    pub text: String,
    pub is_so: bool,
    pub reason: Option<Prose>,
}
