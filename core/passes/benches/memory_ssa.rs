//! `gvn-hoist` with MemorySSA maintained, against the same pass with it rebuilt for each round.
//!
//! Every branch of the input holds a chain of dependent loads and a store. A round hoists one link.

use std::fmt::Write;

use criterion::{BatchSize, BenchmarkId, Criterion, criterion_group, criterion_main};
use passlens_ir::Module;
use passlens_ir::parse::parse_module;
use passlens_passes::{Editor, Pass, Runner, hoist_to_fixed_point};

const LINKS: usize = 8;

fn branches(count: usize) -> Module {
    let mut text = String::from("define void @f(i1 %c, ptr %list) {\nentry:\n  br label %top0\n");
    for branch in 0..count {
        writeln!(text, "top{branch}:\n  br i1 %c, label %left{branch}, label %right{branch}").unwrap();
        for arm in ["left", "right"].map(|side| format!("{side}{branch}")) {
            writeln!(text, "{arm}:\n  %{arm}.0 = load ptr, ptr %list").unwrap();
            for link in 1..=LINKS {
                writeln!(text, "  %{arm}.{link} = load ptr, ptr %{arm}.{}", link - 1).unwrap();
            }
            writeln!(text, "  store ptr %{arm}.{LINKS}, ptr %list\n  br label %top{}", branch + 1).unwrap();
        }
    }
    writeln!(text, "top{count}:\n  ret void\n}}").unwrap();
    parse_module(text.as_bytes()).unwrap()
}

fn compare(criterion: &mut Criterion) {
    let maintained: fn(&mut Editor) = |editor| hoist_to_fixed_point(editor, |_| {});
    let rebuilt: fn(&mut Editor) =
        |editor| hoist_to_fixed_point(editor, |editor| editor.facts().discard_memory_ssa());
    let mut group = criterion.benchmark_group("gvn-hoist");
    group.sample_size(10);
    for count in [10, 100] {
        let module = branches(count);
        for (name, run) in [("maintained", maintained), ("rebuilt", rebuilt)] {
            let pass = Pass::function(name, run);
            group.bench_function(BenchmarkId::new(name, count), |bencher| {
                let run = |module: &mut Module| Runner::default().run(&pass, module).unwrap();
                bencher.iter_batched_ref(|| module.clone(), run, BatchSize::SmallInput);
            });
        }
    }
    group.finish();
}

criterion_group!(benches, compare);
criterion_main!(benches);
