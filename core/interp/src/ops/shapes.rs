//! The operations that rearrange vectors and aggregates.

use super::{Evaluator, Operation};
use crate::Reading;
use crate::ending::Run;
use crate::value::Val;

impl Evaluator<'_> {
    /// `extractelement`, or `insertelement` when there are three operands.
    pub(super) fn access_element(&mut self, operation: Operation) -> Run<Val> {
        let Operation { operands, types, result, .. } = operation;
        let last = operands.len() - 1;
        let index = operands[last].bits(self.width(types[last])?);
        let index = index.filter(|bits| bits.unknown.is_zero() || self.reading() == Reading::Concrete);
        match index.and_then(|bits| bits.value.to_u64()).filter(|&at| at < operands[0].lanes().len() as u64) {
            None => self.poison(result),
            Some(index) if last == 1 => Ok(operands[0].lane(index as usize).clone()),
            Some(index) => Ok(insert(&operands[0], &[index as u32], &operands[1])),
        }
    }
}

pub(super) fn shuffle(operands: &[Val]) -> Val {
    let (first, second) = (operands[0].lanes(), operands[1].lanes());
    let pick = |index: &Val| {
        let index = index.word()? as usize;
        first.get(index).or_else(|| second.get(index - first.len())).cloned()
    };
    Val::Members(operands[2].lanes().iter().map(|index| pick(index).unwrap_or(Val::Poison)).collect())
}

pub(super) fn insert(aggregate: &Val, path: &[u32], member: &Val) -> Val {
    let Some((&index, rest)) = path.split_first() else { return member.clone() };
    let mut members = aggregate.lanes().to_vec();
    members[index as usize] = insert(&members[index as usize], rest, member);
    Val::Members(members.into())
}
