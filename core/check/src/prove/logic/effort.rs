//! A budget that counts work and not time, so that every machine gives the same answer.

/// One unit is about a microsecond natively, and pays for at most about a hundred bytes.
#[derive(Clone, Debug)]
pub struct Effort {
    left: u64,
}

impl Effort {
    pub fn new(units: u64) -> Self {
        Self { left: units }
    }

    pub fn left(&self) -> u64 {
        self.left
    }

    /// Whether there was that much. If not, nothing is left.
    pub fn spend(&mut self, units: u64) -> bool {
        let enough = units <= self.left;
        self.left = self.left.saturating_sub(units);
        enough
    }

    /// [`Self::spend`], for `?`.
    pub(super) fn pay(&mut self, units: u64) -> Option<()> {
        self.spend(units).then_some(())
    }
}
