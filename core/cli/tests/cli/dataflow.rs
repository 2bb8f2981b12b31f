use serde_json::{Value, json};

use crate::passlens;

const LOOP: &str = "\
define i32 @count(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %i
}
";

fn output(arguments: &str) -> String {
    let run = passlens(&arguments.split(' ').collect::<Vec<_>>(), LOOP);
    assert_eq!((run.status, run.err.as_str()), (0, ""));
    run.out
}

#[test]
fn prints_the_sets_as_json_or_as_a_table() {
    let printed: Value = serde_json::from_str(&output("dataflow --analysis liveness --json")).unwrap();
    assert_eq!(printed["functions"][0]["function"], "count");
    assert_eq!(
        printed["functions"][0]["blocks"][1],
        json!({"block": "%loop", "in": ["%n"], "out": ["%n", "%i"]})
    );
    let table = output("dataflow --analysis liveness --order text --step 1 --textbook");
    assert!(table.starts_with("@count: visit 1 of 5, order text\n"), "{table}");
    assert!(table.contains("loop\n  GEN  {n}\n  KILL {i, next, more}\n  IN   {}\n"), "{table}");
}

#[test]
fn draws_a_step_of_a_topic_with_its_caption() {
    for (flags, text) in [
        ("--topic liveness --step 1", "Visit 1 of 4. IN of %done gains %i"),
        ("--topic out-of-ssa --set method=naive", "The lost copy problem"),
        ("--topic interference --set registers=1", "Spilled: "),
        ("--topic dependences --select %more", "The slice of %more has 5 of 6 nodes."),
        ("--textbook", "if next &lt; n goto loop else done"),
    ] {
        let dot = output(&format!("graph {flags}"));
        assert!(dot.contains(text), "{dot}");
    }
    let run = passlens(&["graph", "--topic=interference", "--set=registers=many"], LOOP);
    assert!(run.status == 2 && run.err.contains("`registers` cannot be `many`"), "{}", run.err);
}
