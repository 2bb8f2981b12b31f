//! Inputs that grow in one direction each.

pub struct Shape {
    pub name: &'static str,
    pub usual_size: usize,
    pub write: fn(usize) -> String,
}

pub const ALL: [Shape; 15] = [
    Shape { name: "long-block", usual_size: 200, write: long_block },
    Shape { name: "many-blocks", usual_size: 50, write: many_blocks },
    Shape { name: "many-loops", usual_size: 20, write: many_loops },
    Shape { name: "many-variables", usual_size: 50, write: many_variables },
    Shape { name: "long-lives", usual_size: 50, write: long_lives },
    Shape { name: "deep-nest", usual_size: 4, write: deep_nest },
    Shape { name: "many-accesses", usual_size: 50, write: many_accesses },
    Shape { name: "huge-switch", usual_size: 100, write: huge_switch },
    Shape { name: "shared-exits", usual_size: 100, write: shared_exits },
    Shape { name: "long-aggregate", usual_size: 40, write: long_aggregate },
    Shape { name: "hoist-chain", usual_size: 50, write: hoist_chain },
    Shape { name: "dead-stores", usual_size: 100, write: dead_stores },
    Shape { name: "long-tags", usual_size: 20, write: long_tags },
    Shape { name: "many-parameters", usual_size: 100, write: many_parameters },
    Shape { name: "many-functions", usual_size: 50, write: many_functions },
];

/// `template` for each number below `count`, which stands for `#`; `$` is the number after it.
pub fn repeat(count: usize, template: &str) -> String {
    (0..count)
        .map(|n| template.replace('#', &n.to_string()).replace('$', &(n + 1).to_string()) + "\n")
        .collect()
}

pub fn function(body: String) -> String {
    format!(
        "define i32 @f(ptr noalias %p, ptr %q, i32 %x0, i1 %c) {{\nentry:\n%slot = alloca i32\n{body}}}\n"
    )
}

fn long_block(size: usize) -> String {
    let step = "%a# = getelementptr i32, ptr %p, i32 #
        %v# = load i32, ptr %a#
        store i32 %x#, ptr %slot
        %w# = load i32, ptr %slot
        %x$ = xor i32 %w#, %v#
        store i32 %x$, ptr %a#";
    function(format!("{}ret i32 %x{size}\n", repeat(size, step)))
}

fn many_blocks(size: usize) -> String {
    let diamond = "b#:
        %v# = load i32, ptr %slot
        %t# = icmp slt i32 %v#, #
        br i1 %t#, label %l#, label %r#
        l#:
        %left# = mul i32 %v#, 3
        store i32 %left#, ptr %slot
        br label %b$
        r#:
        %right# = mul i32 %v#, 3
        store i32 %right#, ptr %q
        br label %b$";
    function(format!(
        "store i32 %x0, ptr %slot\nbr label %b0\n{}b{size}:\nret i32 0\n",
        repeat(size, diamond)
    ))
}

const LOOP_HEAD: &str = "h#:
    %i# = phi i32 [ 0, %b# ], [ %n#, %l# ]
    %t# = icmp slt i32 %i#, %x0";
const LOOP_BODY: &str = "%v# = load i32, ptr %p
    %k# = mul i32 %x0, #
    %s# = add i32 %v#, %k#
    store i32 %s#, ptr %p
    %n# = add nsw i32 %i#, 1
    br label %h#";

fn many_loops(size: usize) -> String {
    let one = format!("b#:\nbr label %h#\n{LOOP_HEAD}\nbr i1 %t#, label %l#, label %b$\nl#:\n{LOOP_BODY}");
    function(format!("br label %b0\n{}b{size}:\nret i32 0\n", repeat(size, &one)))
}

/// Loops in a row that each count in a stack slot of their own, as clang writes them.
fn many_variables(size: usize) -> String {
    let one = "b#:
        store i32 0, ptr %counter#
        br label %h#
        h#:
        %i# = load i32, ptr %counter#
        %t# = icmp slt i32 %i#, %x0
        br i1 %t#, label %l#, label %b$
        l#:
        store volatile i32 %i#, ptr %p
        %n# = add nsw i32 %i#, 1
        store i32 %n#, ptr %counter#
        br label %h#";
    let slots = repeat(size, "%counter# = alloca i32");
    function(format!("{slots}br label %b0\n{}b{size}:\nret i32 0\n", repeat(size, one)))
}

/// Variables that are all set before a row of branches, and read after it.
fn long_lives(size: usize) -> String {
    let slots = repeat(size, "%variable# = alloca i32\nstore i32 #, ptr %variable#");
    let sets = repeat(size, "store i32 %x0, ptr %variable#");
    let row = repeat(
        size,
        "b#:\n%t# = load volatile i1, ptr %q\nbr i1 %t#, label %l#, label %b$\nl#:\nstore volatile i32 #, ptr %p\nbr label %b$",
    );
    let reads = repeat(size, "%v# = load i32, ptr %variable#\nstore volatile i32 %v#, ptr %p");
    function(format!(
        "{slots}br i1 %c, label %set, label %b0\nset:\n{sets}br label %b0\n{row}b{size}:\n{reads}ret i32 0\n"
    ))
}

fn deep_nest(size: usize) -> String {
    let one = format!(
        "b#:\nbr label %h#\n{LOOP_HEAD}\nbr i1 %t#, label %b$, label %e#\ne$:\nbr label %l#\nl#:\n{LOOP_BODY}"
    );
    function(format!("br label %b0\n{}b{size}:\nbr label %e{size}\ne0:\nret i32 0\n", repeat(size, &one)))
}

fn many_accesses(size: usize) -> String {
    let addresses =
        repeat(size, "%a# = getelementptr i32, ptr %p, i32 #\n%b# = getelementptr i32, ptr %q, i32 #");
    let accesses = repeat(
        size,
        "%v# = load i32, ptr %a#\n%w# = load i32, ptr %b#\n%s# = add i32 %v#, %w#\nstore i32 %s#, ptr %a#",
    );
    function(format!(
        "{addresses}br label %loop\nloop:\n{accesses}br i1 %c, label %loop, label %done\ndone:\nret i32 0\n"
    ))
}

fn huge_switch(size: usize) -> String {
    let cases = repeat(size, "i32 #, label %case#");
    let arms = repeat(
        size,
        "case#:\n%v# = load i32, ptr %p\n%s# = add i32 %v#, #\nstore i32 %s#, ptr %slot\nbr label %join",
    );
    function(format!(
        "br label %loop\nloop:\n%op = load volatile i32, ptr %q\nswitch i32 %op, label %done [\n{cases}]\n{arms}\
         join:\nbr label %loop\ndone:\n%r = load i32, ptr %slot\nret i32 %r\n"
    ))
}

/// Two switches with the same targets. One is in a loop, so each of its edges is split to become an exit.
fn shared_exits(size: usize) -> String {
    let cases = repeat(size, "i32 #, label %exit#");
    let exits = repeat(size, "exit#:\n%r# = phi i32 [ #, %entry ], [ %op, %loop ]\nret i32 %r#");
    function(format!(
        "switch i32 %x0, label %loop [\n{cases}]\nloop:\n%op = load volatile i32, ptr %q\n\
         switch i32 %op, label %loop [\n{cases}]\n{exits}"
    ))
}

/// An array in a value, filled one element at a time.
fn long_aggregate(size: usize) -> String {
    let ty = format!("[{size} x i32]");
    let fills =
        repeat(size, &format!("%v# = load volatile i32, ptr %q\n%a$ = insertvalue {ty} %a#, i32 %v#, #"));
    function(format!("%a0 = load {ty}, ptr %p\n{fills}store {ty} %a{size}, ptr %p\nret i32 0\n"))
}

/// The same chain of loads on both arms of a branch in a loop, each link needing the one before.
fn hoist_chain(size: usize) -> String {
    let arm = |name: &str| {
        let links = repeat(size, &format!("%{name}$ = load ptr, ptr %{name}#"));
        format!(
            "{name}:\n%{name}0 = load ptr, ptr %q\n{links}store volatile ptr %{name}{size}, ptr %p\nbr label %latch\n"
        )
    };
    let (left, right) = (arm("left"), arm("right"));
    function(format!(
        "br label %loop\nloop:\nbr i1 true, label %left, label %right\n{left}{right}\
         latch:\nbr i1 %c, label %loop, label %done\ndone:\nret i32 0\n"
    ))
}

/// A row of blocks that each lose a store, so that MemorySSA is edited in all of them.
fn dead_stores(size: usize) -> String {
    let one = "b#:\nstore i32 #, ptr %p\nstore i32 %x0, ptr %p\ncall void @opaque(ptr %p)\nbr label %b$";
    function(format!("br label %b0\n{}b{size}:\nret i32 0\n", repeat(size, one)))
        + "declare void @opaque(ptr)\n"
}

/// A loop whose accesses have types ever deeper in one hierarchy, and share one long `!noalias` list.
fn long_tags(size: usize) -> String {
    let accesses = repeat(
        size,
        "%v# = load i32, ptr %q, !tbaa !2$, !alias.scope !{!3#}
        store i32 %v#, ptr %q, !tbaa !21, !noalias !0
        %a# = getelementptr i32, ptr %q, i32 %v#
        store i32 #, ptr %a#, !tbaa !2$, !noalias !0",
    );
    let nodes =
        repeat(size, "!1$ = !{!\"t$\", !1#, i64 0}\n!2$ = !{!1$, !1$, i64 0}\n!3# = distinct !{!3#, !4}");
    let scopes: Vec<String> = (0..size).map(|n| format!("!3{n}")).collect();
    function(format!(
        "br label %loop\nloop:\n{accesses}br i1 %c, label %loop, label %done\ndone:\nret i32 0\n"
    )) + &format!("!0 = !{{{}}}\n!4 = distinct !{{!4}}\n!10 = !{{!\"root\"}}\n{nodes}", scopes.join(", "))
}

fn many_parameters(size: usize) -> String {
    let (parameters, stores) = (repeat(size, "ptr %p#,"), repeat(size, "store i32 #, ptr %p#"));
    format!("define void @f({parameters} i32 %last) {{\n{stores}ret void\n}}\n")
}

fn many_functions(size: usize) -> String {
    let caller = "define i32 @f#(ptr %p, i32 %n) {
        entry:
        br label %loop
        loop:
        %i = phi i32 [ 0, %entry ], [ %next, %loop ]
        %v = load i32, ptr %p
        %next = add i32 %i, %v
        %again = icmp slt i32 %next, %n
        br i1 %again, label %loop, label %done
        done:
        %r = call i32 @f$(ptr %p, i32 %next)
        ret i32 %r
        }";
    format!("{}declare i32 @f{size}(ptr, i32)\n", repeat(size, caller))
}
