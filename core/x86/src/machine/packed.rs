//! The SSE2 instructions that work on all lanes of a register at once.

const MNEMONICS: &str = "paddb paddw paddd paddq psubb psubw psubd psubq pmullw pmuludq pmulhw pmulhuw pmaddwd \
    paddsb paddsw paddusb paddusw psubsb psubsw psubusb psubusw pminsw pmaxsw pminub pmaxub pavgb pavgw psadbw \
    pand pandn por pxor psllw pslld psllq psrlw psrld psrlq psraw psrad \
    pcmpeqb pcmpeqw pcmpeqd pcmpgtb pcmpgtw pcmpgtd pmovmskb movmskps movmskpd \
    addps addpd subps subpd mulps mulpd divps divpd sqrtps sqrtpd minps minpd maxps maxpd rcpps rsqrtps \
    minss minsd maxss maxsd cmpeqps cmpeqpd cmpltps cmpltpd cmpleps cmplepd cmpordps cmpordpd \
    cvtdq2ps cvtps2dq cvttps2dq cvtpd2dq cvttpd2dq cvtpd2ps packsswb packssdw packuswb pshufd \
    punpcklbw punpcklwd punpckldq punpcklqdq punpckhbw punpckhwd punpckhdq";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Packed(u8);

impl Packed {
    /// `None` if SSE2 lacks the operation for such lanes, as with `pmull` and `d`.
    pub fn find(stem: &str, suffix: &str) -> Option<Self> {
        let position = MNEMONICS.split(' ').position(|name| name.strip_prefix(stem) == Some(suffix))?;
        Some(Self(position as u8))
    }

    pub fn named(mnemonic: &str) -> Self {
        Self::find(mnemonic, "").expect("an instruction of SSE2")
    }

    pub fn mnemonic(self) -> &'static str {
        MNEMONICS.split(' ').nth(self.0.into()).expect("a position in the table")
    }
}
