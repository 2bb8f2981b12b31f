//! Rewrites the calls of intrinsics whose signatures have changed.

use cranelift_entity::EntityRef;

use super::declarations::Change;
use crate::attributes::TypedAttr;
use crate::parse::body::Body;
use crate::parse::calls::WrittenCall;
use crate::parse::{Parsed, Parser, Span, fail};
use crate::*;

/// The rewritten calls of one function, to be finished when all its values are known.
#[derive(Default)]
pub(in crate::parse) struct OldCalls(Vec<(InstId, Change)>);

impl OldCalls {
    pub(in crate::parse) fn count(&self) -> usize {
        self.0.len()
    }
}

impl Parser<'_> {
    /// Sets the callee of the call whose operands `body` holds.
    pub(in crate::parse) fn resolve_intrinsic_call(
        &mut self,
        name: Symbol,
        span: Span,
        call: &mut WrittenCall,
        body: &mut Body,
    ) -> Parsed<()> {
        let (function, change) = self.successor(name, call.signature, span)?;
        body.operands[0].0 = self.module.address_of(function).into();
        let Some(change) = change else { return Ok(()) };
        let count = self.module.types.signature(call.signature).params.len();
        if body.operands.len() != 1 + count {
            return fail(span, format!("this call needs {count} arguments"));
        }
        // LLVM builds a new call, so only what it copies over may be kept.
        if let Change::MoveAlignment { index: index @ 3, .. } = change {
            call.attrs.param_mut(index);
            call.attrs.params.remove(index);
        } else {
            call.attrs = AttrList::default();
        }
        if let Change::MoveAlignment { index, pointers } = change {
            let align = self.moved_alignment(body, index, span)?;
            for set in pointers {
                let set = call.attrs.param_mut(*set);
                set.retain(|attr| !matches!(attr, Attr::Align(_)));
                align.inspect(|&align| set.insert(Attr::Align(align)));
            }
        }
        change.apply(&mut body.operands, 1, |ty| (self.module.constants.zero(ty).into(), ty));
        call.signature = self.module[function].value_type;
        call.tail = if change.is_of_masked_access() { call.tail } else { Tail::Unmarked };
        body.old_calls.0.push((InstId::new(body.func.inst_capacity()), change));
        Ok(())
    }

    fn moved_alignment(&self, body: &Body, index: usize, span: Span) -> Parsed<Option<Align>> {
        let module = &self.module;
        let (pointer_type, first_type) = (body.operands[index].1, body.operands[1].1);
        match module.constants.as_int(body.operands[1 + index].0).and_then(ApInt::to_u64) {
            // For a gather or a scatter, zero means the alignment of one lane.
            Some(0) if index < 3 && module.types.is_vector(pointer_type) => {
                let data = if index == 1 { body.operands[body.operands.len() - 1].1 } else { first_type };
                Ok(Some(module.layout.abi_align(module.types.scalar(data))))
            }
            Some(0) => Ok(None),
            Some(bytes) if let Some(align) = Align::new(bytes) => Ok(Some(align)),
            _ => fail(span, "the alignment argument must be a constant power of two"),
        }
    }

    pub(super) fn finish_old_calls(&mut self, body: &mut Body) {
        for (call, change) in std::mem::take(&mut body.old_calls.0) {
            body.func.inst_mut(call).flags = Flags::empty();
            if !change.is_of_masked_access() {
                body.func.inst_mut(call).metadata = Attachments::NONE;
            }
            if change == Change::DropSize && !body.func[call].op.is_terminator() {
                self.point_marker_at_alloca(&mut body.func, call);
            }
        }
    }

    /// A lifetime marker must now name an `alloca` itself. One that names anything else goes.
    fn point_marker_at_alloca(&mut self, func: &mut Function, marker: InstId) {
        let casts =
            std::iter::successors(Some(func.operands(marker)[1]), |&pointer| self.cast_source(func, pointer));
        let object = casts.take(MOST_CASTS).last().and_then(Value::as_inst);
        let Some(alloca) = object.filter(|&object| matches!(func[object].op, Op::Alloca { .. })) else {
            return func.erase(marker);
        };
        let stand_in = self.module.constants.as_global(func.operands(marker)[0]);
        let name = stand_in.map(|callee| self.module.name_of(callee).into_owned()).unwrap_or_default();
        let signature = self.marker_signature(func[alloca].ty);
        let callee = self.module.declare_intrinsic(&name, signature);
        func.inst_mut(marker).op.call_mut().into_iter().for_each(|call| call.signature = signature);
        func.set_operand(marker, 0, self.module.address_of(callee).into());
        func.set_operand(marker, 1, alloca.into());
    }

    /// The pointer that `pointer` is a plain copy of.
    fn cast_source(&self, func: &Function, pointer: Value) -> Option<Value> {
        let inst = pointer.as_inst()?;
        let (&first, rest) = func.operands(inst).split_first()?;
        match func[inst].op {
            Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => Some(first),
            Op::Gep { .. } => rest.iter().all(|&index| self.module.constants.is_zero(index)).then_some(first),
            _ => {
                let site = self.module.call_site(func, inst)?;
                (0..site.args.len())
                    .find(|&index| site.param_has(index, Flag::Returned))
                    .map(|index| site.args[index])
            }
        }
    }
}

/// Unreachable code can hold a cycle of casts.
const MOST_CASTS: usize = 64;

/// Inline assembly used to take the type of an operand in memory from its typed pointer.
pub(in crate::parse) fn add_element_type(
    module: &Module,
    callee: Value,
    index: usize,
    pointee: TypeId,
    set: &mut AttrSet,
) {
    let Some(ConstKind::InlineAsm(asm)) = module.constants.kind_of(callee) else { return };
    let takes_argument = |constraint: &&[u8]| {
        !matches!(constraint, [b'~' | b'!', ..] | [b'=', ..]) || constraint.starts_with(b"=*")
    };
    let constraint =
        module.symbols[asm.constraints].split(|&byte| byte == b',').filter(takes_argument).nth(index);
    if matches!(constraint, Some([b'*', ..] | [b'=', b'*', ..]))
        && set.typed(TypedAttr::ElementType).is_none()
    {
        set.insert(Attr::Typed(TypedAttr::ElementType, pointee));
    }
}
