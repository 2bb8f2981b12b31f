//! `passlens check`, and `passlens opt --check`.

use std::io::Write;
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use passlens_check::{Checker, Options, SharedBudget, changed_functions};
use passlens_explorer::names::{demangled_in, spoken};
use passlens_explorer::run::verdict_view;
use passlens_ir::{GlobalId, Module};
use passlens_views::run::Verdict;
use serde_json::json;

use crate::failure::{Failure, Outcome, note};
use crate::input::Source;
use crate::output;

pub const COUNTEREXAMPLE: u8 = 1;
pub const INCONCLUSIVE: u8 = 3;
/// The steps for all the functions of a file together.
const TOTAL_STEPS: u64 = 100_000_000;
/// The prover's budget for all of them is so many times that for one.
const TOTAL_BUDGETS: u64 = 4;
/// The prover's units of work in about a second.
const WORK_PER_SECOND: u64 = 1_000_000;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Prove an optimized function right, or find an input on which it misbehaves
    #[command(
        after_help = "The exit status is 0 if no counterexample is found, 1 if one is, and 3 if the search \
                            is inconclusive. The verdict says whether the function is proved or only tested."
    )]
    Check(Args),
}

#[derive(clap::Args)]
pub struct Args {
    /// The original IR or, if it stands alone, IR that defines @src and @tgt
    before: PathBuf,
    /// The optimized IR
    after: Option<PathBuf>,
    /// Check only this function of the original
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Print the verdicts as JSON
    #[arg(long)]
    json: bool,
    /// Chooses the inputs; the same seed gives the same verdict
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,
    /// The most inputs to try for each function
    #[arg(long, value_name = "N", default_value_t = Options::default().runs)]
    runs: u64,
    /// The most instructions to run for each function
    #[arg(long, value_name = "N", default_value_t = Options::default().steps)]
    max_steps: u64,
    /// The most instructions to run for all functions together
    #[arg(long, value_name = "N", default_value_t = TOTAL_STEPS)]
    total_steps: u64,
    #[command(flatten)]
    budget: Budget,
}

#[derive(clap::Args, Clone, Copy)]
pub struct Budget {
    /// The prover's work for each function, in units of about a second and 100 MB; 0 only tests
    #[arg(long, value_name = "N", default_value_t = Options::default().budget / WORK_PER_SECOND)]
    budget: u64,
}

impl Budget {
    pub fn work(self) -> u64 {
        self.budget.saturating_mul(WORK_PER_SECOND)
    }

    fn shared(self, steps: u64, functions: usize) -> SharedBudget {
        SharedBudget::new(steps, self.work().saturating_mul(TOTAL_BUDGETS), functions)
    }
}

/// It is drawn on standard error, and only if that is a terminal.
fn progress_bar(functions: usize) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}").expect("the template is valid");
    ProgressBar::new(functions as u64).with_style(style).with_finish(ProgressFinish::AndClear)
}

fn read(path: &Path) -> Result<Module, Failure> {
    Source::read(Some(path))?.parse()
}

fn status(verdicts: &[(String, Verdict)]) -> u8 {
    let any = |wanted: fn(&Verdict) -> bool| verdicts.iter().any(|(_, verdict)| wanted(verdict));
    if any(|verdict| matches!(verdict, Verdict::Counterexample(_))) {
        COUNTEREXAMPLE
    } else if any(|verdict| matches!(verdict, Verdict::Inconclusive { .. })) {
        INCONCLUSIVE
    } else {
        0
    }
}

/// The verdict on a function, with the whole counterexample if there is one.
pub fn report(function: &str, verdict: &Verdict) -> String {
    let mut text = verdict.to_string();
    text.extend(verdict.unproved().map(|reason| format!("\n  not proved: {reason}")));
    text.extend(verdict.emptiness().map(|warning| format!("\n  {warning}")));
    text.extend(verdict.gaps().iter().map(|gap| format!("\n  {gap}")));
    if let Verdict::Counterexample(example) = verdict {
        text.extend(example.site.iter().map(|site| format!("\n  in {site}")));
        text.extend(example.circumstances.iter().map(|circumstance| format!("\n  when {circumstance}")));
    }
    text = format!("{}: {}", spoken(function), demangled_in(&text));
    // The input keeps its symbols, so that it can be typed again.
    if let Verdict::Counterexample(example) = verdict {
        text.extend((!example.input.is_empty()).then_some("\n  on this input:"));
        text.extend(example.input.lines().map(|line| format!("\n    {line}")));
    }
    text
}

impl Command {
    pub fn run(self) -> Outcome {
        let Self::Check(args) = self;
        let before = read(&args.before)?;
        let after = args.after.as_deref().map_or_else(|| Ok(before.clone()), read)?;
        let (originals, mut verdicts) = (args.originals(&before, &after)?, Vec::new());
        let (mut budget, bar) =
            (args.budget.shared(args.total_steps, originals.len()), progress_bar(originals.len()));
        for function in bar.wrap_iter(originals.into_iter()) {
            let name = before.name_of(function).into_owned();
            bar.set_message(spoken(&name).escape_debug().to_string());
            let verdict = args.check(&before, &after, function, &mut budget);
            if !args.json {
                bar.suspend(|| output::write(None, |out| writeln!(out, "{}", report(&name, &verdict))))?;
            }
            verdicts.push((name, verdict));
        }
        if args.json {
            let functions: Vec<_> = verdicts
                .iter()
                .map(|(name, verdict)| json!({ "function": name, "result": verdict }))
                .collect();
            let document = json!({ "status": status(&verdicts), "seed": args.seed, "functions": functions });
            output::write(None, |out| writeln!(out, "{document:#}"))?;
        }
        Ok(status(&verdicts).into())
    }
}

impl Args {
    /// The functions to check. An internal one may be specialized for its callers, so it is checked
    /// through them, unless there are only internal ones. So is an inline function that has been dropped.
    fn originals(&self, before: &Module, after: &Module) -> Result<Vec<GlobalId>, Failure> {
        let file = self.before.display();
        if let Some(name) = &self.function {
            return Ok(vec![crate::function::in_module(before, name, &file.to_string())?]);
        }
        let defined = || before.functions().map(|func| func.id());
        let has_counterpart = |&function: &GlobalId| self.counterpart(before, after, function).is_some();
        let is_exported = |function: &GlobalId| {
            let linkage = before[*function].linkage;
            !linkage.is_local() && (!linkage.is_discardable() || has_counterpart(function))
        };
        let mut chosen: Vec<GlobalId> = match self.after {
            Some(_) => defined().filter(is_exported).collect(),
            None => defined().filter(has_counterpart).collect(),
        };
        if chosen.is_empty() && self.after.is_some() {
            chosen.extend(defined());
        }
        let lack = if self.after.is_some() {
            "no function"
        } else {
            "no @src with a @tgt; give two files to compare those"
        };
        if chosen.is_empty() { Err(Failure::new(format!("{file} defines {lack}"))) } else { Ok(chosen) }
    }

    fn counterpart(&self, before: &Module, after: &Module, function: GlobalId) -> Option<GlobalId> {
        let name = before.name_of(function);
        let name = if self.after.is_some() {
            name.into_owned()
        } else {
            format!("tgt{}", name.strip_prefix("src")?)
        };
        after.find_global(&name).filter(|&counterpart| after.body(counterpart).is_some())
    }

    fn check(
        &self,
        before: &Module,
        after: &Module,
        function: GlobalId,
        budget: &mut SharedBudget,
    ) -> Verdict {
        let options = Options {
            seed: self.seed,
            runs: self.runs,
            steps: self.max_steps,
            budget: self.budget.work(),
            alive2: self.after.is_none(),
        };
        verdict_view(budget.check(options, |options| {
            let counterpart =
                self.counterpart(before, after, function).ok_or("it has no optimized counterpart")?;
            Checker::new((before, function), (after, counterpart), options)
        }))
    }
}

/// The flags of `opt` that check each pass.
#[derive(clap::Args)]
pub struct EachPass {
    /// After each pass, prove or refute each function that it changed; exit with 1 at the first counterexample
    #[arg(long)]
    check: bool,
    /// The most inputs that --check tries for each function and pass
    #[arg(long, value_name = "N", default_value_t = 400, requires = "check")]
    check_runs: u64,
    #[command(flatten)]
    budget: Budget,
}

impl EachPass {
    pub fn is_on(&self) -> bool {
        self.check
    }

    pub fn check(&self, pass: &str, before: &Module, after: &Module) -> Result<(), Failure> {
        let usual = Options::default();
        let options = Options {
            runs: self.check_runs,
            steps: (usual.steps / usual.runs).saturating_mul(self.check_runs),
            budget: self.budget.work(),
            ..usual
        };
        let (changed, mut counterexamples) = (changed_functions(before, after), Vec::new());
        let (mut budget, bar) = (self.budget.shared(TOTAL_STEPS, changed.len()), progress_bar(changed.len()));
        bar.set_message(pass.to_owned());
        for function in bar.wrap_iter(changed.into_iter()) {
            let verdict = verdict_view(
                budget.check(options, |options| Checker::of_change(before, after, function, options)),
            );
            let text = format!("{pass}: {}", report(&after.name_of(function), &verdict));
            if matches!(verdict, Verdict::Counterexample(_)) {
                counterexamples.push(text)
            } else {
                bar.suspend(|| note(text))
            }
        }
        if counterexamples.is_empty() {
            Ok(())
        } else {
            Err(Failure { text: counterexamples.join("\n"), status: COUNTEREXAMPLE })
        }
    }
}
