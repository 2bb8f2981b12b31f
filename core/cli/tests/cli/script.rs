//! `--script`, `grade` and `handout`.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::passlens;

const LICM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../assignments/4-licm.toml");
const WRONG: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../assignments/4-licm.wrong.py");
const IR: &str = "define i8 @f(i8 %x) {\nentry:\n  %a = add i8 %x, 0\n  %b = udiv i8 %a, 3\n  ret i8 %b\n}\n";

fn saved(folder: &Path, name: &str, text: impl AsRef<[u8]>) -> String {
    fs::write(folder.join(name), text).unwrap();
    folder.join(name).to_str().unwrap().into()
}

#[test]
fn a_script_is_a_pass_with_the_checker_and_reasons() {
    let folder = tempfile::tempdir().unwrap();
    let text = "def run(f):\n  first = f.entry.instructions[0]\n  print(first.op)\n  first.replace_with(f.args[0], 'why not')\n";
    let script = saved(folder.path(), "mine.py", text);
    let run = passlens(&["opt", "--script", &script, "-passes=script,dce", "--check"], IR);
    assert_eq!((run.status, &run.err[..4], run.out.contains("udiv i8 %x, 3")), (0, "add\n", true));
    let last = passlens(&["opt", "--script", &script, "-passes=instsimplify", "--check"], IR);
    assert!(last.status == 1 && last.err.contains("udiv\nscript: @f: counterexample"), "{}", last.err);
    assert!(passlens(&["explain", "--script", &script], IR).out.contains("%a is replaced by %x: why not"));
    assert!(passlens(&["opt", "-passes=script"], IR).err.contains("needs a Python script"));
}

#[test]
fn a_fault_of_a_script_is_not_called_ours() {
    let folder = tempfile::tempdir().unwrap();
    let script =
        saved(folder.path(), "mine.py", "def run(f):\n  f.insert('fadd', f.args * 2, f.entry.terminator)\n");
    for command in ["opt", "explain"] {
        let run = passlens(&[command, "--script", &script, "-passes=dce,script,gvn"], IR);
        assert!(
            run.status == 2 && run.err.contains("in @f: line 2: ") && !run.err.contains("bug"),
            "{}",
            run.err
        );
    }
}

#[test]
fn an_analysis_prints_its_table() {
    let wrong = WRONG.replace("4-licm", "3-liveness");
    let run = passlens(&["dataflow", "--script", &wrong, "--json"], IR);
    let table: Value = serde_json::from_str(&run.out).unwrap();
    assert_eq!(table["functions"][0]["blocks"][0]["in"], serde_json::json!(["%x"]));
}

#[test]
fn bad_submissions_fail_alone_and_their_text_stays_text() {
    let folder = tempfile::tempdir().unwrap();
    let hog = saved(
        folder.path(),
        "hog.py",
        "def run(f):\n  kept = []\n  while True: kept.append('x' * 90000 + str(len(kept)))\n",
    );
    let noisy = saved(folder.path(), "noisy.py", "def run(f): raise ValueError('a\\n=1+1,\"\\x1b[2J')");
    let binary = saved(folder.path(), "binary.py", [0x80, 0]);
    let link = passlens(&["handout", LICM], "").out;
    let run =
        passlens(&["grade", LICM, &hog, &noisy, &binary, "=missing.py", link.trim(), WRONG, "--csv"], "");
    let rows: Vec<&str> = run.out.lines().collect();
    assert_eq!((run.status, rows.len()), (0, 7), "{}", run.err);
    assert!(rows[1].contains("past its 128 MiB of memory") && rows[3].contains("not text in UTF-8"));
    assert!(rows[2].contains("ValueError: a =1+1,\"\" [2J"), "{}", rows[2]);
    assert!(rows[4].starts_with("\"'=missing.py\",0,17,\"failed\""));
    assert!(rows[5].starts_with("\"link 5\",5,17,\"slower\"") && rows[6].contains(",12,17,\"wrong\""));
    let json: Value = serde_json::from_str(&passlens(&["grade", LICM, WRONG, "--json"], "").out).unwrap();
    for input in json["submissions"][0]["inputs"].as_array().unwrap() {
        assert_eq!(input["link"].is_string(), input["points"] != input["out_of"]);
    }
    assert_eq!(passlens(&["grade", LICM, &hog, "-o", &hog], "").status, 2);
}

#[test]
fn a_submission_that_ends_its_process_is_inconclusive() {
    let folder = tempfile::tempdir().unwrap();
    // Handing this list to the host copies each of its 2^60 leaves.
    let text = "def run(f):\n  x = []\n  for _ in range(60): x = [x, x]\n  f.constant(x, 1)\n";
    let out = passlens(&["grade", LICM, &saved(folder.path(), "copies.py", text), WRONG], "").out;
    assert!(
        out.contains("copies.py: 0 of 17\n  arithmetic: 0 of 4, inconclusive")
            && out.contains("wrong.py: 12 of 17"),
        "{out}"
    );
}

#[test]
fn gradescope_shows_students_nothing_of_a_hidden_input() {
    let folder = tempfile::tempdir().unwrap();
    let script = saved(folder.path(), "echo.py", "def run(f): raise ValueError(f.name)");
    let results: Value =
        serde_json::from_str(&passlens(&["grade", LICM, &script, "--gradescope"], "").out).unwrap();
    let (staff, shown): (Vec<_>, Vec<_>) =
        results["tests"].as_array().unwrap().iter().partition(|it| it["visibility"] == "hidden");
    let [staff, shown] = [staff, shown].map(|tests| serde_json::to_string(&tests).unwrap());
    assert!(staff.contains("@nested") && shown.contains("@division") && !shown.contains("nested"));
    assert_eq!((shown.matches("#v1.").count(), results["score"].as_f64()), (3, Some(0.0)));
}
