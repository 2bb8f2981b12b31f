//! C++ exceptions, as the Itanium ABI has them.

use std::collections::BTreeMap;

use super::classes::{Type, caught_as};
use super::{Call, NULL, Next, Task, int, process};
use crate::Val;
use crate::ending::Run;

#[derive(Clone, Default)]
pub(super) struct Exceptions {
    /// By address, those that the program has thrown and that still exist.
    thrown: BTreeMap<u64, Thrown>,
    /// The exception of each handler that is under way, innermost last.
    caught: Vec<Val>,
    terminate_handler: Option<Val>,
}

#[derive(Clone)]
struct Thrown {
    ty: Type,
    destructor: Val,
    is_in_flight: bool,
    /// What the handler that was last found is given: a base class, or the pointer that was thrown.
    caught_as: Val,
}

/// `None` for what an unknown function has thrown.
fn find<'a>(call: &'a mut Call, exception: &Val) -> Option<&'a mut Thrown> {
    call.state().exceptions.thrown.get_mut(&exception.word()?)
}

fn start(call: &mut Call, exception: Val, ty: Type, destructor: Val) -> Run<Next> {
    let (address, thrown) = (
        call.number(&exception)?,
        Thrown { ty, destructor, is_in_flight: true, caught_as: exception.clone() },
    );
    call.state().exceptions.thrown.insert(address, thrown);
    launch(call, exception)
}

/// In a whole program, an exception that nothing would catch runs no destructors.
fn launch(call: &mut Call, exception: Val) -> Run<Next> {
    let Some(pads) = call.landing_pads() else { return Ok(Next::Throw(exception)) };
    for clauses in pads {
        if selector(call, &exception, &clauses)?.is_some() {
            return Ok(Next::Throw(exception));
        }
    }
    match call.state().exceptions.terminate_handler {
        Some(_) => enter_handler(call, &exception).and_then(|_| terminate(call)),
        None => Ok(Next::End(crate::Ending::Threw)),
    }
}

pub(super) fn throw(call: &mut Call) -> Run<Next> {
    start(call, call.arg(0).clone(), Type::of(call, call.arg(1)), call.arg(2).clone())
}

/// Throws an object of a standard class, which can be caught but not looked into.
pub(super) fn throw_standard(call: &mut Call, class: &str) -> Run<Next> {
    let exception = call.opaque(&format!("the object of @_ZTI{class}"))?;
    start(call, exception, Type::named(class), NULL)
}

pub(super) fn rethrow(call: &mut Call) -> Run<Next> {
    let Some(exception) = call.state().exceptions.caught.last().cloned() else { return terminate(call) };
    if let Some(thrown) = find(call, &exception) {
        thrown.is_in_flight = true;
    }
    launch(call, exception)
}

/// The selector of the first clause of a `landingpad` that stops the exception.
pub(crate) fn selector(call: &mut Call, exception: &Val, clauses: &[Val]) -> Run<Option<u64>> {
    // What an unknown function throws is of a type that every pad lands.
    let Some(ty) = find(call, exception).map(|thrown| thrown.ty.clone()) else { return Ok(Some(1)) };
    for clause in clauses {
        let mut caught = None;
        for wanted in clause.lanes() {
            caught = match caught {
                None if *wanted == NULL => Some(exception.clone()),
                None => caught_as(call, &ty, exception, &Type::of(call, wanted))?,
                earlier => earlier,
            };
        }
        match (clause, caught, find(call, exception)) {
            // A filter lists the types that may pass.
            (Val::Members(_), None, _) => return Ok(Some(u32::MAX.into())),
            (Val::Ptr(_) | Val::Word(_), Some(caught), Some(thrown)) => {
                thrown.caught_as = caught;
                return Ok(Some(call.type_id(clause)));
            }
            _ => {}
        }
    }
    Ok(None)
}

pub(super) fn get_exception_ptr(call: &mut Call) -> Run<Val> {
    let exception = call.arg(0);
    Ok(find(call, exception).map_or(exception, |thrown| &thrown.caught_as).clone())
}

pub(super) fn enter_handler(call: &mut Call, exception: &Val) -> Run<Val> {
    call.state().exceptions.caught.push(exception.clone());
    let Some(thrown) = find(call, exception) else { return Ok(exception.clone()) };
    thrown.is_in_flight = false;
    Ok(thrown.caught_as.clone())
}

/// The last handler that does not throw the exception again destroys it.
pub(super) fn end_catch(call: &mut Call) -> Run<Next> {
    let Exceptions { thrown, caught, .. } = &mut call.state().exceptions;
    let exception = caught.pop().filter(|exception| !caught.contains(exception));
    let address =
        exception.as_ref().and_then(Val::word).filter(|it| thrown.get(it).is_some_and(|it| !it.is_in_flight));
    match exception.zip(address.and_then(|address| thrown.remove(&address))) {
        Some((exception, Thrown { destructor: Val::Word(0), .. })) => release(call, &exception),
        Some((exception, Thrown { destructor, .. })) => {
            Ok(Next::Call(destructor, "vp", vec![exception.clone()], Task::Release(exception)))
        }
        None => Ok(Next::Return(Val::VOID)),
    }
}

pub(super) fn release(call: &mut Call, exception: &Val) -> Run<Next> {
    if call.is_defined(exception) { call.free(exception) } else { Ok(Val::VOID) }.map(Next::Return)
}

pub(super) fn uncaught(call: &mut Call) -> Run<Val> {
    let count = call.state().exceptions.thrown.values().filter(|thrown| thrown.is_in_flight).count() as u32;
    Ok(int(if call.operation.result == passlens_ir::TypeId::I1 { count.min(1) } else { count }))
}

pub(super) fn set_terminate(call: &mut Call) -> Run<Val> {
    let handler = call.optional(0).cloned();
    Ok(std::mem::replace(&mut call.state().exceptions.terminate_handler, handler).unwrap_or(NULL))
}

pub(super) fn terminate(call: &mut Call) -> Run<Next> {
    match call.state().exceptions.terminate_handler.clone() {
        Some(handler) => Ok(Next::Call(handler, "v", Vec::new(), Task::Abort)),
        None => process::abort(call),
    }
}
