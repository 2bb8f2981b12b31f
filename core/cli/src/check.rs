//! `passlens check`, and `passlens opt --check`.

use std::io::Write;
use std::path::{Path, PathBuf};

use passlens_check::{Checker, Options, changed_functions, check_change};
use passlens_explorer::run::verdict_view;
use passlens_ir::{GlobalId, Module};
use passlens_views::run::Verdict;
use serde_json::json;

use crate::failure::{Failure, Outcome, note};
use crate::input::Source;
use crate::output;
use crate::run::find_function;

const COUNTEREXAMPLE: u8 = 1;
const INCONCLUSIVE: u8 = 3;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Search for an input on which an optimized function misbehaves
    #[command(
        after_help = "The exit status is 0 if no counterexample is found, 1 if one is, and 3 if the search \
                            is inconclusive. This is testing: finding none proves nothing."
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
fn report(function: &str, verdict: &Verdict) -> String {
    let mut text = format!("@{function}: {verdict}");
    if let Verdict::Counterexample(example) = verdict {
        text.extend(example.site.iter().map(|site| format!("\n  in {site}")));
        text.extend(example.circumstances.iter().map(|circumstance| format!("\n  when {circumstance}")));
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
        let mut verdicts = Vec::new();
        for function in args.originals(&before, &after)? {
            let (name, verdict) =
                (before.name_of(function).into_owned(), args.check(&before, &after, function));
            if !args.json {
                output::write(None, |out| writeln!(out, "{}", report(&name, &verdict)))?;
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
    /// through them, unless there are only internal ones.
    fn originals(&self, before: &Module, after: &Module) -> Result<Vec<GlobalId>, Failure> {
        let file = self.before.display();
        if let Some(name) = &self.function {
            let func = find_function(before, name)
                .ok_or_else(|| Failure::new(format!("{file} does not define {name}")))?;
            return Ok(vec![func.id()]);
        }
        let defined = || before.functions().map(|func| func.id());
        let mut chosen: Vec<GlobalId> = match self.after {
            Some(_) => defined().filter(|&function| !before[function].linkage.is_local()).collect(),
            None => {
                defined().filter(|&function| self.counterpart(before, after, function).is_some()).collect()
            }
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

    fn check(&self, before: &Module, after: &Module, function: GlobalId) -> Verdict {
        let options =
            Options { seed: self.seed, runs: self.runs, steps: self.max_steps, alive2: self.after.is_none() };
        let counterpart =
            self.counterpart(before, after, function).ok_or("it has no optimized counterpart".to_owned());
        match counterpart
            .and_then(|counterpart| Checker::new((before, function), (after, counterpart), options))
        {
            Ok(checker) => verdict_view(checker.check()),
            Err(reason) => Verdict::Inconclusive { reason },
        }
    }
}

/// The flags of `opt` that check each pass.
#[derive(clap::Args)]
pub struct EachPass {
    /// After each pass, search for a counterexample to each function that it changed; exit with 1 at the first
    #[arg(long)]
    check: bool,
    /// The most inputs that --check tries for each function and pass
    #[arg(long, value_name = "N", default_value_t = 400, requires = "check")]
    check_runs: u64,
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
            ..usual
        };
        let mut counterexamples = Vec::new();
        for function in changed_functions(before, after) {
            let verdict = verdict_view(check_change(before, after, function, options));
            let text = format!("{pass}: {}", report(&after.name_of(function), &verdict));
            if matches!(verdict, Verdict::Counterexample(_)) {
                counterexamples.push(text)
            } else {
                note(text)
            }
        }
        if counterexamples.is_empty() {
            Ok(())
        } else {
            Err(Failure { text: counterexamples.join("\n"), status: COUNTEREXAMPLE })
        }
    }
}
