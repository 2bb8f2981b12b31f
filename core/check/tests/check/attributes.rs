//! Attributes that the optimized function has gained.

use crate::{is_right, is_wrong};

const PRELUDE: &str = "@g = global ptr null; declare void @e(ptr); declare ptr @malloc(i64);";

/// The attribute at `?` is false of the first body, and true of the second.
#[track_caller]
fn holds_of_second(header: &str, attribute: &str, bodies: [&str; 2], difference: &str) {
    let header = header.replace('?', &format!("«|{attribute}»"));
    let [wrong, right] = bodies.map(|body| format!("{PRELUDE} define {header} {{; {body}; }}"));
    is_wrong(&wrong, difference);
    is_right(&right);
}

#[test]
fn on_parameters() {
    let (header, store) = ("void @f(ptr ? %p)", "store i32 1, ptr %p; ret void");
    holds_of_second(
        header,
        "captures(none)",
        ["store ptr %p, ptr @g; ret void", store],
        "promises not to capture",
    );
    holds_of_second(
        header,
        "captures(none)",
        ["call void @e(ptr %p); ret void", "call void @e(ptr captures(none) %p); ret void"],
        "may keep argument 1",
    );
    holds_of_second(
        header,
        "initializes((0, 4))",
        ["store i16 1, ptr %p; ret void", store],
        "not written first",
    );
    holds_of_second(
        header,
        "initializes((0, 4))",
        [&format!("load i32, ptr %p; {store}"), store],
        "not written first",
    );
    holds_of_second(header, "dead_on_return", [store, "ret void"], "dead_on_return");
}

#[test]
fn on_the_result() {
    let fresh = "%p = call ptr @malloc(i64 4); ret ptr %p";
    holds_of_second("? ptr @f()", "noalias", ["ret ptr @g", fresh], "marked noalias");
    holds_of_second(
        "? ptr @f()",
        "noalias",
        [&fresh.replace("ret", "store ptr %p, ptr @g; ret"), fresh],
        "marked noalias",
    );
}

#[test]
fn on_the_function() {
    let header = "void @f(ptr %p, i1 %c) ?";
    let recursive = "br i1 %c, label %again, label %end; again:; call void @f(ptr %p, i1 false); ret void; end:; ret void";
    holds_of_second(header, "norecurse", [recursive, "ret void"], "norecurse");
    let atomic = |ordering| format!("store atomic i32 1, ptr %p {ordering}, align 4; ret void");
    holds_of_second(header, "nosync", [&atomic("release"), &atomic("monotonic")], "may synchronize");
    holds_of_second(
        header,
        "nofree",
        ["call void @e(ptr %p); ret void", "call void @e(ptr %p) nofree; ret void"],
        "attributes now rule out",
    );
}
