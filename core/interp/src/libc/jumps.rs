//! `setjmp` and `longjmp`, and C++ exceptions that are caught by their exact type or by `...`.

use std::collections::BTreeMap;

use passlens_ir::ModRef;

use super::int;
use crate::ending::{Run, undefined, unsupported};
use crate::ops::Operation;
use crate::{Machine, Val};

#[derive(Clone, Default)]
pub(super) struct Jumps {
    /// By the address of the `jmp_buf`.
    targets: BTreeMap<u64, Target>,
    /// By the address of the exception, its `type_info`.
    types: BTreeMap<u64, Val>,
    caught: Vec<Val>,
}

#[derive(Clone, Copy)]
struct Target {
    depth: usize,
    entered_at: u64,
    pc: usize,
}

pub(super) fn setjmp(machine: &mut Machine, args: &[Val]) -> Run<Val> {
    let address = machine.region(&args[0], 1, ModRef::MOD)?.pointer.address;
    let target = Target {
        depth: machine.frames.len(),
        entered_at: machine.frame().entered_at,
        pc: machine.frame().pc,
    };
    machine.runtime.jumps.targets.insert(address, target);
    Ok(int(0))
}

pub(super) fn longjmp(machine: &mut Machine, args: &[Val]) -> Run<()> {
    let address = machine.region(&args[0], 1, ModRef::REF)?.pointer.address;
    let Some(&Target { depth, entered_at, pc }) = machine.runtime.jumps.targets.get(&address) else {
        return undefined!("a longjmp to a buffer that no setjmp of this run has filled");
    };
    if machine.frames.get(depth - 1).is_none_or(|frame| frame.entered_at != entered_at) {
        return undefined!("a longjmp into a function that has returned");
    }
    let code = machine.argument(args, 1)?.max(1);
    machine.doubt("after a longjmp, the values that changed since the setjmp are indeterminate");
    while machine.frames.len() > depth {
        machine.pop_frame();
    }
    machine.frame_mut().pc = pc;
    machine.complete(Val::Word(code))
}

pub(super) fn throw(machine: &mut Machine, args: &[Val]) -> Run<()> {
    if args[2] != Val::Word(0) {
        return unsupported!("an exception that has a destructor");
    }
    let address = machine.argument(args, 0)?;
    machine.runtime.jumps.types.insert(address, args[1].clone());
    machine.unwind(args[0].clone())
}

pub(super) fn begin_catch(machine: &mut Machine, args: &[Val]) -> Run<Val> {
    machine.runtime.jumps.caught.push(args[0].clone());
    Ok(args[0].clone())
}

pub(super) fn end_catch(machine: &mut Machine, _: &[Val]) -> Run<Val> {
    machine.runtime.jumps.caught.pop();
    Ok(Val::VOID)
}

pub(super) fn rethrow(machine: &mut Machine, _: &[Val]) -> Run<()> {
    match machine.runtime.jumps.caught.last() {
        Some(exception) => machine.unwind(exception.clone()),
        None => machine.halt(crate::Ending::Aborted),
    }
}

impl Machine {
    /// The selector by which a `landingpad` reports that it has caught this type.
    pub(crate) fn type_id(&self, type_info: &Val) -> u64 {
        self.memory
            .resolve(type_info)
            .map_or(1, |pointer| u64::from(self.memory.object_of(pointer.provenance).as_u32()) + 2)
    }

    /// The selector of the first clause that catches the exception.
    pub(crate) fn selector(&self, exception: &Val, clauses: Operation) -> Run<Option<u64>> {
        let Some(thrown) = exception.word().and_then(|address| self.runtime.jumps.types.get(&address)) else {
            // What an unknown function throws is of a type that every pad lands.
            return Ok(Some(1));
        };
        for clause in clauses.operands {
            if *clause == Val::Word(0) || clause == thrown {
                return Ok(Some(self.type_id(clause)));
            } else if matches!(clause, Val::Members(_)) {
                return unsupported!("exception filters");
            } else if !self.is_without_bases(thrown) {
                return unsupported!("catching an exception that may match by a base class or a conversion");
            }
        }
        Ok(None)
    }

    /// Whether a `type_info` is that of a fundamental type, or has just a vtable and a name.
    fn is_without_bases(&self, type_info: &Val) -> bool {
        self.memory.resolve(type_info).is_some_and(|pointer| {
            let object = &self.memory[self.memory.object_of(pointer.provenance)];
            object.name.len() == "@_ZTIi".len() || object.size == 2 * self.pointer_size() as u64
        })
    }
}
