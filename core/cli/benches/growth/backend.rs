//! Inputs that give the backend ever more to do.

use crate::shapes::{Shape, function, repeat};

pub const ALL: [Shape; 4] = [
    Shape { name: "long-lives", usual_size: 100, write: long_lives },
    Shape { name: "many-calls", usual_size: 50, write: many_calls },
    Shape { name: "switch-to-phi", usual_size: 100, write: switch_to_phi },
    Shape { name: "large-aggregate", usual_size: 40, write: large_aggregate },
];

/// Values that all stay live while as many blocks run.
fn long_lives(size: usize) -> String {
    let loads = repeat(size, "%v# = load volatile i32, ptr %p");
    let blocks =
        repeat(size, "b#:\nbr i1 %c, label %s#, label %b$\ns#:\nstore volatile i32 #, ptr %q\nbr label %b$");
    let stores = repeat(size, "store volatile i32 %v#, ptr %p");
    function(format!("{loads}br label %b0\n{blocks}b{size}:\n{stores}ret i32 0\n"))
}

/// The result of each call outlives all the later ones.
fn many_calls(size: usize) -> String {
    let (calls, uses) =
        (repeat(size, "%v# = call i32 @opaque(i32 #)"), repeat(size, "call i32 @opaque(i32 %v#)"));
    function(format!("{calls}{uses}ret i32 0\n")) + "declare i32 @opaque(i32)\n"
}

/// Every case is a critical edge with a value of its own.
fn switch_to_phi(size: usize) -> String {
    let cases = repeat(size, "i32 #, label %case#");
    let arms = repeat(size, "case#:\nstore volatile i32 #, ptr %p\nbr i1 %c, label %join, label %case$");
    let pairs = repeat(size, "[ #, %case# ],");
    function(format!(
        "switch i32 %x0, label %case{size} [\n{cases}]\n{arms}case{size}:\nbr label %join\n\
         join:\n%r = phi i32 {pairs} [ -1, %case{size} ]\nret i32 %r\n"
    ))
}

/// A struct that is built and taken apart one field at a time.
fn large_aggregate(size: usize) -> String {
    let fields = vec!["i32"; size].join(", ");
    let inserts = repeat(size, "%a$ = insertvalue %all %a#, i32 %x0, #");
    let extracts =
        repeat(size, &format!("%v# = extractvalue %all %a{size}, #\nstore volatile i32 %v#, ptr %p"));
    let body = format!("%a0 = insertvalue %all poison, i32 0, 0\n{inserts}{extracts}ret i32 0\n");
    format!("%all = type {{ {fields} }}\n{}", function(body))
}
