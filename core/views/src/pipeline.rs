//! What `default` means in a stored pipeline, which is what it meant when it was stored.

use std::ops::Range;

/// What `default` stands for in this release. A test holds it equal to the table of passes.
pub const DEFAULT: &str = "inferattrs,sroa,early-cse,instcombine,simplifycfg,function-attrs,inline,\
    sroa,sccp,simplifycfg,instcombine,jump-threading,correlated-propagation,simplifycfg,\
    tailcallelim,reassociate,\
    loop-rotate,licm,simple-loop-unswitch,indvars,loop-deletion,loop-unroll-full,\
    gvn,gvn-hoist,instcombine,correlated-propagation,dse,adce,simplifycfg,\
    sink-invariant-load";

/// What it stands for in a link that does not say.
pub(crate) const FIRST_DEFAULT: &str = "inferattrs,sroa,early-cse,simplifycfg,function-attrs,inline,sroa,sccp,\
    instsimplify,simplifycfg,loop-rotate,licm,gvn,gvn-hoist,dse,adce,simplifycfg,sink-invariant-load";

/// Where `passes` says `default`, with or without a level. Level 0 runs no pass, in any release.
fn defaults(passes: &str) -> impl Iterator<Item = Range<usize>> {
    let words = passes.split([',', '(', ')']).map(str::trim);
    let defaults = words.filter(|word| word.split('<').next() == Some("default") && !word.contains("O0"));
    defaults.map(|word| {
        let start = word.as_ptr().addr() - passes.as_ptr().addr();
        start..start + word.len()
    })
}

pub(crate) fn has_default(passes: &str) -> bool {
    defaults(passes).next().is_some()
}

pub fn spell_out(passes: &str, default: &str) -> String {
    let (mut text, mut copied) = (String::new(), 0);
    for word in defaults(passes) {
        text.extend([&passes[copied..word.start], default]);
        copied = word.end;
    }
    text + &passes[copied..]
}
