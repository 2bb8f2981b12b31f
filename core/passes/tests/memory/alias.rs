//! Each alias rule, next to a case that it must not decide.

use passlens_analysis::memory::Iteration;

use crate::{ask, named, variant};

const PRELUDE: &str = r#"
    @small = global i32 0
    @large = global [4 x i32] zeroinitializer
    @declared = external global i32
    @other_name = alias i32, ptr @small
    declare void @keep(ptr)
    declare void @llvm.experimental.noalias.scope.decl(metadata)
    !0 = !{!"char", !{!"types"}, i64 0}
    !1 = !{!"int", !0, i64 0}
    !2 = !{!"float", !0, i64 0}
    !3 = !{!"pair", !1, i64 0, !1, i64 4}
    !4 = !{!0, !0, i64 0}
    !5 = !{!1, !1, i64 0}
    !6 = !{!2, !2, i64 0}
    !7 = !{!3, !1, i64 0}
    !8 = !{!3, !1, i64 4}
    !10 = !{!{!"sized types"}, i64 1, !"char"}
    !11 = !{!10, i64 4, !"int"}
    !12 = !{!10, i64 4, !"float"}
    !13 = !{!10, i64 4, !"box", !11, i64 0, i64 4}
    !14 = !{!11, !11, i64 0, i64 4}
    !15 = !{!12, !12, i64 0, i64 4}
    !16 = !{!13, !13, i64 0, i64 4}
    !20 = distinct !{!20}
    !21 = distinct !{!21, !20}
    !22 = distinct !{!22, !20}
    !23 = !{!21}
    !24 = !{!21, !22}
"#;

/// How the loads `%a` and `%b` alias, which must not depend on their order.
fn answer(body: &str, iteration: Iteration) -> String {
    let text = format!(
        "{PRELUDE} define void @f(ptr %p, ptr %q, ptr noalias %r, i64 %i, i64 %j, i32 %k, i1 %c) {{
         entry: {body} \n ret void }}"
    );
    ask(&text, |facts| {
        let [a, b] = ["a", "b"].map(|name| facts.location(named(facts, name)).unwrap());
        let alias = facts.alias(a, b, iteration);
        assert_eq!(alias.kind, facts.alias(b, a, iteration).kind, "{body}");
        format!("{:?} {}", alias.kind, variant(alias.rule))
    })
}

/// Each case is what comes first, the operands of the two loads, and the answer.
fn check(cases: &[(&str, &str, &str, &str)]) {
    for (setup, a, b, expected) in cases {
        let body = format!("{setup}\n %a = load {a}\n %b = load {b}");
        assert_eq!(answer(&body, Iteration::Same), *expected, "{body}");
    }
}

#[test]
fn objects() {
    let loaded = "%s = alloca i32 \n %l = load ptr, ptr %p";
    let escaped = "%s = alloca i32 \n call void @keep(ptr %s) \n %l = load ptr, ptr %p";
    let escapes_later = &format!("{loaded} \n call void @keep(ptr %s)");
    let field = "%f = getelementptr inbounds i8, ptr %p, i64 4";
    check(&[
        ("", "i32, ptr %p", "i8, ptr %p", "Must SamePointer"),
        ("", "i32, ptr %p", "i32, ptr %q", "May Unrelated"),
        ("", "{}, ptr %p", "i32, ptr %p", "No EmptyAccess"),
        ("", "i32, ptr null", "i32, ptr %p", "No NoObject"),
        ("", "i32, ptr %r", "i32, ptr %p", "No LocalAndArgument"),
        ("", "i32, ptr @small", "i32, ptr @large", "No DistinctObjects"),
        ("", "i32, ptr @small", "i32, ptr @other_name", "Must Distance"),
        ("", "i32, ptr @small", "i64, ptr %p", "No TooSmall"),
        ("", "i32, ptr @declared", "i64, ptr %p", "May Unrelated"),
        (loaded, "i32, ptr %s", "i32, ptr %l", "No NotEscaped"),
        (escaped, "i32, ptr %s", "i32, ptr %l", "May Escaped"),
        (escapes_later, "i32, ptr %s", "i32, ptr %l", "No NotEscaped"),
        (field, "i32, ptr %f", "i32, ptr @large", "No TooFarIn"),
        (field, "i32, ptr %f", "i64, ptr @large", "May Unrelated"),
        (&field.replace("inbounds", ""), "i32, ptr %f", "i32, ptr @large", "May Unrelated"),
    ]);
}

#[test]
fn offsets() {
    let next = "%n = getelementptr i32, ptr %p, i64 1";
    let fields = "%x = getelementptr inbounds [3 x i32], ptr %p, i64 %i, i64 0
                  %y = getelementptr inbounds [3 x i32], ptr %p, i64 %j, i64 1";
    let neighbours = "%k1 = add nsw i32 %k, 1
                      %x = getelementptr i32, ptr %p, i32 %k
                      %y = getelementptr i32, ptr %p, i32 %k1";
    let beyond = "%u = zext i32 %k to i64 \n %x = getelementptr [2 x i32], ptr %p, i64 1, i64 %u";
    check(&[
        (next, "i32, ptr %p", "i32, ptr %n", "No Distance"),
        (next, "i64, ptr %p", "i32, ptr %n", "Partial Distance"),
        (fields, "i32, ptr %x", "i32, ptr %y", "No Stride"),
        (&fields.replace("inbounds", ""), "i32, ptr %x", "i32, ptr %y", "May VariableIndex"),
        (neighbours, "i32, ptr %x", "i32, ptr %y", "No Distance"),
        (&neighbours.replace("nsw", ""), "i32, ptr %x", "i32, ptr %y", "May VariableIndex"),
        (beyond, "i64, ptr %p", "i32, ptr %x", "No IndexRange"),
        (&beyond.replace("zext", "sext"), "i64, ptr %p", "i32, ptr %x", "May VariableIndex"),
    ]);
}

#[test]
fn choices() {
    let selects = "%x = select i1 %c, ptr @small, ptr @large \n %y = select i1 %c, ptr @large, ptr @small";
    let walk = |step| {
        format!(
            "%second = getelementptr inbounds i32, ptr %p, i64 1 \n br label %loop
             loop: %x = phi ptr [ %second, %entry ], [ %x1, %loop ]
             %y = phi ptr [ %p, %entry ], [ %y1, %loop ]
             %x1 = getelementptr inbounds i32, ptr %x, i64 {step}
             %y1 = getelementptr inbounds i32, ptr %y, i64 1
             br i1 %c, label %loop, label %exit \n exit:"
        )
    };
    check(&[
        (selects, "i32, ptr %x", "i32, ptr %r", "No EveryChoice"),
        (selects, "i32, ptr %x", "i32, ptr %y", "No EveryChoice"),
        (selects, "i32, ptr %x", "i32, ptr @small", "May Varies"),
        (&walk(1), "i32, ptr %x", "i32, ptr %p", "No EveryChoice"),
        (&walk(-1), "i32, ptr %x", "i32, ptr %p", "May VariableIndex"),
        (&walk(1), "i32, ptr %x", "i32, ptr %y", "No EveryChoice"),
        (&walk(0), "i32, ptr %x", "i32, ptr %y", "May VariableIndex"),
    ]);
}

#[test]
fn tags() {
    for (a, b, expected) in [
        ("!tbaa !5", "!tbaa !6", "No Types"),
        ("!tbaa !5", "!tbaa !4", "May Unrelated"),
        ("!tbaa !7", "!tbaa !8", "No Types"),
        ("!tbaa !5", "!tbaa !8", "May Unrelated"),
        ("!tbaa !14", "!tbaa !15", "No Types"),
        ("!tbaa !16", "!tbaa !15", "No Types"),
        ("!tbaa !16", "!tbaa !14", "May Unrelated"),
        ("!tbaa !5", "!tbaa !15", "May Unrelated"),
        ("!alias.scope !23", "!noalias !24", "No Scopes"),
        ("!alias.scope !24", "!noalias !23", "May Unrelated"),
    ] {
        check(&[("", &format!("i32, ptr %p, {a}"), &format!("i32, ptr %q, {b}"), expected)]);
    }
}

#[test]
fn iterations() {
    let in_loop = |body: &str| {
        let text = format!(
            "br label %loop \n loop: %n = phi i64 [ 0, %entry ], [ %n1, %loop ] \n %n1 = add i64 %n, 1
             {body} \n br i1 %c, label %loop, label %exit \n exit:"
        );
        [Iteration::Same, Iteration::Any].map(|iteration| answer(&text, iteration))
    };
    let elements = "%x = getelementptr i32, ptr %p, i64 %n \n %y = getelementptr i32, ptr %p, i64 %n1
                    %a = load i32, ptr %x \n %b = load i32, ptr %y";
    assert_eq!(in_loop(elements), ["No Distance", "May VariableIndex"]);
    assert_eq!(in_loop(&elements.replace("ptr %y", "ptr %x")), ["Must SamePointer", "May VariableIndex"]);
    let scoped = "call void @llvm.experimental.noalias.scope.decl(metadata !23)
                  %a = load i32, ptr %p, !alias.scope !23 \n %b = load i32, ptr %q, !noalias !23";
    assert_eq!(in_loop(scoped), ["No Scopes", "May ScopePerIteration"]);
}

#[test]
fn a_counter_stays_within_the_count_of_its_loop() {
    let in_loop = |last: &str, other: &str, iteration| {
        let body = format!(
            "%end = getelementptr inbounds i32, ptr %p, i64 %j
             %any = icmp sgt i64 %j, 0
             br i1 %any, label %loop, label %done
             loop: %n = phi i64 [ 0, %entry ], [ %n.next, %loop ]
             %m = phi i64 [ 1, %entry ], [ %m.next, %loop ]
             %here = getelementptr inbounds i32, ptr %p, i64 %n
             %ahead = getelementptr inbounds i32, ptr %p, i64 %m
             %a = load i32, ptr %here
             %b = load i32, ptr {other}
             %n.next = add nsw i64 %n, 1
             %m.next = add nsw i64 %m, 1
             %more = icmp ne i64 {last}, %j
             br i1 %more, label %loop, label %done
             done:"
        );
        answer(&body, iteration)
    };
    assert_eq!(in_loop("%n.next", "%end", Iteration::Any), "No IndexRange");
    assert_eq!(in_loop("%n", "%end", Iteration::Any), "May VariableIndex");
    assert_eq!(in_loop("%n.next", "%ahead", Iteration::Same), "No IndexRange");
    assert_eq!(in_loop("%n.next", "%ahead", Iteration::Any), "May VariableIndex");
}
