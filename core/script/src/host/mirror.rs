//! The numbers by which `python/ir.py` knows things, and the rows from which it makes its objects.

use monty_types::MontyObject::{self, Bool, Int};
use passlens_analysis::{Facts, LoopId, Loops};
use passlens_ir::print::{FunctionPrinter, global_name, type_to_string};
use passlens_ir::{ArgId, Attachments, BlockId, ConstId, Flags, Inst, InstId, Op, TypeId, Value};
use passlens_passes::Span;
use rustc_hash::FxHashMap;

use super::{optional, text, tuple, wrong_arguments};
use crate::interpreter::Refusal;

/// A number's remainder by `KINDS` says what it names.
const KINDS: i64 = 4;
const ARG: i64 = 0;
const INST: i64 = 1;
const CONST: i64 = 2;
const BLOCK: i64 = 3;

/// What the script has been told so far.
#[derive(Default)]
pub struct Mirror {
    constants: Vec<ConstId>,
    constant_numbers: FxHashMap<ConstId, u32>,
    operations: FxHashMap<(Op, TypeId, Flags, Attachments), usize>,
    types: FxHashMap<String, TypeId>,
    /// What a name in a reason refers to.
    pub named: FxHashMap<String, Span>,
}

fn number(kind: i64, index: u32) -> MontyObject {
    Int(i64::from(index) * KINDS + kind)
}

pub fn block_id(block: BlockId) -> MontyObject {
    number(BLOCK, block.as_u32())
}

fn block_ids(blocks: impl IntoIterator<Item = BlockId>) -> MontyObject {
    tuple(blocks.into_iter().map(block_id))
}

/// The index that `object` has among the `count` things of a kind, if it is one of them.
fn index(object: &MontyObject, kind: i64, count: usize) -> Option<u32> {
    let &Int(number) = object else { return None };
    u32::try_from(number / KINDS).ok().filter(|&index| number % KINDS == kind && (index as usize) < count)
}

pub fn block(facts: Facts, object: &MontyObject) -> Result<BlockId, Refusal> {
    let index = index(object, BLOCK, facts.func().block_capacity()).ok_or_else(wrong_arguments)?;
    Some(BlockId::from_u32(index))
        .filter(|&it| facts.func().has_block(it))
        .ok_or("that block is erased".into())
}

/// An instruction without a result is named by its text.
pub fn name(printer: &FunctionPrinter, facts: Facts, value: Value) -> String {
    match value {
        Value::Inst(inst) if facts.func()[inst].ty == TypeId::VOID => printer.inst(inst).trim().into(),
        _ => printer.value(value),
    }
}

pub fn printer(facts: Facts<'_>) -> FunctionPrinter<'_> {
    FunctionPrinter::new(facts.module(), facts.func()).brief(true)
}

impl Mirror {
    pub fn id(&mut self, value: impl Into<Value>) -> MontyObject {
        match value.into() {
            Value::Arg(arg) => number(ARG, arg.as_u32()),
            Value::Inst(inst) => number(INST, inst.as_u32()),
            Value::Const(constant) => {
                let index = self.constant_numbers.entry(constant).or_insert_with(|| {
                    self.constants.push(constant);
                    self.constants.len() as u32 - 1
                });
                number(CONST, *index)
            }
        }
    }

    pub fn value(&self, facts: Facts, object: &MontyObject) -> Result<Value, Refusal> {
        let func = facts.func();
        if let Some(inst) = index(object, INST, func.inst_capacity()).map(InstId::from_u32) {
            let name = func[inst].name.map(|name| String::from_utf8_lossy(&facts.module().symbols[name]));
            let name = name.map_or(format!("that `{}`", func[inst].op.mnemonic()), |name| format!("%{name}"));
            return if func.has_inst(inst) {
                Ok(inst.into())
            } else {
                Err(format!("{name} is erased").into())
            };
        }
        let arg = index(object, ARG, func.args().len()).map(|index| ArgId::from_u32(index).into());
        let constant =
            index(object, CONST, self.constants.len()).map(|at| self.constants[at as usize].into());
        arg.or(constant).ok_or_else(wrong_arguments)
    }

    pub fn inst(&self, facts: Facts, object: &MontyObject) -> Result<InstId, Refusal> {
        let value = self.value(facts, object)?;
        value.as_inst().ok_or_else(|| format!("{} is not an instruction", printer(facts).value(value)).into())
    }

    /// An integer type, or one that the script has seen.
    pub fn ty(&self, facts: Facts, object: &MontyObject) -> Result<TypeId, Refusal> {
        let MontyObject::String(name) = object else {
            return Err("a type is a string, such as \"i32\"".into());
        };
        let width = name.strip_prefix('i').and_then(|digits| digits.parse().ok());
        let int =
            width.filter(|width| (1..=128).contains(width)).map(|width| facts.module().types.int(width));
        self.types
            .get(name)
            .copied()
            .or(int)
            .ok_or_else(|| format!("the function has no type `{name}`").into())
    }

    /// Its kind, name and type.
    pub fn head(&mut self, facts: Facts, name: String, value: Value) -> [MontyObject; 3] {
        let op = match value {
            Value::Const(_) => "constant",
            Value::Arg(_) => "argument",
            Value::Inst(inst) => facts.func()[inst].op.mnemonic(),
        };
        let ty = type_to_string(facts.module(), facts.type_of(value));
        if name.starts_with(['%', '@']) {
            self.named.insert(name.clone(), value.into());
        }
        self.types.insert(ty.clone(), facts.type_of(value));
        [op.into(), name, ty].map(text)
    }

    /// The arguments of `_describe`.
    pub fn row(&mut self, facts: Facts, inst: InstId) -> MontyObject {
        let func = facts.func();
        let (Inst { op, ty, flags, metadata, .. }, access) = (func[inst], facts.memory_access(inst));
        let known = self.operations.len();
        let operation = *self.operations.entry((op, ty, flags, metadata)).or_insert(known);
        let predicate: Option<&str> = match op {
            Op::ICmp(predicate) => Some(predicate.into()),
            Op::FCmp(predicate) => Some(predicate.into()),
            _ => None,
        };
        let is_commutative = match op {
            Op::Binary(op) => op.is_commutative(),
            Op::ICmp(predicate) => predicate.is_equality(),
            _ => false,
        };
        let traits = [
            op.is_computation(),
            is_commutative,
            op.is_terminator(),
            facts.is_volatile(inst),
            !facts.is_removable(inst),
            access.reads(),
            access.writes(),
        ];
        let flags = flags.iter_names();
        tuple([
            tuple(func.operands(inst).iter().map(|&operand| self.id(operand))),
            block_ids(func.named_blocks(inst).iter().copied()),
            optional(func.pointer_operand(inst).map(|pointer| self.id(pointer))),
            optional(facts.call_site(inst).map(|site| self.id(site.callee))),
            text(format!("{}#{operation}", op.mnemonic())),
            optional(predicate.map(text)),
            tuple(flags.map(|(name, _)| text(name.to_lowercase()))),
            tuple(traits.map(Bool)),
        ])
    }

    /// What `_mirror_all` reads.
    pub fn function(&mut self, facts: Facts) -> MontyObject {
        let (func, loops, printer) = (facts.func(), facts.get::<Loops>(), printer(facts));
        tuple([
            text(global_name(facts.module(), func.id())),
            tuple(func.args().map(|arg| self.id(arg))),
            tuple(func.blocks().map(|block| self.block_row(facts, &printer, block))),
            tuple(loops.inner_first().into_iter().map(|id| loop_row(facts, &loops, id))),
        ])
    }

    fn block_row(&mut self, facts: Facts, printer: &FunctionPrinter, block: BlockId) -> MontyObject {
        let (func, tree) = (facts.func(), facts.dominators());
        let is_reachable = tree.is_reachable(block);
        // A block dominates those whose place in preorder lies in its span.
        let span = is_reachable.then(|| {
            let start = i64::from(tree.preorder_index(block));
            tuple([Int(start), Int(start + tree.subtree(block).len() as i64)])
        });
        let graph = [
            block_ids(func.successors(block).iter().copied()),
            block_ids(func.predecessors(block).iter().copied()),
            optional(is_reachable.then(|| tree.parent(block)).flatten().map(block_id)),
            block_ids(is_reachable.then(|| tree.children(block)).into_iter().flatten()),
            optional(span),
        ];
        self.named.insert(printer.block(block), block.into());
        let insts = func.insts(block).map(|inst| {
            let name = name(printer, facts, inst.into());
            let head = tuple([self.id(inst)].into_iter().chain(self.head(facts, name, inst.into())));
            tuple([head, self.row(facts, inst)])
        });
        tuple([block_id(block), text(printer.block(block)), tuple(graph), tuple(insts)])
    }
}

fn loop_row(facts: Facts, loops: &Loops, id: LoopId) -> MontyObject {
    tuple([
        block_id(loops.header(id)),
        block_ids(loops.blocks(id).iter().copied()),
        optional(loops.parent(id).map(|parent| block_id(loops.header(parent)))),
        optional(loops.preheader(facts.func(), id).map(block_id)),
        block_ids(loops.latches(facts.func(), id)),
        block_ids(loops.exit_blocks(facts.func(), id)),
    ])
}
