//! The graphs of small functions, read back as text.

mod control_flow;
mod memory;
mod scenes;

use std::fmt::Write as _;

use expect_test::{Expect, expect};
use passlens_views::graphs::{Detail, Member, NodeKind, Note, Overlay};
use passlens_views::{Document, Place};

use super::sketch::block_item;
use super::*;

const SUM: &str = "
define void @f(ptr noalias %scale, ptr %sum, ptr %a, i64 %n) {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %loop, label %done
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %k = load i32, ptr %scale
  %p = getelementptr inbounds i32, ptr %a, i64 %i
  %x = load i32, ptr %p
  %term = mul i32 %x, %k
  store i32 %term, ptr %sum
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}";

const NEST: &str = "
declare void @log()
define void @f(i1 %c, i32 %v) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  call void @log()
  switch i32 %v, label %next [ i32 1, label %rare  i32 2, label %rare  i32 3, label %done ]
rare:
  br label %inner
next:
  br i1 %c, label %outer, label %done
done:
  ret void
dead:
  br label %done
}";

/// The last step of a pipeline on `@f`.
struct Probe {
    session: Session,
    subject: Subject,
}

impl Probe {
    fn new(ir: &str, passes: &str, kind: &str) -> Probe {
        let session = Session::new(Document::new(ir, passes).input).unwrap();
        let place = Place::new("f", session.last_step());
        Probe {
            session,
            subject: Subject {
                place,
                kind: kind.into(),
                settings: Settings::default(),
                metadata: false,
                textbook: false,
            },
        }
    }

    fn with(mut self, change: impl FnOnce(&mut Settings)) -> Probe {
        change(&mut self.subject.settings);
        self
    }

    fn scene(&self, extent: Extent) -> Scene {
        self.session.ask(SceneQuery { subject: self.subject.clone(), extent }).unwrap()
    }

    fn after(&self, focus: Option<Item>) -> Graph {
        self.scene(Extent::Around(focus)).graphs[1].clone()
    }

    /// The block of that name, or the instruction that starts with that text.
    fn item(&self, text: &str) -> Item {
        let sides = self.session.step(&self.subject.place).unwrap();
        let (func, printer) = (&sides[Side::After].func, sides[Side::After].printer(false));
        let block = func.blocks().find(|&block| printer.block(block) == text).map(block_item);
        let inst = || func.all_insts().find(|&inst| printer.inst(inst).starts_with(text));
        block.unwrap_or_else(|| sketch::inst_item(inst().unwrap()))
    }

    fn remark(&self, text: &str) -> String {
        let selection = self.item(text);
        let remark =
            self.session.ask(RemarksQuery { subject: self.subject.clone(), selection }).unwrap().after;
        let lines = [&remark.summary].into_iter().chain(&remark.details).map(|line| format!("{line}\n"));
        let graph = self.after(None);
        let badges = graph
            .nodes
            .iter()
            .filter_map(|node| Some(format!("{}: {}\n", node.title, remark.badge(node)?.text)));
        lines.chain(badges).collect()
    }

    fn compare(mut self, first: &str, second: &str) -> String {
        let members = [first, second].map(|text| Member { inst: self.item(text), pointer: None });
        self.subject.settings.members = members.into();
        self.remark(second)
    }

    fn check(&self, expected: Expect) {
        expected.assert_eq(&outline(&self.after(None)));
    }
}

fn outline(graph: &Graph) -> String {
    let note = |note: &Option<Note>| note.as_ref().map_or(String::new(), |note| format!("  ({})", note.text));
    let mut text = String::new();
    for (index, node) in graph.nodes.iter().enumerate() {
        let tags: String = node.tags.iter().map(|tag| format!(" [{tag}]")).collect();
        let groups: String =
            graph.enclosing(node.group).map(|it| format!(" in {}", graph.groups[it].title)).collect();
        writeln!(text, "{}{}{tags}{groups}{}", node.change.sign(), node.title, note(&node.note)).unwrap();
        for row in &node.rows {
            writeln!(text, "  {:2}{}{}", row.change.sign(), row.text, note(&row.note)).unwrap();
        }
        for edge in graph.drawn_edges().filter(|edge| edge.from == index) {
            let (label, back) =
                (edge.label.as_deref().unwrap_or(""), if edge.is_back { " (back)" } else { "" });
            writeln!(text, "  -{label}-> {}{back}", graph.nodes[edge.to].title).unwrap();
        }
    }
    text + graph.caveat.as_deref().unwrap_or("")
}
