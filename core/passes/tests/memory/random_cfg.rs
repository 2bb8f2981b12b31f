//! Random functions that access a little memory, on any CFG: irreducible, with double edges and
//! with unreachable blocks.

use std::fmt::Write;

use fastrand::Rng;

/// `@NAME(i32 %choices, ptr %p, ptr %q)`. It ends, since every block spends some of its fuel.
///
/// After `mem2reg`, `%at` and `%index` are phis, so that addresses differ between iterations.
pub fn function(name: &str, rng: &mut Rng) -> String {
    let mut text = format!("define i32 @{name}(i32 %choices, ptr %p, ptr %q) {{\nentry:\n");
    text += "%local = alloca [4 x i32]\n store [4 x i32] zeroinitializer, ptr %local\n";
    for (slot, ty, start) in
        [("sum", "i32", "0"), ("fuel", "i32", "24"), ("at", "ptr", "%p"), ("index", "i32", "0")]
    {
        writeln!(text, "%{slot} = alloca {ty}\n store {ty} {start}, ptr %{slot}").unwrap();
    }
    text += "br label %b0\n";
    let (blocks, mut temporaries) = (rng.usize(2..10), 0);
    // Few different statements, so that blocks often have some in common.
    let statements: Vec<String> = (0..rng.usize(3..9)).map(|_| statement(rng)).collect();
    for block in 0..blocks {
        let mut body: Vec<String> =
            (0..rng.usize(..4)).map(|_| rng.choice(&statements).unwrap().clone()).collect();
        body.push(terminator(rng, block, blocks));
        writeln!(text, "b{block}:").unwrap();
        for template in body {
            temporaries += 1;
            writeln!(text, "{}", template.replace('$', &format!("%t{temporaries}."))).unwrap();
        }
    }
    text + &format!("b{blocks}:\n %result = load i32, ptr %sum\n ret i32 %result\n}}\n")
}

/// Sets `$a` to one of the first four elements of some array.
fn address(rng: &mut Rng) -> String {
    let base = ["%p", "%p", "%q", "%local", "$base", "$base"][rng.usize(..6)];
    let index = ["0", "0", "1", "$i", "$j"][rng.usize(..5)];
    let start = "$base = load ptr, ptr %at\n $i = load i32, ptr %index\n $j = add nsw i32 $i, 1\n";
    format!("{start} $a = getelementptr inbounds i32, ptr {base}, i32 {index}")
}

fn statement(rng: &mut Rng) -> String {
    let add = "$s = load i32, ptr %sum\n $m = mul i32 $s, 31\n $n = add i32 $m, $v\n store i32 $n, ptr %sum";
    let action = match rng.u8(..12) {
        0..=2 => format!("$v = load i32, ptr $a\n {add}"),
        3 => format!("$b = load i8, ptr $a\n $v = zext i8 $b to i32\n {add}"),
        4 | 5 => format!("store i32 {}, ptr $a", rng.u8(..3)),
        6 => "$s = load i32, ptr %sum\n store i32 $s, ptr $a".into(),
        7 => "$v = load i32, ptr %p\n store i32 $v, ptr $a".into(),
        8 => "store i16 7, ptr $a".into(),
        9 => "$k = urem i32 $j, 3\n store i32 $k, ptr %index".into(),
        10 => {
            "$k = urem i32 $j, 3\n $on = getelementptr inbounds i32, ptr %p, i32 $k\n store ptr $on, ptr %at"
                .into()
        }
        _ => format!("store ptr {}, ptr %at", ["%q", "%local"][rng.usize(..2)]),
    };
    address(rng) + "\n" + &action
}

/// With no fuel left, a block takes its first edge, which leads forward.
fn terminator(rng: &mut Rng, block: usize, blocks: usize) -> String {
    let forward = rng.usize(block + 1..=blocks.min(block + 3));
    let [second, third] =
        [(); 2].map(|()| if rng.bool() { rng.usize(..=blocks) } else { blocks.min(block + 2) });
    let pick = "$f = load i32, ptr %fuel\n $left = call i32 @llvm.usub.sat.i32(i32 $f, i32 1)
        store i32 $left, ptr %fuel\n $bits = lshr i32 %choices, $left\n $low = and i32 $bits, 3
        $pick = call i32 @llvm.umin.i32(i32 $low, i32 $left)";
    match rng.u8(..5) {
        0 | 1 => format!("br label %b{forward}"),
        2 | 3 => {
            format!("{pick}\n $c = icmp ult i32 $pick, 2\n br i1 $c, label %b{forward}, label %b{second}")
        }
        _ => format!(
            "{pick}\n switch i32 $pick, label %b{forward} [ i32 1, label %b{second} i32 2, label %b{third} ]"
        ),
    }
}

pub const DECLARATIONS: &str =
    "declare i32 @llvm.usub.sat.i32(i32, i32)\ndeclare i32 @llvm.umin.i32(i32, i32)\n";
