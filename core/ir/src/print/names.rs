//! The printed name of each argument, block and instruction of a function.
//!
//! What has no name is numbered in order. Of those that wish for the same name, the oldest that is
//! still there gets it. The others get a suffix, which counts erased ones too and so does not change.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::writer::Writer;
use crate::function::Numbered;
use crate::{BlockId, Function, InstId, Module, Name, Symbol, TypeId, Value};

#[derive(Clone, Copy)]
enum LocalName {
    Number(u32),
    Text(Symbol),
    Suffixed(Symbol, u32),
    Erased,
}

/// The arguments, then the blocks, then the instructions.
pub(super) struct LocalNames {
    names: Vec<LocalName>,
    first_block: usize,
    first_inst: usize,
}

#[derive(Default)]
struct Claims {
    taken: bool,
    last_suffix: u32,
}

impl LocalNames {
    pub(super) fn new(module: &Module, func: &Function) -> Self {
        let mut names = Self::numbered(func);
        names.tell_apart(module, func);
        names
    }

    /// With the function's lasting numbers, if it keeps any. They need not rise, so LLVM may not read them.
    pub(super) fn lasting(module: &Module, func: &Function) -> Self {
        let mut names = Self::new(module, func);
        let Some(numbers) = func.lasting_numbers() else { return names };
        let blocks = (0..func.block_capacity()).map(|index| Numbered::Block(BlockId::new(index)));
        let insts = (0..func.inst_capacity()).map(|index| Numbered::Inst(InstId::new(index)));
        for (name, of) in
            names.names.iter_mut().zip(func.args().map(Numbered::Arg).chain(blocks).chain(insts))
        {
            match (*name, numbers.get(of)) {
                (LocalName::Number(_) | LocalName::Erased, Some(number)) => *name = LocalName::Number(number),
                // A pass has taken its name away.
                (LocalName::Number(own), None) => {
                    *name = LocalName::Number(numbers.next().saturating_add(own))
                }
                _ => {}
            }
        }
        names
    }

    fn numbered(func: &Function) -> Self {
        let args = func.args().map(|arg| func[arg].name);
        let blocks = (0..func.block_capacity()).map(|index| func[BlockId::new(index)].name);
        let insts = (0..func.inst_capacity()).map(|index| func[InstId::new(index)].name);
        let (first_block, first_inst) = (args.len(), args.len() + blocks.len());
        let wishes = args.chain(blocks).chain(insts);
        let mut names: Vec<_> = wishes.map(|wish| wish.map_or(LocalName::Erased, LocalName::Text)).collect();
        let mut next = 0;
        let mut number = |position: usize| {
            if let LocalName::Erased = names[position] {
                names[position] = LocalName::Number(next);
                next += 1;
            }
        };
        (0..first_block).for_each(&mut number);
        for block in func.blocks() {
            number(first_block + block.index());
            let values = func.insts(block).filter(|&inst| func[inst].ty != TypeId::VOID);
            values.for_each(|inst| number(first_inst + inst.index()));
        }
        Self { names, first_block, first_inst }
    }

    fn tell_apart(&mut self, module: &Module, func: &Function) {
        let mut claims = FxHashMap::<Symbol, Claims>::default();
        let mut repeats = Vec::new();
        for position in 0..self.names.len() {
            let LocalName::Text(text) = self.names[position] else { continue };
            let is_there = match position.checked_sub(self.first_inst) {
                Some(index) => func.has_inst(InstId::new(index)),
                None => position
                    .checked_sub(self.first_block)
                    .is_none_or(|index| func.has_block(BlockId::new(index))),
            };
            let is_first = !claims.contains_key(&text);
            let claim = claims.entry(text).or_default();
            let keeps_name = is_there && !std::mem::replace(&mut claim.taken, true);
            if !is_first {
                repeats.push((position, text, keeps_name));
            }
        }
        for (position, text, keeps_name) in repeats {
            let is_free = |suffix: &u32| {
                let spelled = module.symbols.find(&with_suffix(&module.symbols[text], *suffix));
                spelled.is_none_or(|spelled| !claims.contains_key(&spelled))
            };
            let suffix = (claims[&text].last_suffix + 1..).find(is_free).unwrap_or_default();
            claims.entry(text).or_default().last_suffix = suffix;
            if !keeps_name {
                self.names[position] = LocalName::Suffixed(text, suffix);
            }
        }
    }

    fn of_block(&self, block: BlockId) -> LocalName {
        self.names[self.first_block..self.first_inst].get(block.index()).copied().unwrap_or(LocalName::Erased)
    }
}

fn with_suffix(text: &[u8], suffix: u32) -> Vec<u8> {
    [text, b".", itoa::Buffer::new().format(suffix).as_bytes()].concat()
}

/// The label of each block of a function whose names are all different.
pub(crate) fn block_names(func: &Function) -> impl Iterator<Item = (Name, BlockId)> {
    let names = LocalNames::numbered(func);
    func.blocks().filter_map(move |block| match names.of_block(block) {
        LocalName::Number(number) => Some((Name::Number(number), block)),
        LocalName::Text(text) => Some((Name::Text(text), block)),
        _ => None,
    })
}

impl Writer<'_> {
    fn local_name(&mut self, name: LocalName, index: usize) {
        match name {
            LocalName::Number(number) => self.number(number),
            LocalName::Text(text) => self.identifier(&self.module.symbols[text]),
            LocalName::Suffixed(text, suffix) => {
                self.identifier(&with_suffix(&self.module.symbols[text], suffix))
            }
            LocalName::Erased => {
                self.put("erased.");
                self.number(index);
            }
        }
    }

    pub(super) fn value(&mut self, value: Value) {
        let names = self.locals.as_ref().map(|(_, names)| &**names);
        let (name, index) = match value {
            Value::Const(constant) => return self.constant(constant),
            Value::Arg(arg) => {
                (names.and_then(|all| all.names[..all.first_block].get(arg.index())), arg.index())
            }
            Value::Inst(inst) => {
                (names.and_then(|all| all.names[all.first_inst..].get(inst.index())), inst.index())
            }
        };
        let name = name.copied().unwrap_or(LocalName::Erased);
        self.put("%");
        self.local_name(name, index);
    }

    pub(super) fn typed_value(&mut self, value: Value) {
        if let Some(ty) = self.type_of(value) {
            self.ty(ty);
            self.put(" ");
        }
        self.value(value);
    }

    /// `None` for an id that the function never had.
    pub(super) fn type_of(&self, value: Value) -> Option<TypeId> {
        let func = self.locals.as_ref().map(|(func, _)| *func);
        match value {
            Value::Const(constant) => Some(self.module.constants[constant].ty),
            Value::Arg(arg) => func.filter(|func| arg.index() < func.args().len()).map(|func| func[arg].ty),
            Value::Inst(inst) => {
                func.filter(|func| inst.index() < func.inst_capacity()).map(|func| func[inst].ty)
            }
        }
    }

    pub(super) fn label(&mut self, block: BlockId) {
        let name = self.locals.as_ref().map_or(LocalName::Erased, |(_, names)| names.of_block(block));
        self.local_name(name, block.index());
    }

    pub(super) fn label_in(&mut self, names: &LocalNames, block: BlockId) {
        self.local_name(names.of_block(block), block.index());
    }

    pub(super) fn block(&mut self, block: BlockId) {
        self.put("%");
        self.label(block);
    }
}
