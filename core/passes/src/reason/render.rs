//! Turns the references in prose into the names that the printed IR shows.

use std::cell::OnceCell;
use std::fmt::Write;

use passlens_ir::print::{self, FunctionPrinter};
use passlens_ir::{BlockId, Function, InstId, Module, Op, Value};

use super::{Explanation, Prose, Span, Status};

/// Names things as they were before a pass, and what the pass made as it is afterwards.
pub struct Namer<'a> {
    module: &'a Module,
    before: Side<'a>,
    after: Side<'a>,
}

struct Side<'a> {
    func: &'a Function,
    printer: OnceCell<FunctionPrinter<'a>>,
}

impl<'a> Namer<'a> {
    pub fn new(module: &'a Module, before: &'a Function, after: &'a Function) -> Self {
        let side = |func| Side { func, printer: OnceCell::new() };
        Self { module, before: side(before), after: side(after) }
    }

    /// For the function as it was before.
    pub fn earlier_printer(&self) -> &FunctionPrinter<'a> {
        self.printer(&self.before)
    }

    fn printer<'s>(&self, side: &'s Side<'a>) -> &'s FunctionPrinter<'a> {
        side.printer.get_or_init(|| FunctionPrinter::new(self.module, side.func))
    }

    fn side_of(&self, inst: InstId) -> &Side<'a> {
        if self.before.func.has_inst(inst) { &self.before } else { &self.after }
    }

    fn value(&self, value: Value) -> String {
        self.printer(value.as_inst().map_or(&self.before, |inst| self.side_of(inst))).value(value)
    }

    fn block(&self, block: BlockId) -> String {
        self.printer(if self.before.func.has_block(block) { &self.before } else { &self.after }).block(block)
    }

    fn inst(&self, inst: InstId) -> String {
        let func = self.side_of(inst).func;
        let (op, operands) = (func[inst].op, func.operands(inst));
        match op {
            Op::Load(_) => format!("the load {}", self.value(inst.into())),
            Op::Store(_) => format!("the store to {}", self.value(operands[1])),
            Op::CmpXchg { .. } | Op::AtomicRmw { .. } => {
                format!("the {} on {}", op.mnemonic(), self.value(operands[0]))
            }
            _ if self.module.call_site(func, inst).is_some_and(|site| site.inline_asm().is_some()) => {
                "the inline assembly".into()
            }
            Op::Call(_) | Op::Invoke(_) => format!("the call to {}", self.value(operands[0])),
            _ if func[inst].ty != passlens_ir::TypeId::VOID => self.value(inst.into()),
            _ => {
                let noun = if matches!(op, Op::Br | Op::CondBr) { "branch" } else { op.mnemonic() };
                let place = func.has_inst(inst).then(|| format!(" in {}", self.block(func.block_of(inst))));
                format!("the {noun}{}", place.unwrap_or_default())
            }
        }
    }

    pub fn span(&self, span: &Span) -> String {
        match *span {
            Span::Text(ref text) | Span::Code(ref text) => text.to_string(),
            Span::Value(value) => self.value(value),
            Span::Inst(inst) => self.inst(inst),
            Span::Block(block) => self.block(block),
            Span::Global(global) => self.value(self.module.address_of(global).into()),
            Span::Type(ty) => print::type_to_string(self.module, ty),
        }
    }

    pub fn prose(&self, prose: &Prose) -> String {
        prose.0.iter().map(|span| self.span(span)).collect()
    }

    /// The headline, and under it one line for each check that was made.
    pub fn explanation(&self, explanation: &Explanation) -> String {
        let mut text = format!("{}: {}\n", explanation.ruling.label(), self.prose(&explanation.headline));
        for check in explanation.checks.iter().filter(|check| check.status != Status::NotChecked) {
            let answer = if check.status == Status::Held { "yes" } else { "NO " };
            let separator = if check.evidence.0.is_empty() { "" } else { ": " };
            let _ = writeln!(
                text,
                "  {answer} {}{separator}{}",
                self.prose(&check.claim),
                self.prose(&check.evidence)
            );
        }
        text
    }
}
