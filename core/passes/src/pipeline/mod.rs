//! Reads a list of passes, flat or in LLVM's nested spelling.

mod nearest;
mod pass;
mod registry;

use std::fmt;
use std::ops::Range;

pub use pass::{Kind, Pass};
pub use registry::Registry;

use crate::DEFAULT_PIPELINE;

/// Each pass arranges its own prerequisites, so these only group.
const ADAPTORS: [&str; 6] = ["module", "cgscc", "devirt", "function", "loop", "loop-mssa"];
const DEFAULT: &str = "default";
const MOST_PASSES: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PipelineError {
    pub message: String,
    /// In bytes of the list.
    pub span: Range<usize>,
}

impl fmt::Display for PipelineError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.message)
    }
}

/// Reads a pipeline that names only passes of the table.
pub fn parse_pipeline(text: &str) -> Result<Vec<Pass>, PipelineError> {
    Registry::default().parse(text)
}

impl Registry {
    /// The passes to run, with `default` spelled out.
    pub fn parse(&self, text: &str) -> Result<Vec<Pass>, PipelineError> {
        let mut passes = Vec::new();
        let mut open = Vec::new();
        let mut start = 0;
        for piece in text.split_inclusive([',', '(', ')']) {
            let end = start + piece.len();
            let word = piece.trim_end_matches([',', '(', ')']).trim();
            let word_start = start + piece.find(word).unwrap_or(0);
            let error =
                |message: String| PipelineError { message, span: word_start..word_start + word.len() };
            if piece.ends_with('(') {
                if !ADAPTORS.contains(&bare_name(word)) {
                    return Err(error(format!("only {} can stand before `(`", ADAPTORS.join(", "))));
                }
                // These only bound how often LLVM repeats work, or keeps analyses. Nothing is repeated here.
                if bare_name(word) != "devirt" {
                    spelled_out(word, &["eager-inv", "no-rerun"]).map_err(error)?;
                }
                open.push(end - 1);
            } else {
                passes.extend(self.resolve(word).map_err(error)?);
            }
            if piece.ends_with(')') && open.pop().is_none() {
                return Err(PipelineError { message: "this `)` closes nothing".into(), span: end - 1..end });
            }
            if passes.len() > MOST_PASSES {
                return Err(error(format!("a pipeline may have at most {MOST_PASSES} passes")));
            }
            start = end;
        }
        match open.pop() {
            Some(at) => Err(PipelineError { message: "this `(` is never closed".into(), span: at..at + 1 }),
            None => Ok(passes),
        }
    }

    fn resolve(&self, word: &str) -> Result<Vec<Pass>, String> {
        // Analyses are built when they are needed and go stale by themselves.
        if word.is_empty() || word.starts_with("require<") || word.starts_with("invalidate<") {
            return Ok(Vec::new());
        }
        if let Some(pass) = self.find(word) {
            return Ok(vec![pass.clone()]);
        }
        if bare_name(word) == DEFAULT {
            if spelled_out(word, &["O0", "O1", "O2", "O3", "Os", "Oz"])? == "default<O0>" {
                return Ok(Vec::new());
            }
            return Ok(DEFAULT_PIPELINE.iter().filter_map(|name| self.find(name)).cloned().collect());
        }
        let pass = self.find(bare_name(word)).ok_or_else(|| nearest::unknown_pass(self, word))?;
        Ok(vec![Pass { spelling: spelled_out(word, pass.accepted)?.into(), ..pass.clone() }])
    }
}

fn bare_name(word: &str) -> &str {
    word.split('<').next().unwrap_or(word).trim_end()
}

/// `word` with no needless spaces, if each of its options is one of `accepted`.
fn spelled_out(word: &str, accepted: &[&str]) -> Result<String, String> {
    let (name, Some((_, options))) = (bare_name(word), word.split_once('<')) else { return Ok(word.into()) };
    let options = options.strip_suffix('>').ok_or_else(|| format!("`{word}` lacks a closing `>`"))?;
    let options: Vec<&str> = options.split(';').map(str::trim).filter(|option| !option.is_empty()).collect();
    let is_accepted = |option: &str| match option.split_once('=') {
        Some((name, number)) => number.parse::<u32>().is_ok() && accepted.contains(&&*format!("{name}=N")),
        None => accepted.contains(&option),
    };
    match options.iter().find(|option| !is_accepted(option)) {
        Some(option) if accepted.is_empty() => {
            Err(format!("`{name}` has no option `{option}` in passlens; write `{name}` alone"))
        }
        Some(option) if accepted.contains(&&*format!("no-{option}")) => Err(format!(
            "`{name}` does not support `{option}` in passlens; leave it out, or write `no-{option}`"
        )),
        Some(option) => {
            Err(format!("`{name}` has no option `{option}` in passlens, only `{}`", accepted.join("`, `")))
        }
        None if options.is_empty() => Ok(name.into()),
        None => Ok(format!("{name}<{}>", options.join(";"))),
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::rc::Rc;

    use passlens_ir::parse::parse_module;

    use super::*;
    use crate::{Editor, Runner};

    fn names(text: &str) -> Vec<String> {
        parse_pipeline(text).unwrap().iter().map(|pass| pass.spelling().into()).collect()
    }

    fn error(text: &str) -> (String, &str) {
        let error = parse_pipeline(text).err().unwrap();
        (error.message, &text[error.span])
    }

    #[test]
    fn nesting_and_spacing_only_group() {
        let nested = "function(mem2reg, require<aa>, loop-mssa(licm<allowspeculation>)),\tprint<loops>,";
        assert_eq!(names(nested), ["mem2reg", "licm<allowspeculation>", "print<loops>"]);
        assert_eq!(names("default<O2>"), DEFAULT_PIPELINE);
        assert_eq!(names("default<O0>,dce"), ["dce"]);
    }

    #[test]
    fn an_error_points_at_its_cause() {
        assert_eq!(error("mem2reg, lcim"), ("there is no pass `lcim`; did you mean `licm`?".into(), "lcim"));
        assert_eq!(error("loop(licm").1, "(");
        assert_eq!(error("licm)").1, ")");
        assert_eq!(error("licm(lcssa)").1, "licm");
        assert!(error("gvn<no-allowspeculation>").0.starts_with("`gvn` has no option `no-allowspeculation`"));
        assert!(error("licm<O2>").0.ends_with("only `allowspeculation`, `no-allowspeculation`"));
    }

    #[test]
    fn an_entry_keeps_its_options_and_the_last_one_counts() {
        let text = "licm<>, licm < allowspeculation ; no-allowspeculation >, licm<allowspeculation>";
        let spelled = names(text);
        assert_eq!(spelled, ["licm", "licm<allowspeculation;no-allowspeculation>", "licm<allowspeculation>"]);
        let again = parse_pipeline(&spelled.join(",")).unwrap();
        let switches: Vec<_> = again.iter().map(|pass| pass.switch("allowspeculation")).collect();
        assert_eq!(switches, [None, Some(false), Some(true)]);
    }

    #[test]
    fn the_options_that_llvm_prints_are_taken_or_named() {
        let printed = "cgscc(devirt<4>(inline,function<eager-inv;no-rerun>(early-cse<>,gvn<no-pre>,\
            instcombine<max-iterations=7;no-verify-fixpoint>,simplifycfg<bonus-inst-threshold=1;\
            no-forward-switch-cond;switch-range-to-icmp;no-switch-to-arithmetic;no-switch-to-lookup;keep-loops;\
            no-hoist-common-insts;no-hoist-loads-stores-with-cond-faulting;no-sink-common-insts;speculate-blocks;\
            simplify-cond-branch;no-speculate-unpredictables>)))";
        assert_eq!(parse_pipeline(printed).unwrap()[3].number("max-iterations"), Some(7));
        assert!(
            error("simplifycfg<keep-loops;switch-to-lookup>")
                .0
                .contains("does not support `switch-to-lookup`")
        );
        assert!(error("instcombine<max-iterations=many>").0.contains("no option `max-iterations=many`"));
    }

    #[test]
    fn a_pass_can_be_added_at_run_time() {
        let (mut registry, sizes) = (Registry::default(), Rc::new(RefCell::new(Vec::new())));
        let seen = sizes.clone();
        let counter = move |editor: &mut Editor| seen.borrow_mut().push(editor.func().all_insts().count());
        registry.add(Pass::function(&format!("count-{}", "insts"), counter)).unwrap();
        for unfit in ["count-insts", "licm", "default", "loop", "a,b", ""] {
            assert!(registry.add(Pass::function(unfit, |_| {})).is_err(), "{unfit}");
        }
        let mut module = parse_module(b"define void @f() { %unused = add i8 1, 2\n ret void }").unwrap();
        Runner::default()
            .run_all(&registry.parse("count-insts,dce,count-insts").unwrap(), &mut module)
            .unwrap();
        assert_eq!(*sizes.borrow(), [2, 1]);
        assert!(registry.parse("count-inst").err().unwrap().message.contains("did you mean `count-insts`"));
        assert!(parse_pipeline("count-insts").is_err());
    }

    #[test]
    fn a_pass_of_llvm_is_named_with_the_nearest_here() {
        assert_eq!(error("newgvn").0, "passlens lacks LLVM's `newgvn`; the nearest is `gvn`");
    }
}
