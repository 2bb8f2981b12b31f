//! Inputs that give the passes over loops and values ever more to do.

use crate::shapes::{Shape, function, repeat};

pub const ALL: [Shape; 8] = [
    Shape { name: "short-loops", usual_size: 20, write: short_loops },
    Shape { name: "invariant-exits", usual_size: 50, write: invariant_exits },
    Shape { name: "many-products", usual_size: 50, write: many_products },
    Shape { name: "checked-loops", usual_size: 20, write: checked_loops },
    Shape { name: "tail-calls", usual_size: 50, write: tail_calls },
    Shape { name: "long-sum", usual_size: 100, write: long_sum },
    Shape { name: "repeated-tests", usual_size: 50, write: repeated_tests },
    Shape { name: "constant-arguments", usual_size: 50, write: constant_arguments },
];

/// A row of loops with a constant trip count and an invariant branch, each followed by one that does nothing.
fn short_loops(size: usize) -> String {
    let one = "b#:
        br label %h#
        h#:
        %i# = phi i32 [ 0, %b# ], [ %n#, %l# ]
        br i1 %c, label %w#, label %l#
        w#:
        %a# = getelementptr i32, ptr %p, i32 %i#
        store i32 %x0, ptr %a#
        br label %l#
        l#:
        %n# = add nsw i32 %i#, 1
        %t# = icmp slt i32 %n#, 4
        br i1 %t#, label %h#, label %idle#
        idle#:
        %j# = phi i32 [ 0, %l# ], [ %m#, %idle# ]
        %m# = add nsw i32 %j#, 1
        %u# = icmp slt i32 %m#, %x0
        br i1 %u#, label %idle#, label %b$";
    function(format!("br label %b0\n{}b{size}:\nret i32 0\n", repeat(size, one)))
}

fn counted_loop(before: &str, body: &str) -> String {
    function(format!(
        "{before}br label %loop\nloop:\n%i = phi i32 [ 0, %entry ], [ %next, %latch ]\n{body}br label %latch
        latch:\n%next = add nsw i32 %i, 1\n%more = icmp slt i32 %next, %x0\nbr i1 %more, label %loop, label %done
        done:\nret i32 0\n"
    ))
}

fn invariant_exits(size: usize) -> String {
    let exits = repeat(size, "br i1 %t#, label %e#, label %b#\ne#:\nret i32 #\nb#:");
    counted_loop(&repeat(size, "%t# = icmp eq i32 %x0, #"), &(exits + "store i32 %i, ptr %p\n"))
}

fn many_products(size: usize) -> String {
    let one = "%j# = add nsw i32 %i, #\n%a# = getelementptr inbounds i32, ptr %p, i32 %j#
        %m# = mul i32 %i, $\nstore i32 %m#, ptr %a#";
    counted_loop("", &repeat(size, one))
}

/// A row of loops, each with a needless bounds check and a result that is used after it.
fn checked_loops(size: usize) -> String {
    let one = "b#:
        br label %h#
        h#:
        %i# = phi i32 [ 0, %b# ], [ %n#, %l# ]
        %t# = icmp ult i32 %i#, %x0
        br i1 %t#, label %check#, label %e#
        check#:
        %fits# = icmp ule i32 %i#, %x0
        br i1 %fits#, label %l#, label %panic
        l#:
        %wide# = zext i32 %i# to i64
        %a# = getelementptr inbounds i32, ptr %p, i64 %wide#
        store i32 #, ptr %a#
        %n# = add nuw i32 %i#, 1
        br label %h#
        e#:
        store i32 %i#, ptr %q
        br label %b$";
    function(format!("br label %b0\n{}b{size}:\nret i32 0\npanic:\nret i32 1\n", repeat(size, one)))
}

fn tail_calls(size: usize) -> String {
    let cases = repeat(size, "i32 $, label %case#");
    let arms = repeat(size, "case#:\n%r# = call i32 @f(i32 #)\n%s# = add i32 %r#, %n\nret i32 %s#");
    format!("define i32 @f(i32 %n) {{\nswitch i32 %n, label %done [\n{cases}]\n{arms}done:\nret i32 0\n}}\n")
}

fn long_sum(size: usize) -> String {
    let step =
        "%v# = load volatile i32, ptr %p\n%m# = mul i32 %v#, 2\n%s# = add i32 %x#, #\n%x$ = add i32 %m#, %s#";
    function(format!("{}ret i32 %x{size}\n", repeat(size, step)))
}

/// Diamonds in a row, each followed by a branch that the way through it decides.
fn repeated_tests(size: usize) -> String {
    let one = "b#:
        %v# = load volatile i32, ptr %q
        %t# = icmp ult i32 %v#, 10
        br i1 %t#, label %l#, label %j#
        l#:
        %small# = srem i32 %v#, 16
        store i32 %small#, ptr %p
        br label %j#
        j#:
        store volatile i32 #, ptr %q
        br i1 %t#, label %r#, label %b$
        r#:
        store i32 #, ptr %p
        br label %b$";
    function(format!("br label %b0\n{}b{size}:\nret i32 0\n", repeat(size, one)))
}

/// A constant is handed down a chain of functions, each of which has a twin that nothing calls.
fn constant_arguments(size: usize) -> String {
    let link = "define internal i32 @f#(i32 %n) noinline {
        %more = add i32 %n, 1
        %r = call i32 @f$(i32 %more)
        ret i32 %r
        }
        define internal ptr @unused#() {
        ret ptr @unused$
        }";
    format!(
        "define i32 @main() {{\n%r = call i32 @f0(i32 0)\nret i32 %r\n}}\n{}\
         define internal i32 @f{size}(i32 %n) {{\nret i32 %n\n}}\ndeclare ptr @unused{size}()\n",
        repeat(size, link)
    )
}
