//! The attributes that only the second function has, and that no single step of a run can break.
//! The interpreter holds a function to the others.

use std::ops::Range;

use passlens_interp::memory::ObjectId;
use passlens_interp::{Ending, Machine, Val};
use passlens_ir::{Attr, AttrSet, Flag, GlobalId, Module};

use super::outside::{Recording, Replayer};

/// An attribute that the second run, which has done what the first did, shows to be false.
pub(super) fn false_attribute(
    machines: [&Machine; 2],
    functions: [GlobalId; 2],
    args: &[Val],
    recording: &Recording,
) -> Option<String> {
    let [old, new] = [0, 1].map(|side| machines[side].module().attrs_of(functions[side]));
    let (second, memory) = (machines[1], machines[1].memory());
    let is_added = |old: &AttrSet, new: &AttrSet, flag| new.has(flag) && !old.has(flag);
    let recurses = || second.counts(functions[1]).first().is_some_and(|&(_, count)| count > 1);
    if is_added(&old.function, &new.function, Flag::NoRecurse) && recurses() {
        return Some("it calls itself, but is marked norecurse".into());
    }
    let Ending::Returned(result) = second.ending()? else { return None };
    if let (Val::Ptr(pointer), true) =
        (result, is_added(&old.ret, &new.ret, Flag::NoAlias) && recording.result_is_known)
    {
        return Some(format!(
            "its result is marked noalias, but the caller can reach {} in another way",
            memory.show(*pointer)
        ));
    }
    let accesses = [&recording.accesses, second.outside::<Replayer>()?.accesses()];
    args.iter().enumerate().find_map(|(index, arg)| {
        let Val::Ptr(pointer) = arg else { return None };
        let (id, old, new) = (memory.object_of(pointer.provenance), old.param(index), new.param(index));
        let (object, start) = (&memory[id], pointer.address.wrapping_sub(memory[id].base) as i64);
        let is_uninitialized = |offset: i64| {
            let offset = start.saturating_add(offset) as usize;
            !accesses[1].written.contains(id, offset)
                || accesses.iter().all(|it| it.read.contains(id, offset))
        };
        let is_only_way = || recording.is_quiet() && is_reached_once(machines[0], args, id);
        let flaw = if is_added(old, new, Flag::Writable) && object.read_only && new.dereferenceable() > 0 {
            "writable, but is read-only"
        } else if is_added(old, new, Flag::DeadOnReturn) && accesses[1].written.has_any_of(id) {
            "dead_on_return, but the caller may read what is stored there"
        } else if let ranges @ [_, ..] = &*initialized(second.module(), new)
            && ranges != initialized(machines[0].module(), old)
            && ranges.iter().cloned().flatten().any(is_uninitialized)
            && is_only_way()
        {
            "initializes, but some of those bytes are not written first"
        } else {
            return None;
        };
        Some(format!("argument {} is marked {flaw}", index + 1))
    })
}

/// Whether every access to a buffer is based on one argument.
fn is_reached_once(machine: &Machine, args: &[Val], object: ObjectId) -> bool {
    let memory = machine.memory();
    let passed =
        args.iter().flat_map(Val::pointers).filter(|pointer| memory.object_of(pointer.provenance) == object);
    let mut stored = memory.objects().flat_map(|(_, it)| it.bytes.iter());
    !memory[object].name.starts_with('@')
        && passed.count() == 1
        && stored.all(|byte| memory.target_of(byte) != Some(object))
}

/// The ranges of `initializes((0, 4), (8, 12))`.
pub(crate) fn initialized(module: &Module, param: &AttrSet) -> Vec<Range<i64>> {
    let text = param.valued().iter().find_map(|attr| match *attr {
        Attr::Other { name, argument } if module.symbols[name] == *b"initializes" => {
            Some(module.symbols.text(argument?))
        }
        _ => None,
    });
    let bounds: Vec<i64> =
        text.unwrap_or_default().split(['(', ')', ',', ' ']).filter_map(|it| it.parse().ok()).collect();
    bounds.chunks_exact(2).map(|pair| pair[0]..pair[1]).collect()
}
