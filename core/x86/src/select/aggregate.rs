//! Structs and arrays as values. They are lists of scalars, so most of this makes no code.

use std::ops::Range;

use passlens_ir::{Indices, Type, Value};

use super::Selector;
use super::values::{Scalar, Scalars};
use crate::error::Result;

impl Selector<'_> {
    /// Which of the aggregate's scalars make up the member at `path`.
    fn member_range(&self, aggregate: Value, path: Indices) -> Result<Range<usize>> {
        let (mut ty, mut start) = (self.facts.type_of(aggregate), 0);
        for &index in &self.module.indices[path] {
            let member = self.module.types.member(ty, index.into()).expect("a verified index");
            if let Type::Struct(structure) = &self.module.types[ty] {
                for &field in &structure.fields[..index as usize] {
                    start += self.leaves(field)?.len();
                }
            } else {
                start += index as usize * self.leaves(member)?.len();
            }
            ty = member;
        }
        Ok(start..start + self.leaves(ty)?.len())
    }

    pub(super) fn extract_value(&mut self, aggregate: Value, path: Indices) -> Result<Scalars> {
        Ok(Scalars::from_slice(&self.value(aggregate)?[self.member_range(aggregate, path)?]))
    }

    pub(super) fn insert_value(&mut self, aggregate: Value, member: Value, path: Indices) -> Result<Scalars> {
        let mut scalars = self.value(aggregate)?;
        scalars[self.member_range(aggregate, path)?].copy_from_slice(&self.value(member)?);
        Ok(scalars)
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
