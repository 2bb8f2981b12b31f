//! Registers, physical and virtual, and the widths at which they are read.

/// The low bit tells the SSE registers from the general ones. Numbers from 16 up are virtual.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reg(u32);

impl Reg {
    pub const RAX: Self = Self::general(0);
    pub const RCX: Self = Self::general(1);
    pub const RDX: Self = Self::general(2);
    pub const RBX: Self = Self::general(3);
    pub const RSP: Self = Self::general(4);
    pub const RBP: Self = Self::general(5);
    pub const RSI: Self = Self::general(6);
    pub const RDI: Self = Self::general(7);
    pub const R11: Self = Self::general(11);
    /// Never allocated. It carries 16 bytes at a time, which would otherwise double the size of spill slots.
    pub const SCRATCH: Self = Self::sse(15);
    pub const FIRST_VIRTUAL: usize = 16;

    pub const ARGUMENTS: [Self; 6] =
        [Self::RDI, Self::RSI, Self::RDX, Self::RCX, Self::general(8), Self::general(9)];
    pub const SSE_ARGUMENT_COUNT: usize = 8;
    pub const CALLEE_SAVED: [Self; 6] =
        [Self::RBP, Self::RBX, Self::general(12), Self::general(13), Self::general(14), Self::general(15)];

    pub const fn new(number: usize, is_sse: bool) -> Self {
        Self((number as u32) << 1 | is_sse as u32)
    }

    pub const fn general(number: usize) -> Self {
        Self::new(number, false)
    }

    pub const fn sse(number: usize) -> Self {
        Self::new(number, true)
    }

    pub const fn number(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub const fn is_sse(self) -> bool {
        self.0 & 1 == 1
    }

    pub const fn is_virtual(self) -> bool {
        self.number() >= Self::FIRST_VIRTUAL
    }

    /// The name of a physical register, without a `%`.
    pub fn name(self, size: Size) -> &'static str {
        if self.is_sse() { SSE_NAMES[self.number()] } else { GENERAL_NAMES[self.number()][size as usize] }
    }
}

/// A set of physical registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegSet(u32);

impl RegSet {
    pub const EMPTY: Self = Self(0);

    pub fn contains(self, reg: Reg) -> bool {
        self.0 >> reg.0 & 1 == 1
    }

    pub fn iter(self) -> impl Iterator<Item = Reg> {
        let without_lowest = |&bits: &u32| Some(bits & bits.wrapping_sub(1));
        let remainders = std::iter::successors(Some(self.0), without_lowest);
        remainders.take_while(|&bits| bits != 0).map(|bits| Reg(bits.trailing_zeros()))
    }
}

impl FromIterator<Reg> for RegSet {
    fn from_iter<T: IntoIterator<Item = Reg>>(regs: T) -> Self {
        Self(regs.into_iter().fold(0, |bits, reg| bits | 1 << reg.0))
    }
}

impl std::ops::BitOrAssign for RegSet {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl std::ops::BitAnd for RegSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl std::ops::Sub for RegSet {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

const GENERAL_NAMES: [[&str; 4]; 16] = [
    ["al", "ax", "eax", "rax"],
    ["cl", "cx", "ecx", "rcx"],
    ["dl", "dx", "edx", "rdx"],
    ["bl", "bx", "ebx", "rbx"],
    ["spl", "sp", "esp", "rsp"],
    ["bpl", "bp", "ebp", "rbp"],
    ["sil", "si", "esi", "rsi"],
    ["dil", "di", "edi", "rdi"],
    ["r8b", "r8w", "r8d", "r8"],
    ["r9b", "r9w", "r9d", "r9"],
    ["r10b", "r10w", "r10d", "r10"],
    ["r11b", "r11w", "r11d", "r11"],
    ["r12b", "r12w", "r12d", "r12"],
    ["r13b", "r13w", "r13d", "r13"],
    ["r14b", "r14w", "r14d", "r14"],
    ["r15b", "r15w", "r15d", "r15"],
];

const SSE_NAMES: [&str; 16] = [
    "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11",
    "xmm12", "xmm13", "xmm14", "xmm15",
];

/// Named after the suffixes of AT&T syntax. A `float` is `Long` and a `double` is `Quad`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Size {
    Byte,
    Word,
    Long,
    Quad,
    Octa,
}

impl Size {
    pub fn bytes(self) -> u32 {
        1 << self as u32
    }

    pub fn bits(self) -> u32 {
        8 * self.bytes()
    }

    /// The low bits of `value`, as the assembler wants an immediate of this size.
    pub fn immediate(self, value: i64) -> i64 {
        let spare = 64 - self.bits();
        value << spare >> spare
    }

    /// The general register of exactly this width.
    pub fn exactly(bits: u32) -> Option<Self> {
        [Self::Byte, Self::Word, Self::Long, Self::Quad].into_iter().find(|size| size.bits() == bits)
    }

    /// The width at which to compute. Writing less than 32 bits would wait for the register's old value.
    pub fn holding(bits: u32) -> Self {
        if bits <= 32 { Self::Long } else { Self::Quad }
    }

    /// The widest access that stays within `bytes`, which is not zero.
    pub fn within(bytes: u64) -> Self {
        [Self::Byte, Self::Word, Self::Long, Self::Quad, Self::Octa][bytes.ilog2().min(4) as usize]
    }
}
