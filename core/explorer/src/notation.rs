//! Names and expressions for people, in LLVM's spelling or in that of a textbook: `x = a + b`.

use passlens_analysis::Facts;
use passlens_ir::{BinOp, BlockId, FloatPredicate, InstId, IntPredicate, Op, Type, TypeId, Value};

use crate::Printer;
use crate::names::demangled_in;

/// More operands than this are not worth reading.
const MOST_OPERANDS: usize = 64;

pub struct Notation<'a> {
    pub facts: Facts<'a>,
    pub printer: Printer<'a>,
    pub textbook: bool,
}

impl<'a> Notation<'a> {
    pub fn new(facts: Facts<'a>, textbook: bool) -> Self {
        Notation { facts, printer: Printer::new(facts.module(), facts.func(), false), textbook }
    }

    pub fn value(&self, value: impl Into<Value>) -> String {
        self.local(self.printer.value(value), 't')
    }

    pub fn block(&self, block: BlockId) -> String {
        self.local(self.printer.block(block), 'L')
    }

    /// A textbook has `x` for `%x`, and `t3` for `%3`. A name that would then be taken for another keeps its `%`.
    fn local(&self, name: String, letter: char) -> String {
        let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        let is_taken = |bare: &str| {
            bare.strip_prefix(letter).is_some_and(is_number)
                || bare.contains('-')
                || ["true", "false", "null", "undef", "poison"].contains(&bare)
        };
        match name.strip_prefix('%').filter(|_| self.textbook) {
            Some(number) if is_number(number) => format!("{letter}{number}"),
            Some(bare) if !is_taken(bare) => bare.into(),
            _ => name,
        }
    }

    /// What the computation `inst` makes of `operands`, with its operator between them.
    pub fn expression(&self, inst: InstId, operands: &[String]) -> String {
        let (module, data) = (self.facts.module(), self.facts.func()[inst]);
        match (data.op, operator(data.op), operands) {
            (_, Some(operator), [left, right]) => format!("{left} {operator} {right}"),
            (Op::FNeg, _, [value]) => format!("-{value}"),
            (Op::Select, _, [test, yes, no]) => format!("{test} ? {yes} : {no}"),
            (Op::Gep { .. }, _, [base, indices @ ..]) => {
                let base = if base.starts_with('&') { format!("({base})") } else { base.clone() };
                indices.iter().fold(format!("&{base}"), |text, index| format!("{text}[{index}]"))
            }
            (Op::ExtractValue(path), _, [whole]) => {
                module.indices[path].iter().fold(whole.clone(), |text, index| format!("{text}.{index}"))
            }
            (Op::InsertValue(path), _, [whole, member]) => {
                let path: String = module.indices[path].iter().map(|index| format!(".{index}")).collect();
                format!("{whole} with {path} = {member}")
            }
            (Op::FCmp(predicate), ..) => format!("{}({})", <&str>::from(predicate), operands.join(", ")),
            (Op::AtomicRmw { op, .. }, ..) => format!("atomic_{}({})", <&str>::from(op), operands.join(", ")),
            (op, ..) => {
                let width = module.types.int_width(data.ty).filter(|_| matches!(op, Op::Cast(_)));
                let width = width.map(|width| width.to_string()).unwrap_or_default();
                format!("{}{width}({})", op.mnemonic(), operands.join(", "))
            }
        }
    }

    /// An instruction as a textbook has it, with no types, flags or attributes.
    pub fn statement(&self, inst: InstId) -> String {
        self.statement_with(inst, &|block| self.block(block), true)
    }

    /// The address of a stack slot or of a global is `&x`, since `x` is its contents.
    pub fn operand(&self, value: Value) -> String {
        format!("{}{}", if self.contents_type(value).is_some() { "&" } else { "" }, self.value(value))
    }

    /// `target` names the blocks that it goes to. With `spells_test`, a branch takes in its comparison.
    pub fn statement_with(
        &self,
        inst: InstId,
        target: &dyn Fn(BlockId) -> String,
        spells_test: bool,
    ) -> String {
        let func = self.facts.func();
        let (name, operand) = (|value: Value| self.value(value), |&value: &Value| self.operand(value));
        let list = |values: &[Value]| {
            let more = (values.len() > MOST_OPERANDS).then(|| "…".into());
            values.iter().take(MOST_OPERANDS).map(operand).chain(more).collect::<Vec<_>>()
        };
        let memory = |pointer: Value, ty: TypeId| match self.contents_type(pointer) == Some(ty) {
            true => name(pointer),
            false => format!("*{}", operand(&pointer)),
        };
        let label = |index: usize| target(func.named_blocks(inst)[index]);
        let (values, data) = (func.operands(inst), func[inst]);
        let action = match (data.op, self.facts.call_site(inst)) {
            (_, Some(site)) => {
                let callee = demangled_in(&name(site.callee));
                format!("{}({})", callee.trim_start_matches('@'), list(site.args).join(", "))
            }
            (Op::Alloca { .. }, _) if values[0].as_const().is_some() => {
                return format!("var {}", name(inst.into()));
            }
            (Op::Alloca { .. }, _) => return format!("var {}[{}]", name(inst.into()), operand(&values[0])),
            (Op::Load(_), _) => memory(values[0], data.ty),
            (Op::Store(_), _) => {
                format!("{} = {}", memory(values[1], self.facts.type_of(values[0])), operand(&values[0]))
            }
            (Op::Ret, _) => format!("return {}", list(values).concat()).trim_end().into(),
            (Op::Br, _) => format!("goto {}", label(0)),
            (Op::CondBr, _) => {
                let test = match self.facts.branch_test(inst).filter(|_| spells_test) {
                    Some(compare) => self.expression(compare, &list(func.operands(compare))),
                    None => operand(&values[0]),
                };
                format!("if {test} goto {} else {}", label(0), label(1))
            }
            (Op::Switch, _) => {
                let case = |index| format!("{}: {}, ", operand(&values[index]), label(index));
                let cases: String = (1..values.len()).map(case).collect();
                format!("switch {} goto {cases}else {}", operand(&values[0]), label(0))
            }
            (Op::Phi, _) => {
                let pairs = func
                    .incoming(inst)
                    .map(|(from, value)| format!("{}: {}", self.block(from), operand(&value)));
                format!("φ({})", pairs.collect::<Vec<_>>().join(", "))
            }
            (Op::Unreachable, _) => "unreachable".into(),
            _ => self.expression(inst, &list(values)),
        };
        let is_plain = matches!(data.op, Op::Br | Op::CondBr | Op::Switch | Op::Phi);
        let targets: Vec<_> = (0..func.named_blocks(inst).len()).filter(|_| !is_plain).map(label).collect();
        let mut text = match self.facts.module().types[data.ty] {
            Type::Void => action,
            _ => format!("{} = {action}", name(inst.into())),
        };
        if !targets.is_empty() {
            text = format!("{text} goto {}", targets.join(" or "));
        }
        match data.op {
            Op::Load(access) | Op::Store(access) if access.volatile => text + " (volatile)",
            Op::Load(access) | Op::Store(access) if !access.is_simple() => text + " (atomic)",
            _ => text,
        }
    }

    /// For the address of a stack slot or of a global, which a textbook names by its contents.
    fn contents_type(&self, address: Value) -> Option<TypeId> {
        let module = self.facts.module();
        match address.as_inst().map(|inst| self.facts.func()[inst].op) {
            Some(Op::Alloca { allocated, .. }) => Some(allocated),
            _ => module.constants.as_global(address).map(|global| module[global].value_type),
        }
    }
}

/// A `u` marks the unsigned form.
fn operator(op: Op) -> Option<&'static str> {
    use {FloatPredicate as Float, IntPredicate as Int};
    Some(match op {
        Op::Binary(BinOp::Add | BinOp::FAdd) => "+",
        Op::Binary(BinOp::Sub | BinOp::FSub) => "-",
        Op::Binary(BinOp::Mul | BinOp::FMul) => "*",
        Op::Binary(BinOp::SDiv | BinOp::FDiv) => "/",
        Op::Binary(BinOp::UDiv) => "/u",
        Op::Binary(BinOp::SRem | BinOp::FRem) => "mod",
        Op::Binary(BinOp::URem) => "modu",
        Op::Binary(BinOp::Shl) => "<<",
        Op::Binary(BinOp::AShr) => ">>",
        Op::Binary(BinOp::LShr) => ">>u",
        Op::Binary(BinOp::And) => "&",
        Op::Binary(BinOp::Or) => "|",
        Op::Binary(BinOp::Xor) => "^",
        Op::ICmp(Int::Eq) | Op::FCmp(Float::Oeq) => "==",
        Op::ICmp(Int::Ne) | Op::FCmp(Float::Une) => "!=",
        Op::ICmp(Int::Slt) | Op::FCmp(Float::Olt) => "<",
        Op::ICmp(Int::Sle) | Op::FCmp(Float::Ole) => "<=",
        Op::ICmp(Int::Sgt) | Op::FCmp(Float::Ogt) => ">",
        Op::ICmp(Int::Sge) | Op::FCmp(Float::Oge) => ">=",
        Op::ICmp(Int::Ult) => "<u",
        Op::ICmp(Int::Ule) => "<=u",
        Op::ICmp(Int::Ugt) => ">u",
        Op::ICmp(Int::Uge) => ">=u",
        _ => return None,
    })
}
