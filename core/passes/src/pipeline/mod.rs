//! Reads a list of passes, flat or in LLVM's nested spelling.

mod nearest;

use std::fmt;
use std::ops::Range;

use crate::table::DEFAULT_PIPELINE;
use crate::{Pass, find_pass};

/// Each pass arranges its own prerequisites, so these only group.
const ADAPTORS: [&str; 5] = ["module", "cgscc", "function", "loop", "loop-mssa"];
/// Options that spell out, for LLVM, what the passes here always do.
const IMPLIED_OPTIONS: [&str; 10] = [
    "allowspeculation",
    "eager-inv",
    "header-duplication",
    "memssa",
    "modify-cfg",
    "no-prepare-for-lto",
    "preserve-cfg",
    "O1",
    "O2",
    "O3",
];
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

/// The passes to run, with `default` spelled out.
pub fn parse_pipeline(text: &str) -> Result<Vec<&'static Pass>, PipelineError> {
    let mut passes = Vec::new();
    let mut open = Vec::new();
    let mut start = 0;
    for piece in text.split_inclusive([',', '(', ')']) {
        let end = start + piece.len();
        let word = piece.trim_end_matches([',', '(', ')']).trim();
        let word_start = start + piece.find(word).unwrap_or(0);
        let error = |message: String| PipelineError { message, span: word_start..word_start + word.len() };
        if piece.ends_with('(') {
            if !ADAPTORS.contains(&without_options(word).map_err(error)?) {
                return Err(error(format!("only {} can stand before `(`", ADAPTORS.join(", "))));
            }
            open.push(end - 1);
        } else {
            passes.extend(resolve(word).map_err(error)?);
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

fn resolve(word: &str) -> Result<Vec<&'static Pass>, String> {
    // Analyses are built when they are needed and go stale by themselves.
    if word.is_empty() || word.starts_with("require<") || word.starts_with("invalidate<") {
        return Ok(Vec::new());
    }
    if let Some(pass) = find_pass(word) {
        return Ok(vec![pass]);
    }
    let name = word.split('<').next().unwrap_or(word);
    let passes: Vec<_> = match name {
        "default" => DEFAULT_PIPELINE.iter().filter_map(|name| find_pass(name)).collect(),
        _ => vec![find_pass(name).ok_or_else(|| nearest::unknown_pass(word))?],
    };
    without_options(word).map(|_| passes)
}

fn without_options(word: &str) -> Result<&str, String> {
    let Some((name, options)) = word.split_once('<') else { return Ok(word) };
    let options = options.strip_suffix('>').ok_or_else(|| format!("`{word}` lacks a closing `>`"))?;
    match options.split(';').find(|option| !option.is_empty() && !IMPLIED_OPTIONS.contains(option)) {
        Some(option) => Err(format!("`{name}` has no option `{option}` in passlens; write `{name}` alone")),
        None => Ok(name),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(text: &str) -> Vec<&'static str> {
        parse_pipeline(text).unwrap().iter().map(|pass| pass.name).collect()
    }

    fn error(text: &str) -> (String, &str) {
        let error = parse_pipeline(text).err().unwrap();
        (error.message, &text[error.span])
    }

    #[test]
    fn nesting_and_spacing_only_group() {
        let nested = "function(mem2reg, require<aa>, loop-mssa(licm<allowspeculation>)),\tprint<loops>,";
        assert_eq!(names(nested), ["mem2reg", "licm", "print<loops>"]);
        assert_eq!(names("default<O2>"), DEFAULT_PIPELINE);
    }

    #[test]
    fn an_error_points_at_its_cause() {
        assert_eq!(error("mem2reg, lcim"), ("there is no pass `lcim`; did you mean `licm`?".into(), "lcim"));
        assert_eq!(error("loop(licm").1, "(");
        assert_eq!(error("licm)").1, ")");
        assert_eq!(error("licm(lcssa)").1, "licm");
        assert!(error("licm<no-allowspeculation>").0.contains("no option `no-allowspeculation`"));
    }

    #[test]
    fn a_pass_of_llvm_is_named_with_the_nearest_here() {
        assert_eq!(
            error("instcombine").0,
            "passlens lacks LLVM's `instcombine`; the nearest is `instsimplify`"
        );
    }
}
