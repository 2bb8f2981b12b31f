//! What a topic has at hand while it makes its board: the function, the user's choices, and common parts.

use std::cell::RefCell;

use passlens_analysis::Facts;
use passlens_ir::InstId;
use passlens_views::dataflow::{Board, BoardQuery, Entry, Menu, Settings, Table, TableRow};
use passlens_views::graphs::{Extent, Graph, Remark, Sample, Shape};
use passlens_views::listing::Change;
use passlens_views::{Item, Pair, Problem, Prose, Side};

use crate::graphs::{plain_cfg, shorten, window};
use crate::names::demangled_in;
use crate::{Notation, Step, textbook};

/// Each step solves the whole function again, and must be quick.
const MOST_INSTRUCTIONS: usize = 5000;
const MOST_NODES: usize = 60;
const MOST_EDGES: usize = 200;
const MOST_ROWS: usize = 60;
const MOST_ENTRIES: usize = 40;
const LONGEST_QUOTE: usize = 120;
const MENUS: [&str; 8] =
    [Settings::TOPIC, "side", "order", "sets", "method", "registers", "coalesce", "slice"];

pub(super) type Cells = Vec<Vec<(String, Entry)>>;

pub struct Desk<'a> {
    step: &'a Step,
    side: Side,
    pub(super) query: &'a BoardQuery,
    pub facts: Facts<'a>,
    pub names: Notation<'a>,
    menus: RefCell<Vec<Menu>>,
}

impl<'a> Desk<'a> {
    pub(super) fn new(step: &'a Step, query: &'a BoardQuery) -> Self {
        // The topic that is named after a pass shows what that pass went by.
        let is_own_pass = query.settings.get(Settings::TOPIC) == Some(&step.name);
        let is_before = query.settings.get("side").map_or(is_own_pass, |side| side == "before");
        let side = if is_before { Side::Before } else { Side::After };
        // Code with copies in place of phis is no longer LLVM IR.
        let is_beyond_ir = matches!(query.settings.get(Settings::TOPIC), Some("out-of-ssa" | "interference"));
        let facts = step[side].facts();
        Desk {
            step,
            side,
            query,
            facts,
            names: Notation::new(facts, query.textbook || is_beyond_ir),
            menus: RefCell::default(),
        }
    }

    pub(super) fn check(&self) -> Result<(), Problem> {
        let settings = &self.query.settings;
        let keys = [&MENUS[..], &[Settings::STEP], &Settings::PICK].concat();
        if let Some(key) = settings.0.keys().find(|key| !keys.contains(&key.as_str())) {
            return Err(Problem::new(format!("there is no setting `{key}`; there are {}", keys.join(", "))));
        }
        if let (Some(text), None) = (settings.get(Settings::STEP), settings.step()) {
            return Err(Problem::new(format!("the step must be a number, and not `{text}`")));
        }
        if !self.query.place.has_one_side() {
            let sides = Side::BOTH.map(|side| (side.name(), self.step.titles[side].as_str()));
            self.choose("side", "Of", &sides, usize::from(self.side == Side::After))?;
        }
        self.limit(self.facts.func().all_insts().count(), MOST_INSTRUCTIONS, "instructions")
    }

    pub(super) fn limit(&self, count: usize, most: usize, things: &str) -> Result<(), Problem> {
        let refusal = || {
            Problem::new(format!("this function has {count} {things}, and this topic takes at most {most}"))
        };
        if count > most { Err(refusal()) } else { Ok(()) }
    }

    /// Adds a menu of values and their titles, and gives the position of the one that is chosen.
    pub fn choose(
        &self,
        key: &str,
        label: &str,
        options: &[(&str, &str)],
        usual: usize,
    ) -> Result<usize, Problem> {
        let wanted = self.query.settings.get(key);
        let found = wanted.map_or(Some(usual), |wanted| options.iter().position(|it| it.0 == wanted));
        self.menus.borrow_mut().push(Menu {
            key: key.into(),
            label: label.into(),
            options: options.iter().map(|&(value, title)| (value.into(), title.into())).collect(),
            chosen: found.unwrap_or(usual),
        });
        found.ok_or_else(|| {
            let values: Vec<_> = options.iter().map(|it| it.0).collect();
            Problem::new(format!(
                "`{key}` cannot be `{}`; it can be {}",
                wanted.unwrap_or(""),
                values.join(", ")
            ))
        })
    }

    pub(super) fn into_menus(self) -> Vec<Menu> {
        self.menus.into_inner()
    }

    /// How many of `steps` are to be shown.
    pub(super) fn stop(&self, steps: usize) -> usize {
        self.query.settings.step().map_or(steps, |step| step.min(steps))
    }

    /// Whether one step is on show, and not only the result.
    pub(super) fn is_stopped(&self) -> bool {
        self.query.settings.step().is_some()
    }

    /// A graph that would be a thicket, and slow to lay out, gives way to the table.
    pub(super) fn within_limits(&self, graph: Graph) -> Graph {
        if self.is_whole() || graph.nodes.len() <= MOST_NODES && graph.edges.len() <= MOST_EDGES {
            return graph;
        }
        let caveat =
            format!("At most {MOST_NODES} nodes and {MOST_EDGES} edges are drawn. The table has the result.");
        Graph { nodes: Vec::new(), edges: Vec::new(), caveat: Some(caveat), ..graph }
    }

    /// Whether nothing may be cut short, as on the command line.
    pub(super) fn is_whole(&self) -> bool {
        self.query.extent == Extent::Whole
    }

    /// A graph with nothing in it yet.
    pub(super) fn graph(&self, noun: &str, shape: Shape, legend: &[(Sample, &str)]) -> Graph {
        Graph {
            kind: "dataflow".into(),
            shape,
            side: Side::After,
            title: demangled_in(&format!("{noun} of @{}", self.query.place.function)),
            nodes: Vec::new(),
            edges: Vec::new(),
            groups: Vec::new(),
            caveat: None,
            folded: false,
            legend: legend.iter().map(|(sample, meaning)| (sample.clone(), (*meaning).into())).collect(),
        }
    }

    /// The CFG, without the marks of what the pass changed. A large one is folded around `focus`.
    pub(super) fn cfg(&self, noun: &str, focus: Option<Item>) -> Graph {
        let extent =
            if self.is_whole() { Extent::Whole } else { Extent::Around(focus.or(self.query.selection)) };
        let mut cfg = plain_cfg(self.step, self.side, extent);
        for node in &mut cfg.nodes {
            node.change = Change::Same;
            node.rows.iter_mut().for_each(|row| row.change = Change::Same);
        }
        if self.names.textbook {
            textbook::rewrite_graph(&mut cfg, &self.names);
        }
        let Graph { kind, side, title, .. } = self.graph(noun, cfg.shape, &[]);
        Graph { kind, side, title, ..cfg }
    }

    /// An instruction on one short line.
    pub(super) fn line(&self, inst: InstId) -> String {
        match self.names.textbook {
            true => self.names.statement_with(inst, &|to| self.names.block(to), false),
            false => crate::graphs::brief(self.facts, &self.names.printer, inst),
        }
    }

    /// A long table is cut down to the rows around the `current` one, and a long cell to its start.
    /// `row` gives a title and cells, and is asked only for the rows that are shown.
    pub(super) fn table(
        &self,
        columns: &[&str],
        (count, current): (usize, Option<usize>),
        row: impl Fn(usize) -> (String, Cells),
        note: &str,
    ) -> Table {
        let shown = if self.is_whole() { 0..count } else { window(count, MOST_ROWS, current) };
        let note = match shown.len() < count {
            true => format!("Rows {} to {} of {count}. {note}", shown.start + 1, shown.end),
            false => note.into(),
        };
        let cut_row = |at: usize| {
            let (title, mut cells) = row(at);
            for cell in cells.iter_mut().filter(|cell| cell.len() > MOST_ENTRIES && !self.is_whole()) {
                let hidden = cell.split_off(MOST_ENTRIES).len();
                cell.push((format!("and {hidden} more"), Entry::Words));
            }
            TableRow { title, cells, is_current: Some(at) == current }
        };
        let columns = columns.iter().map(|&name| name.into()).collect();
        Table { columns, rows: shown.map(cut_row).collect(), note, has_paths: false }
    }
}

/// Code within a caption. A name may hold a backquote, which IR can also spell `\60`.
pub(super) fn code(text: impl AsRef<str>) -> String {
    format!("`{}`", shorten(text.as_ref(), LONGEST_QUOTE).replace('`', "\\60"))
}

/// A few pieces of code within a caption.
pub(super) fn listed(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const MOST: usize = 10;
    let mut texts = texts.into_iter();
    let first: Vec<String> = texts.by_ref().take(MOST).map(code).collect();
    match texts.count() {
        0 if first.is_empty() => "nothing".into(),
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}

/// A board of one graph.
pub(super) fn captioned(graph: Graph, caption: Remark) -> Board {
    Board { graphs: [graph].into(), captions: Pair { after: caption, ..Pair::default() }, ..Board::default() }
}

/// Its first line is the summary.
pub(super) fn caption(lines: &[String]) -> Remark {
    const MOST_LINES: usize = 12;
    let mut lines = lines.iter().take(MOST_LINES).map(|line| Prose::with_code(line));
    Remark { summary: lines.next().unwrap_or_default(), details: lines.collect(), ..Remark::default() }
}
