//! The order in which module passes visit functions: callees before their callers.

use cranelift_entity::{EntitySet, SecondaryMap};
use passlens_ir::{GlobalId, Module};

pub(crate) type Edges = SecondaryMap<GlobalId, Vec<GlobalId>>;

/// The defined functions, in groups that call each other. Each group comes after those that it calls.
pub(crate) fn bottom_up(module: &Module) -> Vec<Vec<GlobalId>> {
    let mut callees = Edges::new();
    for func in module.functions() {
        let called = func.all_insts().filter_map(|inst| module.call_site(func, inst)?.function);
        callees[func.id()] = called.filter(|&callee| module.body(callee).is_some()).collect();
    }
    groups(&Vec::from_iter(module.functions().map(|func| func.id())), &callees)
}

/// The strongly connected components, by Kosaraju's algorithm. Each comes after those that it leads to.
pub(crate) fn groups(globals: &[GlobalId], edges: &Edges) -> Vec<Vec<GlobalId>> {
    let (mut reversed, mut seen) = (Edges::new(), EntitySet::new());
    for &from in globals {
        edges[from].iter().for_each(|&to| reversed[to].push(from));
    }
    let order: Vec<GlobalId> = globals.iter().flat_map(|&root| postorder(edges, root, &mut seen)).collect();
    seen.clear();
    let groups = order.into_iter().rev().map(|root| postorder(&reversed, root, &mut seen));
    let mut groups: Vec<_> = groups.filter(|group| !group.is_empty()).collect();
    groups.reverse();
    groups
}

/// What `root` reaches that was not seen before.
fn postorder(edges: &Edges, root: GlobalId, seen: &mut EntitySet<GlobalId>) -> Vec<GlobalId> {
    let mut order = Vec::new();
    let mut stack = Vec::from_iter(seen.insert(root).then(|| (root, edges[root].iter())));
    while let Some((function, rest)) = stack.last_mut() {
        match rest.find(|&&next| seen.insert(next)) {
            Some(&next) => stack.push((next, edges[next].iter())),
            None => {
                order.push(*function);
                stack.pop();
            }
        }
    }
    order
}
