//! Turns terms into circuits. A *deferred* term is at first only free inputs.

mod circuits;
mod gates;
mod sat;

use passlens_ir::ApInt;

use self::circuits::{Word, inverted, significant_bits};
use self::gates::{Gates, HIGH, LOW, Wire};
use super::arena::{Node, Op, Term};
use super::derived::bits_for;
use super::effort::Effort;
use super::walk::{TermMap, bottom_up, conjuncts};

/// A product of so few bits, or by a constant of so few runs of equal bits, is cheap.
const CHEAP_PRODUCT: u32 = 6;

/// Whether its circuit is large, or it has none.
pub fn is_deferred(node: &Node) -> bool {
    match node.op {
        Op::Mul => {
            let runs = node.operands[1].as_constant().map(|factor| factor.xor(&factor.shl(1)).count_ones());
            runs.unwrap_or(node.width) > CHEAP_PRODUCT
        }
        Op::UDiv | Op::URem | Op::SDiv | Op::SRem | Op::UMulOverflows | Op::SMulOverflows => true,
        Op::Float(_) | Op::Apply(_) => true,
        _ => false,
    }
}

/// Each method gives `None` when the effort runs out.
pub struct Blaster {
    gates: Gates,
    words: TermMap<Word>,
    /// The variables and the deferred terms.
    free: Vec<Term>,
}

impl Blaster {
    pub fn new() -> Self {
        Self { gates: Gates::new(), words: TermMap::default(), free: Vec::new() }
    }

    fn word(&mut self, term: Term, effort: &mut Effort) -> Option<Word> {
        let blast = |term: Term, node: &Node, words: &TermMap<Word>| {
            effort.pay(1 + u64::from(node.width) / 16)?;
            if let Some(value) = term.as_constant() {
                return Some((0..node.width).map(|index| LOW.negated_if(value.bit(index))).collect());
            }
            if node.op == Op::Variable || is_deferred(node) {
                effort.pay(u64::from(node.width) / 4)?;
                self.free.push(term);
                return Some((0..node.width).map(|_| self.gates.input()).collect());
            }
            circuit(&mut self.gates, node, words, effort)
        };
        bottom_up(term, &mut self.words, is_deferred, blast)?;
        Some(self.words[&term].clone())
    }

    /// From now on, `term` must be true.
    pub fn require(&mut self, term: Term, effort: &mut Effort) -> Option<()> {
        for conjunct in conjuncts(term) {
            let word = self.word(conjunct, effort)?;
            self.gates.require_any(&word, effort)?;
        }
        Some(())
    }

    /// Ties a deferred term to a term that means the same, or else to its own circuit.
    pub fn define(&mut self, term: Term, meaning: Option<Term>, effort: &mut Effort) -> Option<()> {
        let node = term.node();
        let exact = if let Some(meaning) = meaning {
            self.word(meaning, effort)?
        } else {
            node.operands.iter().try_for_each(|&operand| self.word(operand, effort).map(drop))?;
            circuit(&mut self.gates, &node, &self.words, effort)?
        };
        for (free, exact) in self.word(term, effort)?.into_iter().zip(exact) {
            self.gates.require_any(&[!free, exact], effort)?;
            self.gates.require_any(&[free, !exact], effort)?;
        }
        Some(())
    }

    /// Whether all that is required can hold while these terms have these values.
    pub fn solve(&mut self, assumed: &[(Term, ApInt)], effort: &mut Effort) -> Option<bool> {
        let mut wires = Vec::new();
        for (term, value) in assumed {
            let word = self.word(*term, effort)?;
            wires.extend(word.iter().zip(0..).map(|(wire, index)| wire.negated_if(!value.bit(index))));
        }
        self.gates.solve(&wires, effort)
    }

    /// The values of the variables and the deferred terms in the last solution.
    pub fn solution(&self) -> impl Iterator<Item = (Term, ApInt)> {
        self.free.iter().map(|&term| {
            let word = &self.words[&term];
            let width = word.len() as u32;
            let append = |high: ApInt, wires: &[Wire]| {
                let low =
                    wires.iter().rev().fold(0, |low, &wire| low << 1 | u64::from(self.gates.value(wire)));
                high.shl(64).or(&ApInt::new(width, low))
            };
            (term, word.chunks(64).rev().fold(ApInt::zero(width), append))
        })
    }
}

/// The circuit of `node`, whose operands have their `words`.
fn circuit(gates: &mut Gates, node: &Node, words: &TermMap<Word>, effort: &mut Effort) -> Option<Word> {
    let operand = |index: usize| &words[&node.operands[index]][..];
    let (a, b, width) = (operand(0), operand(node.operands.len() - 1), node.width as usize);
    // It is paid for first, so that a huge circuit is never begun.
    let rows = match node.op {
        Op::Not | Op::Concat | Op::Extract(_) | Op::SignExtend => 0,
        Op::Shl | Op::LShr | Op::AShr => bits_for(node.width) as usize,
        Op::Mul => 2 * b.windows(2).filter(|pair| pair[0] != pair[1] || pair[0] > HIGH).count() + 2,
        Op::UDiv | Op::URem => 4 * significant_bits(b) + 4,
        Op::Add | Op::Sub => 3,
        _ => 1,
    };
    effort.pay(rows as u64 * b.len() as u64 / 3)?;
    let sign_flipped = |word: &[Wire]| [&word[..word.len() - 1], &[!word[word.len() - 1]]].concat();
    Some(match node.op {
        Op::Not => inverted(a),
        Op::And => gates.bitwise(a, b, Gates::and),
        Op::Xor => gates.bitwise(a, b, Gates::xor),
        Op::Select => gates.select_word(a[0], operand(1), b),
        Op::Concat => (0..node.operands.len()).rev().flat_map(operand).copied().collect(),
        Op::Extract(low) => a[low as usize..][..width].to_vec(),
        Op::SignExtend => (0..width).map(|index| a[index.min(a.len() - 1)]).collect(),
        Op::Add => gates.add(a, b),
        Op::Sub => gates.subtract(a, b),
        Op::Mul => gates.multiply(a, b),
        Op::UDiv => gates.divide(a, b).0,
        Op::URem => gates.divide(a, b).1,
        Op::Shl => gates.shift_left(a, b),
        Op::LShr => gates.shift_right(a, b, LOW),
        Op::AShr => gates.shift_right(a, b, a[width - 1]),
        Op::Equals => vec![gates.equal(a, b)],
        Op::Ult => vec![gates.less(a, b)],
        Op::Slt => vec![gates.less(&sign_flipped(a), &sign_flipped(b))],
        op => unreachable!("{op:?} is defined by other terms"),
    })
}
