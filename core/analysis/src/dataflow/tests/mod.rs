mod paths;
mod random;
pub(crate) mod runs;

use passlens_ir::parse::parse_module;
use passlens_ir::{BlockId, Function};

use super::*;
use crate::{Analyses, Facts};

pub(crate) fn with_facts(text: &str, check: impl FnOnce(Facts)) {
    let module = parse_module(text.as_bytes()).unwrap_or_else(|error| panic!("{error:?}\n{text}"));
    check(Facts::new(&module, module.functions().next().unwrap(), &Analyses::default()));
}

pub(crate) fn for_random_functions(check: impl Fn(Facts, &str)) {
    for text in (0..400).map(random::function) {
        with_facts(&text, |facts| check(facts, &text));
    }
}

fn solved_in<A: Dataflow>(func: &Function, analysis: &A, order: Order) -> Solution<A::Value> {
    let mut solver = Solver::new(func, analysis, order).unwrap();
    while solver.visit().unwrap().is_some() {}
    solver.solution
}

const ORDERS: [Order; 3] = [Order::ReversePostorder, Order::Postorder, Order::Text];
const CHAIN: &str = "define i8 @f(i8 %x) {\na: br label %b\nb: br label %c\nc: br label %d\nd: ret i8 %x\n}";

#[test]
fn the_order_changes_the_number_of_visits() {
    with_facts(CHAIN, |facts| {
        let liveness = live_values(facts).unwrap();
        assert_eq!(ORDERS.map(|order| solved_in(facts.func, &liveness, order).visits.len()), [7, 4, 7]);
    });
}

/// Its value grows with every block, up to one at which it fails.
struct Counter(u32);

impl Dataflow for Counter {
    type Value = u32;

    fn direction(&self) -> Direction {
        Direction::Forward
    }

    fn initial(&self) -> Result<u32, Unsolved> {
        Ok(0)
    }

    fn merge(&self, one: u32, other: &u32) -> Result<u32, Unsolved> {
        Ok(one.max(*other))
    }

    fn transfer(&self, _: BlockId, &input: &u32) -> Result<u32, Unsolved> {
        if input == self.0 { Err(Unsolved::Failed("line 3".into())) } else { Ok(input + 1) }
    }
}

#[test]
fn an_analysis_that_fails_or_never_settles_is_stopped() {
    with_facts("define void @f() {\na: br label %b\nb: br label %b\n}", |facts| {
        assert_eq!(solve(facts.func, &Counter(5)).err(), Some(Unsolved::Failed("line 3".into())));
        assert_eq!(solve(facts.func, &Counter(u32::MAX)).err(), Some(Unsolved::Unsettled(10_200)));
    });
}

#[test]
fn a_store_through_a_pointer_that_moves_kills_no_other() {
    let text = "define void @f(ptr %p, i1 %c) {
        a: br label %b
        b: %q = phi ptr [ %p, %a ], [ %r, %b ]
           store i8 1, ptr %q
           store i8 2, ptr %q
           store i8 3, ptr %p
           store i8 4, ptr %p
           %r = getelementptr i8, ptr %q, i64 1
           br label %b }";
    with_facts(text, |facts| {
        let solution = solve(facts.func, &reaching_definitions(facts).unwrap()).unwrap();
        let last = facts.func.blocks().last().unwrap();
        assert_eq!(solution.at_start(last).ones().collect::<Vec<_>>(), [0, 1, 3]);
    });
}

#[test]
fn widening_and_the_exit_test_bound_a_counter() {
    let text = "define void @f() {
        a: %i = alloca i32
           store i32 0, ptr %i
           br label %b
        b: %v = load i32, ptr %i
           %c = icmp slt i32 %v, 1000000
           br i1 %c, label %body, label %end
        body: %w = load i32, ptr %i
           %n = add i32 %w, 1
           store i32 %n, ptr %i
           br label %b
        end: ret void }";
    with_facts(text, |facts| {
        let solution = solve(facts.func, &Environment::<Intervals>::new(facts).unwrap()).unwrap();
        let counter = |block| solution.at_start(block).as_ref().unwrap().values().next().unwrap().ends();
        let ends: Vec<_> = facts.func.blocks().skip(1).map(counter).collect();
        assert_eq!(ends, [[Some(0), None], [Some(0), Some(999_999)], [Some(1_000_000), None]]);
        assert!(solution.visits.len() < 12);
    });
}
