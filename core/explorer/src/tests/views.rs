use std::cell::RefCell;
use std::rc::Rc;

use expect_test::expect;
use passlens_views::compare::{CompareQuery, Rival};
use passlens_views::listing::RelatedQuery;
use passlens_views::overview::OverviewQuery;
use passlens_views::protocol::{Activity, Halt, Kept, Message, Origin, Query};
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
    for step in 0..=session.last_step() {
        let place = Place::new("sum", step);
        let (rows, sides) = (listing(&session, place.clone()).rows, session.step(&place).unwrap());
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
        format!("{}\n{}", decision.ruling.label(), changes(&listing))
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
    let compare =
        |passes: &str| session.ask(CompareQuery { function: "f".into(), passes: passes.into() }).unwrap();
    let (same, other) = (compare("licm,mem2reg"), compare("mem2reg"));
    assert_eq!(
        (same.first_difference, same.same_result, changes(&listing(&session, beside("licm,mem2reg", 2)))),
        (None, true, String::new())
    );
    assert_eq!((other.first_difference, other.same_result), (Some(Pair { before: 2, after: 0 }), false));
}

fn beside(passes: &str, step: usize) -> Place {
    Place { after: After::Rival(Rival { passes: passes.into(), step: None }), ..place(step) }
}

#[test]
fn compare_sees_an_operand_that_differs_only_in_its_number() {
    let ir = "define i32 @f(ptr %0, i32 %1, i32 %2) {
        store i32 %1, ptr %0\n%4 = load i32, ptr %0\n%5 = sub i32 %4, %2\nret i32 %5\n}";
    expect![[r#"
        before − %4 = load i32, ptr %0, align 4  (replaced by %1)
        before ~ %5 = sub i32 %4, %2
        after  ~ %5 = sub i32 %1, %2
    "#]]
    .assert_eq(&changes(&listing(&session(ir, "dce"), beside("early-cse", 1))));
}

#[test]
fn the_users_version_is_drawn_with_its_moves() {
    let session = session(&chain(), "dce");
    let moved = chain().replace("%a = add i32 %k, 1\n", "").replace("entry:", "entry:\n%sum = add i32 %k, 1");
    let after = After::Written(moved.replace("%a, %a", "%sum, %sum").replace("xor", "or").into());
    expect![[r#"
        after  ↕ %sum = add i32 %k, 1  (moved from %loop)
        before ↕ %a = add i32 %k, 1  (moved to %entry)
        before ~ %y = xor i32 %x, %b
        after  ~ %y = or i32 %x, %b
    "#]]
    .assert_eq(&changes(&listing(&session, Place { after, ..place(1) })));
}

#[test]
fn an_unnamed_value_has_one_number_in_the_text_the_reasons_and_every_step() {
    let ir = in_loop(
        "ptr %0, i32 %1",
        "%2 = add i32 %1, 5\n%3 = load i32, ptr %0\n%4 = mul i32 %1, 3\n\
        %5 = xor i32 %3, %4\nstore volatile i32 %5, ptr %0",
    );
    let session = session(&ir, "dce,licm");
    let decisions = session.ask(DecisionsQuery { place: place(2) }).unwrap();
    let hoist = decisions.iter().find(|decision| decision.subject == item(&session, 2, "%4 = mul")).unwrap();
    assert!(hoist.headline.to_string().starts_with("%4 "), "{}", hoist.headline);
    for decision in decisions.iter().map(|it| Some(it.index)).chain([None]) {
        let lines = listing(&session, Place { decision, ..place(2) })
            .rows
            .into_iter()
            .flat_map(|row| [row.lines.before, row.lines.after]);
        assert_eq!(lines.flatten().filter(|line| line.text == "%4 = mul i32 %1, 3").count(), 2);
    }
}

/// An explorer, and what it has reported since the last question.
#[derive(Default)]
struct Worker(Option<Explorer>, Rc<RefCell<Vec<Activity>>>);

fn ask_overview(
    Worker(explorer, activities): &mut Worker,
    input: Option<Document>,
    halt: Option<Halt>,
) -> (Result<usize, Problem>, Vec<Activity>) {
    let log = activities.clone();
    let explorer =
        explorer.get_or_insert_with(|| Explorer::new(crate::answer, move |now| log.borrow_mut().push(now)));
    let request = OverviewQuery { function: None }.into_request();
    let response =
        explorer.handle(Message { input: input.map(|it| it.input), kept: Kept::default(), halt, request });
    (response.map(|response| OverviewQuery::answer_in(response).unwrap().steps.len()), activities.take())
}

#[test]
fn the_last_good_run_is_kept_while_the_text_is_broken() {
    let (mut explorer, good) = (Worker::default(), Document::new(&chain(), "licm"));
    assert_eq!(ask_overview(&mut explorer, Some(good.clone()), None).0, Ok(2));
    let broken = ask_overview(&mut explorer, Some(Document::new("\ndefine", "licm")), None).0;
    assert!(matches!(broken, Err(Problem { origin: Origin::Ir(Some(at)), .. }) if at.line == 2));
    assert_eq!(ask_overview(&mut explorer, Some(good), None), (Ok(2), vec![Activity::Answering]));
}

#[test]
fn a_pass_that_killed_a_worker_is_not_run_again() {
    let halt = Halt { step: 2, pass: "licm".into(), cause: "crashed".into() };
    let (steps, activities) =
        ask_overview(&mut Worker::default(), Some(Document::new(&chain(), "dce,licm,dce")), Some(halt));
    assert_eq!(steps, Ok(2));
    let mut passes: Vec<_> =
        activities.into_iter().filter(|it| matches!(it, Activity::Pass { .. })).collect();
    passes.dedup();
    assert_eq!(passes, [Activity::Pass { step: 1, name: "dce".into() }]);
}
