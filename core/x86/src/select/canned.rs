//! Intrinsics that stand for a few fixed instructions, which are compiled as inline assembly.

const READ_CYCLES: &str = "rdtsc; shlq $$32, %rdx; orq %rdx, %rax";
/// Bits 10 and 11 of the x87 control word pick one of the four answers that 45 holds, two bits each.
/// No frame keeps anything below `rsp`, where the ABI leaves 128 bytes alone.
const READ_ROUNDING: &str = "fnstcw -2(%rsp); movzwl -2(%rsp), %ecx; shrl $$9, %ecx; andl $$6, %ecx; movl $$45, $0; shrl %cl, $0; andl $$3, $0";

/// The template and the constraints.
pub fn assembly_for(intrinsic: &str) -> Option<(&'static str, &'static str)> {
    Some(match intrinsic.strip_prefix("llvm.")? {
        "get.rounding" => (READ_ROUNDING, "=r,~{rcx}"),
        "readcyclecounter" | "x86.rdtsc" => (READ_CYCLES, "={ax},~{rdx}"),
        // The processor keeps its cache of instructions right by itself.
        "clear_cache" => ("", "r,r"),
        "x86.sse2.pause" => ("pause", ""),
        "x86.sse2.lfence" => ("lfence", ""),
        "x86.sse2.mfence" => ("mfence", ""),
        "x86.sse.sfence" => ("sfence", ""),
        "x86.sse2.clflush" => ("clflush ($0)", "r"),
        "x86.sse.ldmxcsr" => ("ldmxcsr ($0)", "r"),
        "x86.sse.stmxcsr" => ("stmxcsr ($0)", "r"),
        "x86.addcarry.32" | "x86.addcarry.64" => ("addb $$-1, $0; adc $4, $1; setc $0", "=r,=r,0,1,r"),
        "x86.subborrow.32" | "x86.subborrow.64" => ("addb $$-1, $0; sbb $4, $1; setc $0", "=r,=r,0,1,r"),
        "x86.sse.cvtss2si" | "x86.sse.cvtss2si64" => ("cvtss2si $1, $0", "=r,x"),
        "x86.sse.cvttss2si" | "x86.sse.cvttss2si64" => ("cvttss2si $1, $0", "=r,x"),
        "x86.sse2.cvtsd2si" | "x86.sse2.cvtsd2si64" => ("cvtsd2si $1, $0", "=r,x"),
        "x86.sse2.cvttsd2si" | "x86.sse2.cvttsd2si64" => ("cvttsd2si $1, $0", "=r,x"),
        _ => return None,
    })
}
