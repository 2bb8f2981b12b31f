//! The System V calling convention, as it applies to IR: the front end has already split C's small
//! structs into scalars and marked the large ones `byval` or `sret`.

use passlens_ir::attributes::TypedAttr;
use passlens_ir::print::type_to_string;
use passlens_ir::{AttrSet, CallConv, Flag, Module, Type, TypeId};
use smallvec::SmallVec;

use super::shape::{Class, Kind, Leaf};
use crate::attributes::refuse_stack_alignment;
use crate::error::{Result, refuse};
use crate::machine::{Reg, STACK_ALIGN};

const MOST_STACK_BYTES: u64 = 1 << 24;

#[derive(Clone, Copy)]
pub enum ArgLocation {
    /// The second is for the high word of a wide integer.
    Regs([Reg; 2]),
    /// An offset from the stack pointer at the call.
    Stack(i32),
}

/// Hands out the places of arguments, in their order.
#[derive(Clone, Copy, Default)]
pub struct ArgLocations {
    pub general: usize,
    pub sse: usize,
    pub stack_bytes: u64,
}

impl ArgLocations {
    pub fn next(&mut self, kind: Kind) -> Result<ArgLocation> {
        let words = 1 + usize::from(kind.is_wide());
        if kind.class != Class::Int && kind != Kind::X87 && self.sse < Reg::SSE_ARGUMENT_COUNT {
            self.sse += 1;
            return Ok(ArgLocation::Regs([Reg::sse(self.sse - 1); 2]));
        }
        if kind.class == Class::Int && self.general + words <= Reg::ARGUMENTS.len() {
            self.general += words;
            return Ok(ArgLocation::Regs([
                Reg::ARGUMENTS[self.general - words],
                Reg::ARGUMENTS[self.general - 1],
            ]));
        }
        // LLVM widens a small vector to a whole SSE register, and gives it as much of the stack.
        let bytes = if kind.is_wide() || kind.class == Class::Packed { 16 } else { 8 };
        self.reserve(bytes, bytes).map(ArgLocation::Stack)
    }

    pub fn reserve(&mut self, size: u64, align: u64) -> Result<i32> {
        let offset = self.stack_bytes.next_multiple_of(align.max(8));
        if offset.saturating_add(size) > MOST_STACK_BYTES {
            return refuse("more than 16 MiB of arguments");
        }
        self.stack_bytes = (offset + size).next_multiple_of(8);
        Ok(offset as i32)
    }
}

/// The registers of each scalar of a result. `None` when there are too few, and the caller passes a buffer.
pub fn result_regs(leaves: &[Leaf]) -> Option<SmallVec<[[Reg; 2]; 2]>> {
    let mut general = [Reg::RAX, Reg::RDX, Reg::RCX].into_iter();
    let (mut sse, mut x87) = ((0..4).map(Reg::sse), 0..2);
    let regs = |leaf: &Leaf| match leaf.kind.class {
        Class::Int if leaf.kind.is_wide() => Some([general.next()?, general.next()?]),
        Class::Int => Some([general.next()?; 2]),
        // It comes back on the stack of the x87 unit, so these registers mean nothing.
        _ if leaf.kind == Kind::X87 => x87.next().map(|_| [Reg::SCRATCH; 2]),
        Class::Packed => Some([sse.next()?; 2]),
        _ => Some([sse.next().filter(|reg| reg.number() < 2)?; 2]),
    };
    leaves.iter().map(regs).collect()
}

/// What the attributes of a parameter or a result ask of the convention.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Passing {
    /// Whether a narrow integer is extended, and if so whether with its sign.
    pub extension: Option<bool>,
    /// The size and the alignment of a `byval` copy.
    pub copy: Option<(u64, u64)>,
    pub is_result_buffer: bool,
}

impl Passing {
    pub fn new(module: &Module, attrs: &[&AttrSet]) -> Result<Self> {
        attrs.iter().try_for_each(|set| refuse_stack_alignment(module, set))?;
        let has = |flag| attrs.iter().any(|set| set.has(flag));
        let typed = |kind| attrs.iter().find_map(|set| set.typed(kind));
        let special =
            [Flag::Nest, Flag::SwiftAsync, Flag::SwiftError, Flag::SwiftSelf].into_iter().find(|&it| has(it));
        let in_place =
            [TypedAttr::InAlloca, TypedAttr::Preallocated].into_iter().find(|&it| typed(it).is_some());
        if let Some(name) = special.map(<&str>::from).or(in_place.map(<&str>::from)) {
            return refuse(format!("a `{name}` parameter"));
        }
        let copy = typed(TypedAttr::ByVal).map(|ty| {
            let align = attrs.iter().find_map(|set| set.align()).unwrap_or(module.layout.abi_align(ty));
            (module.layout.alloc_size(ty).unwrap_or(u64::MAX), align.bytes())
        });
        let extension = (has(Flag::SignExt) || has(Flag::ZeroExt)).then(|| has(Flag::SignExt));
        Ok(Self { extension, copy, is_result_buffer: typed(TypedAttr::SRet).is_some() })
    }

    pub fn stack_align(self) -> u64 {
        self.copy.map_or(STACK_ALIGN, |(_, align)| align.max(STACK_ALIGN))
    }
}

/// Refuses the vectors that code from LLVM would pass in another way. A local function meets no such code,
/// except through a pointer, and no C compiler passes a vector of an odd shape.
pub fn check_vectors(module: &Module, ty: TypeId, is_local: bool, has_avx: bool) -> Result<()> {
    match &module.types[ty] {
        Type::Array { element, .. } => check_vectors(module, *element, is_local, has_avx),
        Type::Struct(it) => it.fields.iter().try_for_each(|&ty| check_vectors(module, ty, is_local, has_avx)),
        &Type::Vector { element, len: len @ 2.., .. } => {
            let lane_bits = module.layout.size_in_bits(element).unwrap_or(0);
            let is_split = lane_bits * u64::from(len) > 128;
            let is_plain = matches!(lane_bits, 8 | 16 | 32 | 64) || module.types[element] == Type::Int(128);
            let name = || type_to_string(module, ty);
            if is_split && has_avx {
                refuse(format!("a vector `{}` that is passed in the registers of AVX", name()))
            } else if is_local || is_plain && (!is_split || len.is_power_of_two()) {
                Ok(())
            } else {
                refuse(format!(
                    "a vector `{}` as an argument or a result of a function that is not local",
                    name()
                ))
            }
        }
        _ => Ok(()),
    }
}

pub fn check_convention(conv: CallConv) -> Result<()> {
    const X86_64_SYSV: CallConv = CallConv(78);
    match conv {
        CallConv::C | CallConv::FAST | CallConv::COLD | X86_64_SYSV => Ok(()),
        CallConv(number) => {
            let name = conv.keyword().map_or_else(|| format!("cc {number}"), str::to_owned);
            refuse(format!("the calling convention `{name}`"))
        }
    }
}
