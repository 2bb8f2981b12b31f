//! Branches, switches and counted loops.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::{Generator, Int, Phis, wrapped};

impl Generator {
    pub fn statements(&mut self, count: Range<u32>) {
        let compound = if self.depth > 0 { self.style.compound } else { &[] };
        let weighted = self.style.simple.iter().chain(compound);
        let choices: Vec<_> = weighted.flat_map(|&(weight, write)| (0..weight).map(move |_| write)).collect();
        for _ in 0..self.rng.u32(count) {
            self.pick(&choices)(self);
        }
    }

    /// Takes the values from `first` on out of the pool, and mixes most of them. The others stay free to be
    /// folded into their one user.
    pub fn hash(&mut self, first: usize) -> String {
        let mut hash = String::from("1");
        for Int { name, bits } in self.pool.split_off(first) {
            if self.style.phis == Phis::Everything && !self.one_in(4) {
                let wide = self.resized(name, bits, 128);
                let upper = value!(self, "lshr i128 {wide}, 64");
                for half in [wide, upper] {
                    let word = value!(self, "trunc i128 {half} to i64");
                    hash = self.mixed(64, &hash, &word);
                }
            }
        }
        hash
    }

    /// Writes one level deeper, and gives the hash of the values that are computed there.
    fn nested(&mut self, write: impl FnOnce(&mut Self)) -> String {
        let first = self.pool.len();
        self.depth -= 1;
        write(self);
        self.depth += 1;
        self.hash(first)
    }

    pub fn early_exit(&mut self) {
        if !self.exits.is_empty() {
            let (condition, target, rest) =
                (self.condition(), self.pick(&self.exits.clone()), self.fresh("rest"));
            emit!(self, "br i1 {condition}, label %{target}, label %{rest}");
            self.start(&rest);
        }
    }

    pub fn branch(&mut self) {
        let (condition, [yes, no, join]) =
            (self.condition(), ["then", "else", "join"].map(|it| self.fresh(it)));
        let weights = self.pick(&["", ", !prof !{!\"branch_weights\", i32 1, i32 1000}"]);
        emit!(self, "br i1 {condition}, label %{yes}, label %{no}{weights}");
        self.arms(&[yes, no], &join);
    }

    /// The cases and the value lie close to one base, so that some of them match.
    pub fn switch(&mut self) {
        let arms: Vec<String> = (0..self.rng.u32(2..6)).map(|_| self.fresh("arm")).collect();
        let (bits, join, any) = (self.width(), self.fresh("join"), self.int(4));
        let (base, step, near) = (self.constant(bits), self.pick(&[1, 1, 3, 50]), self.resized(any, 4, bits));
        let scaled = value!(self, "mul i{bits} {near}, {}", wrapped(step, bits));
        let value = value!(self, "add i{bits} {scaled}, {base}");
        let case = |generator: &mut Self| wrapped(base.wrapping_add(step * generator.rng.i128(-8..12)), bits);
        let cases: BTreeSet<i128> = (0..self.rng.u32(..16)).map(|_| case(self)).collect();
        let cases: String =
            cases.iter().map(|case| format!("i{bits} {case}, label %{} ", self.pick(&arms))).collect();
        let default = if self.style.phis != Phis::Everything && self.rng.bool() { &join } else { &arms[0] };
        emit!(self, "switch i{bits} {value}, label %{default} [{cases}]");
        self.arms(&arms, &join);
    }

    /// Half the time they have statements in common, and some fall through to the next.
    fn arms(&mut self, arms: &[String], join: &str) {
        let (common, mut incoming) = (self.rng.bool().then(|| self.rng.u64(..)), Vec::new());
        for (position, arm) in arms.iter().enumerate() {
            self.start(arm);
            let hash = self.nested(|generator| {
                let Some(seed) = common else { return generator.statements(generator.style.body.clone()) };
                let first = generator.pool.len();
                generator.statements(0..2);
                let own = generator.pool.split_off(first);
                generator.repeatably(seed, |generator| generator.statements(1..3));
                generator.pool.extend(own);
                generator.statements(0..3);
            });
            let next = arms.get(position + 1).filter(|_| self.one_in(6));
            if next.is_none() && self.style.phis == Phis::Everything {
                incoming.push(format!("[{}, %{}]", value!(self, "add i64 {hash}, {position}"), self.block));
            }
            emit!(self, "br label %{}", next.map_or(join, |next| next));
        }
        self.start(join);
        if !incoming.is_empty() {
            let result = value!(self, "phi i64 {}", incoming.join(", "));
            self.keep(result, 64);
        }
    }

    /// It tests its counter at the top or at the bottom. Two values that it carries trade places in each round.
    pub fn counted_loop(&mut self) {
        let [header, body, latch, exit, counter, next, x, y, mixed] =
            ["header", "body", "latch", "exit", "%i", "%next", "%x.", "%y", "%mixed"]
                .map(|it| self.fresh(it));
        let (bound, at_top, phis) = ((self.style.bound)(self), self.rng.bool(), self.style.phis);
        let (slot, carried) = (
            format!("%counter{}", self.depth),
            (phis == Phis::Everything).then(|| [64; 2].map(|it| self.int(it))),
        );
        if phis == Phis::Nothing {
            emit!(self, "store i32 0, ptr {slot}");
        }
        let before = self.block.clone();
        self.jump(&header, &header);
        match phis {
            Phis::Nothing => emit!(self, "{counter} = load i32, ptr {slot}"),
            _ => emit!(self, "{counter} = phi i32 [0, %{before}], [{next}, %{latch}]"),
        }
        if let Some([first, second]) = &carried {
            emit!(self, "{x} = phi i64 [{first}, %{before}], [{y}, %{latch}]");
            emit!(self, "{y} = phi i64 [{second}, %{before}], [{mixed}, %{latch}]");
        }
        let test = |generator: &mut Self, tested: &str, target: &str| {
            let more = value!(generator, "icmp slt i32 {tested}, {bound}");
            emit!(generator, "br i1 {more}, label %{target}, label %{exit}");
        };
        let hash = self.nested(|generator| {
            generator.keep(counter.clone(), 32);
            carried.iter().for_each(|_| generator.keep(x.clone(), 64));
            generator.counters.push(counter.clone());
            if at_top {
                let depth = std::mem::take(&mut generator.depth);
                generator.statements(0..3);
                generator.depth = depth;
                test(generator, &counter, &body);
                generator.start(&body);
            }
            generator.exits.extend([latch.clone(), exit.clone()]);
            generator.statements(1..generator.style.body.end.max(5));
            generator.exits.truncate(generator.exits.len() - 2);
            generator.counters.pop();
        });
        self.jump(&latch, &latch);
        let count = if phis == Phis::Nothing { value!(self, "load i32, ptr {slot}") } else { counter };
        emit!(self, "{next} = add nsw i32 {count}, 1");
        match phis {
            Phis::Nothing => emit!(self, "store i32 {next}, ptr {slot}"),
            Phis::Counters => {}
            Phis::Everything => emit!(self, "{mixed} = xor i64 {x}, {hash}"),
        }
        if at_top {
            emit!(self, "br label %{header}")
        } else {
            test(self, &next, &header)
        }
        self.start(&exit);
        if carried.is_some() {
            let result = value!(self, "sub i64 {}, {y}", if at_top { x } else { mixed });
            self.keep(result, 64);
        }
    }
}
