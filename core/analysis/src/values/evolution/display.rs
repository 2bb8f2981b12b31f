//! Writes an expression in LLVM's notation, as pieces, so that prose can link the names in it.

use passlens_ir::print::FunctionPrinter;
use passlens_ir::{BlockId, Value};

use super::{Atom, Expr, Operation, Term};

pub enum Piece {
    Text(String),
    Value(Value),
    Block(BlockId),
}

impl Expr {
    /// `flags`, such as `<nsw>`, are shown if it is a recurrence.
    pub fn pieces(&self, flags: &str) -> Vec<Piece> {
        let mut writer = Writer(Vec::new());
        writer.expr(self, flags);
        writer.0
    }

    pub fn text(&self, names: &FunctionPrinter, flags: &str) -> String {
        let text = |piece| match piece {
            Piece::Text(text) => text,
            Piece::Value(value) => names.value(value),
            Piece::Block(block) => names.block(block),
        };
        self.pieces(flags).into_iter().map(text).collect()
    }
}

struct Writer(Vec<Piece>);

impl Writer {
    fn text(&mut self, text: &str) {
        match self.0.last_mut() {
            Some(Piece::Text(last)) => *last += text,
            _ => self.0.push(Piece::Text(text.into())),
        }
    }

    fn expr(&mut self, expr: &Expr, flags: &str) {
        if let Some(counter) = expr.innermost()
            && let Some(parts) = expr.coefficients(counter.header)
        {
            for (index, part) in
                parts.iter().enumerate().filter(|(index, part)| *index < 2 || !part.is_zero())
            {
                self.text(if index == 0 { "{" } else { ",+," });
                self.expr(part, "");
            }
            return self.closing(flags, counter.header);
        }
        let constant = Some(expr.constant()).filter(|&constant| constant != 0 || expr.terms().is_empty());
        self.list(constant, " + ", expr.terms().len(), &|writer, index| {
            writer.term(&expr.terms()[index], expr.width())
        });
    }

    fn closing(&mut self, flags: &str, header: BlockId) {
        self.text(&format!("}}{flags}<"));
        self.0.push(Piece::Block(header));
        self.text(">");
    }

    fn term(&mut self, term: &Term, width: u32) {
        let factor = Some(term.factor).filter(|&factor| factor != 1 && width > 1);
        self.list(factor, " * ", term.atoms.len(), &|writer, index| writer.atom(&term.atoms[index], width));
    }

    /// A number and `count` items, in parentheses if they are several.
    fn list(&mut self, number: Option<i64>, separator: &str, count: usize, item: &dyn Fn(&mut Self, usize)) {
        let is_several = count + usize::from(number.is_some()) > 1;
        self.text(if is_several { "(" } else { "" });
        self.text(&number.map(|number| number.to_string()).unwrap_or_default());
        for index in 0..count {
            self.text(if index > 0 || number.is_some() { separator } else { "" });
            item(self, index);
        }
        self.text(if is_several { ")" } else { "" });
    }

    fn atom(&mut self, atom: &Atom, width: u32) {
        match *atom {
            Atom::Value(it) | Atom::Pointer(it) => self.0.push(Piece::Value(it.value)),
            Atom::Address(pointer) => {
                self.text("(ptrtoint ptr ");
                self.0.push(Piece::Value(pointer.value));
                self.text(&format!(" to i{width})"));
            }
            Atom::Iteration(counter) | Atom::Triangle(counter) => {
                self.text(if matches!(atom, Atom::Iteration(_)) { "{0,+,1" } else { "{0,+,0,+,1" });
                self.closing("", counter.header);
            }
            Atom::Apply(Operation::Freeze, ref operands) => self.expr(&operands[0], ""),
            Atom::Apply(cast, ref operands) if operands.len() == 1 => {
                self.text(&format!("({} i{} ", <&str>::from(cast), operands[0].width()));
                self.expr(&operands[0], "");
                self.text(&format!(" to i{width})"));
            }
            Atom::Apply(operation, ref operands) => {
                let is_frozen = |index: usize| {
                    matches!(operands[index].as_atom(), Some(Atom::Apply(Operation::Freeze, _)))
                };
                // LLVM's `umin_seq` ignores poison on its right if its left is 0.
                let later = (0..2).find(|&index| operation == Operation::UMin && is_frozen(index));
                let separator = format!(" {} ", if later.is_some() { "umin_seq" } else { operation.into() });
                let first = usize::from(later == Some(0));
                self.list(None, &separator, 2, &|writer, index| writer.expr(&operands[index ^ first], ""));
            }
        }
    }
}
