//! Global variables, aliases and constructors.

use passlens_ir::{
    self as ir, BinOp, BlockId, CastOp, ConstExpr, ConstId, ConstKind, GlobalId, GlobalKind, Linkage, Type,
    Value,
};
use smallvec::SmallVec;

use super::Emitter;
use crate::attributes::check_definition;
use crate::error::{Result, refuse};

const DEFAULT_PRIORITY: u64 = 65535;
const LARGEST_VARIABLE: u64 = (1 << 31) - 1;

/// An address that only the linker knows.
#[derive(Clone, Copy, PartialEq)]
enum Anchor {
    Global(GlobalId),
    Block(GlobalId, BlockId),
}

/// `plus - minus + offset`, which is as much as a linker can work out.
#[derive(Clone, Copy, Default)]
struct Relocation {
    plus: Option<Anchor>,
    minus: Option<Anchor>,
    offset: i64,
}

fn either(first: Option<Anchor>, second: Option<Anchor>) -> Option<Option<Anchor>> {
    (first.is_none() || second.is_none()).then_some(first.or(second))
}

impl Relocation {
    fn add(self, other: Self) -> Option<Self> {
        let offset = self.offset.wrapping_add(other.offset);
        Some(Self { plus: either(self.plus, other.plus)?, minus: either(self.minus, other.minus)?, offset })
    }

    fn negated(self) -> Self {
        Self { plus: self.minus, minus: self.plus, offset: self.offset.wrapping_neg() }
    }
}

impl Emitter<'_> {
    /// Anything but the body of a function.
    pub fn global(&mut self, id: GlobalId) -> Result<()> {
        let global = &self.module[id];
        match global.kind {
            _ if global.linkage == Linkage::AvailableExternally => {}
            _ if global.is_declaration() && global.linkage == Linkage::ExternWeak => self.bind(id),
            GlobalKind::Variable(ir::Variable { initializer: Some(contents), .. }) => match &*self
                .module
                .name_of(id)
            {
                "llvm.global_ctors" => self.structors("init_array", contents)?,
                "llvm.global_dtors" => self.structors("fini_array", contents)?,
                name if name.starts_with("llvm.") => {}
                _ if global.section.is_some_and(|name| self.module.symbols[name] == *b"llvm.metadata") => {}
                _ => self.variable(id, contents)?,
            },
            GlobalKind::Alias { aliasee } => self.alias(id, aliasee, None)?,
            GlobalKind::IFunc { resolver } => self.alias(id, resolver, Some("gnu_indirect_function"))?,
            GlobalKind::Variable(_) | GlobalKind::Function(_) => {}
        }
        Ok(())
    }

    fn variable(&mut self, id: GlobalId, contents: ConstId) -> Result<()> {
        check_definition(self.module, id)?;
        let (global, name) = (&self.module[id], self.symbols.of(id).name.clone());
        let Some(size @ ..=LARGEST_VARIABLE) = self.module.layout.alloc_size(global.value_type) else {
            return refuse("a variable of 2 GiB or more, or without a fixed size");
        };
        let align = global.align.unwrap_or(self.module.layout.preferred_align(global.value_type)).bytes();
        if global.linkage == Linkage::Common && global.thread_local.is_none() {
            self.bind(id);
            self.directive(format_args!(".comm\t{name},{},{align}", size.max(1)));
            return Ok(());
        }
        self.enter_section(id)?;
        if global.linkage == Linkage::Common {
            self.directive(format_args!(".weak\t{name}"));
        }
        self.open_definition(id, "object", align);
        self.data(contents, size)?;
        self.directive(format_args!(".size\t{name}, {size}"));
        Ok(())
    }

    pub(super) fn is_blank(&self, constant: ConstId) -> bool {
        self.module.constants.is_zero(constant) || self.module.constants.is_undef_or_poison(constant)
    }

    pub(super) fn holds_address(&self, constant: ConstId) -> bool {
        use ConstKind::*;
        match &self.module.constants[constant].kind {
            Int(_) | Float(_) | Zero | Undef | Poison | Bytes(_) => false,
            Aggregate(members) => members.iter().any(|&member| self.holds_address(member)),
            Splat(lane) => self.holds_address(*lane),
            _ => true,
        }
    }

    fn zeros(&mut self, count: u64) {
        if count > 0 {
            self.directive(format_args!(".zero\t{count}"));
        }
    }

    /// The constant, padded to `room` bytes.
    fn data(&mut self, id: ConstId, room: u64) -> Result<()> {
        let constant = &self.module.constants[id];
        let size = self.module.layout.store_size(constant.ty).unwrap_or(0);
        let written = match &constant.kind {
            _ if self.is_blank(id) => 0,
            ConstKind::Bytes(bytes) => self.string(bytes),
            ConstKind::Int(int) => self.little_endian(int.to_unsigned().to_bytes_le().1, size),
            ConstKind::Float(bits) => self.little_endian(bits.to_le_bytes().into(), size),
            ConstKind::Aggregate(_) | ConstKind::Splat(_) => match self.packed_lanes(id) {
                Some(bytes) => self.little_endian(bytes, size),
                None => self.members(id, size)?,
            },
            _ => self.address(id, size)?,
        };
        self.zeros(room - written);
        Ok(())
    }

    /// The bytes of a vector of numbers whose lanes are not whole bytes.
    fn packed_lanes(&self, id: ConstId) -> Option<Vec<u8>> {
        let (types, constants) = (&self.module.types, &self.module.constants);
        let width = types.int_width(types.scalar(constants[id].ty)).filter(|width| width % 8 != 0)?;
        let mut bits = Vec::new();
        for lane in (0..).map_while(|index| constants.member(id, index)) {
            let number = if self.is_blank(lane) { None } else { Some(constants.as_int(lane)?) };
            bits.extend((0..width).map(|at| number.is_some_and(|number| number.bit(at))));
        }
        Some(
            bits.chunks(8).map(|bits| bits.iter().rfold(0, |byte, &bit| byte << 1 | u8::from(bit))).collect(),
        )
    }

    fn members(&mut self, id: ConstId, size: u64) -> Result<u64> {
        let (module, ty) = (self.module, self.module.constants[id].ty);
        let start = |index: u64| match module.types[ty] {
            _ if Some(index) == module.types.member_count(ty) => Some(size),
            Type::Vector { element, .. } => {
                module.layout.size_in_bits(element).filter(|bits| bits % 8 == 0).map(|bits| index * bits / 8)
            }
            _ => module.layout.member_offset(ty, index),
        };
        for (index, member) in (0..).map_while(|index| Some((index, module.constants.member(id, index)?))) {
            let (Some(from), Some(to)) = (start(index), start(index + 1)) else {
                return refuse("an address in a vector whose lanes are not whole bytes");
            };
            self.data(member, to - from)?;
        }
        Ok(size)
    }

    fn string(&mut self, bytes: &[u8]) -> u64 {
        self.text += "\t.ascii\t";
        self.quoted(bytes);
        bytes.len() as u64
    }

    /// Also ends the line.
    pub(super) fn quoted(&mut self, bytes: &[u8]) {
        self.text.push('"');
        for &byte in bytes {
            if matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\' {
                self.text.push(byte.into());
            } else {
                self.text.push('\\');
                self.text.extend([6, 3, 0].map(|shift| char::from(b'0' + (byte >> shift & 7))));
            }
        }
        self.text += "\"\n";
    }

    fn open_number(&mut self, bytes: u64) {
        self.text += ["\t.byte\t", "\t.short\t", "\t.long\t", "\t.quad\t"][bytes.ilog2() as usize];
    }

    fn little_endian(&mut self, mut bytes: Vec<u8>, size: u64) -> u64 {
        bytes.resize(size as usize, 0);
        let mut rest = &bytes[..];
        while !rest.is_empty() {
            let piece;
            (piece, rest) = rest.split_at(1 << rest.len().ilog2().min(3));
            self.open_number(piece.len() as u64);
            self.number(piece.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte)));
            self.text.push('\n');
        }
        size
    }

    fn address(&mut self, id: ConstId, size: u64) -> Result<u64> {
        let relocation = self.relocation(id)?;
        let fits = match (relocation.plus, relocation.minus) {
            (None, None) => size <= 8,
            (Some(_), None) => size == 8,
            (Some(_), Some(_)) => size <= 8,
            (None, Some(_)) => false,
        };
        if !fits || !size.is_power_of_two() {
            return refuse(format!("an initializer that puts an address expression into {size} bytes"));
        }
        self.open_number(size);
        self.expression(relocation);
        Ok(size)
    }

    fn expression(&mut self, Relocation { plus, minus, offset }: Relocation) {
        self.text += if plus.is_none() { "0" } else { "" };
        for (sign, anchor) in [("", plus), ("-", minus)] {
            self.text += if anchor.is_some() { sign } else { "" };
            match anchor {
                Some(Anchor::Global(global)) => self.text += self.symbols.reference(global),
                Some(Anchor::Block(function, block)) => self.block_address(function, block),
                None => {}
            }
        }
        self.addend(offset);
        self.text.push('\n');
    }

    fn relocation(&self, id: ConstId) -> Result<Relocation> {
        self.evaluate(id).map_or_else(|| refuse("an initializer that the linker cannot compute"), Ok)
    }

    fn evaluate(&self, id: ConstId) -> Option<Relocation> {
        let at = |anchor| Some(Relocation { plus: Some(anchor), ..Relocation::default() });
        match &self.module.constants[id].kind {
            ConstKind::Zero | ConstKind::Undef | ConstKind::Poison => Some(Relocation::default()),
            ConstKind::Int(int) => Some(Relocation { offset: int.to_i64()?, ..Relocation::default() }),
            &(ConstKind::Global(global)
            | ConstKind::NoCfi(global)
            | ConstKind::DsoLocalEquivalent(global)) => {
                at(Anchor::Global(global)).filter(|_| self.module[global].thread_local.is_none())
            }
            &ConstKind::BlockAddress(function, block) => at(Anchor::Block(function, block)),
            ConstKind::Expr(expr) if !self.module.types.is_vector(self.module.constants[id].ty) => {
                self.evaluate_expr(expr)
            }
            _ => None,
        }
    }

    fn evaluate_expr(&self, expr: &ConstExpr) -> Option<Relocation> {
        let first = self.evaluate(expr.operands[0])?;
        let source_bits = self.module.layout.size_in_bits(self.module.constants[expr.operands[0]].ty)?;
        match expr.op {
            ir::Op::Cast(CastOp::IntToPtr) if source_bits < 64 => {
                let offset = first.offset & (u64::MAX >> (64 - source_bits)) as i64;
                Some(Relocation { offset, ..first }).filter(|it| it.plus.is_none() && it.minus.is_none())
            }
            ir::Op::Cast(_) => Some(first),
            ir::Op::Binary(BinOp::Add) => first.add(self.evaluate(expr.operands[1])?),
            ir::Op::Binary(BinOp::Sub) => first.add(self.evaluate(expr.operands[1])?.negated()),
            ir::Op::Gep { source } => {
                let indices: SmallVec<[Value; 4]> =
                    expr.operands[1..].iter().map(|&index| index.into()).collect();
                first.add(Relocation {
                    offset: self.module.gep_constant_offset(source, &indices, 0)?,
                    ..Relocation::default()
                })
            }
            _ => None,
        }
    }

    fn alias(&mut self, id: GlobalId, target: ConstId, kind: Option<&str>) -> Result<()> {
        let at = |global| Relocation { plus: Some(Anchor::Global(global)), ..Relocation::default() };
        let target = self
            .module
            .constants
            .as_global(target)
            .map_or_else(|| self.relocation(target), |it| Ok(at(it)))?;
        let name = self.symbols.of(id).name.clone();
        self.bind(id);
        if let Some(kind) = kind {
            self.directive(format_args!(".type\t{name},@{kind}"));
        }
        self.text += &format!("\t.set\t{name}, ");
        self.expression(target);
        Ok(())
    }

    /// The linker sorts the sections by the priority in their names.
    fn structors(&mut self, kind: &str, list: ConstId) -> Result<()> {
        let constants = &self.module.constants;
        for entry in (0..).map_while(|index| constants.member(list, index)) {
            let priority =
                constants.member(entry, 0).and_then(|priority| constants.as_int(priority)?.to_u64());
            let (Some(priority), Some(function)) =
                (priority, constants.member(entry, 1).filter(|&it| !self.is_blank(it)))
            else {
                break;
            };
            let suffix = if priority == DEFAULT_PRIORITY { String::new() } else { format!(".{priority:05}") };
            self.directive(format_args!(".section\t.{kind}{suffix},\"aw\",@{kind}\n\t.p2align\t3"));
            self.data(function, 8)?;
        }
        Ok(())
    }
}
