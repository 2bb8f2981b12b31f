//! What to say of a pass that passlens does not have.

use super::{DEFAULT, Registry, bare_name};

/// Our pass, and the passes of LLVM whose work is most like its own.
const NEAREST: &[(&str, &str)] = &[
    ("instcombine", "aggressive-instcombine float2int vector-combine"),
    ("reassociate", "nary-reassociate"),
    ("instsimplify", "loop-instsimplify div-rem-pairs lower-constant-intrinsics slsr consthoist"),
    ("jump-threading", "dfa-jump-threading"),
    ("simplifycfg", "loop-simplifycfg flatten-cfg mergereturn lower-switch"),
    (
        "simplifycfg",
        "break-crit-edges unreachableblockelim structurizecfg speculative-execution lower-expect",
    ),
    ("correlated-propagation", "constraint-elimination"),
    ("ipsccp", "called-value-propagation globalopt deadargelim"),
    ("gvn", "newgvn memcpyopt loop-load-elim mergefunc"),
    ("gvn-hoist", "gvn-sink mldst-motion"),
    ("adce", "bdce"),
    ("globaldce", "strip-dead-prototypes elim-avail-extern constmerge"),
    ("sroa", "argpromotion scalarizer"),
    ("mem2reg", "reg2mem"),
    ("inline<only-mandatory>", "always-inline"),
    ("inline", "module-inline partial-inliner inliner-wrapper"),
    ("function-attrs", "rpo-function-attrs attributor attributor-cgscc attributor-light forceattrs"),
    ("licm", "lnicm loop-versioning-licm loop-predication guard-widening"),
    ("simple-loop-unswitch", "loop-unswitch extra-simple-loop-unswitch-passes"),
    ("licm", "loop-idiom irce loop-versioning"),
    ("loop-unroll", "loop-unroll-and-jam loop-vectorize slp-vectorizer loop-flatten"),
    ("loop-rotate", "loop-interchange loop-fusion loop-distribute"),
    ("loop-simplify", "fix-irreducible unify-loop-exits"),
    ("sink-invariant-load", "sink loop-sink codegenprepare"),
    ("print-alias-sets", "aa-eval"),
    ("print<domtree>", "print<postdomtree> print<domfrontier> dot-dom"),
    ("print<memoryssa>", "print<memoryssa-walker> verify<memoryssa>"),
    ("print<block-freq>", "print<branch-prob>"),
    ("print<loops>", "print<cycles> verify<loops>"),
];

/// How alike two names must be, from 0 to 1, for one to be taken as a slip for the other.
const TYPO_LIKENESS: f64 = 0.6;

pub(super) fn unknown_pass(registry: &Registry, word: &str) -> String {
    let bare = bare_name(word);
    let lists = |theirs: &str| theirs.split(' ').any(|name| name == word || name == bare);
    if let Some((ours, _)) = NEAREST.iter().find(|(_, theirs)| lists(theirs)) {
        return format!("passlens lacks LLVM's `{word}`; the nearest is `{ours}`");
    }
    let word: String = word.chars().take(60).collect();
    let likeness = |name: &str| strsim::normalized_damerau_levenshtein(name, word.trim_start_matches('-'));
    let names = registry.passes().iter().map(|pass| &*pass.name).chain([DEFAULT]);
    match names.max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(name) if likeness(name) >= TYPO_LIKENESS => {
            format!("there is no pass `{word}`; did you mean `{name}`?")
        }
        _ => format!("there is no pass `{word}` in passlens; `passlens passes` lists those that there are"),
    }
}
