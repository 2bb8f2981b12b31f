//! Structs and arrays as values. They are lists of scalars, so most of this makes no code.

use std::ops::Range;

use passlens_ir::{Indices, InstId, Op, Value};

use super::Selector;
use super::values::{Scalar, Scalars};
use crate::error::Result;

impl Selector<'_> {
    /// Which of the aggregate's scalars make up the member at `path`.
    fn member_range(&self, aggregate: Value, path: Indices) -> Result<Range<usize>> {
        let (whole, mut offset) = (self.facts.type_of(aggregate), 0);
        let (leaves, mut ty) = (self.leaves(whole)?, whole);
        for &index in &self.module.indices[path] {
            offset +=
                self.module.layout.member_offset(ty, index.into()).expect("it has leaves, and so a size");
            ty = self.module.types.member(ty, index.into()).expect("a verified index");
        }
        let start = leaves.partition_point(|leaf| u64::from(leaf.offset) < offset);
        Ok(start..start + self.leaves(ty)?.len())
    }

    pub(super) fn extract_value(&mut self, aggregate: Value, path: Indices) -> Result<Scalars> {
        let range = self.member_range(aggregate, path)?;
        Ok(match aggregate {
            Value::Const(_) => Scalars::from_slice(&self.value(aggregate)?[range]),
            _ => Scalars::from_slice(&self.values.of(aggregate)[range]),
        })
    }

    pub(super) fn insert_value(&mut self, aggregate: Value, member: Value, path: Indices) -> Result<Scalars> {
        let mut scalars = self.value(aggregate)?;
        scalars[self.member_range(aggregate, path)?].copy_from_slice(&self.value(member)?);
        Ok(scalars)
    }

    /// In a chain of `insertvalue`s, each takes over the list of the one before, which nothing else reads.
    pub(super) fn try_insert_in_place(&mut self, inst: InstId) -> Result<bool> {
        let (Op::InsertValue(path), &[Value::Inst(old), member]) =
            (self.func[inst].op, self.func.operands(inst))
        else {
            return Ok(false);
        };
        if self.func.only_use(old).is_none() || !matches!(self.func[old].op, Op::InsertValue(_)) {
            return Ok(false);
        }
        let (range, member) = (self.member_range(old.into(), path)?, self.value(member)?);
        self.values.take_over(old, inst)[range].copy_from_slice(&member);
        Ok(true)
    }

    pub(super) fn select_value(&mut self, operands: &[Value]) -> Result<Scalars> {
        let (condition, yes, no) =
            (self.scalar(operands[0])?, self.value(operands[1])?, self.value(operands[2])?);
        Ok(self.choose_all(condition, &yes, &no))
    }

    pub(super) fn choose_all(&mut self, condition: Scalar, yes: &[Scalar], no: &[Scalar]) -> Scalars {
        yes.iter().zip(no).map(|(&yes, &no)| self.choose(condition, yes, no)).collect()
    }
}
