//! Diffs, mails and the logs of `-print-changed=diff`.

use passlens_ir::parse::parse_module;
use passlens_ir::repair::repair;

use crate::reprinted;

fn function(name: &str, result: i32) -> String {
    format!("define i32 @{name}(i32 %n) {{\nentry:\n  %m = add i32 %n, {result}\n  ret i32 %m\n}}\n")
}

fn marked(mark: &str, text: &str) -> String {
    text.lines().map(|line| format!("{mark}{line}\n")).collect()
}

/// The same must come of the text with Windows's line endings.
fn check(pasted: &str, choice: usize, expected: &str) {
    for pasted in [pasted.to_owned(), pasted.replace('\n', "\r\n")] {
        assert_eq!(reprinted(repair(pasted.as_bytes(), choice).text), reprinted(expected), "{pasted}");
    }
}

fn refusal(pasted: &str) -> String {
    parse_module(&repair(pasted.as_bytes(), 0).text).err().unwrap().message
}

#[test]
fn a_diff_gives_the_functions_that_it_shows_whole() {
    let new = function("new", 1);
    let (plus, end_of_old) = (marked("+", &new), "done:\n  ret i32 %r\n}\n");
    let start_of_next = "define void @next() {\nentry:\n";
    let mail = "From 1 Mon Sep 17\nSubject: [PATCH] Add it\n\n- why\n---\n t.ll | 5 +++++\n\n";
    let code = "diff --git a/p.cpp b/p.cpp\n--- a/p.cpp\n+++ b/p.cpp\n@@ -1 +1,2 @@\n int a;\n+int b;\n";
    let header = "diff --git a/t.ll b/t.ll\n--- a/t.ll\n+++ b/t.ll\n";
    for pasted in [
        format!("{header}@@ -7,3 +7,8 @@ define i32 @old() {{\n{}{plus}", marked(" ", end_of_old)),
        format!(
            "{header}@@ -1,2 +1,7 @@\n{plus}{}@@ -9,3 +14,3 @@\n{}",
            marked(" ", start_of_next),
            marked(" ", end_of_old)
        ),
        format!("{mail}{code}{header}@@ -0,0 +1,5 @@\n{plus}-- \n2.47.3\n\n"),
        format!(
            "{header}@@ -1,5 +1,5 @@\n{}{plus}\\ No newline at end of file\n{code}",
            marked("-", &function("new", 2))
        ),
        format!(
            "@@ -1,6 +1,5 @@\n{}",
            marked(" ", &new).replace("   ret", "-  %dead = add i32 0, 0\n   ret")
        ),
        format!("@@@ -1,1 -1,1 +1,5 @@@\n{}- @gone = global i8 0\n", marked(" +", &new)),
        format!(
            "*** a.ll\t1\n--- b.ll\t2\n***************\n*** 7,9 ****\n--- 7,14 ----\n{}{}",
            marked("  ", end_of_old),
            marked("+ ", &new)
        ),
        format!("2c2\n<   ret i32 0\n---\n>   ret i32 1\n9a10,14\n{}", marked("> ", &new)),
        format!("Looks good.\n{}", marked("> ", &format!("{header}@@ -0,0 +1,5 @@\n{plus}"))),
    ] {
        check(&pasted, 0, &new);
    }
}

#[test]
fn two_hunks_are_never_joined_into_one_function() {
    let diff = "@@ -1,2 +1,3 @@\n define void @f() {\n+  fence seq_cst\n   fence acquire\n@@ -40,2 +41,2 @@\n   ret void\n }\n";
    assert!(refusal(diff).contains("-U9999"));
}

#[test]
fn each_depth_of_a_mail_is_a_choice() {
    let [first, second, own] = [1, 2, 3].map(|result| function("f", result));
    let interrupted = marked("> ", &second).replace(">   ret", "\nWhy add here?\n\n>   ret");
    let mail = format!(
        "Ann wrote:\n> Bo wrote:\n{}> Try this:\n{interrupted}\nOr:\n{own}\nThanks\n",
        marked("> > ", &first)
    );
    for (choice, expected) in [first, second, own].iter().enumerate() {
        check(&mail, choice, expected);
    }
}

#[test]
fn a_log_of_changes_is_replayed() {
    let start = function("f", 1) + &function("g", 1);
    let change = |from, to| {
        format!(" \n entry:\n-  %m = add i32 %n, {from}\n+  %m = add i32 %n, {to}\n   ret i32 %m\n\n")
    };
    let changes = format!(
        "*** IR Dump After APass on g ***\n{}*** IR Dump After BPass on f omitted because no change ***\n\
         *** IR Dump After LoopPass on entry ***\n{}*** IR Dump After DPass on [module] ***\n\n\
         *** IR for function [module] ***\n \n-entry:\n-  %m = add i32 %n, 3\n-  ret i32 %m\n\n\
         *** IR for function [module] ***\n{}",
        change(1, 2),
        change(1, 3).replace(", 3", ", 3, !prof !7"),
        change(2, 4)
    );
    let log = format!("*** IR Dump At Start ***\n{start}{changes}");
    check(&log, 0, &start);
    check(&log, 1, &(function("f", 1) + &function("g", 2)));
    check(&log, 2, &(function("f", 3) + &function("g", 2)));
    check(&log, 3, &function("g", 4));
    assert!(refusal(&changes).contains("diff-quiet"));
}
