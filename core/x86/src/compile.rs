//! The steps that take one function from IR to text.

use std::borrow::Cow;
use std::sync::Arc;

use passlens_analysis::{Analyses, Facts};
use passlens_ir::{DataLayout, Function, Module};

use crate::allocate::{Allocator, cold_calls, crowding};
use crate::attributes::{Wishes, check_module_flags};
use crate::error::{Result, refuse};
use crate::frame::Frame;
use crate::machine::{Code, Inst};
use crate::select::{Shapes, select};
use crate::{dead_code, edges, fold, isolate, layout, peephole};

/// Machine code in virtual registers. `code` is an old one, whose buffers are used again.
pub fn select_function(module: &Module, func: &Function, shapes: &Shapes, mut code: Code) -> Result<Code> {
    check_header(module, func)?;
    let wishes = Wishes::of(module, func)?;
    select(Facts::new(module, func, &Analyses::default()), wishes, shapes, &mut code)?;
    Ok(code)
}

/// The steps that need nothing but the machine code. It holds the buffers that one function leaves to the next.
#[derive(Default)]
pub struct Compiler {
    pub allocator: Allocator,
    spare_insts: Vec<Inst>,
}

impl Compiler {
    pub fn complete(&mut self, mut code: Code, is_checked: bool) -> Result<(Code, Frame)> {
        self.prepare(&mut code);
        self.allocator.solve(&mut code, is_checked, false)?;
        let frame = self.finish(&mut code)?;
        Ok((code, frame))
    }

    /// Everything that comes before the allocator.
    pub fn prepare(&mut self, code: &mut Code) {
        let usage = dead_code::remove(code);
        cold_calls::mark(code);
        fold::fold_loads(code, &usage);
        crowding::relieve(code, &mut self.spare_insts);
        isolate::isolate_fixed_registers(code, &mut self.spare_insts);
        edges::split_critical(code);
    }

    /// Everything that follows once the allocator has its solution.
    pub fn finish(&mut self, code: &mut Code) -> Result<Frame> {
        let needs = self.allocator.apply(code, &mut self.spare_insts);
        peephole::improve(code);
        layout::arrange(code);
        Frame::new(code, needs)
    }
}

fn check_header(module: &Module, func: &Function) -> Result<()> {
    let header = module[func.id()].as_function().expect("a function has a header");
    if header.prefix.is_some() || header.prologue.is_some() {
        refuse("`prefix` or `prologue` data")
    } else if header.gc.is_some() {
        refuse("a function with a garbage collector (`gc`)")
    } else {
        Ok(())
    }
}

/// As with `llc`, a module that names no target is laid out for this one.
pub fn for_target(module: &Module) -> Result<Cow<'_, Module>> {
    check_target(module)?;
    check_module_flags(module)?;
    let mut module = Cow::Borrowed(module);
    if module.preamble.triple.is_none() && module.preamble.data_layout.is_none() {
        let layout = DataLayout::of_triple(module.types.clone(), crate::TRIPLE).expect("a known target");
        module.to_mut().layout = Arc::new(layout);
    }
    Ok(module)
}

fn check_target(module: &Module) -> Result<()> {
    let triple = module.triple();
    let mut parts = triple.split('-');
    let is_x86 = matches!(parts.next(), Some("x86_64" | "amd64")) || triple.is_empty();
    let other_systems = ["darwin", "macos", "ios", "win", "mingw", "cygwin", "uefi", "gnux32", "muslx32"];
    if !is_x86 || parts.any(|part| other_systems.iter().any(|system| part.starts_with(system))) {
        refuse(format!(
            "IR for the target `{}`: it takes x86-64 with the System V ABI and ELF",
            triple.escape_debug()
        ))
    } else if module.layout.big_endian
        || module.layout.pointer_bits(0) != 64
        || module.layout.index_bits(0) != 64
    {
        refuse("IR for another target: its data layout is not little-endian with 64-bit pointers")
    } else {
        Ok(())
    }
}
