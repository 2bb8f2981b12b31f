//! `lcssa`: a value that is used after its loop reaches the use through a phi at the loop's exit.
//!
//! A pass that changes the loop then finds every outside use in one place.

use passlens_analysis::{Facts, LoopId, Loops};
use passlens_ir::{BlockId, DomTree, Function, InsertPoint, Inst, InstId, Module, Op, TypeId, Use, Value};
use rustc_hash::FxHashMap;
use strum::{AsRefStr, VariantNames};

use crate::{Editor, Explanation, Prose, Reason, SsaBuilder, prose};

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Plan {
    CloseValue { value: InstId, header: BlockId, users: Vec<InstId> },
}

pub(crate) fn run(editor: &mut Editor) {
    let loops = editor.facts().get::<Loops>();
    if loops.is_empty() {
        return;
    }
    let mut closer = Closer::default();
    let func = editor.func();
    let in_loops = func.blocks().filter(|&block| loops.innermost(block).is_some());
    for value in in_loops.flat_map(|block| func.insts(block)).collect::<Vec<_>>() {
        if let Some((id, uses)) = escaping_uses(editor.facts(), &loops, value) {
            let users = uses.iter().rev().map(|site| site.user).collect();
            let plan = Plan::CloseValue { value, header: loops.header(id), users };
            editor.commit(value, plan, |editor, _| closer.close(editor, [value]));
        }
    }
}

/// The reachable uses of `value` that lie outside its innermost loop, if there are any.
fn escaping_uses(facts: Facts, loops: &Loops, value: InstId) -> Option<(LoopId, Vec<Use>)> {
    let func = facts.func();
    // No phi may carry a token.
    let id = loops.innermost(func.block_of(value)).filter(|_| func[value].ty != TypeId::TOKEN)?;
    let escapes = |&site: &Use| {
        let block = func.block_of_use(site);
        !loops.contains(id, block) && facts.dominators().is_reachable(block)
    };
    func.uses(value).any(|site| escapes(&site)).then(|| (id, func.uses(value).filter(escapes).collect()))
}

/// Restores the form for given values, while the CFG stays as it is.
#[derive(Default)]
pub(crate) struct Closer {
    exits: FxHashMap<LoopId, Vec<BlockId>>,
}

impl Closer {
    pub(crate) fn close(&mut self, editor: &mut Editor, values: impl IntoIterator<Item = InstId>) {
        let (loops, dominators) = (editor.facts().get::<Loops>(), editor.facts().dominators());
        let mut work: Vec<InstId> = values.into_iter().collect();
        while let Some(value) = work.pop() {
            let Some((id, uses)) = escaping_uses(editor.facts(), &loops, value) else { continue };
            let exits = self.exits.entry(id).or_insert_with(|| loops.exit_blocks(editor.func(), id));
            // The new phis may themselves lie in another loop, and be used outside that.
            work.extend(close_at_exits(editor, (&loops, &dominators), (id, exits), value, uses));
        }
    }
}

fn close_at_exits(
    editor: &mut Editor,
    (loops, dominators): (&Loops, &DomTree),
    (id, exits): (LoopId, &[BlockId]),
    value: InstId,
    mut uses: Vec<Use>,
) -> Vec<InstId> {
    let (ty, name) = (editor.func()[value].ty, editor.derived_name(editor.func()[value].name, ".lcssa"));
    let mut ssa = SsaBuilder::new(ty, name);
    let mut phis = FxHashMap::default();
    for exit in exits_on_the_way(editor.func(), loops, id, exits, &uses) {
        let phi = exit_phi(editor, value, exit);
        let from_outside = |&(_, &source): &(usize, &BlockId)| {
            !loops.contains(id, source) && dominators.is_reachable(source)
        };
        let sources = editor.func().named_blocks(phi).iter().enumerate();
        uses.extend(sources.filter(from_outside).map(|(index, _)| Use { user: phi, index }));
        ssa.define(exit, phi.into());
        phis.insert(exit, phi);
    }
    for site in uses {
        match phis.get(&editor.func().block_of(site.user)) {
            Some(&phi) if !editor.func()[site.user].op.is_phi() => {
                editor.set_operand(site.user, site.index, phi.into())
            }
            _ => ssa.rewrite(editor, site),
        }
    }
    let mut created: Vec<InstId> = phis.into_values().chain(ssa.phis).collect();
    created.sort_unstable();
    created
}

/// A phi in `exit` that takes `value` on every edge. One that is there already will do.
pub(crate) fn exit_phi(editor: &mut Editor, value: InstId, exit: BlockId) -> InstId {
    let func = editor.func();
    let fits = |&user: &InstId| {
        func[user].op.is_phi()
            && func.block_of(user) == exit
            && func.operands(user).iter().all(|&v| v == value.into())
    };
    if let Some(phi) = func.users(value).find(fits) {
        return phi;
    }
    let sources = func.predecessors(exit).to_vec();
    let phi =
        Inst { name: editor.derived_name(func[value].name, ".lcssa"), ..Inst::new(Op::Phi, func[value].ty) };
    editor.insert_with_blocks(phi, &vec![value.into(); sources.len()], &sources, InsertPoint::Start(exit))
}

/// The exits from which one of `uses` is reached without entering the loop again.
fn exits_on_the_way(
    func: &Function,
    loops: &Loops,
    id: LoopId,
    exits: &[BlockId],
    uses: &[Use],
) -> Vec<BlockId> {
    if exits.len() == 1 {
        return exits.to_vec();
    }
    let mut seen = rustc_hash::FxHashSet::default();
    let mut work: Vec<BlockId> = uses.iter().map(|&site| func.block_of_use(site)).collect();
    while let Some(block) = work.pop() {
        if !loops.contains(id, block) && seen.insert(block) {
            work.extend(func.predecessors(block));
        }
    }
    exits.iter().copied().filter(|exit| seen.contains(exit)).collect()
}

impl Reason for Plan {
    fn is_scaffolding(&self) -> bool {
        true
    }

    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let Plan::CloseValue { value, header, users } = self;
        Explanation::done(prose!("{} leaves loop {} through a phi at the exit", Value::from(*value), *header))
            .held("it is used after the loop", prose!("by {}", Prose::list(users.iter().copied())))
    }
}
