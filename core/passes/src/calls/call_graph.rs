//! The order in which module passes visit functions: callees before their callers.

use cranelift_entity::{EntitySet, SecondaryMap};
use passlens_ir::{GlobalId, Module};

type Edges = SecondaryMap<GlobalId, Vec<GlobalId>>;

/// The defined functions, in groups that call each other. Each group comes after those that it calls.
///
/// This is Kosaraju's algorithm for strongly connected components, over the direct calls.
pub(crate) fn bottom_up(module: &Module) -> Vec<Vec<GlobalId>> {
    let (mut callees, mut callers) = (Edges::new(), Edges::new());
    for func in module.functions() {
        let called = func.all_insts().filter_map(|inst| module.call_site(func, inst)?.function);
        for callee in called.filter(|&callee| module.body(callee).is_some()) {
            callees[func.id()].push(callee);
            callers[callee].push(func.id());
        }
    }
    let mut seen = EntitySet::new();
    let order: Vec<GlobalId> =
        module.functions().flat_map(|func| postorder(&callees, func.id(), &mut seen)).collect();
    seen.clear();
    let groups = order.into_iter().rev().map(|root| postorder(&callers, root, &mut seen));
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
