//! Holds the analysis to brute force: random functions on four bits, run on every input.

use std::fmt::Write;

use fastrand::Rng;
use passlens_ir::{ConstId, ConstKind, Function, InstId, Op, Value};
use rustc_hash::FxHashMap;

use crate::{Analyses, Facts, Loops};

const PREDICATES: [&str; 10] = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
pub(super) const STEPS: [&str; 7] = ["add", "add nsw", "add nuw", "sub", "sub nsw", "sub nuw", "or disjoint"];
const OTHERS: [&str; 17] = [
    "mul",
    "mul nsw",
    "mul nuw",
    "shl",
    "shl nsw",
    "shl nuw",
    "lshr",
    "ashr",
    "and",
    "or",
    "xor",
    "udiv",
    "sdiv",
    "urem",
    "srem",
    "ashr exact",
    "sdiv exact",
];
/// The loop has a single phi of four bits, so a run that is longer never ends.
const LONGEST_LOOP: usize = 40;

pub(super) struct Generator {
    pub random: Rng,
    pub text: String,
    /// Those that are available.
    pub values: Vec<String>,
    count: usize,
}

impl Generator {
    pub fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    pub fn value(&mut self) -> String {
        self.values[self.random.usize(..self.values.len())].clone()
    }

    /// `first` and a value or a constant, in either order.
    fn operands(&mut self, first: String) -> [String; 2] {
        let mut operands =
            [first, if self.random.bool() { self.value() } else { self.random.i8(-8..8).to_string() }];
        operands.rotate_left(usize::from(self.random.u8(..4) == 0));
        operands
    }

    pub fn define(&mut self, definition: String) -> String {
        self.count += 1;
        writeln!(self.text, "%v{} = {definition}", self.count).unwrap();
        format!("%v{}", self.count)
    }

    pub fn comparison(&mut self, first: String) -> String {
        let (predicate, [a, b]) = (self.pick(&PREDICATES), self.operands(first));
        self.define(format!("icmp {predicate} i4 {a}, {b}"))
    }

    pub fn condition(&mut self, first: String) -> String {
        let (other, a) = (self.value(), self.comparison(first));
        let b = self.comparison(other);
        match self.random.u8(..8) {
            0 => self.define(format!("and i1 {a}, {b}")),
            1 => self.define(format!("select i1 {a}, i1 true, i1 {b}")),
            2 => self.define(format!("xor i1 true, {a}")),
            _ => a,
        }
    }

    pub fn computations(&mut self) {
        for _ in 0..self.random.u8(1..4) {
            let first = self.value();
            let [a, b] = self.operands(first.clone());
            let definition = match self.random.u8(..12) {
                0..4 => format!("{} i4 {a}, {b}", self.pick(&STEPS)),
                4..8 => format!("{} i4 {a}, {b}", self.pick(&OTHERS)),
                8 => format!(
                    "call i4 @llvm.{}.i4(i4 {a}, i4 {b})",
                    self.pick(&["umin", "umax", "smin", "smax"])
                ),
                9 => format!("select i1 {}, i4 {a}, i4 {b}", self.comparison(first)),
                10 => format!("call i4 @llvm.abs.i4(i4 {first}, i1 {})", self.random.bool()),
                _ => {
                    let flag = self.pick(&["", "nuw", "nsw"]);
                    let narrow = self.define(format!("trunc {flag} i4 {first} to i3"));
                    format!("{} i3 {narrow} to i4", self.pick(&["zext", "zext nneg", "sext"]))
                }
            };
            let result = self.define(definition);
            self.values.push(result);
        }
    }

    pub fn begin(&mut self, attributes: &str) {
        let (start, len) = (self.random.i8(-8..8), self.random.i8(1..16));
        let end = (start + len + 8).rem_euclid(16) - 8;
        writeln!(self.text, "define void @f(i4 range(i4 {start}, {end}) %a, i4 %b) {attributes} {{\nentry:")
            .unwrap();
    }

    /// A diamond, and then a loop.
    fn function(mut self) -> String {
        self.begin("");
        self.computations();
        let tested = self.value();
        let (test, above) = (self.condition(tested), self.values.len());
        writeln!(self.text, "br i1 {test}, label %arm, label %join\narm:").unwrap();
        self.computations();
        let from_arm = self.value();
        self.condition(from_arm.clone());
        self.values.truncate(above);
        let from_entry = self.value();
        writeln!(self.text, "br label %join\njoin:\n%j = phi i4 [{from_arm}, %arm], [{from_entry}, %entry]")
            .unwrap();
        self.values.push("%j".into());
        let tested = self.value();
        let (guard, [first, _]) = (self.condition(tested.clone()), self.operands(tested));
        writeln!(
            self.text,
            "br i1 {guard}, label %loop, label %exit\nloop:\n%i = phi i4 [{first}, %join], [%next, %loop]"
        )
        .unwrap();
        let (op, [a, b]) = (self.pick(&STEPS), self.operands("%i".into()));
        writeln!(self.text, "%next = {op} i4 {a}, {b}").unwrap();
        self.values.extend(["%i".into(), "%next".into()]);
        self.computations();
        let counter = self.pick(&["%i", "%next"]);
        let (again, targets) =
            (self.condition(counter.into()), self.pick(&["%loop, label %exit", "%exit, label %loop"]));
        self.text + &format!("br i1 {again}, label {targets}\nexit:\nret void\n}}")
    }
}

/// Runs the function, and shows `visit` each instruction's result. Tells whether the run ended,
/// which one that is undefined may.
pub(super) fn run(
    facts: Facts,
    args: [i64; 2],
    most_blocks: usize,
    mut visit: impl FnMut(InstId, ConstId, &dyn Fn(Value) -> ConstId),
) -> bool {
    let (func, constants) = (facts.func, &facts.module.constants);
    let mut state: FxHashMap<Value, ConstId> = func
        .args()
        .zip(args)
        .map(|(arg, number)| (arg.into(), constants.int(func[arg].ty, number)))
        .collect();
    let (mut from, mut block) = (func.entry(), func.entry());
    for _ in 0..most_blocks {
        for inst in func.insts(block) {
            let get = |value: Value| value.as_const().unwrap_or_else(|| state[&value]);
            let result = match func[inst].op {
                Op::Phi => func.incoming_from(inst, from).map(get),
                Op::Br | Op::Ret => continue,
                Op::CondBr => Some(get(func.operands(inst)[0])),
                _ => facts
                    .fold(inst, &func.operands(inst).iter().map(|&operand| get(operand)).collect::<Vec<_>>()),
            };
            let Some(result) = result else { return true };
            visit(inst, result, &get);
            state.insert(inst.into(), result);
        }
        let branch = func.terminator(block);
        let edge = match func[branch].op {
            Op::Br => 0,
            Op::CondBr if let Some(truth) = constants.as_int(state[&branch.into()]) => {
                usize::from(truth.is_zero())
            }
            _ => return true,
        };
        (from, block) = (block, func.named_blocks(branch)[edge]);
    }
    false
}

pub(super) fn programs(usual: u64) -> impl Iterator<Item = Generator> {
    (0..std::env::var("PROGRAMS").map_or(usual, |count| count.parse().unwrap())).map(|seed| {
        let values = vec!["%a".into(), "%b".into()];
        Generator { random: Rng::with_seed(seed), text: String::new(), values, count: 0 }
    })
}

pub(super) fn inputs(facts: Facts) -> impl Iterator<Item = [i64; 2]> {
    let (start, end) = facts.attrs().param(0).range().unwrap();
    let (start, len) = (start.to_i64().unwrap(), end.sub(start).to_i64().unwrap().rem_euclid(16));
    (start..start + len).flat_map(|a| (0..16).map(move |b| [a, b]))
}

#[test]
fn no_run_contradicts_what_is_known() {
    let (mut simplified, mut finite) = (0, 0);
    for generator in programs(1500) {
        let text = generator.function();
        let module = passlens_ir::parse::parse_module(text.as_bytes())
            .unwrap_or_else(|error| panic!("{error}\n{text}"));
        let (func, analyses): (&Function, _) = (module.functions().next().unwrap(), Analyses::default());
        let (facts, constants) = (Facts::new(&module, func, &analyses), &module.constants);
        let claims_at = |inst: InstId| {
            let operands = func.operands(inst).iter().filter(|_| !func[inst].op.is_phi());
            let known: Vec<_> =
                operands.filter_map(|&value| Some((value, facts.values_at(inst).known(value)?))).collect();
            let truth =
                (func[inst].op == Op::CondBr).then(|| facts.values_at(inst).truth(func.operands(inst)[0]));
            let replacement = truth.flatten().map(|truth| constants.bool(truth).into());
            (inst, (known, replacement.or(facts.simplify(inst).map(|(value, _)| value))))
        };
        let claims: FxHashMap<_, _> = func.all_insts().map(claims_at).collect();
        let loops = facts.get::<Loops>();
        let ends = facts.loop_ends(&loops, loops.inner_first()[0]);
        simplified += claims.values().filter(|(_, replacement)| replacement.is_some()).count();
        finite += usize::from(ends);
        for args in inputs(facts) {
            let has_ended = run(facts, args, LONGEST_LOOP, |inst, result, get| {
                let (known, replacement) = &claims[&inst];
                for (value, known) in known {
                    let number = constants.as_int(get(*value)).and_then(|number| number.to_i64());
                    assert!(
                        number.is_none_or(|number| known.may_be(number)),
                        "{inst:?} {args:?} {known:?}\n{text}"
                    );
                }
                let is_poison = constants[result].kind == ConstKind::Poison;
                assert!(
                    is_poison || replacement.is_none_or(|value| get(value) == result),
                    "{inst:?} {args:?}\n{text}"
                );
            });
            assert!(has_ended || !ends, "{args:?}\n{text}");
        }
    }
    assert!(simplified > 1500 && finite > 300, "only {simplified} simplifications and {finite} finite loops");
}
