//! `loop-reduce`: strength reduction. A product that grows by a fixed step is kept up by additions.
//!
//! ```text
//! for (i = 0; i < n; i++) use(a + 4 * i)   =>   for (p = a; p != a + 4 * n; p += 4) use(p)
//! ```
//!
//! Each such value gets an induction variable of its own. If that leaves the old counter with nothing
//! to do but end the loop, the test is rewritten in terms of the new one, and the counter goes.

mod reasons;
mod test_replacement;

use passlens_analysis::values::{Expr, ScalarEvolution};
use passlens_analysis::{Facts, LoopId, Loops};
use passlens_ir::{BinOp, BlockId, Function, GepStep, InsertPoint, Inst, InstId, Op, TypeId, Value};
pub(crate) use reasons::{Blocker, Plan};
use reasons::{Condition, Decided, Stride};
use rustc_hash::FxHashSet;

use super::expander::Expander;
use super::{irreducible, simplify};
use crate::{Checklist, Editor, require};

/// Each new induction variable takes a register for the whole loop.
const MOST_VARIABLES: usize = 8;
/// How much it may cost to compute a start or a step.
const DEAREST: usize = 16;

#[derive(Clone, Copy)]
struct Loop {
    id: LoopId,
    header: BlockId,
    preheader: BlockId,
    latch: BlockId,
}

/// A new induction variable.
struct Variable {
    stride: Stride,
    phi: InstId,
    next: InstId,
    /// Whether the program would be undefined before it went all the way round the address space.
    stays_in_object: bool,
}

pub(crate) fn run(editor: &mut Editor) {
    irreducible::report(editor);
    if editor.facts().get::<Loops>().is_empty() {
        return;
    }
    simplify::run(editor);
    let loops = editor.facts().get::<Loops>();
    let mut own_blocks = cranelift_entity::SecondaryMap::<LoopId, Vec<BlockId>>::new();
    for &block in editor.facts().dominators().reverse_postorder() {
        loops.innermost(block).into_iter().for_each(|id| own_blocks[id].push(block));
    }
    // What starts an inner variable is computed in the outer loop, and may be reduced there in turn.
    for id in loops.inner_first() {
        let (func, header) = (editor.func(), loops.header(id));
        let edges = loops.preheader(func, id).zip(loops.only_latch(func, id));
        let is_plain = |&(_, latch): &_| {
            func.predecessors(header).len() == 2 && !func.is_pad(header) && !func.is_pad(latch)
        };
        let nest = edges.filter(is_plain).map(|(preheader, latch)| Loop { id, header, preheader, latch });
        let variables = reduce(editor, (id, header), nest, &own_blocks[id]);
        if let Some(nest) = nest.filter(|_| !variables.is_empty()) {
            test_replacement::run(editor, nest, &variables);
            erase_idle_counters(editor, nest);
        }
    }
}

fn reduce(
    editor: &mut Editor,
    (id, header): (LoopId, BlockId),
    nest: Option<Loop>,
    blocks: &[BlockId],
) -> Vec<Variable> {
    let (facts, mut strides, mut decisions) = (editor.facts(), Vec::new(), Vec::new());
    let evolution = facts.scalar_evolution();
    for inst in candidates(facts, &evolution, id, blocks) {
        let (mut checks, mut stride) = (editor.checklist::<Condition>(), None);
        let outcome = can_reduce(facts, &evolution, nest, inst, &strides, &mut checks, &mut stride);
        let outcome = match outcome {
            Err(blocker) if stride.is_some() && editor.is_forced(inst) => Ok(Plan::ByForce(blocker)),
            outcome => outcome.map(|()| Plan::Reduced),
        };
        let stride = stride.filter(|_| outcome.is_ok());
        strides
            .extend(stride.clone().filter(|new| strides.iter().all(|old| new.distance_from(old).is_none())));
        let stays_in_object = nest.is_some_and(|nest| test_replacement::stays_in_object(facts, nest, inst));
        decisions.push((Decided { inst, header, checks, outcome }, stride, stays_in_object));
    }
    let mut variables = Vec::new();
    for (decided, stride, stays_in_object) in decisions {
        let inst = decided.inst;
        match nest.zip(stride) {
            Some((nest, stride)) => {
                editor.commit(inst, decided, |editor, _| {
                    apply(editor, nest, inst, stride, &mut variables).stays_in_object |= stays_in_object;
                });
            }
            None => editor.refuse(inst, decided),
        }
    }
    variables
}

/// A `getelementptr` hides a multiplication by the size of its elements.
fn multiplies(facts: Facts, inst: InstId, varies: &dyn Fn(Value) -> bool) -> bool {
    let (module, operands) = (facts.module(), facts.func().operands(inst));
    match facts.func()[inst].op {
        Op::Binary(BinOp::Mul | BinOp::Shl) => operands.iter().any(|&operand| varies(operand)),
        Op::Gep { source } => {
            let mut steps = module.gep_steps(source, &operands[1..]).into_iter().flatten();
            steps.any(|step| matches!(step, GepStep::Scaled { index, stride: 2.. } if varies(index)))
        }
        _ => false,
    }
}

/// The products that are no recurrence, and the last value of each chain of recurrences that has a product in it.
fn candidates(facts: Facts, evolution: &ScalarEvolution, id: LoopId, blocks: &[BlockId]) -> Vec<InstId> {
    let (func, mut found, mut chained) = (facts.func(), Vec::new(), FxHashSet::default());
    let varies = |value| !evolution.loops().is_invariant(func, id, value);
    for inst in
        blocks.iter().flat_map(|&block| func.insts(block)).filter(|&inst| func[inst].op.is_computation())
    {
        let is_product = multiplies(facts, inst, &varies) && !facts.module().types.is_vector(func[inst].ty);
        let follows_one =
            func.operands(inst).iter().any(|it| it.as_inst().is_some_and(|it| chained.contains(&it)));
        let is_chained = (is_product || follows_one) && Stride::of(facts, evolution, id, inst).is_some();
        chained.extend(is_chained.then_some(inst));
        found.extend((is_product || is_chained).then_some(inst));
    }
    found.retain(|&inst| !chained.contains(&inst) || func.users(inst).any(|user| !chained.contains(&user)));
    found
}

/// Fills in `found` as soon as the change would give valid IR, so that it can be forced.
fn can_reduce(
    facts: Facts,
    evolution: &ScalarEvolution,
    nest: Option<Loop>,
    inst: InstId,
    earlier: &[Stride],
    checks: &mut Checklist,
    found: &mut Option<Stride>,
) -> Result<(), Blocker> {
    let nest = checks.check(Condition::Simplified, nest.ok_or(Blocker::NotSimplified))?;
    let entry = facts.func().terminator(nest.preheader);
    let is_available =
        |stride: &Stride| stride.parts().into_iter().all(|part| Expander::can_expand(facts, part, entry));
    let stride = Stride::of(facts, evolution, nest.id, inst).filter(is_available);
    let stride =
        checks.prove(Condition::Linear, stride.ok_or_else(|| why_no_stride(facts, evolution, nest, inst)))?;
    let stride = found.insert(stride);
    let is_cheap = stride.parts().into_iter().all(|part| Expander::cost(part) <= DEAREST);
    checks.check(Condition::Cheap, require(is_cheap, Blocker::TooCostly))?;
    let has_room =
        earlier.len() < MOST_VARIABLES || earlier.iter().any(|old| stride.distance_from(old).is_some());
    checks.check(Condition::Room, require(has_room, Blocker::TooManyVariables))
}

fn why_no_stride(facts: Facts, evolution: &ScalarEvolution, nest: Loop, inst: InstId) -> Blocker {
    let (func, operands) = (facts.func(), facts.func().operands(inst).iter().copied());
    // An index that was widened counts as a counter if the narrow one is.
    let narrow = |value: Value| match value.as_inst().filter(|&it| matches!(func[it].op, Op::Cast(_))) {
        Some(cast) => func.operands(cast)[0],
        None => value,
    };
    let counts = |value: &Value| evolution.recurrence(narrow(*value), nest.id).is_some();
    let varying: Vec<Value> =
        operands.filter(|&value| !evolution.loops().is_invariant(func, nest.id, value)).collect();
    match (varying.iter().copied().find(counts), varying.iter().copied().find(|value| !counts(value))) {
        (Some(_), Some(operand)) => Blocker::OperandVaries(operand),
        (Some(counter), None) => Blocker::NotLinear { counter: narrow(counter) },
        (None, _) => Blocker::NoCounter,
    }
}

impl Stride {
    fn of(facts: Facts, evolution: &ScalarEvolution, id: LoopId, inst: InstId) -> Option<Self> {
        let (start, step) = evolution.affine(&facts.with_steps_frozen(&evolution.of(inst.into())?), id)?;
        let is_pointer = facts.module().types.is_pointer(facts.func()[inst].ty);
        (!step.is_zero() && start.base().is_some() == is_pointer).then_some(Self { start, step })
    }

    fn parts(&self) -> [&Expr; 2] {
        [&self.start, &self.step]
    }

    /// Two values that keep a constant distance can share a variable.
    fn distance_from(&self, other: &Stride) -> Option<i64> {
        (self.step == other.step).then(|| self.start.minus(&other.start).as_signed())?
    }
}

/// `value + amount`, for an integer or a pointer. It has no flags: a variable may run on past its last use.
fn add(editor: &mut Editor, value: Value, amount: Value, name: (InstId, &str), before: InstId) -> InstId {
    let ty = editor.facts().type_of(value);
    let op = if editor.module.types.is_pointer(ty) {
        Op::Gep { source: TypeId::I8 }
    } else {
        Op::Binary(BinOp::Add)
    };
    let (name, location) =
        (editor.derived_name(editor.func()[name.0].name, name.1), editor.func()[before].location);
    editor.insert(Inst { name, location, ..Inst::new(op, ty) }, &[value, amount], InsertPoint::Before(before))
}

fn apply<'a>(
    editor: &mut Editor,
    nest: Loop,
    inst: InstId,
    stride: Stride,
    variables: &'a mut Vec<Variable>,
) -> &'a mut Variable {
    let shared =
        variables.iter().enumerate().find_map(|(at, old)| Some((at, stride.distance_from(&old.stride)?)));
    let (at, distance) = shared.unwrap_or((variables.len(), 0));
    let width = stride.step.width();
    if at == variables.len() {
        let (func, name) = (editor.func(), editor.func()[inst].name);
        // One expander makes both, so that they share each `freeze`.
        let mut expander = Expander::new(func.terminator(nest.preheader), None);
        let [start, step] = [(&stride.start, ".start"), (&stride.step, ".step")].map(|(part, suffix)| {
            expander.name = editor.derived_name(name, suffix);
            expander.expand(editor, part)
        });
        let phi = editor.insert_phi(nest.header, editor.func()[inst].ty, editor.derived_name(name, ".iv"));
        let next = add(editor, phi.into(), step, (phi, ".next"), editor.func().terminator(nest.latch));
        editor.push_pair(phi, start, nest.preheader);
        editor.push_pair(phi, next.into(), nest.latch);
        variables.push(Variable { stride, phi, next, stays_in_object: false });
    }
    let mut value = variables[at].phi;
    if distance != 0 {
        let distance = editor.module.constants.int(editor.module.types.int(width), distance);
        value = add(editor, value.into(), distance.into(), (inst, ".off"), inst);
    }
    editor.replace(inst, value.into());
    erase_operands(editor, inst);
    &mut variables[at]
}

/// Erases the computations that only `erased` had used.
fn erase_operands(editor: &mut Editor, erased: InstId) {
    let mut work = editor.func().operands(erased).to_vec();
    while let Some(value) = work.pop() {
        let func = editor.func();
        if let Some(inst) = value
            .as_inst()
            .filter(|&it| func.has_inst(it) && func[it].op.is_computation() && func.is_unused(it))
        {
            work.extend(func.operands(inst));
            editor.erase(inst);
        }
    }
}

/// The increment of `phi`, if the two have no user but each other and `other`.
fn only_counts(func: &Function, nest: Loop, phi: InstId, other: Option<InstId>) -> Option<InstId> {
    let next =
        func.incoming_from(phi, nest.latch)?.as_inst().filter(|&next| func[next].op.is_computation())?;
    let is_own = |user| user == phi || user == next || Some(user) == other;
    (func.users(phi).all(is_own) && func.users(next).all(is_own)).then_some(next)
}

fn erase_idle_counters(editor: &mut Editor, nest: Loop) {
    for phi in editor.func().phis(nest.header).collect::<Vec<_>>() {
        if let Some(next) = only_counts(editor.func(), nest, phi, None) {
            let decided = Decided {
                inst: phi,
                header: nest.header,
                checks: editor.checklist::<Condition>(),
                outcome: Ok(Plan::CounterErased),
            };
            editor.commit(phi, decided, |editor, _| {
                [phi, next].into_iter().for_each(|inst| editor.erase(inst));
                [phi, next].into_iter().for_each(|inst| erase_operands(editor, inst));
            });
        }
    }
}
