//! Makes an expression from another: at another width, with atoms replaced, or taken apart by one loop.

use passlens_ir::BlockId;

use super::{Atom, Expr, Operation};

impl Expr {
    /// After `zext`, `sext` or `trunc`.
    pub fn resized(&self, width: u32, signed: bool) -> Self {
        if width <= self.width() {
            return self.truncated(width);
        }
        match (self.as_number(signed), self.as_atom()) {
            (Some(number), _) => Self::number(width, number as i64),
            (_, Some(Atom::Apply(Operation::ZExt, inner))) => inner[0].resized(width, false),
            (_, Some(Atom::Apply(Operation::SExt, inner))) if signed => inner[0].resized(width, true),
            _ => Self::applied(width, if signed { Operation::SExt } else { Operation::ZExt }, &[self]),
        }
    }

    /// The low bits of a sum or a product depend on the low bits of its parts alone.
    fn truncated(&self, width: u32) -> Self {
        if width == self.width() {
            return self.clone();
        }
        self.rebuilt(width, &|atom| match atom {
            Atom::Iteration(_) | Atom::Triangle(_) => Self::atom(width, atom.clone()),
            Atom::Apply(cast @ (Operation::ZExt | Operation::SExt | Operation::Trunc), inner) => {
                inner[0].resized(width, *cast == Operation::SExt)
            }
            _ => Self::applied(width, Operation::Trunc, &[&Self::atom(self.width(), atom.clone())]),
        })
    }

    fn rebuilt(&self, width: u32, of_atom: &dyn Fn(&Atom) -> Self) -> Self {
        self.terms().iter().fold(Self::number(width, self.constant()), |sum, term| {
            let product = term.atoms.iter().map(of_atom).reduce(|a, b| a.times(&b));
            sum.plus_scaled(&product.expect("a term has an atom"), term.factor)
        })
    }

    /// With other expressions for some atoms, at any depth. `replace` is told the width.
    pub(super) fn replacing(&self, replace: &dyn Fn(&Atom, u32) -> Option<Self>) -> Self {
        self.rebuilt(self.width(), &|atom| {
            replace(atom, self.width()).unwrap_or_else(|| match atom {
                Atom::Apply(operation, operands) => {
                    Self::apply(self.width(), *operation, operands, &|operand| operand.replacing(replace))
                }
                _ => Self::atom(self.width(), atom.clone()),
            })
        })
    }

    pub(super) fn apply(
        width: u32,
        operation: Operation,
        operands: &[Self],
        map: &dyn Fn(&Self) -> Self,
    ) -> Self {
        let first = map(&operands[0]);
        match (operation, operation.order()) {
            (_, Some(order)) => first.pick(order, &map(&operands[1])),
            (Operation::Mul, _) if first.terms().is_empty() => first.times(&map(&operands[1])),
            (Operation::Mul, _) => Self::applied(width, operation, &[&first, &map(&operands[1])]),
            (Operation::UDiv, _) => first.over(&map(&operands[1])),
            (Operation::Freeze, _) => first.frozen(),
            _ => first.resized(width, operation == Operation::SExt),
        }
    }

    /// The `a`, `b` and `c` of `{a,+,b,+,c}`, if the loop's iteration occurs in no other way than that.
    pub(super) fn coefficients(&self, header: BlockId) -> Option<[Self; 3]> {
        let zero = Self::number(self.width(), 0);
        let mut parts = [zero.clone().offset(self.constant()), zero.clone(), zero];
        let is_own = |atom: &Atom| atom.counter().is_some_and(|counter| counter.header == header);
        for term in self.terms() {
            let mut atoms = term.atoms.to_vec();
            let degree = match atoms.iter().position(is_own).map(|at| atoms.remove(at)) {
                None => 0,
                Some(Atom::Iteration(_)) => 1,
                Some(_) => 2,
            };
            parts[degree] = parts[degree].clone().plus_term(atoms.into(), term.factor);
        }
        (!parts.iter().any(|part| part.any(&mut |atom| is_own(atom)))).then_some(parts)
    }
}
