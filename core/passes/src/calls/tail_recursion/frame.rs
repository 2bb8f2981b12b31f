//! Whether one stack frame can serve for every level of the recursion.

use passlens_analysis::Facts;
use passlens_analysis::memory::{Capture, Moment, ObjectKind};
use passlens_ir::attributes::{Captured, TypedAttr};
use passlens_ir::{AttrSet, CallSite, Flag, InstId, Intrinsic, Op, Tail, TypeId, Value};

use super::Blocker;

pub(super) struct Frame {
    /// What keeps the function from being a loop at all.
    pub obstacle: Option<&'static str>,
    pub forbids_tail_calls: bool,
    pub returns: Vec<InstId>,
    /// Nothing may stand between such a call and its `ret`.
    pub has_musttail: bool,
    has_slots: bool,
    escape: Option<(InstId, Capture)>,
}

impl Frame {
    pub fn of(facts: Facts) -> Self {
        let (func, symbols) = (facts.func(), &facts.module().symbols);
        let mut slots = func.insts(func.entry()).filter(|&inst| matches!(func[inst].op, Op::Alloca { .. }));
        let escape =
            |slot: InstId| Some((slot, facts.capture(slot.into(), Captured::all(), Moment::InFunction)?));
        let setting = facts.attrs().function.string(symbols.intern("disable-tail-calls"));
        Self {
            obstacle: obstacle_in_header(facts)
                .or_else(|| func.all_insts().find_map(|it| obstacle(facts, it))),
            forbids_tail_calls: setting == Some(Some(symbols.intern("true"))),
            returns: func
                .blocks()
                .map(|it| func.terminator(it))
                .filter(|&it| func[it].op == Op::Ret)
                .collect(),
            has_musttail: func
                .all_insts()
                .any(|it| func[it].op.call().is_some_and(|it| it.tail == Tail::MustTail)),
            has_slots: slots.clone().next().is_some(),
            escape: slots.find_map(escape),
        }
    }

    /// The next level will use the same slots, so it must not be able to reach them as its caller's.
    pub fn is_unseen_by(&self, facts: Facts, site: CallSite) -> Result<(), Blocker> {
        if !self.has_slots || matches!(site.call.tail, Tail::Tail | Tail::MustTail) {
            return Ok(());
        }
        if let Some((slot, capture)) = self.escape {
            return Err(Blocker::SlotEscapes { slot, capture });
        }
        let may_be_slot =
            |&object: &Value| matches!(facts.object_kind(object), ObjectKind::Alloca | ObjectKind::Unknown);
        let mut pointers =
            site.args.iter().filter(|&&arg| facts.module().types.is_pointer(facts.type_of(arg)));
        let passed =
            pointers.find(|&&arg| facts.underlying_objects(arg).is_none_or(|it| it.iter().any(may_be_slot)));
        passed.map_or(Ok(()), |&arg| Err(Blocker::SlotPassed(arg)))
    }
}

fn obstacle_in_header(facts: Facts) -> Option<&'static str> {
    let (module, attrs) = (facts.module(), facts.attrs());
    let is_special = |param: &AttrSet| {
        let in_memory = [TypedAttr::ByVal, TypedAttr::InAlloca, TypedAttr::Preallocated];
        param.has(Flag::SwiftError) || in_memory.into_iter().any(|kind| param.typed(kind).is_some())
    };
    if module.types.signature(module[facts.func().id()].value_type).variadic {
        Some("the function takes a variable number of arguments")
    } else if attrs.params.iter().any(is_special) {
        Some("the function takes an argument in a special place, such as `byval`")
    } else {
        attrs.function.has(Flag::PresplitCoroutine).then_some("the function is a coroutine")
    }
}

fn obstacle(facts: Facts, inst: InstId) -> Option<&'static str> {
    let func = facts.func();
    if let Op::Alloca { inalloca, .. } = func[inst].op {
        let is_fixed = func.block_of(inst) == func.entry() && func.operands(inst)[0].as_const().is_some();
        return (!is_fixed || inalloca).then_some("the function allocates on the stack as it runs");
    }
    let site = facts.call_site(inst)?;
    let is_about_frame = matches!(
        site.intrinsic(),
        Some(Intrinsic::Localescape | Intrinsic::Frameaddress | Intrinsic::Returnaddress)
    );
    (is_about_frame || site.has(Flag::ReturnsTwice) || func[inst].ty == TypeId::TOKEN)
        .then_some("the function makes a call that is tied to its frame, such as `setjmp`")
}
