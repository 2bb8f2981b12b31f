//! Makes an operation simpler, or promises more of it, where its operands are known to be tame.

use passlens_analysis::Facts;
use passlens_analysis::values::{ScalarEvolution, ValueTracking, checked_operation, no_wrap, picking_order};
use passlens_ir::{
    BinOp, CastOp, Flags, Function, InsertPoint, Inst, InstId, IntPredicate, Intrinsic, MdKind, Module, Op,
    TypeId, Use, Value,
};
use strum::{AsRefStr, VariantNames};

use crate::evidence::evolution::{grounds, wrap_flags};
use crate::{Editor, Explanation, Prose, Reason, prose};

/// A larger switch is left alone.
const MOST_CASES: usize = 256;
/// So is a select with more uses.
const MOST_USES: usize = 8;

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Finding {
    /// The result is always the operand at this index.
    IsOperand(Basis, usize),
    /// Where these use the select, it has made this choice.
    ChoiceAtUses(Basis, Vec<(Use, usize)>),
    /// No operand is negative, so this does the same.
    Unsigned(Basis, Op),
    NoWrap(Basis, Flags),
    NoOverflow(Basis, BinOp, Flags),
    ImpossibleCases(Basis, Vec<Value>),
}

pub(crate) struct Basis {
    inst: InstId,
    grounds: Vec<InstId>,
}

pub(super) fn examine(facts: Facts, evolution: &ScalarEvolution, inst: InstId) -> Option<Finding> {
    let (func, values) = (facts.func(), facts.values_at(inst));
    let (op, operands) = (func[inst].op, func.operands(inst));
    let basis = || Basis { inst, grounds: values.grounds() };
    let is_natural = |&value: &Value| values.known_bits(value).is_some_and(|bits| bits.is_non_negative());
    let unsigned =
        |operands: &[Value], op| operands.iter().all(is_natural).then(|| Finding::Unsigned(basis(), op));
    let operand = |index| Finding::IsOperand(basis(), index);
    match op {
        Op::Select if facts.type_of(operands[0]) == TypeId::I1 => values
            .truth(operands[0])
            .map(|truth| operand(2 - usize::from(truth)))
            .or_else(|| choices_at_uses(facts, inst)),
        Op::Binary(BinOp::SDiv) => unsigned(operands, Op::Binary(BinOp::UDiv)),
        Op::Binary(BinOp::SRem) => unsigned(operands, Op::Binary(BinOp::URem)),
        Op::Binary(BinOp::AShr) => unsigned(&operands[..1], Op::Binary(BinOp::LShr)),
        Op::Cast(CastOp::SExt) => unsigned(operands, Op::Cast(CastOp::ZExt)),
        Op::Binary(BinOp::URem) => {
            let proof = evolution.compare(IntPredicate::Ult, operands[0], operands[1], inst)?;
            proof.outcome.then_some(Finding::IsOperand(Basis { inst, grounds: proof.grounds }, 0))
        }
        Op::Binary(BinOp::And) => {
            let mask = facts.module().constants.as_int(operands[1])?.to_u128()?;
            (values.known_bits(operands[0])?.max() & !mask == 0).then(|| operand(0))
        }
        Op::Binary(op @ (BinOp::Add | BinOp::Sub | BinOp::Mul))
            if !func[inst].flags.contains(Flags::NUW | Flags::NSW) =>
        {
            let (a, b) = (values.range(operands[0])?, values.range(operands[1])?);
            let mut flags = Flags::empty();
            flags.set(Flags::NUW, a.never_wraps(op, false, b));
            flags.set(Flags::NSW, a.never_wraps(op, true, b));
            (!func[inst].flags.contains(flags)).then(|| Finding::NoWrap(basis(), flags - func[inst].flags))
        }
        Op::Switch if operands.len() <= MOST_CASES => {
            let known = values.known(operands[0])?;
            let is_impossible = |&case: &Value| {
                facts
                    .module()
                    .constants
                    .as_int(case)
                    .and_then(|case| case.to_i64())
                    .is_some_and(|case| !known.may_be(case))
            };
            let cases: Vec<Value> = operands[1..].iter().copied().filter(is_impossible).collect();
            (!cases.is_empty() && operands[0].as_const().is_none())
                .then(|| Finding::ImpossibleCases(basis(), cases))
        }
        Op::Call(_) => of_intrinsic(facts, evolution, &values, inst),
        _ => None,
    }
}

fn choices_at_uses(facts: Facts, select: InstId) -> Option<Finding> {
    let (func, mut grounds) = (facts.func(), Vec::new());
    let choice = |site: Use| {
        let (from, to) = (func.block_of_use(site), func.block_of(site.user));
        let values = match func[site.user].op {
            Op::Phi => facts.values_on_edge(from, to),
            _ => (to != func.block_of(select)).then(|| facts.values_at(site.user))?,
        };
        let truth = values.truth(func.operands(select)[0])?;
        grounds.extend(values.grounds());
        Some((site, 2 - usize::from(truth)))
    };
    // A phi may name a block twice, and must then take one value from it.
    let is_modest = func.uses(select).nth(MOST_USES).is_none();
    let choices: Vec<_> = func.uses(select).take_while(|_| is_modest).filter_map(choice).collect();
    (!choices.is_empty()).then_some(Finding::ChoiceAtUses(Basis { inst: select, grounds }, choices))
}

/// Its first argument is operand 1.
fn of_intrinsic(
    facts: Facts,
    evolution: &ScalarEvolution,
    values: &ValueTracking,
    inst: InstId,
) -> Option<Finding> {
    let (func, intrinsic) = (facts.func(), facts.intrinsic(inst)?);
    let operands = func.operands(inst);
    if let Some((op, signed)) = checked_operation(intrinsic) {
        // Of the two parts, only the flag is then an `i1`.
        (facts.type_of(operands[1]) != TypeId::I1).then_some(())?;
        func.users(inst).all(|user| matches!(func[user].op, Op::ExtractValue(_))).then_some(())?;
        let grounds = evolution.never_wraps(op, [operands[1], operands[2]], signed, inst)?.grounds;
        return Some(Finding::NoOverflow(Basis { inst, grounds }, op, no_wrap(signed)));
    }
    let index = match picking_order(intrinsic) {
        Some(order) => 2 - usize::from(values.compare(order, operands[1], operands[2])?),
        None => {
            (intrinsic == Intrinsic::Abs && values.known_bits(operands[1])?.is_non_negative()).then_some(1)?
        }
    };
    Some(Finding::IsOperand(Basis { inst, grounds: values.grounds() }, index))
}

impl Finding {
    fn basis(&self) -> &Basis {
        use Finding::*;
        let (IsOperand(basis, _)
        | ChoiceAtUses(basis, _)
        | Unsigned(basis, _)
        | NoWrap(basis, _)
        | NoOverflow(basis, ..)
        | ImpossibleCases(basis, _)) = self;
        basis
    }
}

pub(super) fn apply(editor: &mut Editor, finding: Finding) {
    let inst = finding.basis().inst;
    editor.commit(inst, finding, |editor, finding| match *finding {
        Finding::IsOperand(_, index) => editor.replace(inst, editor.func().operands(inst)[index]),
        Finding::ChoiceAtUses(_, ref choices) => {
            for &(Use { user, index }, choice) in choices {
                editor.set_operand(user, index, editor.func().operands(inst)[choice]);
            }
        }
        Finding::Unsigned(_, op) => editor.update(inst, |inst| {
            inst.flags.set(Flags::NNEG, op == Op::Cast(CastOp::ZExt));
            inst.op = op;
        }),
        Finding::NoWrap(_, flags) => editor.update(inst, |inst| inst.flags |= flags),
        Finding::NoOverflow(_, op, flags) => {
            let (func, operands) = (editor.func(), editor.func().operands(inst)[1..3].to_vec());
            let Inst { name, location, .. } = func[inst];
            let plain = Inst {
                flags,
                name,
                location,
                ..Inst::new(Op::Binary(op), editor.facts().type_of(operands[0]))
            };
            let result = editor.insert(plain, &operands, InsertPoint::Before(inst));
            for part in editor.func().users(inst).collect::<Vec<_>>() {
                let is_result = editor.func()[part].ty != TypeId::I1;
                editor.replace(
                    part,
                    if is_result { result.into() } else { editor.module.constants.bool(false).into() },
                );
            }
            editor.erase(inst);
        }
        Finding::ImpossibleCases(_, ref cases) => remove_cases(editor, inst, cases),
    });
}

fn remove_cases(editor: &mut Editor, switch: InstId, cases: &[Value]) {
    for index in (1..editor.func().operands(switch).len()).rev() {
        if cases.contains(&editor.func().operands(switch)[index]) {
            editor.remove_case(switch, index);
        }
    }
    editor.set_metadata(switch, MdKind::Prof, None);
}

impl Reason for Finding {
    fn explain(&self, _: &Module, func: &Function) -> Explanation {
        let Basis { inst, grounds: ref rests_on } = *self.basis();
        let (headline, claim) = match *self {
            Finding::IsOperand(_, index) => (
                prose!("{} is {}", Value::Inst(inst), func.operands(inst)[index]),
                "what is known there leaves no other result",
            ),
            Finding::ChoiceAtUses(_, ref choices) => {
                let each = choices
                    .iter()
                    .map(|&(site, choice)| prose!("{} for {}", func.operands(inst)[choice], site.user));
                (prose!("{} is {}", inst, Prose::list(each)), "its condition is known where it is used")
            }
            Finding::Unsigned(_, op) => {
                (prose!("{} becomes a `{}`", inst, op.mnemonic()), "no negative number gets there")
            }
            Finding::NoWrap(_, flags) => {
                (prose!("{} is marked {}", inst, wrap_flags(flags)), "its result always fits")
            }
            Finding::NoOverflow(_, op, _) => {
                (prose!("{} becomes a plain `{}`", inst, <&str>::from(op)), "its result always fits")
            }
            Finding::ImpossibleCases(_, ref cases) => (
                prose!("{} no longer tests for {}", inst, Prose::list(cases.iter().copied())),
                "the value cannot be that",
            ),
        };
        Explanation::done(headline).held(claim, grounds(rests_on))
    }
}
