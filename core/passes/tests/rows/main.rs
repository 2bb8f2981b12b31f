//! Holds each row of `instcombine` to what README.md beside the rows asks of it.

mod instance;

use instance::instances;
use passlens_check::{Checker, Finding, Proof, Verdict};
use passlens_ir::parse::parse_module;
use passlens_ir::{BinOp, Module, Op};
use passlens_passes::rows::{self, Head, Row};
use passlens_passes::{Options, Runner, Span, find_pass};

fn parse(text: &str) -> Module {
    parse_module(text.as_bytes()).unwrap_or_else(|error| panic!("{}", error.render("row", text.as_bytes())))
}

fn checker(before: (&Module, &str), after: (&Module, &str)) -> Checker {
    let [before, after] = [before, after].map(|(module, name)| (module, module.find_global(name).unwrap()));
    Checker::new(before, after, passlens_check::Options { runs: 600, ..Default::default() }).unwrap()
}

/// Lists every row for which `fault` finds one.
fn assert_no_faults(fault: impl Fn(&'static Row) -> Option<String>) {
    let faults: Vec<String> =
        rows::all().filter_map(|row| Some(format!("{}\n{}", row.text, fault(row)?))).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// Wide products are too hard for a SAT solver.
fn multiplies(row: &Row) -> bool {
    let is_hard = |op: BinOp| op == BinOp::Mul || op.is_division();
    row.terms.iter().any(|term| matches!(term.head, Head::Op(Op::Binary(op)) if is_hard(op)))
}

#[test]
fn every_row_is_proved() {
    assert_no_faults(|row| {
        let widths = if multiplies(row) { [[1, 2, 4], [3, 5, 6]] } else { [[1, 2, 4], [7, 16, 32]] };
        widths.iter().flat_map(|widths| instances(row, widths)).find_map(|instance| {
            let text = instance.pair();
            let module = parse(&text);
            let checker = checker((&module, "src"), (&module, "tgt"));
            (checker.prove() != Finding::Proved(Proof::Complete))
                .then(|| format!("{text}{:?}", checker.check()))
        })
    });
}

/// Each use of `undef` may see another number. So a replacement that names a variable twice could give what
/// no one number gives, and one that names it once cannot.
#[test]
fn no_replacement_names_a_variable_twice() {
    assert_no_faults(|row| {
        let named = row.variables(row.replacement);
        let twice = named.iter().find(|&term| named.iter().filter(|other| *other == term).count() > 1)?;
        Some(format!("  names {} twice", row.spelling(*twice)))
    });
}

/// A row that never fires is hidden by an earlier one. This also judges the matcher and the builder.
#[test]
fn every_row_fires_and_the_pass_does_what_it_says() {
    let pass = find_pass("instcombine").unwrap();
    assert_no_faults(|row| {
        let (mut random, instances) = (fastrand::Rng::with_seed(1), instances(row, &[1, 4, 8, 12]));
        for _ in 0..10_000 {
            let text = instances[random.usize(..instances.len())].example(&mut random);
            let (before, mut runner) =
                (parse(&text), Runner::new(Options { record: true, ..Options::default() }));
            let mut after = before.clone();
            let report = match runner.run(&pass, &mut after) {
                Ok(report) => report,
                Err(error) => return Some(format!("{text}{error}")),
            };
            let func = after.functions().next().unwrap();
            let changes =
                report.functions.iter().flat_map(|it| &it.decisions).filter(|it| it.edit_number.is_some());
            let mut checks = changes.flat_map(|decision| decision.reason.explain(&after, func).checks);
            if checks.any(|check| check.evidence.0.contains(&Span::Code(row.text.clone().into()))) {
                let verdict = checker((&before, "src"), (&after, "src")).check();
                return matches!(verdict, Verdict::Counterexample(_)).then(|| format!("{text}{verdict:?}"));
            }
        }
        Some("  never fires".into())
    });
}
