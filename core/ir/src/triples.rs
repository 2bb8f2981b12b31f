//! The data layout that a target triple implies when the module states none.

/// Only what bears on sizes, alignments and address spaces. Empty for an unknown architecture.
pub(in crate::parse) fn layout_of_triple(triple: &str) -> String {
    let (architecture, rest) = triple.split_once('-').unwrap_or((triple, ""));
    let mentions = |words: &[&str]| words.iter().any(|word| rest.contains(word));
    let is_apple = mentions(&["darwin", "macos", "ios", "tvos"]);
    let layout = match architecture {
        "x86_64" | "x86_64h" | "amd64" if mentions(&["x32"]) => "p:32:32-i64:64-i128:128-f80:128-n8:16:32:64",
        "x86_64" | "x86_64h" | "amd64" => "p270:32:32-p271:32:32-i64:64-i128:128-f80:128-n8:16:32:64",
        "i386" | "i486" | "i586" | "i686" => match () {
            () if mentions(&["gnu", "cyg"]) && mentions(&["win"]) => {
                "p:32:32-i64:64-i128:128-f80:32-n8:16:32-a:0:32"
            }
            () if is_apple => "p:32:32-i128:128-f64:32:64-f80:128-n8:16:32",
            () if mentions(&["win32", "windows"]) => "p:32:32-i64:64-i128:128-f80:128-n8:16:32-a:0:32",
            () => "p:32:32-i128:128-f64:32:64-f80:32-n8:16:32",
        },
        "arm64_32" | "aarch64_32" | "wasm32" => "p:32:32-i64:64-i128:128-n32:64",
        "aarch64" | "arm64" | "arm64e" if is_apple || mentions(&["windows"]) => "i64:64-i128:128-n32:64",
        "aarch64" | "aarch64_be" | "arm64" | "mips64" | "mips64el" => {
            "i8:8:32-i16:16:32-i64:64-i128:128-n32:64"
        }
        "armv7k" | "thumbv7k" => "p:32:32-i64:64-a:0:32-n32",
        arm if arm.starts_with("arm") || arm.starts_with("thumb") => match is_apple && !arm.ends_with('m') {
            true => "p:32:32-f64:32:64-v64:32:64-v128:32:128-a:0:32-n32",
            false => "p:32:32-i64:64-v128:64:128-a:0:32-n32",
        },
        "powerpc64" | "powerpc64le" | "ppc64" | "ppc64le" | "riscv64" | "wasm64" | "sparcv9" | "sparc64"
        | "loongarch64" | "bpf" | "bpfel" | "bpfeb" => "i64:64-i128:128-n32:64",
        "powerpc" | "ppc" | "ppc32" | "riscv32" | "loongarch32" => "p:32:32-i64:64-n32",
        "mips" | "mipsel" => "p:32:32-i8:8:32-i16:16:32-i64:64-n32",
        "s390x" | "systemz" => "i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64",
        "sparc" => "p:32:32-i64:64-i128:128-f128:64-n32",
        "hexagon" => "p:32:32-a:0-n16:32-i64:64",
        "nvptx" => "p:32:32-i64:64-i128:128-i256:256-n16:32:64",
        "nvptx64" => "p6:32:32-i64:64-i128:128-i256:256-n16:32:64",
        "amdgcn" => {
            "p2:32:32-p3:32:32-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-i64:64-n32:64-A5-G1-ni:7:8:9"
        }
        "r600" => "p:32:32-i64:64-n32:64-A5-G1",
        "spir" | "spirv32" => "p:32:32-i64:64-n8:16:32:64-G1",
        "spir64" | "spirv64" => "i64:64-n8:16:32:64-G1",
        "avr" => "P1-p:16:8-i8:8-i16:8-i32:8-i64:8-f32:8-f64:8-n8:16-a:8",
        "msp430" => "p:16:16-i32:16-i64:16-f32:16-f64:16-a:8-n8:16",
        _ => return String::new(),
    };
    let usually_big = ["powerpc", "ppc", "mips", "s390x", "systemz", "sparc"]
        .iter()
        .any(|name| architecture.starts_with(name));
    let says_little = architecture.ends_with("le") || architecture.ends_with("el");
    let is_big = usually_big && !says_little || architecture.contains("eb") || architecture.ends_with("_be");
    format!("{}-{layout}", if is_big { "E" } else { "e" })
}
