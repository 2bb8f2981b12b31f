use crate::passlens;

const LOOP: &str = "\
declare void @other()
define void @copy(ptr noalias %from, ptr %to, i1 %more) {
entry:
  br label %loop
loop:
  %v = load i32, ptr %from
  store volatile i32 %v, ptr %to
  br i1 %more, label %loop, label %done
done:
  ret void
}
";

fn dot(flags: &[&str]) -> String {
    let run = passlens(&[&["graph"], flags].concat(), LOOP);
    assert_eq!((run.status, run.err.as_str()), (0, ""));
    run.out
}

#[test]
fn draws_either_side_of_a_pass() {
    let is_in_loop =
        |dot: &str| dot.find("↕ %v = load i32, ptr %from").unwrap() > dot.find("label=<loop %loop>").unwrap();
    let (before, after) = (dot(&["-passes=licm", "--before"]), dot(&["-passes=licm"]));
    assert!(before.contains("CFG of @copy before licm") && is_in_loop(&before));
    assert!(after.contains("CFG of @copy after licm") && !is_in_loop(&after));
}

#[test]
fn draws_each_kind() {
    for (kind, text) in [
        ("must-execute", "%v = load %from  (✓)"),
        ("frequency", "%loop [header] [latch]  (×32)"),
        ("alias-sets", "%from, 4 bytes [ref]"),
        ("memoryssa", "1 = MemoryDef(2)"),
        ("dominators", "DF %loop"),
        ("post-dominators", "PDF %loop"),
    ] {
        assert!(dot(&["--kind", kind, "--text", "brief"]).contains(text), "{kind}");
    }
    assert!(!dot(&["-passes=licm", "--kind=alias-sets", "--loop=loop"]).contains("%from"));
}

#[test]
fn names_what_is_missing() {
    for (flags, message) in [
        (&["--function=other"][..], "defines no @other"),
        (&["--step=3"], "no step 3"),
        (&["--kind=alias-sets", "--loop=%done"], "no loop of @copy has the header %done"),
        (&["--loop=loop"], "--loop needs --kind alias-sets"),
    ] {
        let run = passlens(&[&["graph"], flags].concat(), LOOP);
        assert!(run.status == 2 && run.out.is_empty() && run.err.contains(message), "{}", run.err);
    }
}
