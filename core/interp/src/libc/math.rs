//! `math.h`, and the arithmetic of `stdlib.h`.

use passlens_ir::{Access, Align, BinOp, Intrinsic, Op, Signature, TypeId};

use super::{Action, Library, int};
use crate::ending::{Run, undefined};
use crate::ops::Operation;
use crate::{Machine, Val};

pub(super) static LIBRARY: Library = Library { name: "", prototype: "", action: Action::Math };

type Function = fn(&[f64]) -> f64;

/// The functions whose last digits differ between libraries, with the number of their parameters.
static INEXACT: &[(&str, usize, Function)] = &[
    ("acos", 1, |x| libm::acos(x[0])),
    ("asin", 1, |x| libm::asin(x[0])),
    ("atan", 1, |x| libm::atan(x[0])),
    ("atan2", 2, |x| libm::atan2(x[0], x[1])),
    ("cbrt", 1, |x| libm::cbrt(x[0])),
    ("cos", 1, |x| libm::cos(x[0])),
    ("cosh", 1, |x| libm::cosh(x[0])),
    ("erf", 1, |x| libm::erf(x[0])),
    ("exp", 1, |x| libm::exp(x[0])),
    ("exp2", 1, |x| libm::exp2(x[0])),
    ("exp10", 1, |x| libm::exp10(x[0])),
    ("expm1", 1, |x| libm::expm1(x[0])),
    ("hypot", 2, |x| libm::hypot(x[0], x[1])),
    ("log", 1, |x| libm::log(x[0])),
    ("log10", 1, |x| libm::log10(x[0])),
    ("log1p", 1, |x| libm::log1p(x[0])),
    ("log2", 1, |x| libm::log2(x[0])),
    ("pow", 2, |x| libm::pow(x[0], x[1])),
    ("sin", 1, |x| libm::sin(x[0])),
    ("sinh", 1, |x| libm::sinh(x[0])),
    ("tan", 1, |x| libm::tan(x[0])),
    ("tanh", 1, |x| libm::tanh(x[0])),
    ("tgamma", 1, |x| libm::tgamma(x[0])),
];

/// The functions that an intrinsic does the same as. `fmod` is an instruction.
static EXACT: &[(&str, usize, Option<Intrinsic>)] = &[
    ("ceil", 1, Some(Intrinsic::Ceil)),
    ("copysign", 2, Some(Intrinsic::Copysign)),
    ("fabs", 1, Some(Intrinsic::Fabs)),
    ("floor", 1, Some(Intrinsic::Floor)),
    ("fma", 3, Some(Intrinsic::Fma)),
    ("fmax", 2, Some(Intrinsic::Maxnum)),
    ("fmin", 2, Some(Intrinsic::Minnum)),
    ("fmod", 2, None),
    ("nearbyint", 1, Some(Intrinsic::Nearbyint)),
    ("rint", 1, Some(Intrinsic::Rint)),
    ("round", 1, Some(Intrinsic::Round)),
    ("sqrt", 1, Some(Intrinsic::Sqrt)),
    ("trunc", 1, Some(Intrinsic::Trunc)),
];

pub(crate) fn math_function(name: &str) -> Option<Function> {
    INEXACT.iter().find(|entry| entry.0 == name).map(|entry| entry.2)
}

/// The name of the variant for `double`.
fn base_name(name: &str, ty: TypeId) -> Option<&str> {
    match ty {
        TypeId::DOUBLE => Some(name),
        TypeId::FLOAT => name.strip_suffix('f'),
        _ => None,
    }
}

pub(super) fn is_math(name: &str, signature: &Signature) -> bool {
    let mut known =
        INEXACT.iter().map(|entry| (entry.0, entry.1)).chain(EXACT.iter().map(|entry| (entry.0, entry.1)));
    base_name(name, signature.ret)
        .is_some_and(|name| known.any(|entry| entry == (name, signature.params.len())))
        && signature.params.iter().all(|&param| param == signature.ret)
}

impl Machine {
    pub(super) fn math(&mut self, name: &str, call: Operation) -> Run<Val> {
        let name = base_name(name, call.result).expect("it is a math function");
        match (math_function(name), EXACT.iter().find(|entry| entry.0 == name).and_then(|entry| entry.2)) {
            (Some(function), _) => self.through_double(call, false, function),
            (_, Some(intrinsic)) => self.compute_intrinsic(intrinsic, name, call),
            _ => self.compute(Op::Binary(BinOp::FRem), call),
        }
    }

    /// Stores the second part of a split number through the second argument, and returns the first.
    fn split(&mut self, args: &[Val], ty: TypeId, split: fn(f64) -> (f64, u64)) -> Run<Val> {
        let (first, second) = split(f64::from_bits(self.argument(args, 0)?));
        self.store_value((&args[1], TypeId::PTR), &Val::Word(second), ty, Access::plain(Align::ONE))?;
        Ok(Val::Word(first.to_bits()))
    }
}

pub(super) fn absolute(machine: &mut Machine, call: Operation) -> Run<Val> {
    let (operands, types) = (&[call.operands[0].clone(), Val::Word(1)], &[call.result, TypeId::I1]);
    match machine.compute_intrinsic(Intrinsic::Abs, "abs", Operation { operands, types, ..call })? {
        Val::Poison if call.operands[0].word().is_some() => undefined!("abs of the smallest integer"),
        result => Ok(result),
    }
}

pub(super) fn ldexp(machine: &mut Machine, call: Operation) -> Run<Val> {
    machine.compute_intrinsic(Intrinsic::Ldexp, "ldexp", call)
}

pub(super) fn frexp(machine: &mut Machine, args: &[Val]) -> Run<Val> {
    machine.split(args, TypeId::I32, |x| (libm::frexp(x).0, (libm::frexp(x).1 as u32).into()))
}

pub(super) fn modf(machine: &mut Machine, args: &[Val]) -> Run<Val> {
    machine.split(args, TypeId::DOUBLE, |x| (libm::modf(x).0, libm::modf(x).1.to_bits()))
}

/// C leaves the sequence to the library, so this is not that of any other.
pub(super) fn rand(machine: &mut Machine, _: &[Val]) -> Run<Val> {
    let mut random = fastrand::Rng::with_seed(machine.runtime.random);
    let value = random.i32(0..);
    machine.runtime.random = random.get_seed();
    Ok(int(value))
}

pub(super) fn srand(machine: &mut Machine, args: &[Val]) -> Run<Val> {
    machine.runtime.random = machine.argument(args, 0)?;
    Ok(Val::VOID)
}
