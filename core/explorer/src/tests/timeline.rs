//! Working on one function gives what working on all would, and work is not done twice.

use std::cell::RefCell;
use std::rc::Rc;

use passlens_ir::print::FunctionPrinter;
use passlens_passes::DEFAULT_PIPELINE;
use passlens_views::overview::OverviewQuery;
use passlens_views::protocol::Activity;
use passlens_views::run::{Verdict, VerdictQuery};
use passlens_views::why::Decision;

use super::*;
use crate::why;

/// `@f` reaches `@leaf` only through a constant table, and `@far` only through a variable.
const PROGRAM: &str = "@table = constant [1 x ptr] [ptr @leaf]
@hook = global ptr @far
define internal i32 @leaf(i32 %n) {
  %slot = alloca i32
  store i32 %n, ptr %slot
  %v = load i32, ptr %slot
  ret i32 %v
}
define i32 @far(i32 %n) {
  %dead = add i32 %n, 1
  ret i32 %n
}
define i32 @odd(i32 %n) {
  %r = call i32 @f(i32 %n)
  ret i32 %r
}
define i32 @f(i32 %n) {
  %known = load ptr, ptr @table
  %a = call i32 %known(i32 %n)
  %unknown = load ptr, ptr @hook
  %b = call i32 %unknown(i32 %a)
  %c = call i32 @odd(i32 %b)
  ret i32 %c
}
define void @idle() nounwind {
  call void asm sideeffect \"\", \"\"()
  ret void
}
";

#[test]
fn links_know_what_default_stands_for() {
    assert_eq!(passlens_views::pipeline::DEFAULT, DEFAULT_PIPELINE.join(","));
}

#[test]
fn a_timeline_holds_what_the_whole_module_would() {
    for ir in [PROGRAM, include_str!("../../../../e2e/inputs/nest.ll")] {
        let session = session(ir, "default,function-attrs,inline,gvn");
        let modules: Vec<_> =
            (0..=session.last_step()).map(|step| session.module_after(step).unwrap()).collect();
        for function in session.module().functions().map(|func| func.id()) {
            let timeline = session.timeline(&session.module().name_of(function)).unwrap();
            assert_eq!(timeline.steps.len(), modules.len());
            for (step, whole) in timeline.steps.iter().zip(&modules) {
                let (own, expected) =
                    (&step[Side::After], FunctionPrinter::new(whole, whole.body(function).unwrap()));
                assert_eq!(
                    FunctionPrinter::new(&own.module, &own.func).function(),
                    expected.function(),
                    "{}",
                    step.name
                );
                assert_eq!(own.module.functions().count(), 1);
            }
        }
    }
}

#[test]
fn the_overview_knows_of_every_function_whether_it_changes() {
    let overview = session(PROGRAM, "dce,early-cse,inline").ask(OverviewQuery { function: None }).unwrap();
    let changed = overview.functions.iter().filter(|it| it.changed).map(|it| &*it.name);
    assert_eq!(changed.collect::<Vec<_>>(), ["leaf", "far", "f"]);
}

#[test]
fn explaining_every_function_at_once_says_what_each_timeline_says() {
    let (one_by_one, mut visits) = (session(PROGRAM, "default"), 0);
    let words = |decisions: Vec<Decision>| Vec::from_iter(decisions.iter().map(|it| it.headline.to_string()));
    let (sender, visited) = std::sync::mpsc::channel();
    why::for_every_function(session(PROGRAM, "default"), true, move |_, _, place, decisions| {
        sender.send((place.function, place.step, decisions)).unwrap();
    })
    .unwrap();
    for (function, step, decisions) in visited {
        visits += decisions.len();
        let place = Place::new(function, step);
        assert_eq!(words(decisions), words(one_by_one.ask(DecisionsQuery { place }).unwrap()));
    }
    assert!(visits > 10);
}

/// How many steps of `@f` a change of the input takes over.
fn steps_kept(ir: &str, passes: &str) -> usize {
    let old = session(PROGRAM, "sroa,inline,gvn,dce");
    let steps = old.timeline("f").unwrap().steps.clone();
    let new = Session::after(Some(&old), Document::new(ir, passes).input, None, Rc::new(drop)).unwrap();
    let text = |session: &Session| listing(session, place(session.last_step()));
    assert_eq!(text(&new), text(&session(ir, passes)));
    new.timeline("f").unwrap().steps.iter().zip(&steps).filter(|(new, old)| Rc::ptr_eq(new, old)).count()
}

#[test]
fn a_change_reuses_the_steps_that_it_cannot_affect() {
    assert_eq!(steps_kept(PROGRAM, "sroa,inline,gvn,licm,dse"), 4);
    assert_eq!(steps_kept(PROGRAM, "sroa,inline"), 3);
    assert_eq!(steps_kept(PROGRAM, "early-cse,inline,gvn,dce"), 0);
    assert_eq!(steps_kept(&PROGRAM.replace("%n, 1", "%n, 2"), "sroa,inline,gvn,dce"), 5);
    assert_eq!(steps_kept(&PROGRAM.replace("store i32 %n", "store i32 7"), "sroa,inline,gvn,dce"), 0);
}

/// `@times` learns its factor from `@main`, which it never calls, and only once `sroa` has run there.
const SPECIALIZED: &str = "define internal i32 @times(i32 %n, i32 %factor) {
  %product = mul i32 %n, %factor
  ret i32 %product
}
define i32 @main(i32 %n) {
  %slot = alloca i32
  store i32 3, ptr %slot
  %factor = load i32, ptr %slot
  %product = call i32 @times(i32 %n, i32 %factor)
  ret i32 %product
}
";

#[test]
fn a_pass_that_reads_callers_sees_them_all() {
    let old = session(SPECIALIZED, "sroa,ipsccp,dce");
    let last = |session: &Session| {
        let after = session.timeline("times").unwrap().steps[3].sides.after.clone();
        FunctionPrinter::new(&after.module, &after.func).function()
    };
    assert!(last(&old).contains("mul i32 %n, 3"));
    let edited = Document::new(&SPECIALIZED.replace("i32 3", "i32 5"), "sroa,ipsccp,dce").input;
    assert!(
        last(&Session::after(Some(&old), edited, None, Rc::new(drop)).unwrap()).contains("mul i32 %n, 5")
    );
}

#[test]
fn a_function_made_for_its_callers_raises_no_alarm() {
    let session = session(SPECIALIZED, "sroa,ipsccp");
    for decision in [None, Some(0), Some(1)] {
        let verdict = session
            .ask(VerdictQuery { place: Place { decision, ..Place::new("times", 2) }, typed: None })
            .unwrap();
        assert!(!matches!(verdict, Verdict::Counterexample(_) | Verdict::Inconclusive { .. }), "{verdict}");
    }
}

#[test]
fn a_timeline_ends_where_its_function_is_removed() {
    let session = session(SPECIALIZED, "inline,globaldce,dce");
    let overview = session.ask(OverviewQuery { function: Some("times".into()) }).unwrap();
    assert_eq!(overview.endings, ["`globaldce` removed this function: nothing that stays names it."]);
    assert_eq!((overview.steps.len(), overview.halt), (3, None));
    let decisions = session.ask(DecisionsQuery { place: Place::new("times", 2) }).unwrap();
    assert_eq!(decisions[0].headline.to_string(), "@times is removed");
    assert_eq!(session.timeline("main").unwrap().last_step(), 3);
}

#[test]
fn no_pass_is_at_work_while_the_checker_is() {
    let last = Rc::new(RefCell::new(Activity::Reading));
    let heard = last.clone();
    let ir = in_loop("ptr %p", "call void @g()") + "define void @g() {\n  ret void\n}";
    let report = Rc::new(move |now| *heard.borrow_mut() = now);
    let session = Session::after(None, Document::new(&ir, "dce,licm").input, None, report).unwrap();
    session.ask(VerdictQuery { place: place(2), typed: None }).unwrap();
    assert_eq!(*last.borrow(), Activity::Answering);
}
