//! The stack protector: a secret word above the function's slots, which an overflow of one would change.

use super::Selector;
use super::shape::Kind;
use crate::machine::{Address, Base, Cond, Inst, Op, Reg, Size, Slot};

/// Where the C library keeps the secret, from the thread pointer.
const SECRET: i32 = 40;

impl Selector<'_> {
    pub(super) fn place_canary(&mut self) {
        if self.wishes.stack_protector {
            self.origin = None;
            let (slot, secret) = (self.code.slots.push(Slot { size: 8, align: 8 }), self.secret());
            self.code.canary = Some(slot);
            self.push(Inst::effect(Op::Mov, Size::Quad, Address::new(Base::Slot(slot), 0), secret).pin(true));
        }
    }

    /// Before the function leaves.
    pub(super) fn check_canary(&mut self) {
        let Some(slot) = self.code.canary else { return };
        let (secret, [smashed, intact]) = (self.secret(), [self.new_block(), self.new_block()]);
        self.code.blocks[smashed].is_rare = true;
        self.push(Inst::effect(Op::Cmp, Size::Quad, Address::new(Base::Slot(slot), 0), secret).pin(true));
        self.branch(Cond::Ne, [smashed, intact], 0.0);
        self.start(smashed);
        self.call_runtime("__stack_chk_fail", &[], Kind::POINTER);
        self.push(Inst::bare(Op::Unreachable));
        self.finish(&[]);
        self.start(intact);
    }

    fn secret(&mut self) -> Reg {
        let secret = self.new_reg(false);
        self.push(
            Inst::unary(Op::Mov, Size::Quad, secret, Address::new(Base::ThreadPointer, SECRET)).pin(true),
        );
        secret
    }
}
