//! Puts phis, and at most one new load, in the place of a load whose value the joins above it know.

use passlens_ir::{BlockId, InsertPoint, Inst, InstId, Op, TypeId, Value};
use rustc_hash::FxHashMap;

use super::joins::{Incoming, Join};
use super::loads::Query;
use crate::Editor;

/// Gives the phi of each join, though some may have been simplified away.
pub(super) fn replace_by_phis(editor: &mut Editor, load: InstId, joins: &[Join]) -> Vec<InstId> {
    let Inst { ty, name, .. } = editor.func()[load];
    let name = editor.derived_name(name, ".phi");
    let mut phis: Vec<InstId> = joins.iter().map(|join| editor.insert_phi(join.block, ty, name)).collect();
    for (join, &phi) in joins.iter().zip(&phis) {
        let mut values = FxHashMap::default();
        for &(from, incoming) in &join.incoming {
            // Two edges from one block must bring the very same value.
            let value = *values.entry(from).or_insert_with(|| match incoming {
                Incoming::Known(source) => source.materialize(editor, load),
                Incoming::Joined(index) => phis[index].into(),
                Incoming::Merged(phi) => phi.into(),
                Incoming::Unreachable => editor.module.constants.poison(ty).into(),
                Incoming::Missing(query) => load_at_end(editor, query, from).into(),
            });
            editor.push_pair(phi, value, from);
        }
    }
    editor.replace(load, phis[0].into());
    let all = phis.clone();
    while let Some((index, (value, _))) =
        phis.iter().enumerate().find_map(|(i, &phi)| Some((i, editor.facts().simplify(phi)?)))
    {
        editor.replace(phis.swap_remove(index), value);
    }
    all
}

fn load_at_end(editor: &mut Editor, query: Query, block: BlockId) -> InstId {
    let (facts, module) = (editor.facts(), editor.module);
    let (end, (base, offset)) = (facts.func().terminator(block), query.address);
    let tags = facts.tags_valid_at(facts.tags(query.load), end);
    let is_at_hand = query.location.size.exact().is_some()
        && facts.dominators().is_available_at(facts.func(), query.location.pointer, end);
    let pointer = match offset {
        _ if is_at_hand => query.location.pointer,
        0 => base,
        _ => {
            let gep = Inst::new(Op::Gep { source: TypeId::I8 }, facts.type_of(base));
            let offset: Value = module.constants.int(TypeId::I64, offset).into();
            editor.insert(gep, &[base, offset], InsertPoint::Before(end)).into()
        }
    };
    let name = editor.derived_name(editor.func()[query.load].name, ".pre");
    let copy = editor.clone_with(query.load, name, &[pointer], InsertPoint::Before(end));
    editor.update(copy, |copy| copy.metadata = tags.attach(module, copy.metadata));
    copy
}
