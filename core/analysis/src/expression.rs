//! The key under which value numbering finds instructions that do the same.

use passlens_ir::{Access, Align, AttrListId, Function, InstId, Op, Tail, TypeId, Value, sort_by_key};
use smallvec::SmallVec;

/// An operation and its operands, without the promises that merging two instructions can reconcile.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Expression {
    op: Op,
    ty: TypeId,
    operands: SmallVec<[Value; 4]>,
}

impl Expression {
    /// `rename` gives the value that stands for each operand.
    pub fn of(func: &Function, inst: InstId, rename: impl Fn(Value) -> Value) -> Self {
        let mut operands = SmallVec::<[Value; 4]>::from_slice(func.operands(inst));
        operands.iter_mut().for_each(|operand| *operand = rename(*operand));
        let mut op = func[inst].op;
        match &mut op {
            Op::Binary(binary) if binary.is_commutative() && operands[0] > operands[1] => operands.swap(0, 1),
            Op::ICmp(predicate) if operands[0] > operands[1] => {
                operands.swap(0, 1);
                *predicate = predicate.swapped();
            }
            Op::FCmp(predicate) if operands[0] > operands[1] => {
                operands.swap(0, 1);
                *predicate = predicate.swapped();
            }
            Op::Load(access) | Op::Store(access) => *access = Access::plain(Align::ONE),
            Op::Call(call) => (call.attrs, call.tail) = (AttrListId::EMPTY, Tail::Unmarked),
            Op::Phi => {
                let mut pairs: SmallVec<[_; 4]> = func.named_blocks(inst).iter().zip(operands).collect();
                sort_by_key(&mut pairs, |&pair| pair);
                operands = pairs.into_iter().map(|(_, value)| value).collect();
            }
            _ => {}
        }
        Self { op, ty: func[inst].ty, operands }
    }
}
