//! Unwinding. An exception is a token, of which only the outside knows more.

use passlens_ir::print::constant_to_string;
use passlens_ir::{BlockId, CallSite, Flag, InstId, Op};

use super::{Encoder, Encoding, End, Lanes, Scalar, Term, uncovered};
use crate::prove::encode::control::TOKEN_BITS;

impl Encoder<'_, '_> {
    /// What decides which exceptions a landing pad gets, and what it is told of them.
    fn clauses(&self, pad: InstId) -> String {
        let (module, func) = (self.module, self.func());
        let personality = module[func.id()].as_function().and_then(|header| header.personality);
        let constants =
            personality.into_iter().chain(func.operands(pad).iter().filter_map(|it| it.as_const()));
        constants.map(|constant| constant_to_string(module, constant)).collect::<Vec<_>>().join(", ")
    }

    /// The call throws the state's exception. No run goes on from here.
    pub(super) fn throw(&mut self, site: &CallSite, unwind: Option<BlockId>) -> Encoding<()> {
        if site.has(Flag::NoUnwind) {
            self.undefined_if(Term::TRUE);
            return Ok(());
        } else if let Some(block) = unwind {
            let pad = self.func().first_non_phi(block);
            let Op::LandingPad { cleanup } = self.func()[pad].op else { return uncovered!("funclets") };
            let is_caught =
                self.world.unknown(&self.clauses(pad), 1, &[self.state.exception]) | cleanup.into();
            self.take_edge(self.func().block_of(site.inst), block, is_caught)?;
            self.state.path &= !is_caught;
        }
        self.leave(End::Throw, Lanes::from_buf([Scalar::defined(self.state.exception)]));
        Ok(())
    }

    pub(in crate::prove::encode) fn landing_pad(&mut self, pad: InstId) -> Encoding<Lanes> {
        self.response(&self.clauses(pad), self.func()[pad].ty, self.state.exception)
    }

    pub(in crate::prove::encode) fn resume(&mut self, value: Lanes) {
        let parts: Vec<Term> =
            value.iter().flat_map(|lane| self.world.shown([lane.bits, lane.poison])).collect();
        self.state.exception = self.world.unknown("the exception that goes on", TOKEN_BITS, &parts);
        self.leave(End::Throw, Lanes::from_buf([Scalar::defined(self.state.exception)]));
    }
}
