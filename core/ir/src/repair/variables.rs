//! The type of a variable that was not pasted, from how the functions use it.
//!
//! Too small a type would make some access undefined, and too large a one would make reads safe that are not.

use std::collections::{BTreeMap, BTreeSet};

use crate::*;

/// How many `getelementptr`s are followed back from an address.
const DEEPEST_ADDRESS: usize = 32;

#[derive(Default)]
pub(super) struct Usage {
    /// The largest type that is used at the start.
    at_start: Option<TypeId>,
    /// The end of the farthest access.
    end: u64,
    align: Option<Align>,
    /// Whether some access may be any distance in.
    is_unbounded: bool,
}

pub(super) fn usages(module: &Module, missing: &BTreeSet<GlobalId>) -> BTreeMap<GlobalId, Usage> {
    let mut usages = BTreeMap::<GlobalId, Usage>::new();
    for func in module.functions() {
        let mut note = |pointer, ty: Option<TypeId>, align| {
            if let Some((id, offset)) = origin(module, func, pointer).filter(|(id, _)| missing.contains(id)) {
                usages.entry(id).or_default().add(module, offset.zip(ty), align);
            }
        };
        for inst in func.all_insts() {
            let (op, operands) = (func[inst].op, func.operands(inst));
            let align = op.access().map(|access| access.align);
            match (op, operands) {
                (Op::Load(_), &[pointer]) => note(pointer, Some(func[inst].ty), align),
                (Op::Store(_), &[value, pointer])
                | (Op::AtomicRmw { .. } | Op::CmpXchg { .. }, &[pointer, value, ..]) => {
                    note(pointer, Some(module.type_of(func, value)), align)
                }
                (Op::Gep { source }, &[base, first, _, ..]) if module.constants.is_zero(first) => {
                    note(base, Some(source), None)
                }
                // A pointer that is picked or advanced at run time is not followed.
                (Op::Phi | Op::Select, _) => operands.iter().for_each(|&pointer| note(pointer, None, None)),
                (Op::Call(_), &[_, first, second, len, ..])
                    if copies_or_fills(module.intrinsic(func, inst)) =>
                {
                    let len = module.constants.as_int(len).and_then(ApInt::to_u64);
                    [first, second]
                        .into_iter()
                        .for_each(|pointer| note(pointer, len.map(|len| bytes(module, len)), None));
                }
                _ => {}
            }
        }
    }
    usages
}

fn copies_or_fills(intrinsic: Option<Intrinsic>) -> bool {
    matches!(intrinsic, Some(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset))
}

fn bytes(module: &Module, len: u64) -> TypeId {
    module.types.intern(Type::Array { element: TypeId::I8, len })
}

/// The global that `pointer` is an offset from, and that offset if it is bounded. An index into an array
/// of a stated length counts as 0, since the array itself is noted as used.
fn origin(module: &Module, func: &Function, mut pointer: Value) -> Option<(GlobalId, Option<u64>)> {
    let mut offset = Some(0i64);
    for _ in 0..DEEPEST_ADDRESS {
        let (op, operands): (Op, Vec<Value>) = match (pointer, module.constants.kind_of(pointer)) {
            (_, Some(&ConstKind::Global(id))) => return Some((id, offset.and_then(|it| it.try_into().ok()))),
            (_, Some(ConstKind::Expr(expr))) => {
                (expr.op, expr.operands.iter().map(|&it| it.into()).collect())
            }
            (Value::Inst(inst), _) => (func[inst].op, func.operands(inst).into()),
            _ => return None,
        };
        let step = match (op, &operands[..]) {
            (Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast), _) => Some(0),
            (Op::Gep { source }, [_, indices @ ..]) => {
                module.gep_constant_offset(source, indices, 0).or_else(|| {
                    let is_sized = module.layout.alloc_size(source).is_some_and(|size| size > 0);
                    (is_sized && module.constants.is_zero(indices[0])).then_some(0)
                })
            }
            _ => return None,
        };
        (pointer, offset) = (operands[0], offset.zip(step).and_then(|(sum, step)| sum.checked_add(step)));
    }
    None
}

impl Usage {
    fn add(&mut self, module: &Module, access: Option<(u64, TypeId)>, align: Option<Align>) {
        let size = |ty| module.layout.store_size(ty);
        let Some((offset, ty)) = access.filter(|&(_, ty)| size(ty).is_some()) else {
            return self.is_unbounded = true;
        };
        self.end = self.end.max(offset.saturating_add(size(ty).unwrap_or(0)));
        self.align = self.align.max(align.map(|align| align.at_offset(offset)));
        if offset == 0 && size(ty) > self.at_start.and_then(size) {
            self.at_start = Some(ty);
        }
    }

    /// A size of zero promises nothing.
    pub(super) fn declare(&self, module: &Module, stand_in: &Global) -> Global {
        let covers = |ty: &TypeId| module.layout.store_size(*ty) == Some(self.end);
        let value_type = match self.at_start.filter(covers) {
            _ if self.is_unbounded => bytes(module, 0),
            Some(ty) => ty,
            None => bytes(module, self.end),
        };
        let align = self.align.filter(|&align| align != module.layout.abi_align(value_type));
        Global { value_type, align, ..stand_in.clone() }
    }
}
