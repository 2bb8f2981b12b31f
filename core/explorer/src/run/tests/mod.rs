//! The passes under the checker, and the answers that the Run tab is drawn from.

mod random_loops;

use std::collections::BTreeSet;
use std::rc::Rc;

use passlens_check::{self as check, Options, changed_functions, check_change};
use passlens_views::run::*;
use passlens_views::{Document, Item, Place, Side};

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
        let (ir, passes) = (random_loops::module(seed), PIPELINES[(seed % 3) as usize]);
        let session = Session::new(Document::new(&ir, passes).input)
            .unwrap_or_else(|problem| panic!("{problem}\n{ir}"));
        assert_eq!(session.halt, None, "seed {seed}\n{ir}");
        for (index, pair) in session.modules().windows(2).enumerate() {
            let pass = session.step_name(index + 1);
            for function in changed_functions(&pair[0], &pair[1]) {
                let options = Options { seed, runs: 130, steps: 100_000, alive2: false };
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
    let subject = Subject { place: Place { function: "sum".into(), step: 1, decision: None }, edited: None };
    (
        Session::new(Document::new(SUM, "licm").input).unwrap(),
        OutcomesQuery { subject, input: "i32 [1]\n1000".into() },
    )
}

#[test]
fn a_hoisted_load_runs_once() {
    let (session, run) = hoisted();
    let Outcomes { sides, verdict, .. } = session.ask(run).unwrap();
    assert_eq!((sides.before.loads, sides.after.loads, &*sides.after.ending), (1000, 1, "returns 1000"));
    assert!(matches!(verdict, Verdict::NoneFound { .. }));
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
    let at =
        |at| session.ask(MomentQuery { run: run.clone(), side: Side::Before, at, metadata: false }).unwrap();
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
    let (session, OutcomesQuery { subject, .. }) = hoisted();
    let text = session.ask(AfterTextQuery { place: subject.place.clone() }).unwrap();
    let verdict = |text: &str| {
        session.ask(VerdictQuery { subject: Subject { edited: Some(Rc::from(text)), ..subject.clone() } })
    };
    assert!(matches!(verdict(&text), Ok(Verdict::NoneFound { .. })));
    assert!(matches!(verdict(&text.replace("slt", "sle")), Ok(Verdict::Counterexample(_))));
    assert_eq!(verdict("").unwrap_err().message, "Your version does not define @sum.");
}
