//! The body of a function: its blocks, and what all instructions have in common.

use std::sync::Arc;

use cranelift_entity::{EntityRef, EntitySet};

use super::functions::Header;
use super::locals::{Locals, early_use, text_of};
use super::repeats::Mention;
use super::{FunctionSpans, Kind, Parsed, Parser, fail, fault};
use crate::*;

/// Room for a body is reserved by its count of lines, though they may all be blank.
const MOST_RESERVED: usize = 1 << 16;

/// A function while it is being read.
pub(super) struct Body {
    pub func: Function,
    /// How many instructions were expected.
    room: usize,
    pub spans: FunctionSpans,
    pub locals: Locals,
    /// The operands of the instruction being read, with their types, and the blocks that it names.
    pub operands: Vec<(Value, TypeId)>,
    pub blocks: Vec<BlockId>,
    pub mentions: Vec<Mention>,
    /// The instructions that are worded as an earlier one.
    repeats: EntitySet<InstId>,
    /// The debug records read so far. Those from `records_placed` on wait for their instruction.
    pub records: Vec<(Option<InstId>, DebugRecord)>,
    records_placed: usize,
    /// The operands that stand in for an early use, and which one.
    patches: Vec<(Use, usize)>,
    pub old_calls: super::upgrade::OldCalls,
}

impl Body {
    /// Marks the instruction that is being read.
    pub(super) fn note_repeat(&mut self) {
        self.repeats.insert(InstId::new(self.func.inst_capacity()));
    }
}

impl Parser<'_> {
    /// `None` for a declaration.
    pub(super) fn function_body(&mut self, header: &mut Header) -> Parsed<Option<Arc<Function>>> {
        let Some(start) = header.body_start else { return Ok(None) };
        self.seek(start);
        self.keep_addressed_blocks(header.id, header.spans.header)?;
        let mut body = self.read_body(header)?;
        self.finish_references(&mut body)?;
        if self.is_for_editor {
            body.func.keep_numbers(body.locals.numbers());
        }
        self.upgrade_body(&mut body)?;
        let Body { mut func, spans, room, repeats, .. } = body;
        verify::verify_with_repeats(&self.module, &func, &repeats).map_err(|error| {
            fault(error.inst.and_then(|inst| spans.inst(inst)).unwrap_or(spans.header), error.message)
        })?;
        // A little spare room saves the first pass that adds an instruction from moving all the others.
        if !(room * 3 / 4..=room).contains(&func.inst_capacity()) {
            func.shrink_to_fit();
        }
        header.spans = FunctionSpans { insts: Default::default(), blocks: Default::default(), ..spans };
        Ok(Some(Arc::new(func)))
    }

    pub(super) fn check_unclosed_body(&mut self, header: &mut Header) -> Parsed<()> {
        self.read_body(header).map(drop)
    }

    fn read_body(&mut self, header: &mut Header) -> Parsed<Body> {
        let mut body = self.start_body(header)?;
        self.create_promised_blocks(&mut body)?;
        self.expect(Kind::OpenBrace)?;
        loop {
            self.block(&mut body)?;
            while self.word() == b"uselistorder" {
                self.skip_use_list_order()?;
            }
            if self.eat(Kind::CloseBrace) {
                return Ok(body);
            }
            if self.at(Kind::End) || matches!(self.word(), b"define" | b"declare" | b"attributes") {
                return Err(self.expected("`}` to close the function"));
            }
        }
    }

    fn start_body(&mut self, header: &mut Header) -> Parsed<Body> {
        let params = &self.module.types.signature(self.module[header.id].value_type).params;
        let size = self.lines_until(header.spans.whole.end).min(MOST_RESERVED);
        let (mut locals, mut args) = (Locals::new(params.len() + size), Vec::with_capacity(params.len()));
        for (index, (&ty, written)) in params.iter().zip(&header.arg_names).enumerate() {
            let name = locals.name_or_number(
                written.map_or(Ok(None), |span| self.given_name(&self.text(span)[1..], span))?,
            );
            self.define_value(&mut locals, name, written.unwrap_or_default(), ArgId::new(index).into(), ty)?;
            args.push(Arg { ty, name: text_of(name) });
        }
        let mut func = Function::new(header.id, args);
        // Each block takes two lines besides its instructions.
        let room = size * 7 / 8;
        func.reserve(room);
        header.spans.insts.resize(size);
        Ok(Body {
            func,
            room,
            spans: std::mem::take(&mut header.spans),
            locals,
            operands: Vec::new(),
            blocks: Vec::new(),
            mentions: Vec::new(),
            repeats: EntitySet::with_capacity(size),
            records: Vec::new(),
            records_placed: 0,
            patches: Vec::new(),
            old_calls: Default::default(),
        })
    }

    fn lines_until(&self, end: u32) -> usize {
        memchr::memchr_iter(b'\n', self.source.get(self.start() as usize..end as usize).unwrap_or_default())
            .count()
    }

    fn block(&mut self, body: &mut Body) -> Parsed<()> {
        let span = self.token.span;
        let label = self.eat_key().map_or(Ok(None), |label| self.given_name(label, span))?;
        let name = body.locals.name_or_number(label);
        let block = self.block_named(body, name, span)?;
        if body.func.has_block(block) {
            return self.redefined(span);
        }
        body.func.place_block(block, None);
        body.spans.blocks[block] = span;
        while !self.statement(body, block)? {}
        Ok(())
    }

    /// Reads an instruction or a debug record, and tells whether it ends the block.
    fn statement(&mut self, body: &mut Body, block: BlockId) -> Parsed<bool> {
        match self.token.kind {
            Kind::Record => return self.debug_record(body).map(|()| false),
            Kind::Label | Kind::CloseBrace => {
                return Err(self.expected("a terminator such as `br` or `ret` to end the block"));
            }
            _ => {}
        }
        let first = self.token.span;
        let written_name = if self.eat(Kind::Local) {
            self.expect(Kind::Equals)?;
            self.given_name(&self.text(first)[1..], first)?
        } else {
            None
        };
        body.operands.clear();
        body.blocks.clear();
        let Some(mut inst) = self.instruction_or_repeat(body)? else { return Ok(false) };
        (inst.location, inst.metadata) = self.instruction_attachments()?;
        inst.name = written_name.and_then(text_of);
        let id = self.append(body, block, inst);
        body.spans.insts[id] = self.since(first.start);
        if inst.ty != TypeId::VOID {
            let name = body.locals.name_or_number(written_name);
            self.define_value(&mut body.locals, name, first, id.into(), inst.ty)?;
        } else if written_name.is_some() {
            return fail(first, "this instruction has no result, so it cannot have a name");
        }
        Ok(inst.op.is_terminator())
    }

    fn append(&mut self, body: &mut Body, block: BlockId, inst: Inst) -> InstId {
        let user = InstId::new(body.func.inst_capacity());
        let mut operands = smallvec::SmallVec::<[Value; 8]>::with_capacity(body.operands.len());
        for (index, &(value, ty)) in body.operands.iter().enumerate() {
            operands.push(match early_use(value) {
                Some(position) => {
                    body.patches.push((Use { user, index }, position));
                    self.module.constants.poison(ty).into()
                }
                None => value,
            });
        }
        body.func.create(inst, &operands, &body.blocks);
        body.func.append(user, block);
        if !inst.op.is_phi() {
            body.records[body.records_placed..].iter_mut().for_each(|(before, _)| *before = Some(user));
            body.records_placed = body.records.len();
        }
        user
    }

    fn finish_references(&mut self, body: &mut Body) -> Parsed<()> {
        let mut blocks = (0..body.func.block_capacity()).map(BlockId::new);
        if let Some(missing) = blocks.find(|&block| !body.func.has_block(block)) {
            return self.no_such_block(body.spans.blocks[missing]);
        }
        let meanings = self.resolve_early_uses(&mut body.locals)?;
        for &(site, position) in &body.patches {
            body.func.set_operand(site.user, site.index, meanings[position]);
        }
        for (before, mut record) in std::mem::take(&mut body.records) {
            for value in record.values_mut() {
                *value = early_use(*value).map_or(*value, |position| meanings[position]);
                // A record must not add instructions, so it gives up on such a value.
                if let Some(dropped) =
                    value.as_const().filter(|constant| self.dropped_exprs.contains(constant))
                {
                    *value = self.module.constants.poison(self.module.constants[dropped].ty).into();
                }
            }
            before.inspect(|&inst| body.func.add_record(inst, Arc::new(record)));
        }
        Ok(())
    }

    /// Reads a value of a known type as the next operand.
    pub(super) fn operand(&mut self, body: &mut Body, ty: TypeId) -> Parsed<()> {
        let value = self.value(body, ty)?;
        body.operands.push((value, ty));
        Ok(())
    }

    /// Reads a type and a value as the next operand.
    pub(super) fn typed_operand(&mut self, body: &mut Body) -> Parsed<TypeId> {
        let ty = self.value_type()?;
        self.operand(body, ty)?;
        Ok(ty)
    }

    pub(super) fn typed_operands(&mut self, body: &mut Body, count: usize) -> Parsed<TypeId> {
        let mut last = self.typed_operand(body)?;
        for _ in 1..count {
            self.comma()?;
            last = self.typed_operand(body)?;
        }
        Ok(last)
    }
}
