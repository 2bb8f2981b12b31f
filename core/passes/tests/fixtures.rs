//! Runs each `fixtures/**/NAME.ll` and compares the reasons and the result with `NAME.expected`.
//!
//! A fixture opens with `; passes: LIST`. A line `; force: @function TEXT` forces the move of the
//! first instruction there that contains TEXT. A line that ends in `; repeat N` stands for N
//! lines, with `$` numbered and `$+` one more; such a fixture is compared by the first reason of each kind.
//! `UPDATE_EXPECT=1` rewrites the expected files.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Failed, Trial};
use passlens_ir::parse::parse_module;
use passlens_ir::print::{FunctionPrinter, module_to_string};
use passlens_ir::{Function, GlobalId, InstId, Module};
use passlens_passes::{
    Explanation, Namer, Options, PassReport, Remedy, Ruling, Runner, Status, all_passes, parse_pipeline,
};

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let paths = fixtures(&root);
    let mut trials: Vec<Trial> = Vec::new();
    for path in paths.clone() {
        let name = path.strip_prefix(&root).unwrap().display().to_string();
        trials.push(Trial::test(name, move || check(&path)));
    }
    trials.push(Trial::test("every kind of reason has a fixture", move || check_coverage(&paths)));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn fixtures(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<PathBuf> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    let expand = |path: PathBuf| if path.is_dir() { fixtures(&path) } else { vec![path] };
    entries.into_iter().flat_map(expand).filter(|path| path.extension().is_some_and(|e| e == "ll")).collect()
}

fn check(path: &Path) -> Result<(), Failed> {
    let recorded = run(path, true)?;
    if recorded.ir != run(path, false)?.ir {
        return Err("the result differs with recording on and off".into());
    }
    let shown = recorded.reasons + if recorded.is_brief { "" } else { &recorded.ir };
    expect_test::expect_file![path.with_extension("expected")].assert_eq(&shown);
    Ok(())
}

fn check_coverage(paths: &[PathBuf]) -> Result<(), Failed> {
    let mut missing = BTreeSet::new();
    for pass in all_passes() {
        missing.extend(pass.reasons.iter().copied().flatten().map(|kind| format!("{} {kind}", pass.name)));
    }
    for path in paths {
        missing = &missing - &run(path, true)?.kinds;
    }
    if missing.is_empty() { Ok(()) } else { Err(format!("no fixture gives {missing:#?}").into()) }
}

#[derive(Default)]
struct Outcome {
    reasons: String,
    kinds: BTreeSet<String>,
    ir: String,
    is_brief: bool,
}

fn run(path: &Path, record: bool) -> Result<Outcome, Failed> {
    let written = std::fs::read_to_string(path)?;
    let text: String = written.lines().flat_map(repeated).collect();
    let directives = |key: &'static str| text.lines().filter_map(move |line| line.strip_prefix(key));
    let passes = parse_pipeline(directives("; passes:").next().ok_or("no `; passes:` line")?)?;
    let mut module =
        parse_module(text.as_bytes()).map_err(|error| error.render("fixture", text.as_bytes()))?;
    let forced = directives("; force: @")
        .map(|target| find(&module, target).ok_or("nothing to force"))
        .collect::<Result<_, _>>()?;
    let mut runner = Runner::new(Options { record, forced, verify_memory_ssa: record, ..Options::default() });
    let mut outcome = Outcome { is_brief: written.contains(REPEAT), ..Outcome::default() };
    for pass in passes {
        let before = module.clone();
        let report = runner
            .run(&pass, &mut module)
            .map_err(|error| format!("{error}\n{}", module_to_string(&module)))?;
        describe(&pass.name, &report, (&before, &module), &mut outcome)?;
    }
    outcome.ir = module_to_string(&module);
    parse_module(outcome.ir.as_bytes()).map_err(|error| error.render("result", outcome.ir.as_bytes()))?;
    Ok(outcome)
}

const REPEAT: &str = "; repeat ";

fn repeated(line: &str) -> Vec<String> {
    match line.split_once(REPEAT) {
        Some((line, count)) => {
            let numbered = |n: u32| line.replace("$+", &(n + 1).to_string()).replace('$', &n.to_string());
            (0..count.parse().unwrap()).map(|n| numbered(n) + "\n").collect()
        }
        None => vec![format!("{line}\n")],
    }
}

fn find(module: &Module, target: &str) -> Option<(GlobalId, InstId)> {
    let (function, text) = target.split_once(' ')?;
    let func = module.body(module.find_global(function)?)?;
    let printer = FunctionPrinter::new(module, func);
    Some((func.id(), func.all_insts().find(|&inst| printer.inst(inst).contains(text))?))
}

/// A change that was made shows no failed check. A refusal shows one, even if it was overruled.
fn agrees_with_ruling(explanation: &Explanation) -> bool {
    let mut statuses = explanation.checks.iter().map(|check| check.status);
    match explanation.ruling {
        Ruling::Done => statuses.all(|status| status == Status::Held),
        _ => statuses.any(|status| status == Status::Failed),
    }
}

fn describe(
    pass: &str,
    report: &PassReport,
    (before, after): (&Module, &Module),
    outcome: &mut Outcome,
) -> Result<(), Failed> {
    outcome.reasons += &report.printed;
    for function in report.functions.iter().filter(|function| !function.decisions.is_empty()) {
        let bodiless = Function::new(function.function, []);
        let [old, new] =
            [before, after].map(|module| module.body(function.function).map_or(&bodiless, |body| body));
        let namer = Namer::new(after, old, new);
        writeln!(outcome.reasons, "== {pass} on @{}", after.name_of(function.function))?;
        for decision in &function.decisions {
            let is_first = outcome.kinds.insert(format!("{pass} {}", (*decision.reason).as_ref()));
            let explanation = decision.reason.explain(after, new);
            if !agrees_with_ruling(&explanation) {
                return Err(format!("the checklist contradicts\n{}", namer.explanation(&explanation)).into());
            }
            if explanation.routine || outcome.is_brief && !is_first {
                continue;
            }
            outcome.reasons += &namer.explanation(&explanation);
            for remedy in &explanation.remedies {
                match remedy {
                    Remedy::ArgAttrs(arg, attrs) => {
                        writeln!(outcome.reasons, "  try {attrs} on {}", namer.span(&(*arg).into()))?
                    }
                    Remedy::FunctionAttrs(callee, attrs) => {
                        writeln!(outcome.reasons, "  try {attrs} on @{}", after.name_of(*callee))?
                    }
                    Remedy::RunFirst(passes) => writeln!(outcome.reasons, "  try {passes} first")?,
                    Remedy::PassOption(option) => writeln!(outcome.reasons, "  try the option {option}")?,
                }
            }
        }
    }
    Ok(())
}
