//! Words for what scalar evolution finds, and for why it finds no count.

use passlens_analysis::values::{Expr, NoCount, Piece};
use passlens_ir::{Flags, InstId, Value};

use crate::{Prose, Remedy, Span, Witness, prose};

impl From<&Expr> for Prose {
    fn from(expr: &Expr) -> Self {
        let span = |piece| match piece {
            Piece::Text(text) => Span::Code(text.into()),
            Piece::Value(value) => Span::Value(value),
            Piece::Block(block) => Span::Block(block),
        };
        Self(expr.pieces("").into_iter().map(span).collect())
    }
}

impl Witness for Expr {
    fn evidence(&self) -> Prose {
        prose!("it is {}", self)
    }
}

pub fn no_count(why: NoCount) -> Prose {
    match why {
        NoCount::NeverLeaves => "no branch leaves the loop".into(),
        NoCount::Skippable { branch } => prose!("some iterations skip {}, which can leave the loop", branch),
        NoCount::NotAComparison { branch } => prose!("{} can leave the loop, and tests no counter", branch),
        NoCount::NoCounter { test } => prose!("nothing that {} compares moves by a fixed step", test),
        NoCount::BoundVaries { bound, .. } => prose!("the bound {} may change within the loop", bound),
        NoCount::MayWrap { test, counter } => {
            prose!("{} may wrap round before {} ends the loop", counter, test)
        }
        NoCount::MayMiss { test, counter } => {
            prose!("{} may step over the value that {} waits for", counter, test)
        }
        NoCount::OutOfBudget => "it has too many exits, or depends on too many other loops".into(),
    }
}

pub fn count_blocker(why: NoCount) -> Option<Span> {
    match why {
        NoCount::NeverLeaves | NoCount::OutOfBudget => None,
        NoCount::Skippable { branch } | NoCount::NotAComparison { branch } => Some(branch.into()),
        NoCount::BoundVaries { bound: Value::Inst(bound), .. } => Some(bound.into()),
        NoCount::NoCounter { test }
        | NoCount::BoundVaries { test, .. }
        | NoCount::MayWrap { test, .. }
        | NoCount::MayMiss { test, .. } => Some(test.into()),
    }
}

/// The counter may still be in memory, and the bound may be loaded anew each time.
pub fn count_remedies(why: NoCount) -> Option<Remedy> {
    match why {
        NoCount::NoCounter { .. } => Some(Remedy::RunFirst("sroa")),
        NoCount::BoundVaries { .. } => Some(Remedy::RunFirst("licm")),
        _ => None,
    }
}

/// What a fact about values rests on.
pub(crate) fn grounds(grounds: &[InstId]) -> Prose {
    let distinct = grounds.iter().enumerate().filter(|&(at, ground)| !grounds[..at].contains(ground));
    match grounds {
        [] => "it follows from how the operands are computed".into(),
        _ => prose!("it follows from {}", Prose::list(distinct.map(|(_, &ground)| ground))),
    }
}

pub(crate) fn wrap_flags(flags: Flags) -> &'static str {
    match (flags.contains(Flags::NUW), flags.contains(Flags::NSW)) {
        (true, true) => "`nuw nsw`",
        (true, false) => "`nuw`",
        _ => "`nsw`",
    }
}
