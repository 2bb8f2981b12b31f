//! Finding the place in a large input: names, folds, the outline, and the order of decisions.

use passlens_views::graphs::{
    Extent, Graph, NodeKind, OutlineQuery, SceneQuery, Settings, Subject, pictures,
};
use passlens_views::overview::{NamesQuery, OverviewQuery};
use passlens_views::why::ranked;

use super::*;

/// A loop around a switch. Each case loads `%g` and may fail, and the last one is a loop that stores.
fn interpreter(cases: usize) -> String {
    let targets: String = (0..cases).map(|at| format!("i32 {at}, label %case{at} ")).collect();
    let case = |at| {
        format!(
            "case{at}:\n%g{at} = load i32, ptr %g\n%ok{at} = icmp ne i32 %g{at}, 0\n\
             br i1 %ok{at}, label %next, label %fail{at}\nfail{at}:\nunreachable\n"
        )
    };
    format!(
        "define void @f(ptr %g, ptr %out, i32 %op, i1 %c) {{\nentry:\nbr label %loop\n\
         loop:\n%sum = add i32 %op, 1\nswitch i32 %sum, label %inner [ {targets} ]\n{}\
         inner:\n%deep = load i32, ptr %g\nstore i32 %deep, ptr %out\nbr i1 %c, label %inner, label %next\n\
         next:\nbr i1 %c, label %loop, label %done\ndone:\nret void\n}}",
        (0..cases).map(case).collect::<String>()
    )
}

fn graph(session: &Session, kind: &str, settings: Settings, focus: Option<Item>) -> Graph {
    let subject = Subject { place: place(1), kind: kind.into(), settings, metadata: false, textbook: false };
    session.ask(SceneQuery { subject, extent: Extent::Around(focus) }).unwrap().graphs[1].clone()
}

fn folds(graph: &Graph) -> Vec<&str> {
    graph.nodes.iter().filter(|node| node.kind == NodeKind::Fold).map(|node| &*node.title).collect()
}

#[test]
fn the_users_functions_come_first() {
    let symbols =
        ["_ZNSt6vectorIiSaIiEE4sizeEv", "_ZN4core3mem4swap17h0123456789abcdefE", "__cxx_global_var_init"];
    let library: String =
        symbols.map(|it| format!("define void @{it}() {{\nalloca i8\nret void\n}}\n")).concat();
    let session = session(&(library + "define void @_ZN3box4areaEd() {\nret void\n}"), "verify,dce");
    let overview = session.ask(OverviewQuery { function: None }).unwrap();
    assert_eq!(overview.function.unwrap(), "_ZN3box4areaEd");
    let names: Vec<_> = overview.names.iter().map(|it| &it.short).collect();
    assert_eq!(names, ["box::area", "std::vector<…>::size", "core::mem::swap", "@__cxx_global_var_init"]);
    let changed = |step| session.ask(NamesQuery { changed_by: Some(step) }).map(|names| names.len()).ok();
    assert_eq!([0, 1, 2, 3].map(changed), [None, Some(0), Some(3), None]);
}

#[test]
fn what_holds_the_focus_stays_open() {
    let session = session(&interpreter(40), "verify");
    let around = |start| graph(&session, "cfg", Settings::default(), Some(item(&session, 1, start)));
    assert_eq!(folds(&around("%sum")), ["41 folded cases", "40 cold blocks"]);
    assert_eq!(folds(&around("%g7")), ["40 folded cases", "40 cold blocks"]);
    assert_eq!(folds(&around("fail7")), ["40 folded cases"]);
    let (header, inside) = (item(&session, 1, "loop:"), item(&session, 1, "%deep"));
    let folded =
        |focus| graph(&session, "cfg", Settings { folded: vec![header], ..Settings::default() }, Some(focus));
    assert_eq!(folds(&folded(header)), ["loop %loop: 43 blocks", "40 cold blocks"]);
    assert!(folded(inside).shows(inside));
}

#[test]
fn a_wide_switch_is_drawn_narrow_around_any_line() {
    for (cases, side_paths) in [(6, false), (12, false), (12, true), (70, true)] {
        let session = session(&interpreter(cases), "licm");
        let lines = listing(&session, place(1)).rows.into_iter().filter_map(|row| row.lines.after).skip(1);
        for line in lines.step_by(1 + cases / 2) {
            for kind in ["cfg", "memoryssa", "dominators"] {
                let graph =
                    graph(&session, kind, Settings { side_paths, ..Settings::default() }, Some(line.item));
                assert!(kind != "cfg" || graph.shows(line.item), "{}", line.text);
                // Once they are shown, the many exits spread out below the loop.
                let picture = pictures(&[graph], &[]).remove(0);
                let widest_loop = picture.groups.iter().map(|it| it.width).fold(0.0, f32::max);
                let width = if side_paths && kind == "cfg" { widest_loop } else { picture.size.x };
                assert!(width < 900.0, "{kind} of {cases} cases is {width} wide at {}", line.text);
            }
        }
    }
}

#[test]
fn the_outline_lists_loops_and_finds_lines() {
    let session = session(&interpreter(120), "verify");
    let outline = |words: &str| session.ask(OutlineQuery { place: place(1), words: words.into() }).unwrap();
    let texts = |words| outline(words).landmarks.into_iter().map(|it| it.text).collect::<Vec<_>>();
    assert_eq!(texts(""), ["loop %loop", "loop %inner, inside %loop"]);
    assert_eq!(texts("LOAD %g7"), ["%g7 = load %g"]);
    assert_eq!(outline("load").unlisted, 21);
}

#[test]
fn decisions_go_by_loop_and_blocker_with_the_inner_loads_first() {
    let decisions = session(&interpreter(9), "licm").ask(DecisionsQuery { place: place(1) }).unwrap();
    let mut headings: Vec<_> =
        ranked(&decisions).iter().filter(|it| !it.routine).map(|it| it.headings()).collect();
    headings.dedup();
    assert_eq!(headings[0], ("loop %inner, inside %loop", "Blocked by the store to %out"));
    assert_eq!(
        headings[headings.len() - 2..],
        [("loop %loop", "Blocked by the store to %out"), ("loop %loop", "Done")]
    );
    let few = session(&interpreter(1), "licm").ask(DecisionsQuery { place: place(1) }).unwrap();
    assert!(few.iter().all(|it| it.filing.is_none()));
}
