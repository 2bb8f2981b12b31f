//! The names of a function's values and blocks, which may be used before they are defined.

use std::sync::Arc;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::body::Body;
use super::repeats::Mention;
use super::{Kind, Parsed, Parser, Span, fail};
use crate::function::{Numbered, Numbers};
use crate::{BlockId, ConstKind, GlobalId, InstId, Name, Symbol, TypeId, Value, sort_by_key};

#[derive(Clone, Copy)]
enum Local {
    Value(Value, TypeId),
    Block(BlockId),
}

pub(super) struct Locals {
    /// Compilers number most values densely, and those need no hashing.
    by_small_number: Vec<Option<Local>>,
    by_name: FxHashMap<Name, Option<Local>>,
    next_number: u32,
    /// The uses of values that had not been defined yet.
    early_uses: Vec<(Name, TypeId, Span)>,
}

/// The blocks that `blockaddress` constants name.
#[derive(Clone, Default)]
pub(super) struct AddressedBlocks {
    /// For a function whose body is still to be read, the labels that will get its first block ids.
    promised: FxHashMap<GlobalId, FxHashMap<Name, (BlockId, Span)>>,
    /// The labels of functions that were read before something named one of their blocks.
    known: FxHashMap<GlobalId, FxHashMap<Name, BlockId>>,
    all: Vec<(GlobalId, BlockId, Span)>,
}

impl AddressedBlocks {
    pub(super) fn count(&self) -> usize {
        self.all.len()
    }
}

/// A use before the definition is first an instruction id from here up, then patched.
const FIRST_EARLY_USE: usize = 1 << 31;

/// The position among the early uses of the one that `value` stands in for.
pub(super) fn early_use(value: Value) -> Option<usize> {
    value.as_inst()?.index().checked_sub(FIRST_EARLY_USE)
}

pub(super) fn text_of(name: Name) -> Option<Symbol> {
    if let Name::Text(text) = name { Some(text) } else { None }
}

impl Locals {
    pub(super) fn new(expected: usize) -> Self {
        let by_small_number = vec![None; expected];
        Self { by_small_number, by_name: FxHashMap::default(), next_number: 0, early_uses: Vec::new() }
    }

    #[inline]
    fn meaning(&mut self, name: Name) -> &mut Option<Local> {
        match name {
            Name::Number(number) if (number as usize) < self.by_small_number.len() => {
                &mut self.by_small_number[number as usize]
            }
            _ => self.by_name.entry(name).or_default(),
        }
    }

    pub(super) fn has_names(&self) -> bool {
        !self.by_name.is_empty()
    }

    pub(super) fn numbers(&self) -> Numbers {
        let large = self.by_name.iter().filter_map(|(name, local)| match name {
            Name::Number(number) => Some((*number, local)),
            Name::Text(_) => None,
        });
        let mut numbers = Numbers::default();
        for (number, local) in (0..).zip(&self.by_small_number).chain(large) {
            match *local {
                Some(Local::Value(Value::Inst(inst), _)) => numbers.set(Numbered::Inst(inst), number),
                Some(Local::Value(Value::Arg(arg), _)) => numbers.set(Numbered::Arg(arg), number),
                Some(Local::Block(block)) => numbers.set(Numbered::Block(block), number),
                _ => {}
            }
        }
        numbers
    }

    /// The name itself, or the next number for something unnamed.
    pub(super) fn name_or_number(&mut self, name: Option<Name>) -> Name {
        let name = name.unwrap_or(Name::Number(self.next_number));
        if let Name::Number(number) = name {
            self.next_number = self.next_number.max(number + 1);
        }
        name
    }
}

impl Parser<'_> {
    pub(super) fn value(&mut self, body: &mut Body, ty: TypeId) -> Parsed<Value> {
        if !self.at(Kind::Local) {
            return self.constant(ty).map(Value::Const);
        }
        let span = self.advance().span;
        body.mentions.push(Mention::Operand(span, body.operands.len()));
        self.local_value(&mut body.locals, self.name_in(span)?, ty, span)
    }

    #[inline]
    pub(super) fn local_value(
        &self,
        locals: &mut Locals,
        name: Name,
        ty: TypeId,
        span: Span,
    ) -> Parsed<Value> {
        if let Some(local) = *locals.meaning(name) {
            return self.as_value(local, ty, span);
        }
        locals.early_uses.push((name, ty, span));
        Ok(InstId::new(FIRST_EARLY_USE + locals.early_uses.len() - 1).into())
    }

    #[inline]
    fn as_value(&self, local: Local, wanted: TypeId, span: Span) -> Parsed<Value> {
        match local {
            Local::Value(value, ty) => self.check_type(span, ty, wanted).map(|()| value),
            Local::Block(_) => fail(span, format!("{} is a block, not a value", self.quote(span))),
        }
    }

    /// What each early use has turned out to mean.
    pub(super) fn resolve_early_uses(&self, locals: &mut Locals) -> Parsed<Vec<Value>> {
        let early_uses = std::mem::take(&mut locals.early_uses);
        let resolve = |(name, ty, span)| match *locals.meaning(name) {
            Some(local) => self.as_value(local, ty, span),
            None => fail(span, format!("{} is not defined in this function", self.quote(span))),
        };
        early_uses.into_iter().map(resolve).collect()
    }

    pub(super) fn define_value(
        &self,
        locals: &mut Locals,
        name: Name,
        span: Span,
        value: Value,
        ty: TypeId,
    ) -> Parsed<()> {
        match locals.meaning(name).replace(Local::Value(value, ty)) {
            None => Ok(()),
            Some(Local::Value(..)) => self.redefined(span),
            Some(Local::Block(_)) => fail(span, format!("{} is also the name of a block", self.quote(span))),
        }
    }

    /// `label %name`
    pub(super) fn target(&mut self, body: &mut Body) -> Parsed<()> {
        self.expect_word("label")?;
        self.block_operand(body)
    }

    pub(super) fn block_operand(&mut self, body: &mut Body) -> Parsed<()> {
        let span = self.expect(Kind::Local)?;
        let block = self.block_named(body, self.name_in(span)?, span)?;
        body.blocks.push(block);
        body.mentions.push(Mention::Block(span));
        Ok(())
    }

    /// Finds the block, or creates it on its first mention.
    pub(super) fn block_named(&self, body: &mut Body, name: Name, span: Span) -> Parsed<BlockId> {
        match body.locals.meaning(name) {
            Some(Local::Block(block)) => Ok(*block),
            Some(Local::Value(..)) => fail(span, format!("{} names a value, not a block", self.quote(span))),
            unknown => {
                let block = body.func.create_block(text_of(name));
                body.spans.blocks[block] = span;
                *unknown = Some(Local::Block(block));
                Ok(block)
            }
        }
    }

    /// The inside of `blockaddress(@function, %label)`.
    pub(super) fn block_address(&mut self) -> Parsed<ConstKind> {
        let function = self.global()?;
        self.comma()?;
        let span = self.expect(Kind::Local)?;
        let name = self.name_in(span)?;
        let Some(func) = self.module.body(function) else {
            return Ok(ConstKind::BlockAddress(function, self.promise_block(function, name, span)));
        };
        let blocks = &mut self.addressed_blocks;
        let labels =
            blocks.known.entry(function).or_insert_with(|| crate::print::block_names(func).collect());
        let Some(&block) = labels.get(&name) else { return self.no_such_block(span) };
        blocks.all.push((function, block, span));
        Ok(ConstKind::BlockAddress(function, block))
    }

    /// The id that the block will get when the body is read.
    pub(super) fn promise_block(&mut self, function: GlobalId, name: Name, span: Span) -> BlockId {
        let labels = self.addressed_blocks.promised.entry(function).or_default();
        let next = BlockId::new(labels.len());
        let block = labels.entry(name).or_insert((next, span)).0;
        self.addressed_blocks.all.push((function, block, span));
        block
    }

    pub(super) fn no_such_block<T>(&self, span: Span) -> Parsed<T> {
        fail(span, format!("the function has no block {}", self.quote(span)))
    }

    /// Reads the `blockaddress` constants in a body ahead, since they may name its own blocks, then
    /// gives all promised blocks their ids.
    pub(super) fn create_promised_blocks(&mut self, body: &mut Body) -> Parsed<()> {
        let (start, end) = (self.start(), body.spans.whole.end);
        if memchr::memmem::find(self.text(Span { start, end: end.max(start) }), b"blockaddress").is_some() {
            while self.start() < end && !self.at(Kind::End) {
                if self.eat_word("blockaddress") {
                    self.parenthesized(Self::block_address)?;
                } else {
                    self.advance();
                }
            }
            self.seek(start);
        }
        let promised = self.addressed_blocks.promised.get(&body.func.id());
        let mut labels: Vec<_> = promised.into_iter().flatten().collect();
        sort_by_key(&mut labels, |(_, (block, _))| *block);
        labels.into_iter().try_for_each(|(name, (_, span))| self.block_named(body, *name, *span).map(drop))
    }

    pub(super) fn mark_addressed_blocks(&mut self) -> Parsed<()> {
        for (function, block, span) in std::mem::take(&mut self.addressed_blocks.all) {
            let Some(mut func) = self.module.take_body(function) else { return self.no_such_block(span) };
            if !func.has_block(block) {
                return self.no_such_block(span);
            }
            if block == func.entry() {
                return fail(span, "the address of the entry block cannot be taken");
            }
            Arc::make_mut(&mut func).block_mut(block).address_taken = true;
            self.module.set_body(func);
        }
        Ok(())
    }
}
