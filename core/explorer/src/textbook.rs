//! Puts a finished listing or graph into textbook notation.
//!
//! This comes after the builders, and not within them, so that the worker of the first picture is without it.

use passlens_ir::{BlockId, InstId};
use passlens_views::graphs::{self, Graph, GroupKind, NodeKind, Row, Scene};
use passlens_views::listing::{self, Change, Line, Listing};
use passlens_views::protocol::{Request, Response};
use passlens_views::{Item, Pair, Place, Problem, Side};

use crate::graphs::shorten;
use crate::{Notation, Session, Step, answer_about_passes};

pub(crate) const LONGEST_ROW: usize = 60;

/// As [`answer_about_passes`], but it heeds a query's wish for the notation.
pub(crate) fn answer(session: &Session, request: Request) -> Result<Response, Problem> {
    let place = match &request {
        Request::Listing(listing::Request::Listing(query)) if query.textbook => query.place.clone(),
        Request::Graphs(graphs::Request::Scene(query)) if query.subject.textbook => {
            query.subject.place.clone()
        }
        _ => return answer_about_passes(session, request),
    };
    let mut response = answer_about_passes(session, request)?;
    match &mut response {
        Response::Listing(listing::Response::Listing(listing)) => {
            rewrite_listing(listing, &*session.step(&place)?)
        }
        Response::Graphs(graphs::Response::Scene(Scene { graphs, room_for, .. })) => {
            for (graphs, place) in [(room_for, Place::whole_step(place.clone())), (graphs, place)] {
                if !graphs.is_empty() {
                    let (step, mut rewritten) = (session.step(&place)?, graphs.to_vec());
                    for graph in &mut rewritten {
                        let names = Notation::new(step[graph.side].facts(), true);
                        rewrite_graph(graph, &names);
                    }
                    *graphs = rewritten.into();
                }
            }
        }
        _ => {}
    }
    Ok(response)
}

fn rewrite_listing(Listing { rows, loops }: &mut Listing, step: &Step) {
    let names = Pair::from_fn(|side| Notation::new(step[side].facts(), true));
    // The new position of each old row.
    let mut positions = vec![0];
    rows.retain(|row| {
        let is_needless = |side: Side| {
            let line = row.lines[side].as_ref();
            line.and_then(|it| {
                Some(is_in_branch(&names[side], inst_of(&names[side], Some(it.item))?, it.change))
            })
        };
        let stays = Side::BOTH.map(is_needless) != [Some(true); 2];
        positions.push(positions[positions.len() - 1] + usize::from(stays));
        stays
    });
    loops.iter_mut().for_each(|rows| *rows = positions[rows.start]..positions[rows.end]);
    for row in rows {
        row.lines.before.iter_mut().for_each(|line| rewrite_line(line, &names.before));
        row.lines.after.iter_mut().for_each(|line| rewrite_line(line, &names.after));
    }
}

/// A header whose attributes have changed stays as it is, since the notation has none.
fn rewrite_line(line: &mut Line, names: &Notation) {
    let func = names.facts.func();
    if let Some(inst) = inst_of(names, Some(line.item)) {
        line.text = names.statement(inst);
    } else if let Some(block) = block_of(names, Some(line.item)) {
        line.text = names.block(block) + ":";
    } else if line.item == Item::Global(func.id().as_u32()) && line.change == Change::Same {
        let arguments: Vec<String> = func.args().map(|arg| names.value(arg)).collect();
        line.text = format!("function {}({})", names.facts.module().name_of(func.id()), arguments.join(", "));
    }
}

fn inst_of(names: &Notation, item: Option<Item>) -> Option<InstId> {
    let Item::Inst(id) = item? else { return None };
    Some(InstId::from_u32(id)).filter(|&inst| names.facts.func().has_inst(inst))
}

fn block_of(names: &Notation, item: Option<Item>) -> Option<BlockId> {
    let Item::Block(id) = item? else { return None };
    Some(BlockId::from_u32(id)).filter(|&block| names.facts.func().has_block(block))
}

/// Whether the branch below spells it out, so that it needs no line of its own.
fn is_in_branch(names: &Notation, inst: InstId, change: Change) -> bool {
    change == Change::Same
        && names.facts.func().next_inst(inst).is_some_and(|next| names.facts.branch_test(next).is_some())
}

pub(crate) fn rewrite_graph(graph: &mut Graph, names: &Notation) {
    let inst_in = |row: &Row| inst_of(names, row.item).filter(|_| !row.is_fold);
    for node in &mut graph.nodes {
        if let (NodeKind::Block, Some(block)) = (node.kind, block_of(names, node.item)) {
            node.title = shorten(&names.block(block), LONGEST_ROW);
            node.rows.retain(|row| inst_in(row).is_none_or(|inst| !is_in_branch(names, inst, row.change)));
        }
        for row in &mut node.rows {
            if let Some(inst) = inst_in(row) {
                let ir = std::mem::replace(&mut row.text, shorten(&names.statement(inst), LONGEST_ROW));
                row.full.get_or_insert(ir);
            }
        }
    }
    for group in graph.groups.iter_mut().filter(|group| group.kind == GroupKind::Loop) {
        group.title = "loop".into();
    }
}
