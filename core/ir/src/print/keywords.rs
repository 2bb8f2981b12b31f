//! Tables of keywords that the parser and the printer share.

use crate::attributes::{AllocKind, Captured};
use crate::{Flags, MemoryKind, ModRef};

/// In the order of printing. A flag that implies others comes before them.
pub(crate) const FLAGS: &[(&str, Flags)] = &[
    ("inbounds", Flags::INBOUNDS),
    ("nusw", Flags::NUSW),
    ("nuw", Flags::NUW),
    ("nsw", Flags::NSW),
    ("exact", Flags::EXACT),
    ("disjoint", Flags::DISJOINT),
    ("nneg", Flags::NNEG),
    ("samesign", Flags::SAMESIGN),
    ("fast", Flags::FAST),
    ("reassoc", Flags::REASSOC),
    ("nnan", Flags::NNAN),
    ("ninf", Flags::NINF),
    ("nsz", Flags::NSZ),
    ("arcp", Flags::ARCP),
    ("contract", Flags::CONTRACT),
    ("afn", Flags::AFN),
];

pub(crate) fn flag_named(word: &[u8]) -> Option<Flags> {
    FLAGS.iter().find(|(name, _)| name.as_bytes() == word).map(|(_, flag)| *flag)
}

pub(crate) const ACCESSES: &[(&str, ModRef)] =
    &[("none", ModRef::empty()), ("read", ModRef::REF), ("write", ModRef::MOD), ("readwrite", ModRef::all())];

pub(crate) const MEMORY_KINDS: &[(&str, MemoryKind)] = &[
    ("argmem", MemoryKind::Argument),
    ("inaccessiblemem", MemoryKind::Inaccessible),
    ("errnomem", MemoryKind::Errno),
    ("target_mem0", MemoryKind::Target0),
    ("target_mem1", MemoryKind::Target1),
];

pub(crate) const CAPTURED: &[(&str, Captured)] = &[
    ("none", Captured::empty()),
    ("address", Captured::ADDRESS),
    ("address_is_null", Captured::ADDRESS_IS_NULL),
    ("provenance", Captured::PROVENANCE),
    ("read_provenance", Captured::READ_PROVENANCE),
];

pub(crate) const ALLOC_KINDS: &[(&str, AllocKind)] = &[
    ("alloc", AllocKind::ALLOC),
    ("realloc", AllocKind::REALLOC),
    ("free", AllocKind::FREE),
    ("uninitialized", AllocKind::UNINITIALIZED),
    ("zeroed", AllocKind::ZEROED),
    ("aligned", AllocKind::ALIGNED),
];

pub(crate) const FP_CLASSES: &[(&str, u16)] = &[
    ("all", 0x3ff),
    ("nan", 0x3),
    ("snan", 0x1),
    ("qnan", 0x2),
    ("inf", 0x204),
    ("ninf", 0x4),
    ("pinf", 0x200),
    ("zero", 0x60),
    ("nzero", 0x20),
    ("pzero", 0x40),
    ("sub", 0x90),
    ("nsub", 0x10),
    ("psub", 0x80),
    ("norm", 0x108),
    ("nnorm", 0x8),
    ("pnorm", 0x100),
];

/// Any other is written `cc` and its number.
pub(crate) const CALLING_CONVENTIONS: &[(&str, u16)] = &[
    ("ccc", 0),
    ("fastcc", 8),
    ("coldcc", 9),
    ("ghccc", 10),
    ("anyregcc", 13),
    ("preserve_mostcc", 14),
    ("preserve_allcc", 15),
    ("swiftcc", 16),
    ("cxx_fast_tlscc", 17),
    ("tailcc", 18),
    ("cfguard_checkcc", 19),
    ("swifttailcc", 20),
    ("preserve_nonecc", 21),
    ("x86_stdcallcc", 64),
    ("x86_fastcallcc", 65),
    ("arm_apcscc", 66),
    ("arm_aapcscc", 67),
    ("arm_aapcs_vfpcc", 68),
    ("msp430_intrcc", 69),
    ("x86_thiscallcc", 70),
    ("ptx_kernel", 71),
    ("ptx_device", 72),
    ("spir_func", 75),
    ("spir_kernel", 76),
    ("intel_ocl_bicc", 77),
    ("x86_64_sysvcc", 78),
    ("win64cc", 79),
    ("x86_64_win64cc", 79),
    ("x86_vectorcallcc", 80),
    ("hhvmcc", 81),
    ("hhvm_ccc", 82),
    ("x86_intrcc", 83),
    ("avr_intrcc", 84),
    ("avr_signalcc", 85),
    ("amdgpu_vs", 87),
    ("amdgpu_gs", 88),
    ("amdgpu_ps", 89),
    ("amdgpu_cs", 90),
    ("amdgpu_kernel", 91),
    ("x86_regcallcc", 92),
    ("amdgpu_hs", 93),
    ("amdgpu_ls", 95),
    ("amdgpu_es", 96),
    ("aarch64_vector_pcs", 97),
    ("aarch64_sve_vector_pcs", 98),
    ("amdgpu_gfx", 100),
    ("aarch64_sme_preservemost_from_x0", 102),
    ("aarch64_sme_preservemost_from_x2", 103),
    ("amdgpu_cs_chain", 104),
    ("amdgpu_cs_chain_preserve", 105),
    ("m68k_rtdcc", 106),
    ("graalcc", 107),
    ("riscv_vector_cc", 110),
    ("aarch64_sme_preservemost_from_x1", 111),
    ("amdgpu_gfx_whole_wave", 124),
    ("cheriot_compartmentcallcc", 125),
    ("cheriot_compartmentcalleecc", 126),
    ("cheriot_librarycallcc", 127),
];

/// The names of the members of `table` that make up `bits`, earlier ones preferred.
pub(super) fn names_in<T: Copy>(
    table: &'static [(&'static str, T)],
    mut bits: u16,
    bits_of: fn(T) -> u16,
) -> impl Iterator<Item = &'static str> {
    table.iter().filter_map(move |&(name, member)| {
        let member = bits_of(member);
        (member != 0 && bits & member == member).then(|| {
            bits &= !member;
            name
        })
    })
}
