//! Answers that are remembered until the function is next edited. A walk through MemorySSA asks about
//! the same address at every step.

use std::cell::RefCell;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::{Analysis, Facts, Validity};

/// Each answer has the epoch in which it was given. The two types tell one kind of question from another.
struct Memo<Question, Answer>(RefCell<FxHashMap<Question, (u64, Answer)>>);

impl<Question: 'static, Answer: 'static> Analysis for Memo<Question, Answer> {
    const VALIDITY: Validity = Validity::Pass;

    fn compute(_: Facts) -> Self {
        Self(RefCell::default())
    }
}

impl Facts<'_> {
    pub(crate) fn remembered<Question: Hash + Eq + 'static, Answer: Clone + 'static>(
        self,
        question: Question,
        find: impl FnOnce() -> Answer,
    ) -> Answer {
        let (memo, epoch) = (self.get::<Memo<Question, Answer>>(), self.func.epoch());
        if let Some((_, answer)) = memo.0.borrow().get(&question).filter(|(given_in, _)| *given_in == epoch) {
            return answer.clone();
        }
        let answer = find();
        memo.0.borrow_mut().insert(question, (epoch, answer.clone()));
        answer
    }
}
