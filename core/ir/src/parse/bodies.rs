//! The last round, which reads the bodies, on several threads where that cannot change the outcome.

use super::functions::Header;
use super::{Parsed, Parser};

impl Parser<'_> {
    pub(super) fn bodies(&mut self, functions: &mut [Header]) -> Parsed<()> {
        let done = if self.threads.are_many() { self.bodies_side_by_side(functions) } else { 0 };
        for header in &mut functions[done..] {
            if let Some(body) = self.function_body(header)? {
                self.module.set_body(body);
            }
        }
        Ok(())
    }

    /// Gives how many it has read. It stops before one that has an error, or that later ones may depend on.
    fn bodies_side_by_side(&mut self, functions: &mut [Header]) -> usize {
        let (mut read, side_effects) = (Vec::new(), self.side_effects());
        _ = self.threads.in_order(
            functions.iter().cloned(),
            || self.clone(),
            |parser, mut header| {
                let body = parser.function_body(&mut header).ok();
                body.filter(|_| parser.side_effects() == side_effects).map(|body| (header, body))
            },
            |outcome| outcome.map(|done| read.push(done)).ok_or(()),
        );
        let count = read.len();
        for (place, (header, body)) in functions.iter_mut().zip(read) {
            *place = header;
            body.into_iter().for_each(|body| self.module.set_body(body));
        }
        count
    }

    /// A body can declare an intrinsic by calling it, and can take the address of a block.
    fn side_effects(&self) -> [usize; 2] {
        [self.module.global_capacity(), self.addressed_blocks.count()]
    }
}
