//! Gives each part a slot of its own, and each access the parts that it touches.

use std::ops::Range;

use passlens_ir::{Align, Attr, AttrList, BinOp, InsertPoint, Inst, InstId, MdKind, Op, Type, TypeId, Value};

use super::parts::{Home, Part};
use super::slices::{Kind, Slice, scalars_of};
use super::values::Builder;
use super::{Split, fragments};
use crate::Editor;
use crate::ssa::mem2reg::Declarations;

/// A part that is read, with its new slot.
pub(super) struct Piece<'a> {
    pub part: &'a Part,
    pub slot: InstId,
    align: Align,
}

impl Piece<'_> {
    fn address(&self) -> (Value, Align) {
        (self.slot.into(), self.align)
    }
}

pub(super) fn apply(editor: &mut Editor, split: &Split, declarations: &mut Declarations) {
    let pieces: Vec<Piece> =
        split.parts.iter().filter_map(|part| add_slot(editor, split.slot, part)).collect();
    fragments::declare(editor, split.slot, &pieces, declarations);
    for access in &split.uses.accesses {
        let mut builder = Builder { editor, at: access.inst };
        match access.kind {
            Kind::Load(ty) => {
                let value = rewrite_load(&mut builder, &pieces, ty, access.bytes.start);
                editor.replace(access.inst, value);
                continue;
            }
            Kind::Store(ty) => rewrite_store(&mut builder, &pieces, ty, access.bytes.start),
            _ => overlapping(&pieces, &access.bytes)
                .iter()
                .for_each(|piece| rewrite_bulk(&mut builder, access, piece)),
        }
        editor.erase(access.inst);
    }
    for &marker in &split.uses.markers {
        for piece in pieces.iter().filter(|piece| piece.part.home == Home::Memory) {
            let callee = editor.func().operands(marker)[0];
            editor.clone_with(marker, None, &[callee, piece.slot.into()], InsertPoint::Before(marker));
        }
        editor.erase(marker);
    }
    split.uses.addresses.iter().rev().chain([&split.slot]).for_each(|&address| editor.erase(address));
}

fn add_slot<'a>(editor: &mut Editor, whole: InstId, part: &'a Part) -> Option<Piece<'a>> {
    let (module, old) = (editor.module, editor.func()[whole]);
    let Op::Alloca { align, .. } = old.op else { unreachable!("only an alloca is split") };
    let allocated = match part.home {
        Home::Value(ty) => ty,
        Home::Memory => {
            module.types.intern(Type::Array { element: TypeId::I8, len: part.bytes.end - part.bytes.start })
        }
        Home::Nowhere => return None,
    };
    let align = align.at_offset(part.bytes.start);
    let op = Op::Alloca { allocated, align, inalloca: false, swifterror: false };
    let name = editor.derived_name(old.name, &format!(".at{}", part.bytes.start));
    let one = module.constants.int(TypeId::I32, 1);
    let slot =
        editor.insert(Inst { name, ..Inst::new(op, old.ty) }, &[one.into()], InsertPoint::Before(whole));
    Some(Piece { part, slot, align })
}

fn overlapping<'a>(pieces: &'a [Piece<'a>], bytes: &Range<u64>) -> &'a [Piece<'a>] {
    let rest = &pieces[pieces.partition_point(|piece| piece.part.bytes.end <= bytes.start)..];
    &rest[..rest.partition_point(|piece| piece.part.bytes.start < bytes.end && !bytes.is_empty())]
}

fn bytes_of(builder: &Builder, ty: TypeId, start: u64) -> Range<u64> {
    start..start + builder.editor.module.layout.store_size(ty).expect("its size was checked")
}

fn rewrite_load(builder: &mut Builder, pieces: &[Piece], ty: TypeId, start: u64) -> Value {
    let module = builder.editor.module;
    let scalars = scalars_of(module, ty).expect("its members were counted");
    let empty = if scalars.is_empty() { module.constants.zero(ty) } else { module.constants.poison(ty) };
    scalars.into_iter().fold(empty.into(), |whole, scalar| {
        let member = read(builder, pieces, scalar.ty, start + scalar.offset);
        match scalar.path[..] {
            [] => member,
            _ => builder.compute(Op::InsertValue(module.indices.intern(scalar.path)), ty, &[whole, member]),
        }
    })
}

fn read(builder: &mut Builder, pieces: &[Piece], ty: TypeId, start: u64) -> Value {
    let bytes = bytes_of(builder, ty, start);
    let mut joined = None;
    for piece in overlapping(pieces, &bytes) {
        let Home::Value(own_type) = piece.part.home else {
            let address = builder.offset(piece.address(), start - piece.part.bytes.start);
            return builder.load(ty, address);
        };
        let value = builder.load(own_type, piece.address());
        let bits =
            if piece.part.bytes == bytes { value } else { builder.widen(value, &bytes, &piece.part.bytes) };
        joined = Some(match joined {
            Some(others) => {
                builder.compute(Op::Binary(BinOp::Or), builder.integer_for(&bytes), &[others, bits])
            }
            None => bits,
        });
    }
    joined.map_or(builder.editor.module.constants.undef(ty).into(), |value| builder.convert(value, ty))
}

fn rewrite_store(builder: &mut Builder, pieces: &[Piece], ty: TypeId, start: u64) {
    let (module, whole) = (builder.editor.module, builder.editor.func().operands(builder.at)[0]);
    for scalar in scalars_of(module, ty).expect("its members were counted") {
        let bytes = bytes_of(builder, scalar.ty, start + scalar.offset);
        let written = overlapping(pieces, &bytes);
        let member = match scalar.path[..] {
            _ if written.is_empty() => continue,
            [] => whole,
            _ => builder.compute(Op::ExtractValue(module.indices.intern(scalar.path)), scalar.ty, &[whole]),
        };
        written.iter().for_each(|piece| write(builder, piece, member, &bytes));
    }
}

/// Stores into `piece` its share of `value`, which holds `bytes`.
fn write(builder: &mut Builder, piece: &Piece, mut value: Value, bytes: &Range<u64>) {
    let Home::Value(own_type) = piece.part.home else {
        let address = builder.offset(piece.address(), bytes.start - piece.part.bytes.start);
        return builder.store(value, address);
    };
    if piece.part.bytes != *bytes {
        let bits = builder.convert(value, builder.integer_for(bytes));
        value = builder.cut(bits, bytes, &piece.part.bytes);
    }
    let value = builder.convert(value, own_type);
    builder.store(value, piece.address());
}

/// Does for one piece what a `memset`, `memcpy` or `memmove` did.
fn rewrite_bulk(builder: &mut Builder, access: &Slice, piece: &Piece) {
    let site = builder.editor.facts().call_site(access.inst).expect("it is a call");
    let other_index = usize::from(access.kind != Kind::CopyOut);
    let align = site.param_attrs(other_index).iter().find_map(|attrs| attrs.align()).unwrap_or(Align::ONE);
    let mut other = (site.args[other_index], align);
    let bytes = access.bytes.start.max(piece.part.bytes.start)..access.bytes.end.min(piece.part.bytes.end);
    if access.kind != Kind::Fill {
        other = builder.offset(other, bytes.start - access.bytes.start);
    }
    match (piece.part.home, access.kind) {
        (Home::Value(_), Kind::Fill) => {
            let bits = builder.repeat(other.0, &bytes);
            write(builder, piece, bits, &bytes);
        }
        (Home::Value(ty), kind) => {
            let (from, to) =
                if kind == Kind::CopyIn { (other, piece.address()) } else { (piece.address(), other) };
            let value = builder.load(ty, from);
            builder.store(value, to);
        }
        (_, kind) => {
            let own = builder.offset(piece.address(), bytes.start - piece.part.bytes.start);
            let ends = if kind == Kind::CopyOut { [other, own] } else { [own, other] };
            shorter_call(builder.editor, access, ends, bytes.end - bytes.start);
        }
    }
}

/// A copy of the call with other ends. What it said of its old pointers is dropped.
fn shorter_call(editor: &mut Editor, access: &Slice, ends: [(Value, Align); 2], length: u64) {
    let module = editor.module;
    let mut operands = editor.func().operands(access.inst).to_vec();
    let length = module.constants.int(editor.facts().type_of(operands[3]), length as i64);
    operands[1..4].copy_from_slice(&[ends[0].0, ends[1].0, length.into()]);
    let mut attrs = AttrList::default();
    for (index, (_, align)) in
        ends.into_iter().enumerate().take(if access.kind == Kind::Fill { 1 } else { 2 })
    {
        attrs.param_mut(index).insert(Attr::Align(align));
    }
    let copy = editor.clone_with(access.inst, None, &operands, InsertPoint::Before(access.inst));
    editor.update(copy, |copy| {
        copy.metadata = module
            .metadata
            .filtered(copy.metadata, |kind| matches!(kind, MdKind::AliasScope | MdKind::Noalias));
        copy.op.call_mut().expect("it is a call").attrs = module.intern_attrs(attrs);
    });
}
