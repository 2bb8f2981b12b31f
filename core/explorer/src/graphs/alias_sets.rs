//! Alias sets: a box for each set, a node for each member, and the rule that joins or separates two of them.

use std::ops::Range;

use passlens_analysis::Loops;
use passlens_analysis::memory::{AliasKind, AliasSet, AliasSets, Member, Relation, Size};
use passlens_ir::ModRef;
use passlens_passes::evidence::memory::{alias, effect};
use passlens_passes::{Prose, prose};
use passlens_views::graphs::{self, Edge, EdgeKind, Extent, Graph, Group, GroupKind, Node, NodeKind};
use passlens_views::graphs::{Note, Remark, Tone};
use passlens_views::{Item, Side};

use super::brief::shorten;
use super::region::MOST_NODES;
use super::sketch::{LONGEST_NAME, Sketch, block_item, inst_item, window};
use super::{DETAILS, Kind, edge, word};
use crate::{Step, item_of_value};
use passlens_views::graphs::{Choice, Control, Shape};

pub const KIND: Kind = Kind {
    name: "alias-sets",
    title: "Alias sets",
    variants: &[],
    shape: Shape::Loose,
    draw,
    remark,
    hint: |_| Some("Pick two members to see which rule joined or separated them."),
    controls: |step| vec![scopes(step), Control::new("Text", DETAILS)],
    legend: &[
        (edge("is-must"), "joined, as they surely overlap"),
        (edge("is-may"), "joined, as they may. Only the joins that built a set are drawn"),
        (word("must alias"), "all members of the set start at one address"),
        (word("mod"), "written"),
        (word("ref"), "read"),
    ],
};

/// Deeper loops are listed with this much indentation.
const DEEPEST_INDENT: usize = 8;

const MOST_ROWS: usize = 12;
/// In pixels. Two sets of such members stand side by side in half of a laptop's screen.
const NARROW: f32 = 215.0;

/// A set, and a member of it.
type Position = (usize, usize);

fn node_id((set, member): Position) -> String {
    format!("member-{set}-{member}")
}

/// The sets of the chosen loop or of the function, with a name for what they cover. The error says
/// why there are none.
fn chosen_sets(sketch: &Sketch) -> Result<(AliasSets, String), String> {
    let header = sketch.settings.within.and_then(|item| sketch.snapshot().block(item));
    if let Some((header, id)) = header.and_then(|header| Some((header, sketch.loops.with_header(header)?))) {
        return Ok((sketch.facts.alias_sets(Some(id)), format!("loop {}", sketch.block_name(header))));
    }
    let other = sketch.other_side();
    match sketch.settings.within.and_then(|item| other.facts().get::<Loops>().with_header(other.block(item)?))
    {
        Some(_) => Err("No loop has that header on this side.".into()),
        None => Ok((sketch.facts.alias_sets(None), "the function".into())),
    }
}

fn positions(sets: &AliasSets) -> impl Iterator<Item = (Position, &Member)> {
    let numbered = sets.sets.iter().enumerate();
    numbered.flat_map(|(set, it)| it.members.iter().enumerate().map(move |(at, member)| ((set, at), member)))
}

fn accesses(member: &Member, item: Item) -> bool {
    member.insts.iter().any(|&inst| inst_item(inst) == item)
}

pub fn draw(mut sketch: Sketch, extent: Extent) -> Graph {
    let (sets, scope) = match chosen_sets(&sketch) {
        Ok(found) => found,
        Err(why) => {
            sketch.caveat = Some(why);
            return sketch.finish("Alias sets");
        }
    };
    let all: Vec<(Position, &Member)> = positions(&sets).collect();
    let shown = match extent {
        Extent::Whole => &all[..],
        Extent::Around(focus) => {
            let at = all.iter().position(|(_, member)| focus.is_some_and(|item| accesses(member, item)));
            &all[window(all.len(), MOST_NODES, at)]
        }
    };
    let mut drawn = Vec::new();
    for run in shown.chunk_by(|(one, _), (next, _)| one.0 == next.0) {
        let first = sketch.nodes.len();
        add_set(&mut sketch, &sets, run[0].0.0, run.iter().map(|((_, member), _)| *member).collect(), extent);
        drawn.push(first..sketch.nodes.len());
    }
    stack_sets(&mut sketch, drawn);
    sketch.folded |= shown.len() < all.len();
    let caveats = [
        all.is_empty().then(|| format!("No instruction in {scope} accesses memory.")),
        sets.saturated.then(|| "There are too many members to compare, so all share one set.".into()),
        (shown.len() < all.len())
            .then(|| format!("Showing {} of {} members, the most drawn at once.", shown.len(), all.len())),
    ];
    sketch.caveat = caveats.into_iter().flatten().reduce(|one, next| format!("{one} {next}"));
    let noun = if scope == "the function" { "Alias sets".into() } else { format!("Alias sets of {scope}") };
    sketch.finish(&noun)
}

/// Puts each set, given by its nodes, at the foot of the shortest column. Wide sets get only one column.
fn stack_sets(sketch: &mut Sketch, sets: Vec<Range<usize>>) {
    let is_narrow = sketch.nodes.iter().all(|node| node.width() <= NARROW);
    // Each column's length, and its lowest node.
    let mut columns = vec![(0, None); if is_narrow { 2 } else { 1 }];
    for nodes in sets {
        let (length, lowest) =
            columns.iter_mut().min_by_key(|(length, _)| *length).expect("there are columns");
        for node in nodes.clone() {
            sketch.stack(lowest.as_slice(), node);
        }
        (*length, *lowest) = (*length + nodes.len(), nodes.last());
    }
}

fn access_word(access: ModRef) -> &'static str {
    match (access.writes(), access.reads()) {
        (true, true) => "mod/ref",
        (true, false) => "mod",
        (false, true) => "ref",
        (false, false) => "no access",
    }
}

/// Adds `members` of a set, each hanging from the latest one that it is joined to.
fn add_set(sketch: &mut Sketch, sets: &AliasSets, index: usize, members: Vec<usize>, extent: Extent) {
    let (set, first) = (&sets.sets[index], sketch.nodes.len());
    let title = format!("{} alias, {}", if set.must { "must" } else { "may" }, access_word(set.access));
    let kind = if set.access.writes() { GroupKind::WrittenSet } else { GroupKind::ReadSet };
    let group =
        Some(sketch.add_group(Group { id: format!("set-{index}"), kind, item: None, title, parent: None }));
    let mut waiting: Vec<(usize, Option<(usize, Relation)>)> =
        members.into_iter().rev().map(|at| (at, None)).collect();
    while !waiting.is_empty() {
        // A saturated set was not built by comparing, which would take too long here as well.
        let next = (!sets.saturated).then(|| waiting.iter().rposition(|(_, join)| join.is_some())).flatten();
        let (at, join) = waiting.remove(next.unwrap_or(waiting.len() - 1));
        let node = Node { id: node_id((index, at)), group, ..member_node(sketch, &set.members[at], extent) };
        let node = sketch.add(node);
        sketch.edges.extend(join.map(|(to, relation)| join_edge(to, node, relation)));
        sketch.stack(node.checked_sub(1).filter(|&above| above >= first).as_slice(), node);
        for (other, join) in waiting.iter_mut().take_while(|_| !sets.saturated) {
            let relation = relate(sketch, sets, &set.members[at], &set.members[*other]);
            if relation.joins() && (is_must(relation) || !join.is_some_and(|(_, earlier)| is_must(earlier))) {
                *join = Some((node, relation));
            }
        }
    }
}

fn is_must(relation: Relation) -> bool {
    matches!(relation, Relation::Alias(alias) if alias.kind == AliasKind::Must)
}

fn join_edge(from: usize, to: usize, relation: Relation) -> Edge {
    let (kind, label) = match relation {
        _ if is_must(relation) => (EdgeKind::MustAlias, "must"),
        Relation::Alias(alias) if alias.kind == AliasKind::Partial => (EdgeKind::MustAlias, "partial"),
        _ => (EdgeKind::MayAlias, "may"),
    };
    Edge { label: Some(label.into()), ..Edge::new(from, to, kind) }
}

/// Two calls are joined if either may disturb the other.
fn relate(sketch: &Sketch, sets: &AliasSets, a: &Member, b: &Member) -> Relation {
    let both = [(a, b), (b, a)].into_iter().map(|(one, other)| sets.relation(sketch.facts, one, other));
    both.reduce(|first, second| if second.joins() && !first.joins() { second } else { first })
        .expect("there are two")
}

fn member_node(sketch: &mut Sketch, member: &Member, extent: Extent) -> Node {
    let title = member.location.map_or("no one location".into(), |location| {
        let bytes = |size: u64| if size == 1 { "1 byte".into() } else { format!("{size} bytes") };
        let size = match location.size {
            Size::Exact(size) => bytes(size),
            Size::AtMost(size) => format!("up to {}", bytes(size)),
            Size::After => "onward".into(),
            Size::Unknown => "anywhere".into(),
        };
        format!("{}, {size}", shorten(&sketch.printer.value(location.pointer), LONGEST_NAME))
    });
    let (tags, rows) =
        (vec![access_word(member.access).into()], sketch.rows(&member.insts, MOST_ROWS, extent));
    Node { kind: NodeKind::Member, item: pointer_item(sketch, member), title, tags, rows, ..Node::default() }
}

fn pointer_item(sketch: &Sketch, member: &Member) -> Option<Item> {
    item_of_value(sketch.facts.module(), member.location?.pointer)
}

fn name(member: &Member) -> Prose {
    member.location.map_or(member.insts[0].into(), |location| location.pointer.into())
}

pub fn remark(sketch: &Sketch, selection: Item) -> Option<Remark> {
    let (sets, scope) = chosen_sets(sketch).ok()?;
    let find = |pick: &graphs::Member| {
        let candidates = positions(&sets).filter(|(_, member)| accesses(member, pick.inst));
        candidates.min_by_key(|(_, member)| pointer_item(sketch, member) != pick.pointer)
    };
    let picked = sketch.settings.picked(Some(selection));
    let found: Vec<(Position, &Member)> = picked.iter().filter_map(find).collect();
    let mut remark = match found[..] {
        [] => return None,
        [_] if picked.len() == 2 => {
            sketch.remark(prose!("On this side, only one of the two is in {}.", scope), [])
        }
        [(a, _), (b, _)] if a != b => compare(sketch, &sets, a, b),
        [(_, member), ..] => {
            sketch.remark(prose!("Pick another member to compare with {}.", name(member)), [])
        }
    };
    let badges = found.iter().map(|&(position, _)| (node_id(position), Note::new("picked", Tone::Accent)));
    remark.badges.splice(..0, badges);
    Some(remark)
}

fn compare(sketch: &Sketch, sets: &AliasSets, a: Position, b: Position) -> Remark {
    let set: &AliasSet = &sets.sets[a.0];
    let (first, second) = (&set.members[a.1], &sets.sets[b.0].members[b.1]);
    let is_joined = relate(sketch, sets, first, second).joins();
    let summary =
        prose!("{}: {}.", if is_joined { "Joined" } else { "Apart" }, rule(sketch, sets, first, second));
    if is_joined || a.0 != b.0 {
        return sketch.remark(summary, []);
    }
    if sets.saturated {
        return sketch.remark(summary, [prose!("They share a set only because it was too large to split.")]);
    }
    let chain = sets.chain(sketch.facts, set, a.1, b.1);
    let links = chain.windows(2).map(|pair| rule(sketch, sets, &set.members[pair[0]], &set.members[pair[1]]));
    let summary = prose!("{} They share a set all the same, through other members:", summary);
    let mut remark = Remark { numbered: true, ..sketch.remark(summary, links) };
    remark.badges.extend(chain.iter().map(|&member| (node_id((a.0, member)), Note::new("link", Tone::Bad))));
    remark
}

fn rule(sketch: &Sketch, sets: &AliasSets, a: &Member, b: &Member) -> Prose {
    let (module, func) = (sketch.facts.module(), sketch.facts.func());
    match relate(sketch, sets, a, b) {
        Relation::Alias(answer) => {
            let verb = match answer.kind {
                AliasKind::No => "do not alias",
                AliasKind::May => "may alias",
                AliasKind::Partial => "partly overlap",
                AliasKind::Must => "must alias",
            };
            prose!("{} and {} {}, since {}", name(a), name(b), verb, alias(module, func, answer))
        }
        Relation::Effect { inst, effect: found } => {
            let other = if a.location.is_none() && a.insts[0] == inst { b } else { a };
            prose!("as for the memory of {}, {}", name(other), effect(module, func, inst, found))
        }
    }
}

/// The function, the loops of the after side, then those that only the before side has.
fn scopes(step: &Step) -> Control {
    let after = step[Side::After].facts().get::<Loops>();
    let mut options = vec![(Choice::Within(None), "the function".to_owned())];
    for side in [Side::After, Side::Before] {
        let (loops, printer) = (step[side].facts().get::<Loops>(), step[side].printer(false));
        let headers = loops.outer_first().map(|id| loops.header(id));
        for header in headers.filter(|&header| side == Side::After || after.with_header(header).is_none()) {
            let indent = "\u{2003}".repeat((loops.depth(header) as usize - 1).min(DEEPEST_INDENT));
            options.push((
                Choice::Within(Some(block_item(header))),
                format!("{indent}loop {}", printer.block(header)),
            ));
        }
    }
    Control::new("Sets of", options)
}
