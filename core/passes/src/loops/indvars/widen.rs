//! Counts in the wider type, where a loop extends its counter in each iteration, as for `a[i]` with an `int i`.
//!
//! That is the same only if the narrow counter never wraps. C promises it of an `int`, and not of an `unsigned`.

use passlens_analysis::values::no_wrap;
use passlens_analysis::{Facts, LoopId, Loops};
use passlens_ir::{BinOp, CastOp, Flags, Function, InsertPoint, Inst, InstId, Module, Op, TypeId, Value};
use strum::{AsRefStr, IntoStaticStr, VariantNames};

use super::redundant::Variable;
use crate::{Checked, Checklist, Editor, Explanation, Prose, Reason, Ruling, Witness, prose};

/// How many operations may lie between the counter and its extension.
const LONGEST_CHAIN: u32 = 3;

#[derive(Clone, Copy, IntoStaticStr, VariantNames)]
enum Condition {
    #[strum(serialize = "the loop extends it")]
    Extended,
    #[strum(serialize = "it never wraps")]
    NoWrap,
}

#[derive(Clone, Copy)]
pub(crate) struct Widening {
    variable: Variable,
    /// An extension of the phi, or of a sum with it.
    cast: InstId,
    ty: TypeId,
    signed: bool,
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(crate) enum Plan {
    Widened(Widening),
    WidenedByForce(Widening),
}

#[derive(Clone, Copy, AsRefStr, VariantNames)]
pub(crate) enum Blocker {
    MayWrap(Widening),
}

pub(super) fn run(editor: &mut Editor) {
    let loops = editor.facts().get::<Loops>();
    for id in loops.inner_first() {
        for phi in editor.func().phis(loops.header(id)).collect::<Vec<_>>() {
            let Some(widening) = candidate(editor.facts(), &loops, id, phi) else { continue };
            let mut checks = editor.checklist::<Condition>();
            let plan = match can_widen(editor.func(), widening, &mut checks) {
                Err(_) if editor.is_forced(phi) => Plan::WidenedByForce(widening),
                Err(blocker) => {
                    editor.refuse(phi, checks.with(blocker));
                    continue;
                }
                Ok(plan) => plan,
            };
            editor.commit(phi, checks.with(plan), |editor, _| {
                Rewrite { loops: &loops, id, widening }.run(editor)
            });
        }
    }
}

fn candidate(facts: Facts, loops: &Loops, id: LoopId, phi: InstId) -> Option<Widening> {
    let (func, module) = (facts.func(), facts.module());
    let variable = Variable::of(func, loops, phi)
        .filter(|it| matches!(func[it.next].op, Op::Binary(BinOp::Add | BinOp::Sub)))?;
    let mut widenings = [true, false].into_iter().filter_map(|signed| {
        let cast = extension_of(func, loops, (id, variable.next), phi, signed, LONGEST_CHAIN)?;
        let is_native = module.types.int_width(func[cast].ty)? <= module.layout.index_bits(0);
        is_native.then_some(Widening { variable, cast, ty: func[cast].ty, signed })
    });
    widenings.clone().find(|it| func[variable.next].flags.contains(it.flag())).or_else(|| widenings.next())
}

/// An extension in the loop of `narrow`, or of a sum with it that does not wrap. That `next` does not is checked later.
fn extension_of(
    func: &Function,
    loops: &Loops,
    (id, next): (LoopId, InstId),
    narrow: InstId,
    signed: bool,
    depth: u32,
) -> Option<InstId> {
    func.users(narrow).filter(|&user| loops.contains(id, func.block_of(user))).find_map(|user| {
        if extends(func[user], signed) {
            return Some(user);
        }
        let is_exact = user == next
            || func[user].flags.contains(no_wrap(signed)) && is_sum(func, loops, id, user, narrow);
        extension_of(func, loops, (id, next), user, signed, depth.checked_sub(1).filter(|_| is_exact)?)
    })
}

/// A `zext nneg` is a `sext` too.
fn extends(Inst { op, flags, .. }: Inst, signed: bool) -> bool {
    op == Op::Cast(CastOp::SExt) && signed
        || op == Op::Cast(CastOp::ZExt) && (!signed || flags.contains(Flags::NNEG))
}

/// Whether `user` combines `narrow` with a value from outside the loop.
fn is_sum(func: &Function, loops: &Loops, id: LoopId, user: InstId, narrow: InstId) -> bool {
    matches!(func[user].op, Op::Binary(BinOp::Add | BinOp::Sub | BinOp::Mul))
        && has_no_other_variable(func, loops, id, user, narrow)
}

fn has_no_other_variable(func: &Function, loops: &Loops, id: LoopId, user: InstId, narrow: InstId) -> bool {
    let varying = func.operands(user).iter().filter(|&&operand| !loops.is_invariant(func, id, operand));
    loops.contains(id, func.block_of(user)) && varying.eq([&narrow.into()])
}

fn can_widen(func: &Function, widening: Widening, checks: &mut Checklist) -> Result<Plan, Blocker> {
    checks.prove(Condition::Extended, Ok(widening))?;
    let promise = if widening.signed { "its step has `nsw`" } else { "its step has `nuw`" };
    let is_promised = func[widening.variable.next].flags.contains(widening.flag());
    checks.prove(Condition::NoWrap, is_promised.then_some(promise).ok_or(Blocker::MayWrap(widening)))?;
    Ok(Plan::Widened(widening))
}

impl Widening {
    fn flag(self) -> Flags {
        no_wrap(self.signed)
    }

    fn extension(self) -> Op {
        Op::Cast(if self.signed { CastOp::SExt } else { CastOp::ZExt })
    }

    /// Whether the wide value is what `cast` gives.
    fn replaces(self, func: &Function, cast: InstId) -> bool {
        func[cast].ty == self.ty && extends(func[cast], self.signed)
    }
}

struct Rewrite<'a> {
    loops: &'a Loops,
    id: LoopId,
    widening: Widening,
}

impl Rewrite<'_> {
    fn run(&self, editor: &mut Editor) {
        let (Variable { phi, start, next }, header) = (self.widening.variable, self.loops.header(self.id));
        let wide_phi = editor.insert_phi(
            header,
            self.widening.ty,
            editor.derived_name(editor.func()[phi].name, ".wide"),
        );
        let mut pairs = vec![(phi, wide_phi)];
        let mut done = 0;
        while let Some(&pair) = pairs.get(done) {
            done += 1;
            for user in editor.func().users(pair.0).collect::<Vec<_>>() {
                let func = editor.func();
                let is_wanted = is_sum(func, self.loops, self.id, user, pair.0)
                    && func[user].flags.contains(self.widening.flag())
                    && extension_of(
                        func,
                        self.loops,
                        (self.id, next),
                        user,
                        self.widening.signed,
                        LONGEST_CHAIN,
                    )
                    .is_some();
                if user == next || is_wanted {
                    pairs.push((user, self.wide_copy(editor, user, pair)));
                }
            }
        }
        let wide_start = self.extended(editor, start);
        for (from, value) in editor.func().incoming(phi).collect::<Vec<_>>() {
            let wide =
                pairs.iter().find(|pair| value == pair.0.into()).map_or(wide_start, |pair| pair.1.into());
            editor.push_pair(wide_phi, wide, from);
        }
        let flags = editor.func()[next].flags & self.widening.flag();
        let truncs: Vec<InstId> = pairs.into_iter().map(|pair| self.retire(editor, pair, flags)).collect();
        for trunc in truncs.into_iter().rev() {
            if editor.func().is_unused(trunc) {
                editor.erase(trunc);
            }
        }
    }

    fn wide_copy(&self, editor: &mut Editor, sum: InstId, pair: (InstId, InstId)) -> InstId {
        let (name, operands) =
            (editor.derived_name(editor.func()[sum].name, ".wide"), self.operands(editor, sum, pair));
        let wide = editor.clone_with(sum, name, &operands, InsertPoint::Before(sum));
        editor.update(wide, |inst| {
            (inst.ty, inst.flags) = (self.widening.ty, inst.flags & self.widening.flag())
        });
        wide
    }

    /// Gives the users of a narrow value the wide one, or else its low bits.
    fn retire(&self, editor: &mut Editor, (narrow, wide): (InstId, InstId), flags: Flags) -> InstId {
        for user in editor.func().users(narrow).collect::<Vec<_>>() {
            let func = editor.func();
            if self.widening.replaces(func, user) {
                editor.replace(user, wide.into());
            } else if let Op::ICmp(predicate) = func[user].op
                && (self.widening.signed || !predicate.is_signed())
                && has_no_other_variable(func, self.loops, self.id, user, narrow)
            {
                for (index, operand) in self.operands(editor, user, (narrow, wide)).into_iter().enumerate() {
                    editor.set_operand(user, index, operand);
                }
            }
        }
        let func = editor.func();
        let place = if func[narrow].op.is_phi() { func.insertion_point(func.block_of(narrow)) } else { None };
        let trunc = Inst { op: Op::Cast(CastOp::Trunc), flags, ..func[narrow] };
        let trunc = editor.insert(trunc, &[wide.into()], place.unwrap_or(InsertPoint::Before(narrow)));
        editor.replace(narrow, trunc.into());
        trunc
    }

    fn operands(&self, editor: &mut Editor, user: InstId, (narrow, wide): (InstId, InstId)) -> [Value; 2] {
        [0, 1].map(|index| match editor.func().operands(user)[index] {
            operand if operand == narrow.into() => wide.into(),
            operand => self.extended(editor, operand),
        })
    }

    /// A value from outside the loop, extended in the preheader.
    fn extended(&self, editor: &mut Editor, value: Value) -> Value {
        let (module, Widening { ty, signed, .. }) = (editor.module, self.widening);
        if let Some((number, width)) = module.constants.as_int(value).zip(module.types.int_width(ty)) {
            return module
                .constants
                .apint(if signed { number.resize_signed(width) } else { number.resize_unsigned(width) })
                .into();
        }
        let preheader = self.loops.preheader(editor.func(), self.id).expect("a variable's loop has one");
        let name = editor.derived_name(crate::loops::shape::name_of(editor.func(), value), ".wide");
        let place = InsertPoint::Before(editor.func().terminator(preheader));
        editor.insert(Inst { name, ..Inst::new(self.widening.extension(), ty) }, &[value], place).into()
    }
}

impl Witness for Widening {
    fn evidence(&self) -> Prose {
        prose!("{} is an {}", self.cast, self.ty)
    }
}

impl Reason for Checked<Plan> {
    fn explain(&self, module: &Module, func: &Function) -> Explanation {
        let (Plan::Widened(widening) | Plan::WidenedByForce(widening)) = self.reason;
        let headline = prose!("{} now counts in {}", widening.variable.phi, widening.ty);
        match self.reason {
            Plan::Widened(_) => self.checks.done(headline),
            Plan::WidenedByForce(_) => {
                self.checks.clone().with(Blocker::MayWrap(widening)).explain(module, func).overruled(headline)
            }
        }
    }
}

impl Reason for Checked<Blocker> {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        let Blocker::MayWrap(widening @ Widening { variable: Variable { phi, next, .. }, .. }) = self.reason;
        let flag = crate::evidence::evolution::wrap_flags(widening.flag());
        let objection = prose!(
            "{} has no {}, and no test of the loop keeps it in range; a wide counter would go on where this one starts again",
            next,
            flag
        );
        self.checks
            .refused(Ruling::NotProven, prose!("{} stays narrow", phi), objection)
            .blocked_by(next)
            .forcible(true)
    }
}
