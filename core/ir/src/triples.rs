//! The data layout that a target triple implies when the module states none, as LLVM 22 has it.

use std::sync::Arc;

use crate::{DataLayout, Types};

/// `architecture-vendor-system-environment`. As in `opt`, each part is known by its position.
struct Triple<'t> {
    architecture: &'t str,
    system: &'t str,
    environment: &'t str,
}

impl DataLayout {
    /// `None` if the architecture is not known.
    pub fn of_triple(types: Arc<Types>, triple: &str) -> Option<Self> {
        let mut parts = triple.splitn(4, '-');
        let [architecture, _vendor, system, environment] = [(); 4].map(|()| parts.next().unwrap_or_default());
        let triple = Triple { architecture, system, environment };
        let mut layout = Self::parse(types, &triple.layout()?).ok()?;
        layout.big_endian = triple.is_big_endian();
        Some(layout)
    }
}

fn starts_with_any(text: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| text.starts_with(prefix))
}

impl Triple<'_> {
    /// Only what bears on sizes, alignments and address spaces.
    fn layout(&self) -> Option<String> {
        const X86_SPACES: &str = "p270:32:32-p271:32:32";
        let short_pointers = |applies: bool| if applies { "p:32:32-" } else { "" };
        let is_in = |system: &str| self.system.starts_with(system);
        let fixed = match self.architecture {
            "" | "unknown" | "none" | "kalimba" | "amdil" | "amdil64" | "hsail" | "hsail64" | "shave" => "",
            "x86_64" | "x86_64h" | "amd64" => {
                let pointers = short_pointers(self.environment.ends_with("x32"));
                return Some(format!("{pointers}{X86_SPACES}-i64:64-i128:128-f80:128-n8:16:32:64"));
            }
            "i386" | "i486" | "i586" | "i686" | "i786" | "i886" | "i986" | "tce" | "tcele" => {
                return Some(format!("p:32:32-{X86_SPACES}-{}-n8:16:32", self.x86_numbers()));
            }
            "aarch64" | "aarch64_be" | "aarch64_32" | "arm64" | "arm64e" | "arm64ec" | "arm64_32" => {
                let is_short = self.is_mach_o() && self.architecture.ends_with("_32");
                let pointers = short_pointers(is_short || self.environment.starts_with("gnu_ilp32"));
                let is_elf = !(self.is_mach_o() || self.is_windows() || is_in("uefi"));
                let small =
                    if is_elf || self.environment.ends_with("elf") { "i8:8:32-i16:16:32-" } else { "" };
                return Some(format!("{pointers}{X86_SPACES}-{small}i64:64-i128:128-n32:64"));
            }
            arm if starts_with_any(arm, &["arm", "thumb", "xscale"]) => self.arm(),
            mips if starts_with_any(mips, &["mips64", "mipsisa64", "mipsn32"]) => {
                let pointers =
                    short_pointers(mips.starts_with("mipsn32") || self.environment.ends_with("abin32"));
                return Some(format!("{pointers}i8:8:32-i16:16:32-i64:64-i128:128-n32:64"));
            }
            mips if mips.starts_with("mips") => "p:32:32-i8:8:32-i16:16:32-i64:64-n32",
            "powerpc64" | "powerpc64le" | "ppc64" | "ppc64le" | "ppu" => {
                let doubles = if is_in("aix") { "-f64:32:64" } else { "" };
                return Some(format!("{}i64:64-i128:128-n32:64{doubles}", short_pointers(is_in("lv2"))));
            }
            "powerpc" | "ppc" | "ppc32" if is_in("aix") => "p:32:32-i64:64-n32-f64:32:64",
            "powerpc" | "powerpcle" | "powerpcspe" | "ppc" | "ppcle" | "ppc32" | "ppc32le" | "riscv32"
            | "riscv32be" | "loongarch32" => "p:32:32-i64:64-n32",
            "riscv64" | "riscv64be" | "sparcv9" | "sparc64" | "loongarch64" | "bpf" | "bpfel" | "bpfeb"
            | "bpf_le" | "bpf_be" => "i64:64-i128:128-n32:64",
            "wasm32" | "wasm64" => {
                let pointers = short_pointers(self.architecture == "wasm32");
                let quads = if is_in("emscripten") { "-f128:64" } else { "" };
                return Some(format!("{pointers}p10:8:8-p20:8:8-i64:64-i128:128{quads}-n32:64-ni:1:10:20"));
            }
            "s390x" | "systemz" if is_in("zos") => {
                "p1:32:32-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64"
            }
            "s390x" | "systemz" => "i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64",
            "sparc" | "sparcel" => "p:32:32-i64:64-i128:128-f128:64-n32",
            "hexagon" => "p:32:32-a:0-n16:32-i64:64",
            "nvptx" => "p:32:32-i64:64-i128:128-i256:256-n16:32:64",
            "nvptx64" => "p6:32:32-i64:64-i128:128-i256:256-n16:32:64",
            "amdgcn" => {
                "p2:32:32-p3:32:32-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-\
                 i64:64-n32:64-A5-G1-ni:7:8:9"
            }
            "r600" => "p:32:32-i64:64-n32:64-A5-G1",
            "spirv64" if is_in("amdhsa") => "i64:64-n32:64-G1-P4",
            spirv if spirv.starts_with("spirv32") => "p:32:32-i64:64-n8:16:32:64-G1",
            spir if spir == "spir" || starts_with_any(spir, &["spir64", "spirv64"]) => {
                "i64:64-n8:16:32:64-G1"
            }
            spirv if spirv.starts_with("spirv") => "i64:64-n8:16:32:64-G10",
            dxil if dxil.starts_with("dxil") => "p:32:32-i1:32-i64:64-n8:16:32:64-v48:16-v96:32-v192:64",
            "avr" => "P1-p:16:8-i8:8-i16:8-i32:8-i64:8-f32:8-f64:8-n8:16-a:8",
            "msp430" => "p:16:16-i32:16-i64:16-f32:16-f64:16-a:8-n8:16",
            "m68k" => "p:32:16:32-i32:16:32-n8:16:32-a:0:16",
            "lanai" => "p:32:32-i64:64-a:0:32-n32",
            "arc" | "xcore" => "p:32:32-i1:8:32-i8:8:32-i16:16:32-i64:32-f64:32-a:0:32-n32",
            "csky" => "p:32:32-i64:32-f64:32-v64:32-v128:32-a:0:32-n32",
            "xtensa" => "p:32:32-i8:8:32-i16:16:32-i64:64-n32",
            "ve" => "i64:64-n32:64-v128:64-v256:64-v512:64-v1024:64-v2048:64-v4096:64-v8192:64-v16384:64",
            _ => return None,
        };
        Some(fixed.to_owned())
    }

    fn x86_numbers(&self) -> &'static str {
        let is_msvc = !starts_with_any(self.environment, &["gnu", "cygnus", "itanium"]);
        match self.system {
            "elfiamcu" => "i64:32-f64:32-f128:32-a:0:32",
            _ if self.is_windows() && is_msvc => "i64:64-i128:128-f80:128-a:0:32",
            _ if self.is_windows() => "i64:64-i128:128-f80:32-a:0:32",
            _ if self.is_apple_system() => "i128:128-f64:32:64-f80:128",
            _ => "i128:128-f64:32:64-f80:32",
        }
    }

    /// The old procedure call standard aligns nothing to more than four bytes.
    fn arm(&self) -> &'static str {
        let is_microcontroller = self.architecture.ends_with('m') || self.architecture.contains("m.");
        let is_embedded = self.environment.contains("eabi");
        let has_old_standard = match self.is_mach_o() {
            true => self.is_apple_system() && !is_embedded && !is_microcontroller,
            false => self.system.starts_with("netbsd") && !is_embedded,
        };
        match has_old_standard {
            true if self.architecture.ends_with("v7k") => "p:32:32-i64:64-a:0:32-n32",
            true => "p:32:32-f64:32:64-v64:32:64-v128:32:128-a:0:32-n32",
            false => "p:32:32-i64:64-v128:64:128-a:0:32-n32",
        }
    }

    fn is_windows(&self) -> bool {
        starts_with_any(self.system, &["win32", "windows"])
    }

    fn is_apple_system(&self) -> bool {
        let systems =
            ["darwin", "macos", "ios", "tvos", "watchos", "xros", "visionos", "bridgeos", "driverkit"];
        starts_with_any(self.system, &systems)
    }

    fn is_mach_o(&self) -> bool {
        self.environment.ends_with("macho") || self.is_apple_system() && !self.environment.ends_with("elf")
    }

    fn is_big_endian(&self) -> bool {
        let name = self.architecture;
        let usually = ["powerpc", "ppc", "ppu", "mips", "s390x", "systemz", "sparc", "m68k", "lanai"];
        let says_little = name.ends_with("le") || name.ends_with("el");
        starts_with_any(name, &usually) && !says_little || name.contains("eb") || name.ends_with("be")
    }
}
