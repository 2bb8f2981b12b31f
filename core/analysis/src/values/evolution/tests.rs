//! Holds scalar evolution to brute force: random loops on four bits, run on every input.

use std::fmt::Write;

use passlens_ir::{ApInt, BinOp, BlockId, ConstId, Flags, InstId, Op, Value};
use rustc_hash::FxHashMap;

use super::{Atom, Expr, Operation, ScalarEvolution};
use crate::values::tests::{Generator, STEPS, inputs, programs, run};
use crate::{Analyses, Facts};

/// A counter of four bits has repeated itself, or become poison, well before this iteration.
const ENDLESS: u64 = 20;
const LONGEST_RUN: usize = 150;

impl Generator {
    /// Mostly a constant.
    fn small(&mut self) -> String {
        if self.random.u8(..5) == 0 {
            self.value()
        } else {
            self.pick(&["1", "1", "1", "-1", "-1", "2", "-2", "3", "4", "0"]).into()
        }
    }

    fn exit_test(&mut self, counters: &[String], stay: &str, leave: &str) {
        let counter = counters[self.random.usize(..counters.len())].clone();
        let condition = if self.random.u8(..6) == 0 {
            let cast = self.pick(&["zext", "sext", "zext nneg"]);
            let (wide, bound) = (self.define(format!("{cast} i4 {counter} to i6")), self.value());
            let bound = self.define(format!("{cast} i4 {bound} to i6"));
            let predicate = self.pick(&["ult", "slt", "sle", "ne", "sgt", "uge"]);
            self.define(format!("icmp {predicate} i6 {wide}, {bound}"))
        } else {
            self.condition(counter)
        };
        let (yes, no) = if self.random.bool() { (stay, leave) } else { (leave, stay) };
        writeln!(self.text, "br i1 {condition}, label %{yes}, label %{no}").unwrap();
    }

    /// A guarded loop with two counters, which starts in the block `from` and ends in `NAME.end`.
    fn counted_loop(&mut self, name: &str, from: &str, may_nest: bool) {
        let [end, body, latch, exit] = ["end", "body", "latch", "exit"].map(|part| format!("{name}.{part}"));
        let (outside, starts) = (self.values.len(), [self.value(), self.small()]);
        self.exit_test(&starts[..1], name, &end);
        writeln!(self.text, "{name}:").unwrap();
        let mut counters = Vec::new();
        for (index, start) in starts.iter().enumerate() {
            writeln!(
                self.text,
                "%{name}{index} = phi i4 [{start}, %{from}], [%{name}{index}.next, %{latch}]"
            )
            .unwrap();
        }
        for index in 0..2 {
            let (op, step) = (self.pick(&STEPS), self.small());
            writeln!(self.text, "%{name}{index}.next = {op} i4 %{name}{index}, {step}").unwrap();
            counters.extend([format!("%{name}{index}"), format!("%{name}{index}.next")]);
            if index == 1 || self.random.bool() {
                self.values.extend(counters.clone());
            }
        }
        self.computations();
        counters.push(self.value());
        let shape = self.random.u8(..3);
        match shape {
            0 => writeln!(self.text, "br label %{body}").unwrap(),
            _ => self.exit_test(&counters, &body, &exit),
        }
        let in_header = self.values.len();
        writeln!(self.text, "{body}:").unwrap();
        self.computations();
        self.questions();
        if may_nest && self.random.u8(..4) == 0 {
            self.counted_loop("inner", &body, false);
        }
        writeln!(self.text, "br label %{latch}\n{latch}:").unwrap();
        match shape {
            1 => writeln!(self.text, "br label %{name}").unwrap(),
            _ => self.exit_test(&counters, name, &exit),
        }
        writeln!(self.text, "{exit}:").unwrap();
        self.values.truncate(in_header);
        self.computations();
        self.questions();
        self.values.truncate(outside);
        writeln!(self.text, "br label %{end}\n{end}:").unwrap();
    }

    fn questions(&mut self) {
        for _ in 0..3 {
            let (value, cast) = (self.value(), self.pick(&["zext", "sext", "zext nneg"]));
            self.define(format!("{cast} i4 {value} to i7"));
            self.comparison(value);
        }
    }

    fn function_of_loops(mut self) -> String {
        let promise = self.pick(&["", "", "mustprogress"]);
        self.begin(promise);
        self.computations();
        self.counted_loop("outer", "entry", true);
        self.text + "%returned = add i4 0, 0\nret void\n}"
    }
}

/// One moment of a run.
struct Moment<'a> {
    facts: Facts<'a>,
    get: &'a dyn Fn(Value) -> ConstId,
    iterations: &'a FxHashMap<BlockId, u64>,
}

impl Moment<'_> {
    /// `None` is poison.
    fn number(&self, value: Value) -> Option<ApInt> {
        self.facts.module.constants.as_int((self.get)(value)).cloned()
    }

    fn evaluate(&self, expr: &Expr) -> Option<ApInt> {
        let width = expr.width();
        expr.terms().iter().try_fold(ApInt::signed(width, expr.constant()), |sum, term| {
            let times = |product: ApInt, atom| Some(product.mul(&self.atom(atom, width)?));
            Some(sum.add(&term.atoms.iter().try_fold(ApInt::signed(width, term.factor), times)?))
        })
    }

    fn atom(&self, atom: &Atom, width: u32) -> Option<ApInt> {
        let iteration = atom.counter().map_or(0, |counter| self.iterations[&counter.header]);
        let (operation, operands) = match atom {
            Atom::Iteration(_) => return Some(ApInt::new(width, iteration)),
            Atom::Triangle(_) => return Some(ApInt::new(width, (0..iteration).sum())),
            Atom::Apply(operation, operands) => (*operation, operands),
            _ => return self.number(atom.value()?),
        };
        let (first, second) = (self.evaluate(&operands[0]), || self.evaluate(&operands[1]));
        Some(match (operation, operation.order()) {
            (_, Some(order)) => {
                if order.holds(first.as_ref()?, &second()?) {
                    first?
                } else {
                    second()?
                }
            }
            (Operation::Freeze, _) => first.unwrap_or(ApInt::new(width, 5)),
            (Operation::Mul, _) => first?.mul(&second()?),
            (Operation::UDiv, _) => second().and_then(|divisor| first.as_ref()?.udiv(&divisor)).or(first)?,
            (Operation::SExt, _) => first?.resize_signed(width),
            _ => first?.resize_unsigned(width),
        })
    }

    fn count(&self, expr: &Expr) -> Option<u64> {
        self.evaluate(&self.facts.with_steps_frozen(expr))?.to_u64()
    }
}

/// What the analysis says of one instruction. Each is false if the moment contradicts it.
type Claim = (&'static str, Box<dyn Fn(&Moment) -> bool>);

fn read(number: &ApInt, signed: bool) -> i64 {
    if signed { number.to_i64().unwrap() } else { number.to_u64().unwrap() as i64 }
}

fn claims_of_value(evolution: &ScalarEvolution, inst: InstId, claims: &mut Vec<Claim>) {
    let (facts, func) = (evolution.facts, evolution.facts.func);
    let Some(expr) = evolution.of(inst.into()).map(|expr| facts.with_steps_frozen(&expr)) else { return };
    claims.push((
        "expression",
        Box::new(move |now| now.number(inst.into()).is_none_or(|own| now.evaluate(&expr) == Some(own))),
    ));
    let id = evolution.loops.innermost(func.block_of(inst));
    for (signed, flag) in [(false, Flags::NUW), (true, Flags::NSW)] {
        if let Some(found) =
            id.and_then(|id| evolution.recurrence(inst.into(), id)).filter(|found| found.flags.contains(flag))
        {
            let header = evolution.loops.header(id.unwrap());
            claims.push((
                "recurrence flag",
                Box::new(move |now| {
                    let parts = now
                        .number(inst.into())
                        .zip(now.evaluate(&found.start))
                        .zip(now.evaluate(&found.step));
                    parts.is_none_or(|((own, start), step)| {
                        read(&own, signed)
                            == read(&start, signed) + read(&step, signed) * now.iterations[&header] as i64
                    })
                }),
            ));
        }
        if let (Op::Binary(op), &[a, b]) = (func[inst].op, func.operands(inst))
            && evolution.never_wraps(op, [a, b], signed, inst).is_some()
        {
            claims.push((
                "no wrap",
                Box::new(move |now| {
                    now.number(a).zip(now.number(b)).is_none_or(|(a, b)| {
                        let (x, y) = (read(&a, signed), read(&b, signed));
                        let result = match op {
                            BinOp::Add => x + y,
                            BinOp::Sub => x - y,
                            _ => x * y,
                        };
                        read(&ApInt::signed(a.width(), result), signed) == result
                    })
                }),
            ));
        }
    }
    if let (Op::ICmp(predicate), &[a, b]) = (func[inst].op, func.operands(inst))
        && let Some(proof) = evolution.compare(predicate, a, b, inst)
    {
        claims.push((
            "comparison",
            Box::new(move |now| now.number(inst.into()).is_none_or(|own| own.is_one() == proof.outcome)),
        ));
    }
}

fn claims_of_loop(evolution: &ScalarEvolution, inst: InstId, claims: &mut Vec<Claim>) {
    let (func, loops) = (evolution.facts.func, evolution.loops());
    let Some(id) = loops.innermost(func.block_of(inst)) else { return };
    let (header, trips) = (loops.header(id), evolution.trips(id));
    if let (true, Some(most), Some(constant)) =
        (func.first_inst(header) == Some(inst), trips.most.clone(), evolution.most_back_edges(id))
    {
        claims.push((
            "bound",
            Box::new(move |now| {
                now.count(&most).is_none_or(|most| now.iterations[&header] <= most.min(constant))
            }),
        ));
    }
    if let Some(exit) = trips.exits.iter().find(|exit| exit.branch == inst) {
        let (condition, leaves_if, multiple) = (
            func.operands(inst)[0],
            loops.contains(id, func.named_blocks(inst)[1]),
            evolution.trip_multiple(id),
        );
        for count in [exit.exact.clone(), trips.exact.clone()].into_iter().flatten() {
            claims.push((
                "count",
                Box::new(move |now| {
                    let taken = now.iterations[&header];
                    now.number(condition).is_none_or(|truth| truth.is_one() != leaves_if)
                        || now.count(&count) == Some(taken) && (taken + 1) % multiple == 0
                }),
            ));
        }
    }
}

#[test]
fn no_run_contradicts_an_evolution() {
    let mut made: FxHashMap<&str, usize> = FxHashMap::default();
    for generator in programs(600) {
        let text = generator.function_of_loops();
        let module = passlens_ir::parse::parse_module(text.as_bytes())
            .unwrap_or_else(|error| panic!("{error}\n{text}"));
        let (func, analyses) = (module.functions().next().unwrap(), Analyses::default());
        let facts = Facts::new(&module, func, &analyses);
        let (evolution, names) =
            (facts.scalar_evolution(), passlens_ir::print::FunctionPrinter::new(&module, func));
        let mut claims: FxHashMap<InstId, Vec<Claim>> = FxHashMap::default();
        // The order of the questions must not matter.
        let mut insts: Vec<InstId> = func.all_insts().collect();
        fastrand::Rng::with_seed(text.len() as u64).shuffle(&mut insts);
        for inst in insts {
            claims_of_value(&evolution, inst, claims.entry(inst).or_default());
            claims_of_loop(&evolution, inst, claims.entry(inst).or_default());
            claims[&inst].iter().for_each(|(kind, _)| *made.entry(kind).or_default() += 1);
        }
        let last = func.all_insts().filter(|&inst| matches!(func[inst].op, Op::Binary(_))).last();
        for args in inputs(facts) {
            let (mut iterations, mut previous, mut broken) = (FxHashMap::default(), None, None);
            let has_ended = run(facts, args, LONGEST_RUN, |inst, result, get| {
                let block = func.block_of(inst);
                if let Some(id) =
                    evolution.loops.with_header(block).filter(|_| func.first_inst(block) == Some(inst))
                {
                    let is_again = previous
                        .is_some_and(|previous| evolution.loops.contains(id, func.block_of(previous)));
                    iterations.insert(block, if is_again { iterations[&block] + 1 } else { 0 });
                }
                let get = |value| if value == inst.into() { result } else { get(value) };
                let now = Moment { facts, get: &get, iterations: &iterations };
                broken =
                    broken.or_else(|| Some((claims[&inst].iter().find(|(_, holds)| !holds(&now))?.0, inst)));
                previous = Some(inst);
            });
            // Anything may be said of a run that is undefined.
            let is_endless = !has_ended
                && iterations.values().any(|&count| count > ENDLESS)
                && !text.contains("mustprogress");
            if let Some((kind, inst)) = broken.filter(|_| previous == last || is_endless) {
                panic!("{kind} at {} for {args:?}\n{text}", names.inst(inst));
            }
        }
    }
    assert!(made.len() == 6 && made.values().all(|&count| count > 200), "{made:?}");
}
