//! The passes under the checker, and the answers that the Run tab is drawn from.

use std::collections::BTreeSet;
use std::rc::Rc;

use passlens_check::{self as check, Options, changed_functions, check_change};
use passlens_views::run::*;
use passlens_views::{After, Document, Item, Place, Side};

use crate::Session;

const PIPELINES: [&str; 3] = [
    "mem2reg,licm,gvn-hoist,sink-invariant-load",
    "mem2reg,sink-invariant-load,gvn-hoist,loop-rotate,licm,dse,gvn",
    "default",
];

/// `RANDOM_LOOPS=1000..5000` tries other seeds.
fn seeds() -> std::ops::Range<u64> {
    let text = std::env::var("RANDOM_LOOPS").unwrap_or("0..150".into());
    let (first, end) = text.split_once("..").expect("RANDOM_LOOPS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn no_pass_breaks_a_random_loop() {
    let (mut decided, mut steps, mut active) = (0, 0, BTreeSet::new());
    for seed in seeds() {
        let (ir, passes) = (passlens_generator::effects(seed), PIPELINES[(seed % 3) as usize]);
        let session = Session::new(Document::new(&ir, passes).input)
            .unwrap_or_else(|problem| panic!("{problem}\n{ir}"));
        let after = |step| {
            session.module_after(step).unwrap_or_else(|problem| panic!("seed {seed}: {problem}\n{ir}"))
        };
        let modules: Vec<_> = (0..=session.last_step()).map(after).collect();
        for (index, pair) in modules.windows(2).enumerate() {
            let pass = session.pipeline.name(index + 1);
            for function in changed_functions(&pair[0], &pair[1]) {
                let options = Options { seed, runs: 130, steps: 100_000, budget: 0, alive2: false };
                match check_change(&pair[0], &pair[1], function, options) {
                    check::Verdict::Counterexample(example) => {
                        let before = passlens_ir::print::module_to_string(&pair[0]);
                        panic!(
                            "seed {seed}, {pass}: {} at {:?}\n{}\n{before}",
                            example.difference, example.site, example.input
                        )
                    }
                    verdict => decided += u32::from(matches!(verdict, check::Verdict::NoneFound { .. })),
                }
                steps += 1;
                active.insert(pass.to_owned());
            }
        }
    }
    assert!(decided * 10 >= steps * 8, "only {decided} of {steps} steps were decided");
    assert!(
        active.is_superset(&["licm", "gvn-hoist", "sink-invariant-load"].map(String::from).into()),
        "{active:?}"
    );
}

const SUM: &str = "
define i32 @sum(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v = load i32, ptr %p
  %next = add i32 %i, %v
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %next
}";

fn hoisted() -> (Session, OutcomesQuery) {
    let run = OutcomesQuery { place: Place::new("sum", 1), input: "i32 [1]\n1000".into() };
    (Session::new(Document::new(SUM, "licm").input).unwrap(), run)
}

#[test]
fn a_hoisted_load_runs_once() {
    let (session, run) = hoisted();
    let Outcomes { sides, verdict, .. } = session.ask(run).unwrap();
    assert_eq!((sides.before.loads, sides.after.loads, &*sides.after.ending), (1000, 1, "returns 1000"));
    assert!(matches!(verdict, Verdict::NoneFound { .. }));
}

#[test]
fn a_sample_runs_to_its_end_or_says_that_none_does() {
    let sampled = |body: &str| {
        let session =
            Session::new(Document::new(&format!("define i64 @f(ptr %p) {{\n{body}\n}}"), "dce").input)
                .unwrap();
        let Sample { input, tried_in_vain, .. } =
            session.ask(SampleQuery { place: Place::new("f", 1), round: 0 }).unwrap();
        let outcomes = session.ask(OutcomesQuery { place: Place::new("f", 1), input }).unwrap();
        (outcomes.sides.before.is_defined, tried_in_vain > 0)
    };
    let needs_zeros = "%all = load <16 x i64>, ptr %p, align 8\n%any = call i64 @llvm.vector.reduce.or(<16 x i64> %all)\n\
        %empty = icmp eq i64 %any, 0\nbr i1 %empty, label %done, label %broken\nbroken:\nunreachable\ndone:\nret i64 0";
    assert_eq!(sampled(needs_zeros), (true, false));
    assert_eq!(sampled("unreachable"), (false, true));
}

#[test]
fn an_endless_run_stops_at_the_budget() {
    let (session, run) = hoisted();
    let input = "i32 [1]\n2000000".into();
    assert_eq!(session.ask(OutcomesQuery { input, ..run }).unwrap().sides.before.instructions, STEP_BUDGET);
}

#[test]
fn a_moment_has_the_values_and_counts_so_far() {
    let (session, run) = hoisted();
    let at = |at| {
        session
            .ask(MomentQuery { run: run.clone(), side: Side::Before, at, metadata: false, values: 24 })
            .unwrap()
    };
    let row = |moment: &Moment, start: &str| {
        moment.rows.iter().find(|row| row.line.text.trim().starts_with(start)).cloned().unwrap()
    };
    let (early, last) = (at(Some(7)), at(None));
    assert_eq!(early.current, Some(row(&early, "%more").line.item));
    assert_eq!((row(&early, "%next").count, row(&early, "%next").value), (Some(2), Some("2".into())));
    assert_eq!((last.current, row(&last, "%next").value), (None::<Item>, Some("1000".into())));
}

#[test]
fn the_users_version_takes_the_place_of_the_after_side() {
    let (session, OutcomesQuery { place, .. }) = hoisted();
    let text = session.ask(AfterTextQuery { place: place.clone() }).unwrap();
    let verdict = |text: &str| {
        session.ask(VerdictQuery {
            place: Place { after: After::Written(Rc::from(text)), ..place.clone() },
            typed: None,
        })
    };
    assert!(matches!(verdict(&text), Ok(Verdict::NoneFound { .. })));
    assert!(matches!(verdict(&text.replace("slt", "sle")), Ok(Verdict::Counterexample(_))));
    assert_eq!(verdict("").unwrap_err().message, "Your version does not define @sum.");
}

#[test]
fn a_typed_input_that_tells_the_sides_apart_is_a_counterexample() {
    let function = |body: &str| format!("define i64 @f(i64 noundef %x) {{\n{body}\n}}");
    let session = Session::new(Document::new(&function("ret i64 0"), "").input).unwrap();
    // No test guesses the one number whose product is 1, and the prover does not cover `x86_fp80`.
    let rare = function(
        "%wide = uitofp i64 %x to x86_fp80\n%y = mul i64 %x, 6364136223846793005\n\
         %is = icmp eq i64 %y, 1\n%r = zext i1 %is to i64\nret i64 %r",
    );
    let place = Place { after: After::Written(rare.into()), ..Place::new("f", 0) };
    let is_refuted = |typed: Option<&str>| {
        session
            .ask(VerdictQuery { place: place.clone(), typed: typed.map(Into::into) })
            .unwrap()
            .counterexample()
            .is_some()
    };
    assert_eq!([None, Some("-4568919932995229531"), Some("1")].map(is_refuted), [false, true, true]);
}

#[test]
fn the_users_function_alone_is_run_with_the_callees_of_the_module() {
    let ir = "@g = global i32 2\ndefine i32 @get() {\n%v = load i32, ptr @g\nret i32 %v\n}\n\
              define i32 @f() {\n%a = call i32 @get()\n%b = add i32 %a, %a\nret i32 %b\n}";
    let session = Session::new(Document::new(ir, "dce").input).unwrap();
    let is_refuted = |body: &str| {
        let after = After::Written(format!("define i32 @f() {{\n{body}\nret i32 %b\n}}").into());
        let verdict =
            session.ask(VerdictQuery { place: Place { after, ..Place::new("f", 1) }, typed: None }).unwrap();
        assert!(!matches!(verdict, Verdict::Inconclusive { .. }), "{verdict}");
        verdict.counterexample().is_some()
    };
    assert!(!is_refuted("%a = load i32, ptr @g\n%b = shl i32 %a, 1"));
    assert!(is_refuted("%a = call i32 @get()\n%b = shl i32 %a, 2"));
}

fn sampled(ir: &str, function: &str) -> (String, Outcome) {
    let (session, place) = (Session::new(Document::new(ir, "").input).unwrap(), Place::new(function, 0));
    let input = session.ask(SampleQuery { place: place.clone(), round: 0 }).unwrap().input;
    (input.clone(), session.ask(OutcomesQuery { place, input }).unwrap().sides.before)
}

#[test]
fn a_generated_input_is_long_enough_for_the_loop() {
    for (count, stride) in [(10, 1), (100, 1), (500, 1), (64, 64), (10_000, 1)] {
        let ir = format!(
            "define void @f(ptr %a) {{\nentry:\nbr label %loop\nloop:\n%i = phi i64 [0, %entry], [%next, %loop]
             %at = getelementptr [{stride} x i32], ptr %a, i64 %i\n%v = load i32, ptr %at\n%next = add i64 %i, 1
             %done = icmp eq i64 %next, {count}\nbr i1 %done, label %exit, label %loop\nexit:\nret void\n}}"
        );
        let (_, outcome) = sampled(&ir, "f");
        assert_eq!((&*outcome.ending, outcome.loads), ("returns", count));
    }
}

#[test]
fn only_a_function_is_run_against_invented_callees() {
    let ir = |name| {
        format!("declare i32 @getchar()\ndefine i32 @{name}() {{\n%c = call i32 @getchar()\nret i32 %c\n}}")
    };
    let (input, program) = sampled(&ir("main"), "main");
    assert_eq!((&*input, &*program.ending, program.invented), ("stdin = \"\"\n", "returns -1", None));
    assert_eq!(sampled(&ir("f"), "f").1.invented.unwrap(), "what @getchar does is invented, not computed");
}
