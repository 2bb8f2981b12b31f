//! Inputs that give the backend ever more to do.

use crate::shapes::{Shape, function, repeat};

pub const ALL: [Shape; 3] = [
    Shape { name: "live-values", usual_size: 100, write: live_values },
    Shape { name: "many-calls", usual_size: 50, write: many_calls },
    Shape { name: "switch-to-phi", usual_size: 100, write: switch_to_phi },
];

/// Values that all stay live while as many blocks run.
fn live_values(size: usize) -> String {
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
