//! `licm`: loop-invariant code motion.
//!
//! Loops are taken from the inside out, so what leaves an inner loop is looked at again in the
//! outer one. In each loop it sinks what is used only afterwards, hoists what is the same in every
//! iteration, and promotes to a register the memory that the loop keeps loading and storing.

mod explain;
mod hoist;
mod movable;
mod promote;
mod reassociate;
mod sink;

use std::cell::OnceCell;
use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use passlens_analysis::{Facts, LoopId, Loops, MustExecute};
use passlens_ir::{BlockId, Flag, Function, InstId, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use strum::{AsRefStr, IntoStaticStr, VariantNames};

use crate::{Checked, Checklist, Editor, loops, require};

pub(crate) const REASONS: &[&[&str]] = &[
    loops::irreducible::Blocker::VARIANTS,
    LoopBlocker::VARIANTS,
    sink::Plan::VARIANTS,
    sink::Blocker::VARIANTS,
    hoist::Plan::VARIANTS,
    hoist::Blocker::VARIANTS,
    reassociate::Plan::VARIANTS,
    promote::Plan::VARIANTS,
    promote::Blocker::VARIANTS,
];

/// How many levels of loops a loop may hold. Each level looks at all the code inside it again.
const DEEPEST_NEST: u32 = 32;

/// What a loop must be for anything to leave it.
#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
enum LoopCondition {
    #[strum(serialize = "it can be looked at within the budget")]
    Shallow,
    #[strum(serialize = "it has a preheader to move code to")]
    HasPreheader,
    #[strum(serialize = "the program lets `licm` work on it")]
    Enabled,
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
enum LoopBlocker {
    NoPreheader { header: BlockId },
    Disabled { header: BlockId },
    NestTooDeep { header: BlockId },
}

/// A plan or a blocker, with the instruction and the loop that it is about.
struct InLoop<T> {
    inst: InstId,
    header: BlockId,
    reason: T,
}

impl<T: AsRef<str>> AsRef<str> for InLoop<T> {
    fn as_ref(&self) -> &str {
        self.reason.as_ref()
    }
}

pub(crate) fn run(editor: &mut Editor) {
    loops::irreducible::report(editor);
    if editor.facts().get::<Loops>().is_empty() {
        return;
    }
    loops::simplify::run(editor);
    loops::lcssa::run(editor);
    let loops = editor.facts().get::<Loops>();
    let may_speculate = editor.switch("allowspeculation").unwrap_or(true);
    let mut forced = Forced::default();
    let mut levels_inside = SecondaryMap::<LoopId, u32>::new();
    for id in loops.inner_first() {
        if let Some(outer) = loops.parent(id) {
            levels_inside[outer] = levels_inside[outer].max(levels_inside[id] + 1);
        }
        let header = loops.header(id);
        let mut checks = editor.checklist::<LoopCondition>();
        let mut nest = match can_optimize(editor.facts(), header, levels_inside[id], &mut checks) {
            Ok(preheader) => Loop::new(editor.facts(), header, preheader, may_speculate),
            Err(blocker) => {
                editor.refuse(header, checks.with(blocker));
                continue;
            }
        };
        // Once a write has left the loop, what it held back may follow.
        editor.repeat_until_stable(|editor| {
            sink::run(editor, &mut nest, &mut forced);
            hoist::run(editor, &mut nest, &mut forced) || promote::run(editor, &mut nest, &mut forced)
        });
    }
}

/// Gives the loop's preheader.
fn can_optimize(
    facts: Facts,
    header: BlockId,
    levels_inside: u32,
    checks: &mut Checklist,
) -> Result<BlockId, LoopBlocker> {
    let loops = facts.get::<Loops>();
    let id = loops.with_header(header).expect("moving code keeps the loop");
    checks.check(
        LoopCondition::Shallow,
        require(levels_inside <= DEEPEST_NEST, LoopBlocker::NestTooDeep { header }),
    )?;
    let preheader = loops.preheader(facts.func(), id).ok_or(LoopBlocker::NoPreheader { header });
    let preheader = checks.check(LoopCondition::HasPreheader, preheader)?;
    let is_disabled = facts.loop_is_marked(&loops, id, "llvm.licm.disable");
    checks.check(LoopCondition::Enabled, require(!is_disabled, LoopBlocker::Disabled { header }))?;
    Ok(preheader)
}

/// Makes sure that an instruction is forced past one refusal only, not out of every loop.
#[derive(Default)]
struct Forced(FxHashSet<InstId>);

impl Forced {
    fn claim(&mut self, editor: &Editor, inst: InstId) -> bool {
        editor.is_forced(inst) && self.0.insert(inst)
    }
}

/// The loop being worked on.
struct Loop {
    loops: Rc<Loops>,
    id: LoopId,
    header: BlockId,
    preheader: BlockId,
    must_execute: OnceCell<MustExecute>,
    /// Whether code may leave the loop that the loop is not guaranteed to execute.
    may_speculate: bool,
    /// A call such as `setjmp`, to which control may return from anywhere after it.
    returns_twice: Option<InstId>,
    /// A point after which the loop may run on another thread.
    suspend: Option<InstId>,
    /// The stores that promotion has moved to the exits. They still count as writes of the loop,
    /// so that nothing depends on the order in which the stores of one exit end up.
    sunk_stores: Vec<InstId>,
    /// What earlier rounds have left of it.
    promotion_budget: Option<usize>,
    /// The loads that a store has kept from being hoisted, with that store.
    blocked_loads: FxHashMap<InstId, (InstId, Sequel)>,
}

/// Why the location of a blocked load was not promoted either. That is found out later in the round.
type Sequel = Rc<OnceCell<Checked<InLoop<promote::Refusal>>>>;

impl Loop {
    fn new(facts: Facts, header: BlockId, preheader: BlockId, may_speculate: bool) -> Self {
        let loops = facts.get::<Loops>();
        let id = loops.with_header(header).expect("moving code keeps the loop");
        let (mut returns_twice, mut suspend) = (None, None);
        for site in loops
            .blocks(id)
            .iter()
            .flat_map(|&b| facts.func().insts(b))
            .filter_map(|inst| facts.call_site(inst))
        {
            returns_twice = returns_twice.or(site.has(Flag::ReturnsTwice).then_some(site.inst));
            suspend = suspend.or(facts.is_suspend(site.inst).then_some(site.inst));
        }
        Self {
            loops,
            id,
            header,
            preheader,
            must_execute: OnceCell::new(),
            may_speculate,
            returns_twice,
            suspend,
            sunk_stores: Vec::new(),
            promotion_budget: None,
            blocked_loads: FxHashMap::default(),
        }
    }

    /// To be called when an edge has been split, or an interruption has left the loop.
    fn refresh(&mut self, facts: Facts) {
        self.loops = facts.get::<Loops>();
        self.id = self.loops.with_header(self.header).expect("moving code keeps the loop");
        self.must_execute.take();
    }

    fn about<T>(&self, inst: InstId, reason: T) -> InLoop<T> {
        InLoop { inst, header: self.header, reason }
    }

    fn must_execute(&self, facts: Facts) -> &MustExecute {
        self.must_execute.get_or_init(|| facts.must_execute(&self.loops, self.id))
    }

    fn contains(&self, block: BlockId) -> bool {
        self.loops.contains(self.id, block)
    }

    fn is_invariant(&self, func: &Function, value: Value) -> bool {
        self.loops.is_invariant(func, self.id, value)
    }

    fn varying_operand(&self, func: &Function, inst: InstId) -> Option<Value> {
        func.operands(inst).iter().copied().find(|&operand| !self.is_invariant(func, operand))
    }

    /// The branch of the preheader, before which hoisted code goes.
    fn entry(&self, func: &Function) -> InstId {
        func.terminator(self.preheader)
    }

    /// All its instructions, those of inner loops included, each after those that dominate it.
    fn insts(&self, func: &Function) -> impl Iterator<Item = InstId> {
        self.loops.blocks(self.id).iter().flat_map(|&block| func.insts(block))
    }

    /// The instructions that could move. What stayed in an inner loop cannot leave this one.
    fn candidates(&self, func: &Function) -> Vec<InstId> {
        let own =
            self.loops.blocks(self.id).iter().filter(|&&block| self.loops.innermost(block) == Some(self.id));
        let insts = own.flat_map(|&block| func.insts(block));
        insts.filter(|&inst| !func[inst].op.is_phi() && !func[inst].op.is_terminator()).collect()
    }
}
