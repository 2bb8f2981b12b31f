use expect_test::expect;
use passlens_views::compare::{CompareQuery, Rival};
use passlens_views::listing::RelatedQuery;
use passlens_views::overview::OverviewQuery;
use passlens_views::protocol::{Activity, Halt, Message, Origin, Query};
use passlens_views::why::DecisionsQuery;
use passlens_views::{Pair, Problem};

use super::*;
use crate::Explorer;

fn chain() -> String {
    let body = "%a = add i32 %k, 1\n%b = mul i32 %a, %a\n%x = load i32, ptr %p\n%y = xor i32 %x, %b\nstore i32 %y, ptr %q";
    in_loop("ptr %p, ptr %q, i32 %k", body)
}

#[test]
fn a_hoisted_instruction_is_shown_as_moved() {
    expect![[r#"
        after  ↕ %a = add i32 %k, 1  (moved from %loop)
        after  ↕ %b = mul i32 %a, %a  (moved from %loop)
        before ↕ %a = add i32 %k, 1  (moved to %entry)
        before ↕ %b = mul i32 %a, %a  (moved to %entry)
    "#]]
    .assert_eq(&changes(&listing(&session(&chain(), "licm"), place(1))));
}

#[test]
fn renumbering_is_no_change() {
    let ir =
        "define i32 @f(i32 %0) {\n%2 = add i32 %0, 1\n%3 = mul i32 %0, 3\nbr label %4\n4:\nret i32 %3\n}";
    expect![[r#"
        before − %2 = add i32 %0, 1
    "#]]
    .assert_eq(&changes(&listing(&session(ir, "dce"), place(1))));
}

#[test]
fn each_side_lists_its_function_in_order_at_every_step() {
    let session = session(
        include_str!("../../../../web/app/src/examples/example.ll"),
        "default,loop-simplify,lcssa,simplifycfg",
    );
    for step in 0..session.modules().len() {
        let place = Place { function: "sum".into(), step, decision: None };
        let (rows, sides) = (listing(&session, place.clone()).rows, session.sides(&place).unwrap());
        for side in Side::BOTH {
            let listed = rows.iter().filter_map(|row| sides[side].inst(row.lines[side].as_ref()?.item));
            assert!(listed.eq(sides[side].func.all_insts()), "{side:?} step {step}");
        }
    }
}

#[test]
fn stepping_shows_one_decision_at_a_time() {
    let session = session(&chain(), "licm");
    let decisions = session.ask(DecisionsQuery { place: place(1) }).unwrap();
    let shown = decisions.iter().filter(|decision| !decision.routine).map(|decision| {
        let listing = listing(&session, Place { decision: Some(decision.index), ..place(1) });
        format!("{}\n{}", decision.verdict.label(), changes(&listing))
    });
    expect![[r#"
        done
        after  ↕ %a = add i32 %k, 1  (moved from %loop)
        before ↕ %a = add i32 %k, 1  (moved to %entry)
        done
        after  ↕ %b = mul i32 %a, %a  (moved from %loop)
        before ↕ %b = mul i32 %a, %a  (moved to %entry)
        not proven
        not proven
    "#]]
    .assert_eq(&shown.collect::<String>());
}

#[test]
fn a_selection_brings_its_operands_users_and_blockers() {
    let session = session(&chain(), "licm");
    let item = |start| item(&session, 1, start);
    let related = session.ask(RelatedQuery { place: place(1), item: item("%x = load") }).unwrap();
    assert_eq!(related.operands, [Item::Arg(0)].into());
    assert_eq!(related.users, [item("%y = xor")].into());
    assert_eq!(related.blockers, [item("store")].into());
}

#[test]
fn items_that_do_not_exist_relate_to_nothing() {
    let session = session(&chain(), "licm");
    for make in [Item::Inst, Item::Block, Item::Arg, Item::Global] {
        assert_eq!(
            session.ask(RelatedQuery { place: place(1), item: make(u32::MAX) }),
            Ok(Default::default())
        );
    }
}

#[test]
fn a_long_function_opens_on_the_loop_around_the_selection() {
    let filler = "store volatile i32 0, ptr %p\n".repeat(1000);
    let ir = chain()
        .replace("entry:\n", &format!("entry:\n{filler}"))
        .replace("done:\n", &format!("done:\n{filler}"));
    let session = session(&ir, "");
    let listing = listing(&session, place(0));
    let window = listing.window_around(Some(item(&session, 0, "%y = xor")));
    let rows = ["loop:", "br i1 %c"].map(|start| listing.row_of(item(&session, 0, start)).unwrap());
    assert!(window.len() < 50 && rows.iter().all(|row| window.contains(row)), "{window:?}");
}

#[test]
fn steps_that_change_nothing_are_no_difference_between_pipelines() {
    let session = session(&chain(), "dce,licm");
    let compare = |passes: &str| {
        let rival = Rival { passes: passes.into(), step: None };
        session.ask(CompareQuery { place: place(2), rival, metadata: false }).unwrap()
    };
    let (same, other) = (compare("licm,mem2reg"), compare("mem2reg"));
    assert_eq!(
        (same.first_difference, same.same_result, changes(&same.listing)),
        (None, true, String::new())
    );
    assert_eq!((other.first_difference, other.same_result), (Some(Pair { before: 2, after: 0 }), false));
}

fn ask_overview(
    explorer: &mut Explorer,
    input: Option<Document>,
    halt: Option<Halt>,
) -> (Result<usize, Problem>, Vec<Activity>) {
    let request = OverviewQuery { function: None }.into_request();
    let mut activities = Vec::new();
    let message = Message { input: input.map(|document| document.input), halt, request };
    let response = explorer.handle(message, &mut |activity| activities.push(activity));
    (response.map(|response| OverviewQuery::answer_in(response).unwrap().steps.len()), activities)
}

#[test]
fn the_last_good_run_is_kept_while_the_text_is_broken() {
    let (mut explorer, good) = (Explorer::default(), Document::new(&chain(), "licm"));
    assert_eq!(ask_overview(&mut explorer, Some(good.clone()), None).0, Ok(2));
    let broken = ask_overview(&mut explorer, Some(Document::new("\ndefine", "licm")), None).0;
    assert!(matches!(broken, Err(Problem { origin: Origin::Ir(Some(at)), .. }) if at.line == 2));
    assert_eq!(ask_overview(&mut explorer, Some(good), None), (Ok(2), vec![Activity::Answering]));
}

#[test]
fn a_pass_that_killed_a_worker_is_not_run_again() {
    let halt = Halt { step: 2, pass: "licm".into(), cause: "crashed".into() };
    let (steps, activities) =
        ask_overview(&mut Explorer::default(), Some(Document::new(&chain(), "dce,licm,dce")), Some(halt));
    assert_eq!(steps, Ok(2));
    assert_eq!(
        activities,
        [Activity::Reading, Activity::Pass { step: 1, name: "dce".into() }, Activity::Answering]
    );
}
