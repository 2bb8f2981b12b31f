//! What the globals of two modules have to do with each other.
//!
//! An exported global is *shared*: it is one object on both sides, and the outside sees it. An optimizer
//! may rename, merge, narrow or drop an internal one, so each side has its *own*. Those are compared as
//! allocations are, when the outside is given their address, and by what later calls make of them.
//! A static variable that the optimizer has left as it was counts as shared, so that it gets any contents.

use std::collections::BTreeSet;

use passlens_interp::memory::{Memory, ObjectId, Provenance};
use passlens_interp::{Layout, Machine, constructors, is_main, reachable, stream_named};
use passlens_ir::print::{constant_to_string, type_to_string};
use passlens_ir::{Flag, Function, GlobalId, InstId, Linkage, Module, Op, Value};
use rustc_hash::FxHashSet;

/// How many globals are looked at in all, for the functions that may be called earlier.
const MOST_SURVEYED: usize = 2_000;
const MOST_EARLIER: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kinship {
    /// Only the function differs, so every name means the same on both sides.
    OneModule,
    TwoModules,
}

/// The globals that a pair needs, by name and before they are loaded.
#[derive(Default)]
pub(super) struct Survey {
    pub layout: Layout,
    own: BTreeSet<String>,
    /// The shared statics whose address no caller can have.
    unaddressed: BTreeSet<String>,
    /// The exported functions that use the same own variables, the pair itself among them.
    pub earlier: Vec<[GlobalId; 2]>,
    pub constructors: [Vec<GlobalId>; 2],
    /// What the function and the earlier ones reach.
    pub used: [Vec<GlobalId>; 2],
    /// Whether all the functions that may run say that null is a valid address.
    pub is_null_valid: bool,
    /// The work of loading it all, in steps.
    pub cost: u64,
}

impl Survey {
    pub fn new(sides: [(&Module, GlobalId); 2], kinship: Kinship) -> Self {
        let modules = sides.map(|(module, _)| module);
        let mut survey =
            Self { used: sides.map(|(module, entry)| reachable(module, entry)), ..Self::default() };
        let mut roots = sides.map(|(_, entry)| vec![entry]);
        if kinship == Kinship::TwoModules {
            survey.constructors = modules.map(constructors);
            survey.find_earlier(sides);
            roots[0].extend(changed_data(modules));
        }
        for (side, roots) in roots.iter_mut().enumerate() {
            roots.extend(
                survey.earlier.iter().map(|pair| pair[side]).chain(survey.constructors[side].clone()),
            );
        }
        let names = survey.lay_out(modules, roots);
        survey.is_null_valid = modules.into_iter().zip(&survey.used).all(|(module, used)| {
            let mut defined = used.iter().filter(|&&id| module.body(id).is_some());
            defined.all(|&id| module.attrs_of(id).function.has(Flag::NullPointerIsValid))
        });
        survey.own = names.iter().filter(|name| is_own(modules, name, kinship)).cloned().collect();
        if kinship == Kinship::TwoModules {
            let is_static = |name: &String| {
                modules[1].find_global(name).is_some_and(|id| modules[1][id].linkage.is_local())
            };
            survey.unaddressed =
                names.into_iter().filter(|name| is_static(name) && !survey.is_own(name)).collect();
            survey.note_addresses(modules[1]);
        }
        survey
    }

    pub fn is_own(&self, name: &str) -> bool {
        self.own.contains(name)
    }

    /// Whether the outside may hold a pointer to it from the start.
    pub fn is_addressable(&self, name: &str) -> bool {
        !self.is_own(name) && !self.unaddressed.contains(name)
    }

    fn find_earlier(&mut self, sides: [(&Module, GlobalId); 2]) {
        let modules = sides.map(|(module, _)| module);
        let is_state = |module: &Module, id: GlobalId| {
            module[id].as_variable().is_some_and(|variable| !variable.constant)
                && is_own(modules, &module.name_of(id), Kinship::TwoModules)
        };
        let state: [FxHashSet<GlobalId>; 2] = [0, 1]
            .map(|side| self.used[side].iter().copied().filter(|&id| is_state(modules[side], id)).collect());
        let is_callable =
            |module: &Module, id: GlobalId| !module[id].linkage.is_local() && !is_main(module, id);
        let entry = sides.map(|(_, entry)| entry);
        if state.iter().all(FxHashSet::is_empty) || !is_callable(modules[0], entry[0]) {
            return;
        }
        let signature =
            |side: usize, id: GlobalId| type_to_string(modules[side], modules[side][id].value_type);
        let others = modules[0]
            .functions()
            .map(|func| func.id())
            .filter(|&id| id != entry[0] && is_callable(modules[0], id));
        let mut surveyed = 0;
        self.earlier.push(entry);
        for first in others {
            let second = modules[1].find_global(&modules[0].name_of(first));
            let Some(second) =
                second.filter(|&id| modules[1].body(id).is_some() && signature(0, first) == signature(1, id))
            else {
                continue;
            };
            let used = [reachable(modules[0], first), reachable(modules[1], second)];
            surveyed += used[0].len();
            if (0..2).any(|side| used[side].iter().any(|id| state[side].contains(id))) {
                self.earlier.push([first, second]);
                for (all, more) in self.used.iter_mut().zip(used) {
                    let known: FxHashSet<GlobalId> = all.iter().copied().collect();
                    all.extend(more.into_iter().filter(|id| !known.contains(id)));
                }
            }
            if surveyed > MOST_SURVEYED || self.earlier.len() == MOST_EARLIER {
                break;
            }
        }
    }

    /// A name that one side needs is loaded on both, with all that it needs there. Returns the names.
    fn lay_out(&mut self, modules: [&Module; 2], mut pending: [Vec<GlobalId>; 2]) -> BTreeSet<String> {
        let (mut names, mut loaded) = (BTreeSet::new(), [FxHashSet::default(), FxHashSet::default()]);
        while let Some(side) = (0..2).find(|&side| !pending[side].is_empty()) {
            let (module, root) = (modules[side], pending[side].remove(0));
            if loaded[side].contains(&root) {
                continue;
            }
            self.layout.add(module, root);
            for id in reachable(module, root) {
                self.cost += 1 + module.body(id).map_or(0, |func| func.all_insts().count() as u64) * 2;
                if loaded[side].insert(id) && names.insert(module.name_of(id).into_owned()) {
                    pending[1 - side].extend(modules[1 - side].find_global(&module.name_of(id)));
                }
            }
        }
        names
    }

    fn note_addresses(&mut self, module: &Module) {
        for func in module.functions() {
            if self.unaddressed.is_empty() {
                return;
            }
            for value in func.all_insts().flat_map(|inst| handed_out(module, func, inst)) {
                if let Some(global) = module.constants.as_global(value) {
                    self.unaddressed.remove(&*module.name_of(global));
                }
            }
        }
    }
}

/// The exported variables that start with other numbers, and that no function can be blamed for.
pub(crate) fn changed_data(modules: [&Module; 2]) -> impl Iterator<Item = GlobalId> {
    let data = |module: &Module, id: GlobalId| {
        let initializer =
            module[id].definitive_initializer().filter(|_| module[id].linkage == Linkage::External)?;
        Some(constant_to_string(module, initializer))
            .filter(|text| text.starts_with("c\"") || !text.contains('@'))
    };
    let counterpart = move |id| data(modules[1], modules[1].find_global(&modules[0].name_of(id))?);
    let is_used = move |id| {
        let address = Value::Const(modules[0].address_of(id));
        modules[0].functions().any(|func| func.all_insts().any(|inst| func.operands(inst).contains(&address)))
    };
    let ids = modules[0].globals().map(|(id, _)| id);
    ids.filter(move |&id| {
        data(modules[0], id).is_some_and(|old| counterpart(id).is_some_and(|new| new != old))
    })
    .filter(move |&id| !is_used(id))
}

/// The operands that an instruction stores, returns or lets a callee keep.
fn handed_out(module: &Module, func: &Function, inst: InstId) -> Vec<Value> {
    match (func[inst].op, module.call_site(func, inst)) {
        (Op::Store(_) | Op::Ret, _) => func.operands(inst).iter().copied().take(1).collect(),
        (_, Some(site)) => {
            let kept = site
                .args
                .iter()
                .enumerate()
                .filter(|&(index, _)| !site.param_captures(index).other.is_empty());
            kept.map(|(_, &arg)| arg).collect()
        }
        _ => Vec::new(),
    }
}

pub(crate) fn is_own(modules: [&Module; 2], name: &str, kinship: Kinship) -> bool {
    match modules.map(|module| module.find_global(name).map(|id| &module[id])) {
        [Some(first), Some(second)] if first.linkage.is_local() || second.linkage.is_local() => {
            let [one, other] = [(modules[0], first), (modules[1], second)].map(|(module, global)| {
                let variable = global.as_variable()?;
                let contents = || variable.initializer.map(|it| constant_to_string(module, it));
                (kinship == Kinship::OneModule || !variable.constant)
                    .then(|| (type_to_string(module, global.value_type), contents()))
            });
            one != other || one.is_none() && kinship == Kinship::TwoModules
        }
        [Some(only), None] | [None, Some(only)] => only.linkage.is_discardable() && !only.is_declaration(),
        _ => false,
    }
}

/// The same, for the objects that the globals are loaded into.
#[derive(Default)]
pub(super) struct Globals {
    own: FxHashSet<ObjectId>,
    unaddressed: FxHashSet<ObjectId>,
    /// The constants that are not plainly the same on both sides.
    compared: FxHashSet<ObjectId>,
    /// What the outside can reach by name.
    pub visible: Vec<ObjectId>,
}

impl Globals {
    pub fn new(survey: &Survey, machines: &[Machine; 2]) -> Self {
        let mut globals = Self::default();
        for (id, first) in machines[0].memory().objects() {
            let (name, second) =
                (first.name.strip_prefix('@').unwrap_or(&first.name), &machines[1].memory()[id]);
            let is_defined = |machine: &Machine| {
                machine.module().find_global(name).is_some_and(|id| !machine.module()[id].is_declaration())
            };
            let has_pointers = || first.bytes.iter().any(|byte| byte.provenance != Provenance::NONE);
            if survey.is_own(name) {
                globals.own.insert(id);
                globals.compared.insert(id);
            } else if stream_named(&first.name).is_none() {
                globals.visible.push(id);
                globals.unaddressed.extend((!survey.is_addressable(name)).then_some(id));
                if machines.iter().all(is_defined) && (first.bytes != second.bytes || has_pointers()) {
                    globals.compared.insert(id);
                }
            }
        }
        globals
    }

    /// Whether only its role tells which object of the other run it corresponds to.
    pub fn is_own(&self, memory: &Memory, object: ObjectId) -> bool {
        memory[object].is_local() || self.own.contains(&object)
    }

    /// Whether the outside may have a pointer to an object that it can reach.
    pub fn is_addressable(&self, object: ObjectId) -> bool {
        !self.unaddressed.contains(&object)
    }

    /// Whether the contents can differ between the runs.
    pub fn may_differ(&self, memory: &Memory, object: ObjectId) -> bool {
        !memory[object].read_only || self.compared.contains(&object)
    }
}
