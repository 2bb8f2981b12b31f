//! The `explain`, `link` and `graph` commands.

use passlens_views::link::Link;
use serde_json::Value;

use crate::passlens;

const LOOP: &str = "define void @f(ptr %p, ptr %q, i32 %k, i1 %c) {
entry:
  br label %loop
loop:
  %square = mul i32 %k, %k
  %x = load i32, ptr %p
  store volatile i32 %x, ptr %q
  store volatile i32 %square, ptr %q
  br i1 %c, label %loop, label %done
done:
  ret void
}
";

fn opened(url: &str) -> Link {
    Link::from_fragment(url.trim_end().split_once('#').unwrap().1).unwrap()
}

#[test]
fn explain_gives_a_checklist_and_tried_changes() {
    let run = passlens(&["explain", "-passes=licm", "--what-if"], LOOP);
    assert_eq!((run.status, run.err.as_str()), (0, ""));
    for expected in
        ["@f, step 1: licm\n", "  done: ", "  not proven: ", "    NO  ", "    what if %p were noalias? Then "]
    {
        assert!(run.out.contains(expected), "no {expected:?} in\n{}", run.out);
    }
}

#[test]
fn explain_gives_the_same_decisions_as_json() {
    let text = passlens(&["explain", "-passes=licm"], LOOP).out;
    let json: Vec<Value> =
        serde_json::from_str(&passlens(&["explain", "-passes=licm", "--json"], LOOP).out).unwrap();
    assert!(json.iter().all(|decision| text.contains(decision["headline"].as_str().unwrap())));
    let load = json.iter().find(|decision| decision["subject"]["inst"] == 2).unwrap();
    assert_eq!(load["verdict"], "not-proven");
    assert!(load["checks"].as_array().unwrap().iter().any(|check| check["outcome"] == "failed"));
}

#[test]
fn a_link_holds_the_text_and_the_spelled_out_passes() {
    let run = passlens(
        &["link", "-passes=function(mem2reg,loop-mssa(licm))", "--base", "https://example.org/x/"],
        LOOP,
    );
    assert!(run.out.starts_with("https://example.org/x/#v1."), "{}", run.err);
    let link = opened(&run.out);
    let input = &link.document.input;
    assert_eq!((&*input.ir, input.passes.as_str()), (LOOP, "function(mem2reg,loop-mssa(licm))"));
    assert!(opened(&passlens(&["link"], LOOP).out).document.input.passes.starts_with("inferattrs,sroa,"));
    assert_eq!((link.view.function.as_deref(), link.view.step), (Some("f"), Some(2)));
}

#[test]
fn a_link_keeps_the_bytes_of_a_string_that_is_not_utf8() {
    let link = opened(&passlens(&["link"], b"@s = constant [1 x i8] c\"\xe9\"\n").out);
    assert!(link.document.input.ir.contains(r#"c"\E9""#));
}

#[test]
fn bad_input_exits_2_with_no_output() {
    for (arguments, input) in
        [(&["link"][..], "define"), (&["link", "-passes=lcim"], LOOP), (&["explain", "--function=g"], LOOP)]
    {
        let run = passlens(arguments, input);
        assert_eq!((run.status, run.out.as_str()), (2, ""), "{arguments:?}");
    }
}

#[test]
fn graph_draws_the_function_after_the_passes() {
    let position = |dot: &str, text: &str| dot.find(text).unwrap_or_else(|| panic!("no {text:?} in\n{dot}"));
    let (input, hoisted) = (passlens(&["graph"], LOOP).out, passlens(&["graph", "-passes=licm"], LOOP).out);
    assert!(input.starts_with("digraph {"));
    assert!(position(&input, "%square") > position(&input, "subgraph"), "the loop's box holds it");
    assert_ne!(input, hoisted);
    position(&hoisted, "after licm");
    position(&passlens(&["graph", "--kind=memoryssa"], LOOP).out, "MemoryPhi");
}

#[test]
fn graph_keeps_a_name_as_text() {
    let dot = passlens(&["graph"], LOOP.replace("%square", "%\"<b>&\"")).out;
    assert!(dot.contains("&lt;b&gt;&amp;"), "{dot}");
    assert_eq!(passlens(&["graph", "--function=g"], LOOP).status, 2);
}

#[test]
fn a_log_and_a_pair_are_drawn_and_linked() {
    let after = LOOP.replace("mul i32 %k, %k", "shl i32 %k, 7");
    let log = format!("*** IR Dump At Start ***\n{LOOP}*** IR Dump After MyPass on f ***\n{after}");
    assert!(passlens(&["graph"], &log).out.contains("shl"));
    assert_eq!(opened(&passlens(&["link"], &log).out).at.step.as_deref(), Some("MyPass"));
    assert!(passlens(&["explain", "-passes=licm"], &log).err.contains("is a log"));

    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &after).unwrap();
    assert!(passlens(&["graph", "--after", file.path().to_str().unwrap()], LOOP).out.contains("shl"));
    let pair = LOOP.replace("@f", "@src") + &after.replace("@f", "@tgt");
    assert_eq!(opened(&passlens(&["link"], pair).out).at.step.as_deref(), Some("tgt"));
}

#[test]
fn a_link_for_llvm_follows_the_run_line() {
    let test = format!(
        "; RUN: opt < %s -passes='loop(indvars),loop-unroll' -unroll-count 4 -S | FileCheck %s\n{LOOP}"
    );
    let input = opened(&passlens(&["link", "--llvm"], &test).out).document.input;
    assert_eq!(
        (input.passes.as_str(), input.flags.as_str()),
        ("loop(indvars),loop-unroll", "-unroll-count=4")
    );
    assert_eq!(input.engine, passlens_views::Optimizer::Llvm);
    assert_eq!(opened(&passlens(&["link", "--llvm", "-O3"], &test).out).document.input.passes, "default<O3>");
}
