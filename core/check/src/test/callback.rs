//! An internal function whose address the outside has been given is checked by calling it.

use passlens_interp::input::Act;
use passlens_interp::memory::{Kind, Life, ObjectId};
use passlens_interp::{Ending, Input, Machine, Val};
use passlens_ir::{ApInt, GlobalId, TypeId};

use super::Tester;
use super::inputs::Dice;
use super::outside::{Pairs, Recording};

pub(super) struct Callback {
    pub functions: [GlobalId; 2],
    pub args: [Vec<Val>; 2],
    /// What happens, in words.
    pub story: String,
}

/// The call that the outside makes once the function has returned, or from a call that never does.
pub(super) fn choose(
    tester: &Tester,
    input: &Input,
    machines: [&Machine; 2],
    recording: &Recording,
    pairs: &Pairs,
) -> Option<Callback> {
    let is_in_control = matches!(machines[0].ending()?, Ending::Returned(_)) || recording.ends_in_open_call();
    if !input.conduct.does(Act::Callback) || !is_in_control {
        return None;
    }
    let (memory, module) = (machines[0].memory(), machines[0].module());
    let known = recording.escaped.keys().filter_map(|&object| Some([object, pairs.second(memory, object)?]));
    let (mut callbacks, mut targets) = (Vec::new(), Vec::new());
    for objects @ [first, second] in known {
        let is_own = tester.globals.is_own(memory, first);
        match (memory[first].kind, machines[1].memory()[second].kind) {
            (Kind::Function(one), Kind::Function(other)) if is_own => {
                callbacks
                    .extend(module.body(one).and(machines[1].module().body(other)).map(|_| [one, other]));
            }
            // What the run has made is most likely meant for the callback.
            (kind, _) if memory[first].life == Life::Live && (is_own || kind == Kind::Buffer) => {
                targets.extend(std::iter::repeat_n(objects, if is_own { 3 } else { 1 }));
            }
            _ => {}
        }
    }
    let mut dice = Dice::new(&tester.hints, input.conduct.seed, (input.conduct.seed % 3) as f32 / 2.0);
    let functions = *dice.pick(&callbacks)?;
    let (mut args, mut shown) = ([Vec::new(), Vec::new()], Vec::new());
    for &ty in &module.types.signature(module[functions[0]].value_type).params {
        let values = argument(machines, ty, &targets, &mut dice)?;
        shown.push(machines[0].show_in(memory, &values[0], ty));
        args.iter_mut().zip(values).for_each(|(args, value)| args.push(value));
    }
    let story = format!("the outside calls back @{}({})", module.name_of(functions[0]), shown.join(", "));
    Some(Callback { functions, args, story })
}

fn argument(
    machines: [&Machine; 2],
    ty: TypeId,
    targets: &[[ObjectId; 2]],
    dice: &mut Dice,
) -> Option<[Val; 2]> {
    let (first, module) = (machines[0], machines[0].module());
    if let Some(objects) = dice.pick(targets).filter(|_| module.types.is_pointer(ty)) {
        return Some([0, 1].map(|side| Val::Ptr(machines[side].memory().pointer_to(objects[side]))));
    }
    let scalar = &mut |ty| match module.types.is_pointer(ty) {
        true => Ok(Val::int(ApInt::zero(first.width(ty)?))),
        false => first.number_value(&dice.number(module, ty), ty),
    };
    first.build(ty, scalar).ok().map(|value| [value.clone(), value])
}
