//! Of the mutants of proved pairs, none that the tester refutes is proved.
//!
//! `MUTANTS=100000 cargo test --release -p passlens-check --test judges mutants -- --nocapture` tries more,
//! and `SEED` others.

use fastrand::Rng;
use passlens_check::Verdict;
use passlens_ir::Module;
use passlens_ir::parse::parse_module;

use crate::mutate::mutate;
use crate::pairs::{Pair, pairs, sources};
use crate::{checker, is_proved, parse, setting};

#[derive(Debug, Default)]
struct Counts {
    pairs: u64,
    proved_pairs: u64,
    mutants: u64,
    refuted: u64,
    false_proofs: u64,
}

/// A valid module that differs from `text` in `function`.
fn mutant(text: &str, function: &str, random: &mut Rng) -> Option<(String, Module)> {
    let header =
        text.lines().find(|line| line.starts_with("define") && line.contains(&format!("@{function}(")))?;
    let start = text.find(header)?;
    let end = start + text[start..].find("\n}\n")? + 3;
    let old = &text[start..end];
    (0..200).find_map(|_| {
        let new = mutate(old, random).filter(|new| new != old)?;
        let text = [&text[..start], &new, &text[end..]].concat();
        let module = parse_module(text.as_bytes())
            .ok()
            .filter(|it| it.find_global(function).is_some_and(|id| it.body(id).is_some()))?;
        Some((text, module))
    })
}

/// Whether the tester refutes it. If the prover then proves it, that is counted and shown.
fn refutes(pair: &Pair, texts: [&str; 2], [before, after]: [&Module; 2], counts: &mut Counts) -> bool {
    let verdict = checker(before, after, &pair.function, 0).map(|checker| checker.check());
    let Some(Verdict::Counterexample(example)) = verdict else { return false };
    if is_proved(before, after, &pair.function) {
        counts.false_proofs += 1;
        let (function, origin, [before, after]) = (&pair.function, &pair.origin, texts);
        println!("FALSE PROOF of @{function}, from {origin}: {}\n{}", example.difference, example.input);
        println!("; BEFORE\n{before}; AFTER\n{after}; END");
    }
    true
}

fn try_mutants(pair: &Pair, count: u64, random: &mut Rng, counts: &mut Counts) {
    let texts = pair.texts.each_ref().map(String::as_str);
    let [before, after] = texts.map(parse);
    counts.pairs += 1;
    if refutes(pair, texts, [&before, &after], counts) || !is_proved(&before, &after, &pair.function) {
        return;
    }
    counts.proved_pairs += 1;
    // Most changes are right in one direction only.
    refutes(pair, [texts[1], texts[0]], [&after, &before], counts);
    for _ in 0..count {
        let side = usize::from(random.u8(..4) > 0);
        let Some((text, module)) = mutant(texts[side], &pair.function, random) else { return };
        let (mut texts, mut modules) = (texts, [&before, &after]);
        (texts[side], modules[side]) = (&text, &module);
        counts.mutants += 1;
        counts.refuted += u64::from(refutes(pair, texts, modules, counts));
    }
}

#[test]
fn no_mutant_that_the_tester_refutes_is_proved() {
    let (wanted, seed) = (setting("MUTANTS", 300), setting("SEED", 0));
    let mut sources = sources(40 + wanted / 500);
    Rng::with_seed(seed).shuffle(&mut sources);
    let (mut counts, per_pair) = (Counts::default(), wanted.isqrt().div_ceil(6));
    for (round, source) in (0..).zip(sources.iter().cycle()) {
        let random = &mut Rng::with_seed(seed << 32 | round);
        let mut pairs = pairs(source);
        random.shuffle(&mut pairs);
        pairs.iter().take(3).for_each(|pair| try_mutants(pair, per_pair, random, &mut counts));
        match counts.mutants {
            0 => assert!(round < sources.len() as u64, "no pair is proved"),
            tried if tried >= wanted => break,
            tried if round % 10 == 0 => println!("{tried} of {wanted}: {counts:?}"),
            _ => {}
        }
    }
    println!("{counts:?}");
    assert_eq!(counts.false_proofs, 0);
    assert!(counts.refuted * 10 > wanted, "too few mutants are wrong to judge the prover");
}
