//! Aliasing metadata, on both sides.

use crate::{is_right, is_wrong};

/// The tags: !10 int, !11 float, !12 char, !13 the `y` of `P { x, y }`, !14 that `y` in `S { n, P }`, !15 `x`.
const TYPES: &str = r#"
!0 = !{!"root"}; !1 = !{!"char", !0, i64 0}; !2 = !{!"int", !1, i64 0}; !3 = !{!"float", !1, i64 0}
!4 = !{!"P", !2, i64 0, !2, i64 4}; !5 = !{!"S", !2, i64 0, !4, i64 4}
!10 = !{!2, !2, i64 0}; !11 = !{!3, !3, i64 0}; !12 = !{!1, !1, i64 0}
!13 = !{!4, !2, i64 4}; !14 = !{!5, !2, i64 8}; !15 = !{!4, !2, i64 0}
!20 = distinct !{!20}; !21 = distinct !{!21, !20}; !22 = !{!21}; !23 = distinct !{!23, !20}; !24 = !{!21, !23}
declare void @llvm.experimental.noalias.scope.decl(metadata)
"#;

fn function(body: &str) -> String {
    format!("define i32 @f(ptr %p, ptr %q) {{; {body}; ret i32 %r; }} {TYPES}")
}

/// A load is replaced by what was stored, past a store through another pointer.
fn forwarding(own: &str, other: &str) -> String {
    function(&format!(
        "store i32 1, ptr %p, {own}; store i32 2, ptr %q, {other}; %r = «load i32, ptr %p, {own}|add i32 1, 0»"
    ))
}

#[test]
fn a_member_of_a_nested_struct_aliases_that_of_the_inner_one() {
    is_wrong(&forwarding("!tbaa !14", "!tbaa !13"), "returns 1");
    is_wrong(&forwarding("!tbaa !14", "!tbaa !10"), "returns 1");
    is_right(&forwarding("!tbaa !14", "!tbaa !15"));
    is_right(&forwarding("!tbaa !14", "!tbaa !11"));
}

#[test]
fn an_access_must_be_apart_from_all_scopes_of_a_domain() {
    is_right(&forwarding("!alias.scope !22", "!noalias !22"));
    is_wrong(&forwarding("!alias.scope !24", "!noalias !22"), "returns 1");
}

#[test]
fn a_store_may_change_the_type_of_memory() {
    let reuse = "store i32 1, ptr %p, !tbaa !10; %v = load i32, ptr %p, !tbaa !10; store float 2.0, ptr %p, !tbaa !11";
    is_wrong(&function(&format!("{reuse}; %r = add i32 %v, «0|1»")), "returns 2");
    // LLVM may still reorder such accesses.
    let (load, store) = ("%r = load i32, ptr %p, !tbaa !10", "store float 2.0, ptr %q, !tbaa !11");
    is_right(&function(&format!("«{load}; {store}|{store}; {load}»")));
}

#[test]
fn new_metadata_must_be_true() {
    let pair = |access: &str, first, second| {
        function(&format!("store i32 1, ptr %p{first}; {}", access.replace('?', second)))
    };
    for (access, difference) in [
        ("%r = load i32, ptr %q?", "returns poison"),
        ("store i32 2, ptr %q?; %r = add i32 0, 0", "false metadata"),
    ] {
        is_wrong(&pair(access, ", !tbaa !10", ", !tbaa «!12|!11»"), difference);
        is_wrong(&pair(access, "«|, !alias.scope !22»", "«|, !noalias !22»"), difference);
        is_right(&pair(access, ", !tbaa !10", ", !tbaa «!10|!12»"));
        is_right(&pair(
            access,
            "«|, !alias.scope !22; call void @llvm.experimental.noalias.scope.decl(metadata !22)»",
            "«|, !noalias !22»",
        ));
    }
}

#[test]
fn an_invariant_load_may_sink_but_not_be_new() {
    let (load, store) = ("%r = load i32, ptr %p", "store i32 0, ptr %q");
    is_right(&function(&format!(
        "«{load}, !invariant.load !0; {store}|{store}; {load}, !invariant.load !0»"
    )));
    is_wrong(&function(&format!("{store}; {load}«|, !invariant.load !0»")), "invariant load");
}
