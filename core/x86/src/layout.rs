//! The order of the blocks in memory, after Pettis and Hansen: the most frequent edges become
//! fall-throughs first, and the chains that this makes keep the order of the source.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::machine::{Code, Inst, Label, Op};

/// The block of an `indirectbr` is copied to the jumps that lead to it, if it is this short.
const LONGEST_COPY: usize = 8;

pub fn arrange(code: &mut Code) {
    skip_empty_blocks(code);
    copy_dispatch(code);
    drop_unreachable(code);
    form_chains(code);
}

fn real_insts(code: &Code, label: Label) -> impl Iterator<Item = &Inst> {
    code.insts_of(label).iter().filter(|inst| inst.op != Op::Removed)
}

/// Most blocks that were made for an edge got no moves.
fn skip_empty_blocks(code: &mut Code) {
    let mut onward: SecondaryMap<Label, Option<Label>> = SecondaryMap::with_capacity(code.blocks.len());
    for &label in &code.order[1..] {
        let passes_values = !code.blocks[label].params.is_empty() || !code.blocks[label].args.is_empty();
        if !passes_values && real_insts(code, label).next().is_some_and(|inst| inst.op == Op::Jump) {
            // A cycle of empty blocks keeps its last one.
            onward[label] =
                Some(destination(&mut onward, code.blocks[label].successors[0].to)).filter(|&to| to != label);
        }
    }
    let mut follow = |label: &mut Label| *label = destination(&mut onward, *label);
    code.blocks.values_mut().flat_map(|block| &mut block.successors).for_each(|edge| follow(&mut edge.to));
    code.jump_tables.iter_mut().flatten().for_each(&mut follow);
    code.addressed.iter_mut().for_each(|(_, label)| follow(label));
    for block in code.blocks.values_mut() {
        let terminator = &mut code.insts[block.insts.end - 1].op;
        if let (Op::Branch(_), &[first, second]) = (*terminator, &block.successors[..])
            && first.to == second.to
        {
            *terminator = Op::Jump;
            block.successors.pop();
            block.successors[0].frequency = block.frequency;
        }
    }
}

fn destination(onward: &mut SecondaryMap<Label, Option<Label>>, mut label: Label) -> Label {
    while let Some(next) = onward[label] {
        onward[label] = onward[next].or(Some(next));
        label = next;
    }
    label
}

/// Gives each handler of an interpreter its own indirect jump, which is easier to predict.
fn copy_dispatch(code: &mut Code) {
    for position in 0..code.order.len() {
        let label = code.order[position];
        let jump = code.terminator(label);
        let Some(next) = code.blocks[label].successors.first().map(|edge| edge.to) else { continue };
        let is_dispatch = code.terminator(next).op == Op::IndirectJump && !code.addressed.is_empty();
        if jump.op != Op::Jump
            || !code.blocks[label].args.is_empty()
            || !is_dispatch
            || code.blocks[next].insts.len() > LONGEST_COPY
        {
            continue;
        }
        let (start, own) = (code.insts.len(), code.blocks[label].insts.clone());
        code.insts.extend_from_within(own.start..own.end - 1);
        code.insts.extend_from_within(code.blocks[next].insts.clone());
        code.blocks[label].insts = start..code.insts.len();
        code.blocks[label].successors.clear();
    }
}

fn drop_unreachable(code: &mut Code) {
    let mut reached = EntitySet::with_capacity(code.blocks.len());
    let indirect =
        code.addressed.iter().map(|&(_, label)| label).chain(code.jump_tables.iter().flatten().copied());
    let mut pending: Vec<Label> = indirect.chain([code.order[0]]).collect();
    while let Some(label) = pending.pop() {
        if reached.insert(label) {
            pending.extend(code.blocks[label].successors.iter().map(|edge| edge.to));
        }
    }
    code.order.retain(|&label| reached.contains(label));
}

/// The edges that could be fall-throughs, as positions in the current order, the most valuable first.
fn candidates(code: &Code) -> Vec<(usize, usize)> {
    let mut positions: SecondaryMap<Label, usize> = SecondaryMap::with_capacity(code.blocks.len());
    code.order.iter().enumerate().for_each(|(position, &label)| positions[label] = position);
    let mut edges = Vec::new();
    for (from, &label) in code.order.iter().enumerate() {
        let (block, op) = (&code.blocks[label], code.terminator(label).op);
        for edge in block.successors.iter().filter(|_| op != Op::IndirectJump) {
            let (to, next) = (positions[edge.to], &code.blocks[edge.to]);
            // A loop that ends in a plain jump does better with its test moved to the end.
            let weight = match op {
                _ if to > from => edge.frequency,
                Op::Jump => edge.frequency * 1.01,
                _ => continue,
            };
            if next.is_rare == block.is_rare {
                edges.push((weight, from, to));
            }
        }
    }
    edges.sort_by(|first, second| second.0.total_cmp(&first.0));
    edges.into_iter().map(|(_, from, to)| (from, to)).collect()
}

fn form_chains(code: &mut Code) {
    let count = code.order.len();
    let (mut next, mut has_previous) = (vec![None; count], vec![false; count]);
    // For the first and the last block of a chain, the block at its other end.
    let mut other_end: Vec<usize> = (0..count).collect();
    for (from, to) in candidates(code) {
        if next[from].is_none() && !has_previous[to] && other_end[from] != to {
            (next[from], has_previous[to]) = (Some(to), true);
            let (first, last) = (other_end[from], other_end[to]);
            (other_end[first], other_end[last]) = (last, first);
        }
    }
    let chain = |first: usize| std::iter::successors(Some(first), |&position| next[position]);
    let mut firsts: Vec<usize> = (0..count).filter(|&position| !has_previous[position]).collect();
    firsts.sort_by_cached_key(|&first| (code.blocks[code.order[first]].is_rare, chain(first).min()));
    code.order = firsts.into_iter().flat_map(chain).map(|position| code.order[position]).collect();
}
