//! Functions that access a little memory, on any CFG: irreducible, with double edges and with unreachable blocks.

use crate::{Generator, Phis, Style};

static STYLE: Style = Style {
    simple: &[(4, load), (5, store), (3, move_on)],
    compound: &[],
    body: 0..4,
    widths: &[32],
    int: next_choice,
    condition: |generator| value!(generator, "icmp ult i32 {}, 2", generator.int(32)),
    bound: |_| unreachable!("its loops are not counted"),
    phis: Phis::Nothing,
};

/// `@NAME(i32 %choices, ptr %p, ptr %q)`, where each pointer has four `i32`s. It ends, since every block spends
/// some of its fuel. After `mem2reg`, `%at` and `%index` are phis, so that addresses differ between iterations.
pub fn tangle(seed: u64, name: &str) -> String {
    let mut generator = Generator::new(&STYLE, seed, "");
    generator.define(&format!("i32 @{name}(i32 %choices, ptr %p, ptr %q)"), |generator| {
        let slots = [("sum", "i32", "0"), ("fuel", "i32", "24"), ("at", "ptr", "%p"), ("index", "i32", "0")];
        for (slot, ty, start) in [("local", "[4 x i32]", "zeroinitializer")].into_iter().chain(slots) {
            emit!(generator, "%{slot} = alloca {ty}\n  store {ty} {start}, ptr %{slot}");
        }
        generator.jump("b0", "b0");
        // Few different statements, so that blocks often have some in common.
        let seeds: Vec<u64> = (0..generator.rng.u32(3..9)).map(|_| generator.rng.u64(..)).collect();
        let blocks = generator.rng.u32(2..10);
        for block in 0..blocks {
            for _ in 0..generator.rng.u32(STYLE.body.clone()) {
                let seed = generator.pick(&seeds);
                generator.repeatably(seed, |generator| generator.statements(1..2));
            }
            terminate(generator, block, blocks);
            generator.start(&format!("b{}", block + 1));
        }
        format!("i32 {}", value!(generator, "load i32, ptr %sum"))
    });
    generator.text
}

/// A number below four, which is zero once the fuel is spent.
fn next_choice(generator: &mut Generator, _: u32) -> String {
    let fuel = value!(generator, "load i32, ptr %fuel");
    let left = value!(generator, "call i32 @llvm.usub.sat.i32(i32 {fuel}, i32 1)");
    emit!(generator, "store i32 {left}, ptr %fuel");
    let low = value!(generator, "and i32 {}, 3", value!(generator, "lshr i32 %choices, {left}"));
    value!(generator, "call i32 @llvm.umin.i32(i32 {low}, i32 {left})")
}

/// The first edge leads forward.
fn terminate(generator: &mut Generator, block: u32, blocks: u32) {
    let forward = generator.rng.u32(block + 1..=blocks.min(block + 3));
    let [second, third] = [(); 2]
        .map(|()| if generator.rng.bool() { generator.rng.u32(..=blocks) } else { blocks.min(block + 2) });
    let cases = format!("i32 1, label %b{second} i32 2, label %b{third}");
    match generator.rng.u8(..5) {
        0 | 1 => emit!(generator, "br label %b{forward}"),
        2 | 3 => emit!(generator, "br i1 {}, label %b{forward}, label %b{second}", generator.condition()),
        _ => emit!(generator, "switch i32 {}, label %b{forward} [{cases}]", generator.int(32)),
    }
}

/// The present index, and the one after it.
fn indices(generator: &mut Generator) -> [String; 2] {
    let index = value!(generator, "load i32, ptr %index");
    [index.clone(), value!(generator, "add nsw i32 {index}, 1")]
}

/// One of the first four elements of some array.
fn address(generator: &mut Generator) -> String {
    let (at, [index, next]) = (value!(generator, "load ptr, ptr %at"), indices(generator));
    let (base, index) = (
        generator.pick(&["%p", "%p", "%q", "%local", &at, &at]),
        generator.pick(&["0", "0", "1", &index, &next]),
    );
    value!(generator, "getelementptr inbounds i32, ptr {base}, i32 {index}")
}

fn load(generator: &mut Generator) {
    let bits = generator.pick(&[32, 32, 32, 8]);
    let loaded = value!(generator, "load i{bits}, ptr {}", address(generator));
    let value = generator.resized(loaded, bits, 32);
    let sum = value!(generator, "load i32, ptr %sum");
    emit!(generator, "store i32 {}, ptr %sum", generator.mixed(32, &sum, &value));
}

fn store(generator: &mut Generator) {
    let (address, value) = (
        address(generator),
        match generator.rng.u8(..5) {
            0 | 1 => format!("i32 {}", generator.rng.u8(..3)),
            2 | 3 => {
                format!("i32 {}", value!(generator, "load i32, ptr {}", generator.pick(&["%sum", "%p"])))
            }
            _ => "i16 7".into(),
        },
    );
    emit!(generator, "store {value}, ptr {address}");
}

fn move_on(generator: &mut Generator) {
    let [_, next] = indices(generator);
    let index = value!(generator, "urem i32 {next}, 3");
    let at = match generator.rng.u8(..3) {
        0 => return emit!(generator, "store i32 {index}, ptr %index"),
        1 => value!(generator, "getelementptr inbounds i32, ptr %p, i32 {index}"),
        _ => generator.pick(&["%q", "%local"]).into(),
    };
    emit!(generator, "store ptr {at}, ptr %at");
}
