//! `print<memoryssa>` and `print-alias-sets`.

use passlens_analysis::Facts;
use passlens_analysis::memory::{AccessKind, Member, MemoryAccess, Size};
use passlens_ir::print::{Annotated, FunctionPrinter};
use passlens_ir::{BlockId, ModRef};

/// As in LLVM, a def names the version before it, and a use names its clobber.
pub(crate) fn memory_ssa(facts: Facts, out: &mut String) {
    let (func, ssa) = (facts.func(), facts.memory_ssa());
    let (printer, numbers) = (FunctionPrinter::new(facts.module(), func), ssa.numbering(func));
    let name = |access| numbers.get(&access).map_or("liveOnEntry".into(), u32::to_string);
    *out += &format!("MemorySSA for function: {}\n", facts.module().name_of(func.id()));
    *out += &printer.annotated(|place| match place {
        Annotated::Block(block) => ssa.has_phi(block).then(|| {
            let label = |from: BlockId| {
                if func[from].name.is_some() { printer.label(from) } else { printer.block(from) }
            };
            let pairs: Vec<_> = ssa
                .incoming(func, block)
                .map(|(from, access)| format!("{{{},{}}}", label(from), name(access)))
                .collect();
            format!("{} = MemoryPhi({})", name(MemoryAccess::Phi(block)), pairs.join(","))
        }),
        Annotated::Inst(inst) => Some(match ssa.kind(inst)? {
            AccessKind::Def => {
                format!("{} = MemoryDef({})", name(MemoryAccess::Def(inst)), name(ssa.defining(func, inst)))
            }
            AccessKind::Use => format!("MemoryUse({})", name(facts.clobber(inst).access)),
        }),
    });
}

pub(crate) fn alias_sets(facts: Facts, out: &mut String) {
    let (printer, all) =
        (FunctionPrinter::new(facts.module(), facts.func()).brief(true), facts.alias_sets(None));
    *out += &format!("Alias sets for function '{}':\n", facts.module().name_of(facts.func().id()));
    if all.saturated {
        *out += "  There are too many accesses to compare, so all share one set.\n";
    }
    for (index, set) in all.sets.iter().enumerate() {
        let kind = if set.must { "must" } else { "may" };
        *out += &format!("  AliasSet {}: {kind} alias, {}\n", index + 1, access_name(set.access));
        for member in &set.members {
            *out += &format!("    {:7} {}\n", access_name(member.access), describe(&printer, member));
        }
    }
}

fn access_name(access: ModRef) -> &'static str {
    match access {
        ModRef::REF => "Ref",
        ModRef::MOD => "Mod",
        _ => "Mod/Ref",
    }
}

fn describe(printer: &FunctionPrinter, member: &Member) -> String {
    let Some(location) = member.location else { return printer.inst(member.insts[0]) };
    let size = match location.size {
        Size::Exact(bytes) => format!("size {bytes}"),
        Size::AtMost(bytes) => format!("size up to {bytes}"),
        Size::After => "any size".into(),
        Size::Unknown => "any part of the object".into(),
    };
    format!("{}, {size}", printer.typed_value(location.pointer))
}
