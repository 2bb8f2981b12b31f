//! Capture tracking: follows a pointer through all that is derived from it, to the uses that may
//! leak its address, or the right to access memory through it (its provenance).

use std::cell::RefCell;
use std::rc::Rc;

use passlens_ir::attributes::{Captured, TypedAttr};
use passlens_ir::{BlockId, CallSite, CastOp, Flag, InstId, Intrinsic, Op, TypeId, Use, Value, sort_by_key};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Analysis, Facts, Validity};

/// How many uses are followed for one object.
const USE_BUDGET: usize = 2048;

/// Which captures count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// All, returning the pointer included.
    Ever,
    /// Those that happen while the function runs.
    InFunction,
    /// Those that may have happened when this instruction starts.
    Before(InstId),
    /// Those, and a capture by the instruction itself.
    UpTo(InstId),
    /// Those before or in the loop with this header.
    BeforeOrIn(BlockId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capture {
    pub by: InstId,
    pub how: CaptureKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaptureKind {
    Stored,
    Passed,
    Returned,
    Compared,
    /// Turned into an integer, put in an aggregate, or otherwise lost from sight.
    Converted,
    Volatile,
    /// The search stopped at this use, so anything may have happened at any time.
    OutOfBudget,
}

/// The capturing uses of each object that was asked about.
///
/// A correct edit cannot make an object escape earlier than it did, so a list stays safe for as
/// long as the instructions on it exist. Their places are looked up anew for each question.
#[derive(Default)]
struct KnownCaptures(RefCell<FxHashMap<Value, CaptureList>>);

type CaptureList = Rc<[(Capture, Captured)]>;

impl Analysis for KnownCaptures {
    const VALIDITY: Validity = Validity::CfgAndPass;

    fn compute(_: Facts) -> Self {
        Self::default()
    }
}

/// What one use does with a pointer.
#[derive(Default)]
struct Handling {
    leak: Option<(CaptureKind, Captured)>,
    /// Whether the user's result is derived from the pointer.
    passes_on: bool,
}

impl Facts<'_> {
    /// A use that may leak any of `components` of `object` by the given moment.
    ///
    /// # Panics
    /// If `object` is a constant: all code knows those.
    pub fn capture(self, object: Value, components: Captured, moment: Moment) -> Option<Capture> {
        assert!(object.as_const().is_none(), "only instructions and arguments can stay uncaptured");
        let cache = &self.get::<KnownCaptures>().0;
        loop {
            let all = cache.borrow_mut().entry(object).or_insert_with(|| self.find_captures(object)).clone();
            let first = all.iter().find(|&&(capture, leaked)| {
                !self.func.has_inst(capture.by)
                    || leaked.intersects(components) && self.counts(capture, moment)
            });
            match first {
                Some((capture, _)) if !self.func.has_inst(capture.by) => cache.borrow_mut().remove(&object),
                _ => return first.map(|&(capture, _)| capture),
            };
        }
    }

    /// Whether this use of a pointer only loads from it, stores to it, or marks its lifetime.
    pub fn only_accesses(self, site: Use) -> bool {
        matches!((self.func[site.user].op, site.index), (Op::Load(_), 0) | (Op::Store(_), 1))
            || matches!(self.intrinsic(site.user), Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd))
    }

    fn counts(self, capture: Capture, moment: Moment) -> bool {
        // After a `longjmp`, any instruction may have run before any other.
        let precedes = |inst| self.may_run_before(capture.by, inst) || self.returns_twice_call().is_some();
        match moment {
            Moment::Ever => true,
            _ if capture.how == CaptureKind::Returned => false,
            _ if capture.how == CaptureKind::OutOfBudget => true,
            Moment::InFunction => true,
            Moment::Before(inst) => precedes(inst),
            Moment::UpTo(inst) => capture.by == inst || precedes(inst),
            Moment::BeforeOrIn(header) => precedes(self.func.terminator(header)),
        }
    }

    fn find_captures(self, object: Value) -> Rc<[(Capture, Captured)]> {
        let (mut captures, mut derived) = (Vec::new(), FxHashSet::default());
        let (mut stack, mut budget) = (vec![object], USE_BUDGET);
        while let Some(pointer) = stack.pop() {
            for site in self.func.uses(pointer) {
                if budget == 0 {
                    return [(Capture { by: site.user, how: CaptureKind::OutOfBudget }, Captured::all())]
                        .into();
                }
                budget -= 1;
                let Handling { leak, passes_on } = self.handling(site);
                let leak = leak.filter(|(_, leaked)| !leaked.is_empty());
                captures.extend(leak.map(|(how, leaked)| (Capture { by: site.user, how }, leaked)));
                if passes_on && derived.insert(site.user) {
                    stack.push(site.user.into());
                }
            }
        }
        sort_by_key(&mut captures, |(capture, _)| capture.by);
        captures.into()
    }

    fn handling(self, site: Use) -> Handling {
        let leaks = |how, leaked| Handling { leak: Some((how, leaked)), passes_on: false };
        let user = &self.func[site.user];
        if let Some(call) = self.call_site(site.user) {
            return self.handling_by_call(call, site.index);
        }
        match user.op {
            Op::Gep { .. } | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) | Op::Phi | Op::Select
                if self.module.types.is_pointer(user.ty) =>
            {
                Handling { leak: None, passes_on: true }
            }
            Op::Store(_) if site.index == 0 => leaks(CaptureKind::Stored, Captured::all()),
            Op::CmpXchg { .. } | Op::AtomicRmw { .. } if site.index > 0 => {
                leaks(CaptureKind::Stored, Captured::all())
            }
            _ if self.is_volatile(site.user) => leaks(CaptureKind::Volatile, Captured::all()),
            Op::Load(_) | Op::Store(_) | Op::CmpXchg { .. } | Op::AtomicRmw { .. } | Op::VaArg => {
                Handling::default()
            }
            Op::ICmp(_) => leaks(CaptureKind::Compared, Captured::ADDRESS),
            Op::Cast(CastOp::PtrToAddr) => leaks(CaptureKind::Converted, Captured::ADDRESS),
            Op::Ret => leaks(CaptureKind::Returned, Captured::all()),
            _ => leaks(CaptureKind::Converted, Captured::all()),
        }
    }

    fn handling_by_call(self, call: CallSite, operand: usize) -> Handling {
        let Some(index) = operand.checked_sub(1) else { return Handling::default() };
        if self.is_volatile(call.inst) {
            return Handling { leak: Some((CaptureKind::Volatile, Captured::all())), passes_on: false };
        }
        let passes_on = self.returned_argument(call) == Some(index);
        let mut leaked = if index >= call.args.len() {
            let mut tags = call.bundles().flat_map(|(tag, operands)| operands.iter().map(move |_| tag));
            let only_looks = call.intrinsic() == Some(Intrinsic::Assume)
                || tags.nth(index - call.args.len()) == Some(b"deopt");
            if only_looks { Captured::empty() } else { Captured::all() }
        } else if call.param_type(index, TypedAttr::ByVal).is_some()
            || passes_on && call.intrinsic().is_some()
        {
            Captured::empty()
        } else {
            let captures = call.param_captures(index);
            if passes_on { captures.other } else { captures.other | captures.ret }
        };
        // Such a call has no way to hand the pointer on, though it may loop for ever on its address.
        if self.func[call.inst].ty == TypeId::VOID
            && call.has(Flag::NoUnwind)
            && !self.call_memory(call).overall().writes()
        {
            leaked &= Captured::ADDRESS;
        }
        Handling { leak: Some((CaptureKind::Passed, leaked)), passes_on }
    }
}
