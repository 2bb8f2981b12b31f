//! Long rows of stores, over which walks jump.

use passlens_analysis::memory::{Iteration, MemoryAccess};
use passlens_analysis::{Facts, Loops};
use passlens_check::{Checker, Options, Verdict};
use passlens_ir::{InstId, Op};
use passlens_passes::{Runner, parse_pipeline};

use crate::{ask, parse};

/// A loop with accesses of all sizes to three objects. It gives a digest of all that it loads.
fn random_row(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut body, reach) = (String::new(), random.usize(20..400));
    for n in 0..250 {
        let (base, offset) =
            (["%p", "%q", "@g", "%inside"][random.usize(..4 - seed as usize % 2)], random.usize(..reach));
        let ty = ["i8", "i16", "i32", "i64", "i128"][random.usize(..5)];
        body += &format!("%a{n} = getelementptr i8, ptr {base}, i32 {offset}\n");
        let (next, stored) = (n + 1, random.u8(1..100));
        body += &match random.u8(..4) {
            0 => format!("%v{n} = load {ty}, ptr %a{n}, align 1\n%w{n} = zext {ty} %v{n} to i256\n"),
            _ => format!("store {ty} {stored}, ptr %a{n}, align 1\n%w{n} = zext i8 %i to i256\n"),
        };
        body += &format!("%t{n} = mul i256 %s{n}, 3\n%s{next} = add i256 %t{n}, %w{n}\n");
    }
    format!(
        "@g = global [500 x i8] zeroinitializer
        define i256 @f(i1 noundef %c) {{
        entry:
        %p = alloca [500 x i8]\n%q = alloca [500 x i8]
        store [500 x i8] zeroinitializer, ptr %p\nstore [500 x i8] zeroinitializer, ptr %q
        %inside = getelementptr i8, ptr %p, i32 3
        br label %loop
        loop:
        %i = phi i8 [ 0, %entry ], [ %next, %loop ]\n%s0 = phi i256 [ 0, %entry ], [ %s250, %loop ]
        {body}%next = add i8 %i, 1\n%first = icmp eq i8 %i, 0\n%again = and i1 %first, %c
        br i1 %again, label %loop, label %done
        done:\nret i256 %s250\n}}"
    )
}

fn loads(facts: Facts) -> impl Iterator<Item = InstId> {
    facts.func().all_insts().filter(move |&inst| matches!(facts.func()[inst].op, Op::Load(_)))
}

#[test]
fn a_jump_ends_where_single_steps_do() {
    for seed in 0..40 {
        ask(&random_row(seed), |facts| {
            let (func, loops) = (facts.func(), facts.get::<Loops>());
            for load in loads(facts) {
                let (block, clobbers) =
                    (func.block_of(load), |def, iteration| facts.clobbers(def, load, iteration).is_some());
                match func.insts_before(load).find(|&def| clobbers(def, Iteration::Same)) {
                    Some(def) => {
                        assert_eq!(facts.clobber(load).access, MemoryAccess::Def(def), "seed {seed}")
                    }
                    None => assert_eq!(
                        facts.clobber(load).access == MemoryAccess::Phi(block),
                        func.insts_after(load).any(|def| clobbers(def, Iteration::Across(block))),
                        "seed {seed}"
                    ),
                }
                assert_eq!(
                    facts.clobber_in_loop(load, loops.innermost(block).unwrap()).is_err(),
                    func.insts(block).any(|def| clobbers(def, Iteration::Across(block))),
                    "seed {seed}"
                );
            }
        });
    }
}

#[test]
fn rows_stay_right_through_edits() {
    for (seed, pipeline) in (0..30).zip(["gvn,dse", "licm,gvn", "dse,licm,early-cse"].iter().cycle()) {
        let before = parse(&random_row(seed));
        let mut after = before.clone();
        Runner::default().run_all(&parse_pipeline(pipeline).unwrap(), &mut after).unwrap();
        let function = before.find_global("f").unwrap();
        let options = Options { seed, runs: 8, budget: 0, ..Options::default() };
        let verdict = Checker::new((&before, function), (&after, function), options).unwrap().check();
        assert!(matches!(verdict, Verdict::NoneFound { defined: 1.., .. }), "seed {seed}: {verdict:?}");
    }
}

#[test]
fn a_walk_passes_more_stores_than_its_budget() {
    let stores: String = (1..2000)
        .map(|n| format!("%a{n} = getelementptr i32, ptr %p, i32 {n}\nstore i32 0, ptr %a{n}\n"))
        .collect();
    let text = format!(
        "define i32 @f(ptr %p) {{\nstore i32 1, ptr %p\n{stores}%v = load i32, ptr %p\nret i32 %v\n}}"
    );
    ask(&text, |facts| {
        let first = facts.func().all_insts().next().unwrap();
        assert_eq!(facts.clobber(loads(facts).next().unwrap()).access, MemoryAccess::Def(first));
    });
}
