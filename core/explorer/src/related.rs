//! What to highlight for a selection.

use cranelift_entity::EntityRef;
use passlens_ir::{ArgId, InstId};
use passlens_passes::Event;
use passlens_views::listing::Related;
use passlens_views::{Item, Place, Problem, Side};

use crate::text::item_of_span;
use crate::timeline::Origin;
use crate::{Session, Snapshot, Step, item_of_value, why};

fn item(inst: InstId) -> Item {
    Item::Inst(inst.as_u32())
}

pub(crate) fn related(session: &Session, place: &Place, selected: Item) -> Result<Related, Problem> {
    let step = session.step(place)?;
    let mut related = Related::default();
    related.same.extend(relatives(&step, selected));
    for side in Side::BOTH {
        add_neighbours(&step[side], selected, &mut related);
    }
    let whole = session.step(&place.clone().whole_step())?;
    let explanations: Vec<_> = (whole.record.decisions.iter().enumerate())
        .filter(|&(index, decision)| {
            why::subject(decision.subject) == selected && place.decision.is_none_or(|chosen| chosen == index)
        })
        .map(|(_, decision)| whole.explain(decision))
        .collect();
    // What made an instruction no candidate for one move would distract from what blocked another.
    let all_routine = explanations.iter().all(|it| it.routine);
    let blockers = explanations.iter().filter(|it| all_routine || !it.routine).flat_map(|it| &it.blockers);
    related.blockers.extend(blockers.filter_map(|span| item_of_span(&whole[Side::After].module, span)));
    Ok(related)
}

/// The copies of `selected`, its original with the other copies of that, and what it was merged with.
fn relatives(step: &Step, selected: Item) -> impl Iterator<Item = Item> {
    let inst = Side::BOTH.into_iter().find_map(|side| step[side].inst(selected));
    let family = inst.map(|inst| step.changes.origin(inst).unwrap_or(Origin::Here(inst)));
    let original = if let Some(Origin::Here(original)) = family { Some(item(original)) } else { None };
    let others = step.record.lineage.iter().filter_map(move |event| match *event {
        Event::Cloned { to, .. } | Event::Inlined { to, .. } => {
            (family.is_some() && step.changes.origin(to) == family).then(|| item(to))
        }
        Event::Merged { inst: one, into: other } => [(one, other), (other, one)]
            .into_iter()
            .find(|(this, _)| item(*this) == selected)
            .map(|(_, that)| item(that)),
        _ => None,
    });
    others.chain(original).filter(move |&relative| relative != selected)
}

fn add_neighbours(Snapshot { module, func, .. }: &Snapshot, selected: Item, related: &mut Related) {
    match selected {
        Item::Inst(id) if (id as usize) < func.inst_capacity() && func.has_inst(InstId::from_u32(id)) => {
            let inst = InstId::from_u32(id);
            related
                .operands
                .extend(func.operands(inst).iter().filter_map(|&operand| item_of_value(module, operand)));
            related.users.extend(func.users(inst).map(item));
            related.line = related.line.or(module.source_line(&func[inst]));
        }
        Item::Arg(index) if (index as usize) < func.args().len() => {
            related.users.extend(func.users(ArgId::new(index as usize)).map(item));
        }
        Item::Global(_) => {
            let names_it = |&inst: &InstId| {
                func.operands(inst).iter().any(|&it| item_of_value(module, it) == Some(selected))
            };
            related.users.extend(func.all_insts().filter(names_it).map(item));
        }
        Item::Line(line) => {
            related.same.extend(
                func.all_insts().filter(|&inst| module.source_line(&func[inst]) == Some(line)).map(item),
            );
            related.line = Some(line);
        }
        Item::Inst(_) | Item::Arg(_) | Item::Block(_) => {}
    }
}
