//! Marks, on the CFG, what a step has copied and from where.

use passlens_ir::{BlockId, InstId, TypeId};
use passlens_views::Side;
use passlens_views::graphs::{Node, Note, Tone};

use super::brief::{shorten, shorten_path};
use super::sketch::{LONGEST_NAME, Sketch};
use crate::Printer;
use crate::names::demangled_in;
use crate::timeline::Origin;

/// A new block that ends up with copies alone says so once. Any other copy says so in its row.
pub fn mark(sketch: &Sketch, earlier: &Printer, block: BlockId, node: &mut Node) {
    let (before, changes) = (&sketch.step[Side::Before], &sketch.step.changes);
    let callee = |callee| {
        let name = shorten_path(&demangled_in(&format!("@{}", before.module.name_of(callee))));
        format!("from {}", shorten(&name, LONGEST_NAME))
    };
    let place = |origin| match origin {
        Origin::Here(inst) => {
            format!("copy of {}", shorten(&earlier.block(before.func.block_of(inst)), LONGEST_NAME))
        }
        Origin::Callee(function, _) => callee(function),
    };
    let func = sketch.facts.func();
    let mut places =
        func.insts(block).filter(|&inst| inst != func.terminator(block) || changes.origin(inst).is_some());
    let place_of = |inst: InstId| changes.origin(inst).map(place);
    let common = places.next().and_then(place_of).filter(|first| {
        !before.func.has_block(block) && places.all(|inst| place_of(inst).as_ref() == Some(first))
    });
    for row in node.rows.iter_mut().filter(|row| !row.is_fold) {
        let Some(inst) = row.item.and_then(|item| sketch.snapshot().inst(item)) else { continue };
        let Some(origin) = changes.origin(inst) else { continue };
        let (note, source) = match origin {
            Origin::Here(original) if before.func[original].ty == TypeId::VOID => {
                ("copy".into(), place(origin))
            }
            Origin::Here(original) => {
                let note = format!("copy of {}", shorten(&earlier.value(original), LONGEST_NAME));
                (note.clone(), note)
            }
            Origin::Callee(function, _) => (callee(function), callee(function)),
        };
        row.full = Some(format!("{}  ; {source}", row.full.as_ref().unwrap_or(&row.text)));
        row.note = common.is_none().then(|| Note::new(note, Tone::Plain));
    }
    node.tags.extend(common);
}
