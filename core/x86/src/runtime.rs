//! The functions of the C library and of the compiler's runtime that generated code may call.

/// The intrinsic's name, and the functions for `float`, `double`, `x86_fp80` and `fp128`.
macro_rules! math {
    ($($same:literal)*; $($stem:literal => $names:expr),*) => {
        &[$(($same, [concat!($same, "f"), $same, concat!($same, "l"), concat!($same, "f128")]),)* $(($stem, $names)),*]
    };
}

const MATH: &[(&str, [&str; 4])] = math!(
    "acos" "asin" "atan" "atan2" "ceil" "cos" "cosh" "exp" "exp10" "exp2" "floor" "fma" "fmod" "frexp" "ldexp"
    "llrint" "llround" "log" "log10" "log2" "lrint" "lround" "modf" "nearbyint" "pow" "rint" "round"
    "roundeven" "sin" "sincos" "sinh" "sqrt" "tan" "tanh" "trunc";
    "powi" => ["__powisf2", "__powidf2", "__powixf2", "__powitf2"]
);

pub fn math_function(stem: &str) -> Option<[&'static str; 4]> {
    MATH.iter().find(|(name, _)| *name == stem).map(|&(_, functions)| functions)
}

/// Whether generated code may call a function of this name, so that a `static` one must not take it.
pub fn is_runtime_name(name: &[u8]) -> bool {
    matches!(
        name,
        b"memcpy"
            | b"memmove"
            | b"memset"
            | b"__divti3"
            | b"__modti3"
            | b"__udivti3"
            | b"__umodti3"
            | b"__stack_chk_fail"
            | b"_Unwind_Resume"
    ) || ["__fix", "__float", "__extend", "__trunc"].iter().any(|start| name.starts_with(start.as_bytes()))
        || name.starts_with(b"__") && (name.ends_with(b"tf2") || name.ends_with(b"tf3"))
        || MATH.iter().flat_map(|(_, functions)| functions).any(|function| function.as_bytes() == name)
}
