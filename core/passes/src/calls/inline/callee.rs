//! What is worked out once about a function, for all the calls to it.

use std::cell::RefCell;
use std::sync::Arc;

use passlens_analysis::{Analyses, Facts};
use passlens_ir::attributes::TypedAttr;
use passlens_ir::{
    BlockId, ConstId, Flag, Function, GlobalId, InstId, Intrinsic, Module, Op, Tail, TypeId, Value,
};
use rustc_hash::FxHashMap;

use super::cost;
use super::scopes::NoaliasArgs;

pub(super) struct Callee {
    pub id: GlobalId,
    pub body: Arc<Function>,
    /// The reachable blocks, in reverse postorder.
    pub blocks: Vec<BlockId>,
    /// In instructions.
    pub size: usize,
    /// The cost of a copy, for each list of constant arguments that was asked about.
    costs: RefCell<FxHashMap<Vec<Option<ConstId>>, usize>>,
    pub has_cycle: bool,
    pub calls_itself: bool,
    pub has_by_value: bool,
    /// Its slots that no lifetime marker names.
    pub unmarked_slots: Vec<InstId>,
    /// The type of its exceptions, if it has landing pads.
    pub pad_type: Option<TypeId>,
    /// What it does that only works in a frame of its own.
    pub obstacle: Option<&'static str>,
    pub noalias: NoaliasArgs,
}

impl Callee {
    pub fn new(module: &Module, id: GlobalId) -> Self {
        let (body, analyses) = (module.body(id).expect("it is defined"), Analyses::default());
        let facts = Facts::new(module, body, &analyses);
        let dominators = facts.dominators();
        let blocks = dominators.reverse_postorder().to_vec();
        let insts = || blocks.iter().flat_map(|&block| body.insts(block));
        let goes_back = |&block: &BlockId| {
            body.successors(block)
                .iter()
                .any(|&next| dominators.rpo_index(next) <= dominators.rpo_index(block))
        };
        let is_marked =
            |slot| body.users(slot).any(|user| facts.intrinsic(user) == Some(Intrinsic::LifetimeStart));
        let is_plain_slot =
            |inst: InstId| matches!(body[inst].op, Op::Alloca { .. }) && body[inst].ty == TypeId::PTR;
        Self {
            id,
            size: insts().count(),
            costs: RefCell::default(),
            has_cycle: blocks.iter().any(goes_back),
            calls_itself: insts()
                .any(|inst| facts.call_site(inst).is_some_and(|site| site.function == Some(id))),
            has_by_value: facts.attrs().params.iter().any(|param| param.typed(TypedAttr::ByVal).is_some()),
            unmarked_slots: insts().filter(|&inst| is_plain_slot(inst) && !is_marked(inst)).collect(),
            pad_type: pad_type(module, body),
            obstacle: obstacle_in_header(facts).or_else(|| insts().find_map(|inst| obstacle(facts, inst))),
            noalias: NoaliasArgs::find(facts),
            blocks,
            body: body.clone(),
        }
    }

    pub fn cost(&self, module: &Module, arguments: &[Value]) -> usize {
        let constants = arguments.iter().map(|argument| argument.as_const()).collect();
        let compute = || cost::of_copy(Facts::new(module, &self.body, &Analyses::default()), arguments);
        *self.costs.borrow_mut().entry(constants).or_insert_with(compute)
    }
}

pub(super) fn pad_type(module: &Module, func: &Function) -> Option<TypeId> {
    func.all_insts().find_map(|inst| match func[inst].op {
        Op::LandingPad { .. } => Some(func[inst].ty),
        Op::Resume => Some(module.type_of(func, func.operands(inst)[0])),
        _ => None,
    })
}

fn obstacle_in_header(facts: Facts) -> Option<&'static str> {
    let (module, func, attrs) = (facts.module(), facts.func(), facts.attrs());
    let header = module[func.id()].as_function()?;
    let is_special = |arg: passlens_ir::ArgId| {
        let param = attrs.param(arg.as_u32() as usize);
        let is_far = func[arg].ty != TypeId::PTR || module.layout.alloca_address_space != 0;
        param.has(Flag::SwiftError)
            || param.typed(TypedAttr::InAlloca).or(param.typed(TypedAttr::Preallocated)).is_some()
            || param
                .typed(TypedAttr::ByVal)
                .is_some_and(|ty| is_far || module.layout.alloc_size(ty).is_none())
    };
    if module.types.signature(module[func.id()].value_type).variadic {
        Some("it takes a variable number of arguments")
    } else if func.args().any(is_special) {
        Some("it takes an argument in a special place")
    } else if func.blocks().any(|block| func[block].address_taken) {
        Some("the address of one of its blocks is taken")
    } else {
        let flags = [Flag::Naked, Flag::PresplitCoroutine, Flag::ReturnsTwice];
        let is_unusual = header.prologue.is_some() || flags.into_iter().any(|flag| attrs.function.has(flag));
        is_unusual.then_some("it is entered or left in an unusual way")
    }
}

fn obstacle(facts: Facts, inst: InstId) -> Option<&'static str> {
    let func = facts.func();
    match func[inst].op {
        Op::Alloca { inalloca, swifterror, .. } => {
            let is_static =
                func.block_of(inst) == func.entry() && func.operands(inst)[0].as_const().is_some();
            (!is_static || inalloca || swifterror).then_some("it allocates on the stack as it runs")
        }
        Op::IndirectBr | Op::CallBr(_) => Some("it jumps to computed addresses"),
        Op::CatchSwitch { .. } | Op::CleanupPad => Some("it handles exceptions in funclets"),
        _ => {
            let site = facts.call_site(inst)?;
            let is_about_frame = match site.intrinsic() {
                Some(Intrinsic::Localescape | Intrinsic::Frameaddress | Intrinsic::Returnaddress) => true,
                intrinsic => intrinsic.is_some() && facts.may_throw(inst) || func[inst].ty == TypeId::TOKEN,
            };
            let is_unique = site.has(Flag::ReturnsTwice) || site.has(Flag::NoDuplicate);
            (is_about_frame || is_unique || site.call.tail == Tail::MustTail)
                .then_some("it makes a call that is tied to its own frame, or must not be copied")
        }
    }
}
