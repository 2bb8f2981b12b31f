//! The passes that a pipeline can name: those of the table, and those added at run time.

use super::{ADAPTORS, DEFAULT};
use crate::{Pass, all_passes};

#[derive(Clone)]
pub struct Registry(Vec<Pass>);

impl Default for Registry {
    fn default() -> Self {
        Self(all_passes().collect())
    }
}

impl Registry {
    /// Fails if a pipeline could not name the pass, or would mean something else by its name.
    pub fn add(&mut self, pass: Pass) -> Result<(), String> {
        let name = &*pass.name;
        if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) {
            return Err(format!("`{name}` cannot name a pass; use letters, digits, `-`, `_` and `.`"));
        }
        if name == DEFAULT || ADAPTORS.contains(&name) || self.find(name).is_some() {
            return Err(format!("the name `{name}` is taken"));
        }
        self.0.push(pass);
        Ok(())
    }

    pub fn passes(&self) -> &[Pass] {
        &self.0
    }

    pub fn find(&self, name: &str) -> Option<&Pass> {
        self.0.iter().find(|pass| *pass.name == *name)
    }
}
