use passlens_views::run::{FirstBadQuery, Verdict, VerdictQuery};
use passlens_views::why::Ruling;

use super::*;

fn log(start: &str, dumps: &[(&str, &str)]) -> Session {
    let dump = |title: &str, module: &str| format!("*** IR Dump {title} ***\n; ModuleID = 'a'\n{module}\n");
    let later = dumps.iter().map(|(title, module)| dump(&format!("After {title}"), module));
    session(&(dump("At Start", start) + &later.collect::<String>()), "default")
}

fn returning(value: &str) -> String {
    format!("define i8 @f(i8 %x) {{\n  %r = {value}\n  ret i8 %r\n}}")
}

fn verdict(session: &Session, place: Place) -> Verdict {
    session.ask(VerdictQuery { place, typed: None }).unwrap()
}

#[test]
fn a_move_in_a_log_is_a_move_and_gets_our_opinion() {
    let (load, store) = ("%x = load i32, ptr %p", "store volatile i32 %x, ptr %q");
    let before = in_loop("ptr %p, ptr %q", &format!("{load}\n  {store}"));
    let after = in_loop("ptr %p, ptr %q", store).replace("entry:", &format!("entry:\n  {load}"));
    let session = log(&before, &[("LICMPass on loop %loop in function f", &after)]);
    assert!(changes(&listing(&session, place(1))).lines().all(|line| line.contains(Change::Moved.sign())));
    let decisions = session.ask(DecisionsQuery { place: place(1) }).unwrap();
    let opinion = decisions.iter().find(|it| it.subject == item(&session, 1, load)).unwrap();
    assert_eq!(opinion.ruling, Ruling::Opinion);
    assert!(opinion.headline.to_string().starts_with("LLVM moved this; we refuse"), "{}", opinion.headline);
}

#[test]
fn the_first_bad_pass_is_a_step_with_a_report() {
    let [start, right, wrong] = ["mul i8 %x, 2", "shl i8 %x, 1", "shl nsw i8 %x, 1"].map(returning);
    let session = log(&start, &[("GoodPass on f", &right), ("Bad```Pass on f", &wrong)]);
    let found = session.ask(FirstBadQuery { base_url: "https://example.org/".into() }).unwrap();
    let culprit = found.culprit.unwrap();
    assert_eq!((culprit.function.as_str(), culprit.step), ("f", 2));
    assert!(verdict(&session, place(2)).counterexample().is_some());
    for part in ["````text\npass: Bad```Pass", "%r = shl i8 %x, 1", "(<https://example.org/#v1."] {
        assert!(culprit.report.contains(part), "no {part} in {}", culprit.report);
    }
}

#[test]
fn a_function_that_was_fitted_to_its_callers_is_not_accused() {
    let module = |value: &str| {
        returning(value).replace("define", "define internal")
            + "\ndefine i8 @g() {\n  %v = call i8 @f(i8 3)\n  ret i8 %v\n}"
    };
    let session = log(&module("add i8 %x, 1"), &[("IPSCCPPass on [module]", &module("add i8 3, 1"))]);
    assert!(matches!(verdict(&session, place(1)), Verdict::Inconclusive { .. }));
    assert_eq!(session.ask(FirstBadQuery { base_url: String::new() }).unwrap().culprit, None);
}

#[test]
fn a_source_and_its_target_are_one_step_unless_passes_are_given() {
    let ir =
        returning("udiv i8 %x, 2").replace("@f", "@src") + &returning("ashr i8 %x, 1").replace("@f", "@tgt");
    assert!(verdict(&session(&ir, ""), Place::new("src", 1)).counterexample().is_some());
    assert_eq!(session(&ir, "dce").timeline("src").unwrap().steps[1].name, "dce");
}
