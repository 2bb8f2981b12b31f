//! `math.h`, and the arithmetic of `stdlib.h`.

use passlens_ir::float::{Float, Round};
use passlens_ir::{BinOp, Intrinsic, Module, Op, Signature, TypeId};

use super::errno::{EDOM, ERANGE};
use super::{Call, float_value, int};
use crate::Val;
use crate::ending::{Run, undefined, unsupported};
use crate::ops::Operation;
use crate::ops::float::from_f64;

type Function = fn(&[f64]) -> f64;

/// The functions whose last digits differ between libraries, with the number of their parameters.
static INEXACT: &[(&str, usize, Function)] = &[
    ("acos", 1, |x| libm::acos(x[0])),
    ("acosh", 1, |x| libm::acosh(x[0])),
    ("asinh", 1, |x| libm::asinh(x[0])),
    ("atanh", 1, |x| libm::atanh(x[0])),
    ("asin", 1, |x| libm::asin(x[0])),
    ("atan", 1, |x| libm::atan(x[0])),
    ("atan2", 2, |x| libm::atan2(x[0], x[1])),
    ("cbrt", 1, |x| libm::cbrt(x[0])),
    ("cos", 1, |x| libm::cos(x[0])),
    ("cosh", 1, |x| libm::cosh(x[0])),
    ("erf", 1, |x| libm::erf(x[0])),
    ("erfc", 1, |x| libm::erfc(x[0])),
    ("exp", 1, |x| libm::exp(x[0])),
    ("exp2", 1, |x| libm::exp2(x[0])),
    ("exp10", 1, |x| libm::exp10(x[0])),
    ("expm1", 1, |x| libm::expm1(x[0])),
    ("fdim", 2, |x| libm::fdim(x[0], x[1])),
    ("hypot", 2, |x| libm::hypot(x[0], x[1])),
    ("lgamma", 1, |x| libm::lgamma(x[0])),
    ("log", 1, |x| libm::log(x[0])),
    ("log10", 1, |x| libm::log10(x[0])),
    ("log1p", 1, |x| libm::log1p(x[0])),
    ("log2", 1, |x| libm::log2(x[0])),
    ("pow", 2, |x| libm::pow(x[0], x[1])),
    ("remainder", 2, |x| libm::remainder(x[0], x[1])),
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

/// How many parameters the function of that name for `double` has.
fn arity(name: &str) -> Option<usize> {
    let inexact = INEXACT.iter().map(|entry| (entry.0, entry.1));
    inexact
        .chain(EXACT.iter().map(|entry| (entry.0, entry.1)))
        .find(|entry| entry.0 == name)
        .map(|entry| entry.1)
}

/// The name of the variant for `double`.
fn base_name(name: &str) -> &str {
    if arity(name).is_some() { name } else { name.strip_suffix(['f', 'l']).unwrap_or(name) }
}

pub(super) fn is_math(module: &Module, name: &str, signature: &Signature) -> bool {
    arity(base_name(name)) == Some(signature.params.len())
        && module.types.float_kind(module.types.scalar(signature.ret)).is_some()
        && signature.params.iter().all(|&param| param == signature.ret)
}

pub(super) fn has_math_name(name: &str) -> bool {
    arity(base_name(name)).is_some()
}

pub(super) fn evaluate(call: &mut Call) -> Run<Val> {
    let name = base_name(call.name);
    let result =
        match (math_function(name), EXACT.iter().find(|entry| entry.0 == name).and_then(|entry| entry.2)) {
            (Some(function), _) => call.through_double(&function),
            (_, Some(intrinsic)) => call.intrinsic(intrinsic, call.operation),
            _ => call.compute(Op::Binary(BinOp::FRem), call.operation),
        }?;
    let float = |value| call.float(value, call.operation.result).ok();
    let args: Vec<Float> = call.operation.operands.iter().filter_map(float).collect();
    if let Some(error) = float(&result).and_then(|result| error(name, &args, result)) {
        call.set_errno(error);
    }
    Ok(result)
}

fn error(name: &str, args: &[Float], result: Float) -> Option<i32> {
    let vanishes = matches!(name, "exp" | "exp2" | "exp10" | "pow") && args.iter().all(|arg| !arg.is_zero());
    match result {
        _ if args.iter().any(|arg| arg.is_nan()) => None,
        _ if result.is_nan() => Some(EDOM),
        _ if args.iter().any(|arg| arg.is_infinite()) => None,
        _ => (result.is_infinite() || result.is_zero() && vanishes).then_some(ERANGE),
    }
}

pub(super) fn absolute(call: &mut Call) -> Run<Val> {
    let (operands, types) = (&[call.arg(0).clone(), Val::Word(1)], &[call.operation.result, TypeId::I1]);
    match call.intrinsic(Intrinsic::Abs, Operation { operands, types, ..call.operation })? {
        Val::Poison if call.arg(0).word().is_some() => undefined!("abs of the smallest integer"),
        result => Ok(result),
    }
}

/// `div` returns its two `int`s in one register, and `ldiv` a pair.
pub(super) fn divide(call: &mut Call) -> Run<Val> {
    let ty = call.operation.types[0];
    let operation = Operation { types: &[ty; 2], result: ty, ..call.operation };
    let mut part = |op| call.compute(Op::Binary(op), operation);
    let (quotient, remainder) = (part(BinOp::SDiv)?, part(BinOp::SRem)?);
    match call.name {
        _ if call.returns_pair(ty, ty) => Ok(Val::Members([quotient, remainder].into())),
        "div" => Ok(Val::Word(call.number(&quotient)? | call.number(&remainder)? << 32)),
        _ => unsupported!("@{} on this target", call.name),
    }
}

pub(super) fn first_set(call: &mut Call) -> Run<Val> {
    call.word(0).map(|word| int(if word == 0 { 0 } else { word.trailing_zeros() + 1 }))
}

/// `frexp` and `modf`. The function stores the second part, and the intrinsic returns both.
pub(super) fn split(call: &mut Call) -> Run<Val> {
    let (ty, is_frexp) = (call.operation.types[0], call.name.starts_with("frexp"));
    let value = call.float(call.arg(0), ty)?;
    let (first, second, second_ty) = if is_frexp && value.kind().bits() <= 64 {
        let (fraction, exponent) = libm::frexp(value.to_f64());
        (from_f64(value.kind(), fraction), int(exponent as u32), TypeId::I32)
    } else if is_frexp {
        return unsupported!("frexp of a long double");
    } else {
        let whole = value.round(Round::TowardZero);
        let rest =
            if value.is_infinite() { from_f64(value.kind(), 0.0) } else { value.binary(BinOp::FSub, whole) };
        (rest.with_sign(value.is_negative()), float_value(whole), ty)
    };
    match call.operation.operands.get(1) {
        Some(target) => call.store(target, 0, &second, second_ty).map(|()| float_value(first)),
        None if call.returns_pair(ty, second_ty) => Ok(Val::Members([float_value(first), second].into())),
        None => unsupported!("this variant of {}", call.name),
    }
}
