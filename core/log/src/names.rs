//! What is known of LLVM's passes by their names.

/// The classes whose name in a pipeline does not follow from [`hyphenated`], without their `Pass`.
const SPELLINGS: &[(&str, &str)] = &[
    ("AggressiveInstCombine", "aggressive-instcombine"),
    ("AlwaysInliner", "always-inline"),
    ("Annotation2Metadata", "annotation2metadata"),
    ("ArgumentPromotion", "argpromotion"),
    ("BreakCriticalEdges", "break-crit-edges"),
    ("CallSiteSplitting", "callsite-splitting"),
    ("CanonicalizeFreezeInLoops", "canon-freeze"),
    ("CodeGenPrepare", "codegenprepare"),
    ("ConstantHoisting", "consthoist"),
    ("ConstantMerge", "constmerge"),
    ("ControlHeightReduction", "chr"),
    ("CorrelatedValuePropagation", "correlated-propagation"),
    ("DeadArgumentElimination", "deadargelim"),
    ("EliminateAvailableExternally", "elim-avail-extern"),
    ("EntryExitInstrumenter", "ee-instrument"),
    ("Float2Int", "float2int"),
    ("ForceFunctionAttrs", "forceattrs"),
    ("GlobalDCE", "globaldce"),
    ("GlobalOpt", "globalopt"),
    ("HotColdSplitting", "hotcoldsplit"),
    ("IndVarSimplify", "indvars"),
    ("InferFunctionAttrs", "inferattrs"),
    ("Inliner", "inline"),
    ("InstCombine", "instcombine"),
    ("InstSimplify", "instsimplify"),
    ("InstructionNamer", "instnamer"),
    ("LibCallsShrinkWrap", "libcalls-shrinkwrap"),
    ("LoopFullUnroll", "loop-unroll-full"),
    ("LoopFuse", "loop-fusion"),
    ("LoopIdiomRecognize", "loop-idiom"),
    ("LoopInstSimplify", "loop-instsimplify"),
    ("LoopLoadElimination", "loop-load-elim"),
    ("LoopSimplifyCFG", "loop-simplifycfg"),
    ("LoopStrengthReduce", "loop-reduce"),
    ("LowerExpectIntrinsic", "lower-expect"),
    ("MemCpyOpt", "memcpyopt"),
    ("MemProfRemoveInfo", "memprof-remove-attributes"),
    ("MergeFunctions", "mergefunc"),
    ("MergeICmps", "mergeicmps"),
    ("MergedLoadStoreMotion", "mldst-motion"),
    ("NewGVN", "newgvn"),
    ("OpenMPOpt", "openmp-opt"),
    ("OpenMPOptCGSCC", "openmp-opt-cgscc"),
    ("PostOrderFunctionAttrs", "function-attrs"),
    ("Promote", "mem2reg"),
    ("RegToMem", "reg2mem"),
    ("ReversePostOrderFunctionAttrs", "rpo-function-attrs"),
    ("SimplifyCFG", "simplifycfg"),
    ("Sinking", "sink"),
    ("StraightLineStrengthReduce", "slsr"),
    ("StructurizeCFG", "structurizecfg"),
    ("TailCallElim", "tailcallelim"),
    ("UnifyFunctionExitNodes", "mergereturn"),
    ("WarnMissedTransformations", "transform-warning"),
];

/// Passes that are named by the rule. For any other, such as a user's own, the rule would be a guess.
const REGULAR: &str = "adce add-discriminators alignment-from-assumptions annotation-remarks attributor bdce \
    called-value-propagation cg-profile constraint-elimination coro-annotation-elide coro-cleanup coro-early \
    coro-elide coro-split dce dfa-jump-threading div-rem-pairs drop-unnecessary-assumes dse early-cse \
    fix-irreducible flatten-cfg guard-widening gvn gvn-hoist gvn-sink infer-address-spaces infer-alignment \
    inject-tli-mappings internalize ipsccp irce jump-threading lcssa licm lnicm load-store-vectorizer \
    loop-bound-split loop-deletion loop-distribute loop-flatten loop-idiom-vectorize loop-interchange \
    loop-predication loop-rotate loop-simplify loop-sink loop-term-fold loop-unroll loop-unroll-and-jam \
    loop-vectorize loop-versioning loop-versioning-licm lower-constant-intrinsics lower-matrix-intrinsics \
    lower-switch move-auto-init nary-reassociate partial-inliner partially-inline-libcalls reassociate \
    rel-lookup-table-converter scalarizer sccp separate-const-offset-from-gep simple-loop-unswitch \
    slp-vectorizer speculative-execution sroa strip-dead-prototypes vector-combine";

const ON_LOOPS: &str = "canon-freeze indvars licm lnicm loop-bound-split loop-deletion loop-flatten loop-idiom \
    loop-idiom-vectorize loop-instsimplify loop-interchange loop-predication loop-reduce loop-rotate \
    loop-simplifycfg loop-term-fold loop-unroll-and-jam loop-unroll-full loop-versioning-licm simple-loop-unswitch";

const ON_CYCLES: &str = "always-inline argpromotion attributor-cgscc coro-split function-attrs inline \
    openmp-opt-cgscc prune-eh";

/// Parts of the names, logged or spelled, of the passes that change what a program does on purpose.
const INSTRUMENTING: &str = "Sanitizer Instrument InstrProf GCOVProfiler MemProfiler BoundsChecking KCFI \
    asan msan tsan sancov instrprof pgo-instr-gen insert-gcov ee-instrument stack-protector safe-stack \
    StackProtector SafeStack coro- -eh-prepare EHPrepare dwarfehprepare LowerInvoke LowerAtomic \
    RewriteStatepoints PlaceSafepoints LowerTypeTests internalize forceattrs MetaRenamer";

fn lists(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}

/// The name of the pass in `-passes=`, or else as it is logged.
pub(crate) fn spelling(pass: &str) -> String {
    // The legacy pass manager has `Loop Invariant Code Motion (licm)`.
    if let Some((_, name)) = pass.strip_suffix(')').and_then(|pass| pass.rsplit_once(" (")) {
        return name.into();
    }
    let class = pass.strip_suffix("Pass").unwrap_or(pass);
    match SPELLINGS.iter().find(|(other, _)| *other == class) {
        Some(&(_, name)) => name.into(),
        None => Some(hyphenated(class)).filter(|name| lists(REGULAR, name)).unwrap_or_else(|| pass.into()),
    }
}

/// `slp-vectorizer` for `SLPVectorizer`.
fn hyphenated(class: &str) -> String {
    let (letters, mut name) = (class.as_bytes(), String::new());
    let is_small = |index: usize| letters.get(index).is_some_and(u8::is_ascii_lowercase);
    for (index, letter) in letters.iter().enumerate() {
        if index > 0 && letter.is_ascii_uppercase() && (is_small(index - 1) || is_small(index + 1)) {
            name.push('-');
        }
        name.push(letter.to_ascii_lowercase().into());
    }
    name
}

/// Pass managers, adaptors, and what only looks at the IR.
pub(crate) fn only_runs_others(pass: &str) -> bool {
    let parts = ["PassManager", "PassAdaptor", "AnalysisManagerProxy", "RepeatedPass", "InlinerWrapper"];
    parts.iter().any(|part| pass.contains(part))
        || lists("CoroConditionalWrapper VerifierPass PrintModulePass BitcodeWriterPass", pass)
        || pass == "Module Verifier (verify)"
}

pub(crate) fn runs_on_loops(pass: &str) -> bool {
    lists(ON_LOOPS, &spelling(pass))
}

pub(crate) fn runs_on_cycles(pass: &str) -> bool {
    lists(ON_CYCLES, &spelling(pass))
}

pub(crate) fn changes_meaning(pass: &str) -> bool {
    let name = spelling(pass);
    INSTRUMENTING.split(' ').any(|part| name.contains(part))
}
