//! Folds constant expressions as they are read, and turns those that LLVM has dropped into instructions.

use rustc_hash::FxHashMap;

use crate::parse::{FunctionSpans, Parsed, Parser, Span, fail};
use crate::*;

/// The simpler constant that `expr` is, on every target.
pub(in crate::parse) fn fold_expression(module: &Module, expr: &ConstExpr, ty: TypeId) -> Option<ConstId> {
    let constants = &module.constants;
    let (first, rest) = expr.operands.split_first()?;
    let keeps_type = constants[*first].ty == ty;
    match expr.op {
        Op::Cast(CastOp::Bitcast) if keeps_type => Some(*first),
        Op::Gep { .. } => {
            let stays =
                |index: &ConstId| constants.is_zero(*index) || constants[*index].kind == ConstKind::Undef;
            (keeps_type && expr.inrange.is_none() && rest.iter().all(stays)).then_some(*first)
        }
        Op::Cast(CastOp::IntToPtr | CastOp::PtrToInt) => {
            constants.is_zero(*first).then(|| constants.zero(ty))
        }
        // The order of lanes in memory and the meaning of other address spaces depend on the target.
        Op::Cast(CastOp::AddrSpaceCast | CastOp::PtrToAddr) => None,
        Op::Cast(CastOp::Bitcast)
            if module.types.is_vector(ty) || module.types.is_vector(constants[*first].ty) =>
        {
            None
        }
        op if op.is_kept_in_constants()
            && !expr.operands.iter().all(|&operand| is_plain(module, operand)) =>
        {
            None
        }
        op => fold::fold(module, op, Flags::empty(), ty, &expr.operands),
    }
}

/// Whether the constant is made of numbers alone.
fn is_plain(module: &Module, constant: ConstId) -> bool {
    match &module.constants[constant].kind {
        ConstKind::Int(_) | ConstKind::Float(_) | ConstKind::Zero => true,
        ConstKind::Splat(lane) => is_plain(module, *lane),
        ConstKind::Aggregate(members) => members.iter().all(|&member| is_plain(module, member)),
        _ => false,
    }
}

impl Op {
    /// Whether LLVM 22 has a constant expression for it.
    pub(in crate::parse) fn is_kept_in_constants(self) -> bool {
        use CastOp::*;
        matches!(self, Op::Gep { .. } | Op::ExtractElement | Op::InsertElement | Op::ShuffleVector)
            || matches!(self, Op::Binary(BinOp::Add | BinOp::Sub | BinOp::Xor))
            || matches!(self, Op::Cast(Trunc | PtrToInt | PtrToAddr | IntToPtr | Bitcast | AddrSpaceCast))
    }
}

impl Parser<'_> {
    pub(super) fn expand_dropped_expressions(
        &self,
        func: &mut Function,
        spans: &mut FunctionSpans,
    ) -> Parsed<()> {
        if self.dropped_exprs.is_empty() {
            return Ok(());
        }
        // A phi must get the same value on all its edges from one block.
        let mut expanded = FxHashMap::default();
        for user in func.all_insts().collect::<Vec<_>>() {
            for index in 0..func.operands(user).len() {
                let operand = func.operands(user)[index].as_const();
                let Some(constant) = operand.filter(|constant| self.dropped_exprs.contains(constant)) else {
                    continue;
                };
                let is_phi = func[user].op.is_phi();
                let before = if is_phi { func.terminator(func.named_blocks(user)[index]) } else { user };
                let span = spans.insts[user];
                if func[before].op.is_pad() {
                    return fail(
                        span,
                        "LLVM no longer has this constant expression, and no instruction can go here",
                    );
                }
                let value = *expanded
                    .entry((constant, before))
                    .or_insert_with(|| self.expand(func, spans, constant, before, span));
                func.set_operand(user, index, value);
            }
        }
        Ok(())
    }

    fn expand(
        &self,
        func: &mut Function,
        spans: &mut FunctionSpans,
        constant: ConstId,
        before: InstId,
        span: Span,
    ) -> Value {
        let Const { ty, kind: ConstKind::Expr(expr) } = &self.module.constants[constant] else {
            return constant.into();
        };
        if !self.dropped_exprs.contains(&constant) {
            return constant.into();
        }
        let operands: Vec<_> =
            expr.operands.iter().map(|&operand| self.expand(func, spans, operand, before, span)).collect();
        // With a name it leaves the numbers of the other values as they were written.
        let name = Some(self.module.symbols.intern("constexpr"));
        let inst =
            Inst { flags: expr.flags, name, location: func[before].location, ..Inst::new(expr.op, *ty) };
        let id = func.create(inst, &operands, &[]);
        func.place(id, InsertPoint::Before(before));
        spans.insts[id] = span;
        id.into()
    }
}
