//! Operations that take vectors, structs and arrays apart and put them together.

use super::Folder;
use crate::{ConstId, TypeId};

impl Folder<'_> {
    /// The lane that `index` selects, or `Some(None)` where the result is poison.
    fn lane_index(self, vector: ConstId, index: ConstId) -> Option<Option<u64>> {
        if self.is_poison(index) {
            return Some(None);
        }
        let len = self.module.types.member_count(self.type_of(vector))?;
        Some(self.int(index)?.to_u64().filter(|&index| index < len))
    }

    pub(super) fn extract_element(self, ty: TypeId, vector: ConstId, index: ConstId) -> Option<ConstId> {
        match self.lane_index(vector, index)? {
            Some(index) => self.module.constants.member(vector, index),
            None => Some(self.poison(ty)),
        }
    }

    pub(super) fn insert_element(
        self,
        ty: TypeId,
        vector: ConstId,
        lane: ConstId,
        index: ConstId,
    ) -> Option<ConstId> {
        match self.lane_index(vector, index)? {
            Some(index) => self.insert_value(vector, &[index as u32], lane),
            None => Some(self.poison(ty)),
        }
    }

    pub(super) fn shuffle(
        self,
        ty: TypeId,
        first: ConstId,
        second: ConstId,
        mask: ConstId,
    ) -> Option<ConstId> {
        let constants = &self.module.constants;
        let lanes = [self.members(first)?, self.members(second)?].concat();
        let pick = |selector: ConstId| match constants.as_int(selector) {
            Some(index) => lanes.get(usize::try_from(index.to_u64()?).ok()?).copied(),
            None => Some(self.poison(self.module.types.scalar(ty))),
        };
        Some(constants.aggregate(ty, &self.members(mask)?.into_iter().map(pick).collect::<Option<Vec<_>>>()?))
    }

    pub(super) fn insert_value(self, whole: ConstId, path: &[u32], member: ConstId) -> Option<ConstId> {
        let Some((&index, rest)) = path.split_first() else { return Some(member) };
        let mut members = self.members(whole)?;
        let slot = members.get_mut(index as usize)?;
        *slot = self.insert_value(*slot, rest, member)?;
        Some(self.module.constants.aggregate(self.type_of(whole), &members))
    }
}
