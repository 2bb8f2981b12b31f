//! `globaldce`: removes the functions and variables that nothing needed can come to name.
//!
//! It marks from the globals that other modules may use, as a garbage collector marks from its roots.

use std::sync::Arc;

use cranelift_entity::{EntitySet, SecondaryMap};
use passlens_ir::{
    Attachments, ConstId, ConstKind, Function, GlobalId, MdId, MdOperand, Module, RecordOperand, Symbol,
    Value,
};
use rustc_hash::{FxHashMap, FxHashSet};
use strum::{AsRefStr, IntoStaticStr, VariantNames};

use crate::calls::call_graph::{Edges, groups};
use crate::editor::records::map_record;
use crate::references::{constants_of, globals_in};
use crate::{Checked, Checklist, Explanation, ModuleEditor, Prose, Reason, Ruling, prose, require};

const MOST_NAMED: usize = 5;

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
enum Condition {
    #[strum(serialize = "no other module relies on this one for it")]
    Discardable,
    #[strum(serialize = "nothing that stays names it")]
    Unnamed,
}

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Plan {
    /// Several, if they name each other.
    Removed(Arc<[GlobalId]>),
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(crate) enum Need {
    Exported,
    NamedBy(GlobalId),
    InComdatWith(GlobalId),
    InMetadata,
}

pub(crate) fn run(editor: &mut ModuleEditor) {
    let (module, record) = (editor.module(), editor.options().record);
    let needs = needs(module);
    let decide = |global: GlobalId| {
        let mut checks = Checklist::of::<Condition>(record);
        let outcome = can_remove(needs[global], &mut checks);
        (checks, outcome)
    };
    let dead: Vec<GlobalId> = module.globals().map(|(id, _)| id).filter(|&id| decide(id).1.is_ok()).collect();
    let mut named = Edges::new();
    for &global in &dead {
        let all = globals_in(module, constants_of(module, global), &mut FxHashSet::default());
        named[global] = all.into_iter().map(|(it, _)| it).filter(|&it| needs[it].is_none()).collect();
    }
    for function in module.functions().map(|func| func.id()).collect::<Vec<_>>() {
        if let (checks, Err(need)) = decide(function) {
            editor.refuse(function, checks.with(need));
        }
    }
    // Users go first, so that the module is valid after each step.
    let groups = groups(&dead, &named);
    for (index, group) in groups.iter().enumerate().rev() {
        let shared: Arc<[GlobalId]> = group[..].into();
        let plan = |global| decide(global).0.with(Plan::Removed(shared.clone()));
        let removal = editor.commit(group[0], plan(group[0]), |module, _| {
            if index + 1 == groups.len() {
                forget_in_records(module, &|global| needs[global].is_none());
            }
            group.iter().for_each(|&global| module.remove_global(global));
            if index == 0 {
                let used: FxHashSet<Symbol> =
                    module.globals().filter_map(|(_, global)| global.comdat).collect();
                Arc::make_mut(&mut module.preamble).comdats.retain(|comdat| used.contains(&comdat.name));
            }
        });
        group[1..].iter().filter(|_| removal.is_some()).for_each(|&other| editor.refuse(other, plan(other)));
    }
}

fn can_remove(need: Option<Need>, checks: &mut Checklist) -> Result<(), Need> {
    checks.check(Condition::Discardable, require(!matches!(need, Some(Need::Exported)), Need::Exported))?;
    checks.check(Condition::Unnamed, need.map_or(Ok(()), Err))
}

/// Why each global stays, if it does.
fn needs(module: &Module) -> SecondaryMap<GlobalId, Option<Need>> {
    let (mut needs, mut comdats) = (SecondaryMap::new(), FxHashMap::<Symbol, Vec<GlobalId>>::default());
    let mut pending = Vec::new();
    for (id, global) in module.globals() {
        global.comdat.into_iter().for_each(|comdat| comdats.entry(comdat).or_default().push(id));
        if !global.is_declaration() && !global.linkage.is_discardable() {
            needs[id] = Some(Need::Exported);
            pending.push(id);
        }
    }
    let (mut seen, mut seen_nodes, mut seen_lists) =
        (FxHashSet::default(), EntitySet::new(), EntitySet::new());
    let mut nodes: Vec<MdId> =
        module.preamble.named_metadata.iter().flat_map(|(_, nodes)| nodes).copied().collect();
    // It seldom does, and then no instruction's metadata needs a look.
    let in_metadata =
        module.metadata.nodes().flat_map(|node| node.all_operands()).filter_map(MdOperand::as_const);
    let metadata_names_globals =
        !globals_in(module, in_metadata.collect(), &mut FxHashSet::default()).is_empty();
    while !pending.is_empty() || !nodes.is_empty() {
        let mut found: Vec<(GlobalId, Need)> = Vec::new();
        let (constants, need) = match pending.pop() {
            Some(user) => {
                let partners = module[user].comdat.and_then(|comdat| comdats.remove(&comdat));
                found.extend(
                    partners.into_iter().flatten().map(|partner| (partner, Need::InComdatWith(user))),
                );
                if metadata_names_globals {
                    nodes_of(module, user, &mut nodes, &mut seen_lists);
                }
                (constants_of(module, user), Need::NamedBy(user))
            }
            None => (constants_in(module, &mut nodes, &mut seen_nodes), Need::InMetadata),
        };
        found.extend(globals_in(module, constants, &mut seen).into_iter().map(|(global, _)| (global, need)));
        for (global, need) in found {
            if needs[global].is_none() {
                needs[global] = Some(need);
                pending.push(global);
            }
        }
    }
    needs
}

/// Adds the metadata nodes that a global and its body name.
fn nodes_of(module: &Module, global: GlobalId, nodes: &mut Vec<MdId>, seen: &mut EntitySet<Attachments>) {
    nodes.extend(module.metadata[module[global].metadata].iter().map(|&(_, node)| node));
    let Some(func) = module.body(global) else { return };
    for inst in func.all_insts() {
        if seen.insert(func[inst].metadata) {
            nodes.extend(module.metadata[func[inst].metadata].iter().map(|&(_, node)| node));
        }
        nodes.extend(func[inst].location);
        for &operand in func.operands(inst).iter().take_while(|_| func[inst].op.call().is_some()) {
            if let Some(ConstKind::Metadata(MdOperand::Node(node))) = module.constants.kind_of(operand) {
                nodes.push(*node);
            }
        }
        for operand in func.records_before(inst).iter().flat_map(|record| &record.operands) {
            if let RecordOperand::Metadata(MdOperand::Node(node)) = operand {
                nodes.push(*node);
            }
        }
    }
}

/// Empties `nodes`, and gives the constants in all that they reach.
fn constants_in(module: &Module, nodes: &mut Vec<MdId>, seen: &mut EntitySet<MdId>) -> Vec<ConstId> {
    let mut constants = Vec::new();
    while let Some(node) = nodes.pop() {
        if seen.insert(node) {
            constants.extend(module.metadata[node].all_operands().filter_map(MdOperand::as_const));
            nodes.extend(module.metadata[node].children());
        }
    }
    constants
}

/// A debug record keeps nothing alive, so a variable that held such an address becomes unknown.
fn forget_in_records(module: &mut Module, is_dead: &dyn Fn(GlobalId) -> bool) {
    for mut func in module.functions().filter(|func| func.has_records()).cloned().collect::<Vec<_>>() {
        for inst in func.all_insts().collect::<Vec<_>>() {
            let forgotten = |value: Value| match func.described_value(value) {
                Some(Value::Const(constant))
                    if globals_in(module, vec![constant], &mut FxHashSet::default())
                        .iter()
                        .any(|it| is_dead(it.0)) =>
                {
                    module.constants.poison(module.constants[constant].ty).into()
                }
                _ => value,
            };
            let records: Vec<_> =
                func.records_before(inst).iter().map(|it| Arc::new(map_record(it, forgotten))).collect();
            if records != func.records_before(inst) {
                let func = Arc::make_mut(&mut func);
                func.take_records(inst);
                records.into_iter().for_each(|record| func.add_record(inst, record));
            }
        }
        module.set_body(func);
    }
}

impl Reason for Checked<Plan> {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let Plan::Removed(globals) = &self.reason;
        let verb = if globals.len() == 1 { "is" } else { "are" };
        let named = match globals.len() {
            ..=MOST_NAMED => Prose::list(globals.iter().copied()),
            count => prose!("{} and {} others in a cycle with it", globals[0], count - 1),
        };
        self.checks.done(prose!("{} {} removed", named, verb))
    }
}

impl Reason for Checked<Need> {
    fn explain(&self, _: &Module, func: &Function) -> Explanation {
        let stays =
            |objection: Prose| self.checks.refused(Ruling::Illegal, prose!("{} stays", func.id()), objection);
        match self.reason {
            Need::Exported => stays("its linkage lets them".into()).routine(),
            Need::NamedBy(user) => stays(prose!("{} names it", user)).blocked_by(user),
            Need::InComdatWith(partner) => stays(prose!("the linker takes it together with {}", partner)),
            Need::InMetadata => stays("metadata names it".into()),
        }
    }
}
