//! Formulas as SMT-LIB, so that another solver can judge this one.

use std::cell::RefCell;
use std::fmt::Write;

use passlens_ir::FloatKind;
use rustc_hash::FxHashSet;

use super::arena::{Node, Op, Term};
use super::float::{FloatOp, Operation, field_widths};
use super::walk::subterms;

/// A recorder is a function, so that a program that records nothing has none of this file in it.
type Recorder = (fn(Term) -> String, Vec<(String, bool)>);

thread_local! {
    static RECORDER: RefCell<Option<Recorder>> = const { RefCell::new(None) };
}

/// Also returns each query that was decided meanwhile, with whether it is satisfiable.
pub fn record_queries<R>(work: impl FnOnce() -> R) -> (R, Vec<(String, bool)>) {
    let outer = RECORDER.replace(Some((smtlib, Vec::new())));
    let result = work();
    (result, RECORDER.replace(outer).map_or_else(Vec::new, |recorder| recorder.1))
}

pub(super) fn record(goal: Term, satisfiable: bool) {
    RECORDER.with_borrow_mut(|recorder| {
        if let Some((write, queries)) = recorder {
            queries.push((write(goal), satisfiable));
        }
    });
}

/// A script that asks whether `goal` can be true. Floats use z3's `fp.to_ieee_bv`.
pub fn smtlib(goal: Term) -> String {
    let sort = |term: &Term| format!("(_ BitVec {})", term.width());
    let (mut declarations, mut bindings, mut depth) = (String::new(), String::new(), 0);
    let mut declared = FxHashSet::default();
    for term in subterms(&[goal]) {
        let node = term.node();
        if node.op == Op::Variable {
            _ = writeln!(declarations, "(declare-const {} {})", name(&term), sort(&term));
            continue;
        }
        if matches!(node.op, Op::Apply(_)) && declared.insert(function_name(&node)) {
            let parameters = spaced(node.operands.iter().map(sort));
            _ = writeln!(
                declarations,
                "(declare-fun {} ({parameters}) {})",
                function_name(&node),
                sort(&term)
            );
        }
        if !term.is_constant() {
            _ = writeln!(bindings, "(let (({} {}))", name(&term), expression(&node));
            depth += 1;
        }
    }
    format!("{declarations}(assert\n{bindings}(= {} #b1){})\n(check-sat)\n", name(&goal), ")".repeat(depth))
}

fn spaced(words: impl Iterator<Item = String>) -> String {
    words.collect::<Vec<_>>().join(" ")
}

fn name(term: &Term) -> String {
    match term.as_constant() {
        Some(value) => format!("(_ bv{} {})", value.to_unsigned(), value.width()),
        None => format!("t{}", term.number()),
    }
}

/// Arguments of other widths make another function.
fn function_name(node: &Node) -> String {
    let Op::Apply(symbol) = node.op else { unreachable!("only applications name a function") };
    node.operands
        .iter()
        .fold(format!("f{}", symbol.number), |name, operand| format!("{name}_{}", operand.width()))
}

fn expression(node: &Node) -> String {
    let names: Vec<String> = node.operands.iter().map(name).collect();
    let call = |function: &str| format!("({function} {})", names.join(" "));
    let bit = |condition: String| format!("(ite {condition} #b1 #b0)");
    let overflows = |extend: &str| {
        let wide = |value: &str| format!("((_ {extend} {}) {value})", node.operands[0].width());
        bit(format!("(distinct {} (bvmul {} {}))", wide(&call("bvmul")), wide(&names[0]), wide(&names[1])))
    };
    match node.op {
        Op::Constant(_) | Op::Variable => unreachable!("they have only a name"),
        Op::Apply(_) if names.is_empty() => function_name(node),
        Op::Apply(_) => call(&function_name(node)),
        Op::Not => call("bvnot"),
        Op::And => call("bvand"),
        Op::Xor => call("bvxor"),
        Op::Select => format!("(ite (= {} #b1) {} {})", names[0], names[1], names[2]),
        Op::Concat => call("concat"),
        Op::Extract(low) => call(&format!("(_ extract {} {low})", low + node.width - 1)),
        Op::SignExtend => call(&format!("(_ sign_extend {})", node.width - node.operands[0].width())),
        Op::Add => call("bvadd"),
        Op::Sub => call("bvsub"),
        Op::Mul => call("bvmul"),
        Op::UDiv => call("bvudiv"),
        Op::URem => call("bvurem"),
        Op::SDiv => call("bvsdiv"),
        Op::SRem => call("bvsrem"),
        Op::Shl => call("bvshl"),
        Op::LShr => call("bvlshr"),
        Op::AShr => call("bvashr"),
        Op::Equals => bit(call("=")),
        Op::Ult => bit(call("bvult")),
        Op::Slt => bit(call("bvslt")),
        Op::UMulOverflows => overflows("zero_extend"),
        Op::SMulOverflows => overflows("sign_extend"),
        Op::Float(op) => float_expression(op, &names),
    }
}

fn float_expression(op: FloatOp, names: &[String]) -> String {
    let format = |kind: FloatKind| format!("{} {}", field_widths(kind).0, field_widths(kind).1 + 1);
    let float = |name: &String| format!("((_ to_fp {}) {name})", format(op.operand_kind()));
    let call = |function: &str| format!("({function} {})", spaced(names.iter().map(float)));
    let result = match op.operation {
        Operation::Add => call("fp.add RNE"),
        Operation::Mul => call("fp.mul RNE"),
        Operation::Div => call("fp.div RNE"),
        Operation::MulAdd => call("fp.fma RNE"),
        Operation::Sqrt => call("fp.sqrt RNE"),
        // SMT-LIB's remainder rounds the quotient to the nearest, and C's toward zero.
        Operation::Rem => format!(
            "(let ((a {}) (b (fp.abs {}))) (let ((r (fp.rem (fp.abs a) b))) \
             (let ((m (ite (fp.isNegative r) (fp.add RNE r b) r))) (ite (fp.isNegative a) (fp.neg m) m))))",
            float(&names[0]),
            float(&names[1])
        ),
        Operation::Round(mode) => {
            call(&format!("fp.roundToIntegral {}", ["RNE", "RNA", "RTP", "RTN", "RTZ"][mode as usize]))
        }
        Operation::Convert(_) => call(&format!("(_ to_fp {}) RNE", format(op.kind))),
        Operation::FromInt { signed } => {
            format!(
                "((_ to_fp{} {}) RNE {})",
                if signed { "" } else { "_unsigned" },
                format(op.kind),
                names[0]
            )
        }
    };
    let (exponent, fraction) = field_widths(op.kind);
    let nan = format!("#b0{}{}", "1".repeat(exponent as usize + 1), "0".repeat(fraction as usize - 1));
    format!("(let ((x {result})) (ite (fp.isNaN x) {nan} (fp.to_ieee_bv x)))")
}
