//! Matches a function type against a row's patterns, and spells the suffixes of the name.
//!
//! A pattern is a plain type, `...`, a struct such as `{int0,mask0}`, or one of these:
//! - `any0`, `int0`, `float0`, `vector0`, `pointer0`, `addresses1`: an overloaded type with that
//!   number, the same wherever it stands. `int` and `float` admit vectors.
//! - `mask0`: `i1`, in as many lanes as overloaded type 0 has. `lanes0:i32` is the like for `i32`.
//! - `element0`: the element of overloaded type 0.
//! - `part`: a vector that is interleaved with others.

use super::table::Row;
use crate::print::type_to_string;
use crate::{FloatKind, Module, Name, Signature, Type, TypeId};

fn kind_and_number(pattern: &str) -> Option<(&str, usize)> {
    let (kind, number) = pattern.split_at(pattern.find(|c: char| c.is_ascii_digit())?);
    Some((kind, number.parse().ok()?)).filter(|_| kind != "i")
}

pub(super) fn is_overloaded(pattern: &str) -> bool {
    pattern.trim_matches(['{', '}']).split(',').any(|part| kind_and_number(part).is_some())
}

/// The overloaded types in order, if `signature` suits the row.
pub(super) fn overloaded_types(module: &Module, row: Row, signature: &Signature) -> Option<Vec<TypeId>> {
    let patterns = row.cells().map(|(pattern, _)| pattern);
    let fixed = patterns.clone().filter(|&pattern| pattern != "...");
    let variadic = fixed.clone().count() < patterns.count();
    if signature.variadic != variadic || fixed.clone().count() != 1 + signature.params.len() {
        return None;
    }
    let mut pairs = Vec::new();
    for (pattern, &ty) in fixed.zip([&signature.ret].into_iter().chain(&signature.params)) {
        match (pattern.strip_prefix('{'), &module.types[ty]) {
            (None, _) => pairs.push((pattern, ty)),
            (Some(fields), Type::Struct(structure))
                if fields.split(',').count() == structure.fields.len() =>
            {
                pairs.extend(fields.trim_end_matches('}').split(',').zip(structure.fields.iter().copied()));
            }
            _ => return None,
        }
    }
    let bound = |number: usize| {
        let binds =
            |pattern| kind_and_number(pattern).is_some_and(|(kind, own)| own == number && !is_derived(kind));
        pairs.iter().find(|(pattern, _)| binds(pattern)).map(|(_, ty)| *ty)
    };
    let overloaded: Vec<TypeId> = (0..).map_while(bound).collect();
    pairs.iter().all(|&(pattern, ty)| fits(module, pattern, ty, &overloaded)).then_some(overloaded)
}

fn is_derived(kind: &str) -> bool {
    matches!(kind, "mask" | "element")
}

fn fits(module: &Module, pattern: &str, ty: TypeId, overloaded: &[TypeId]) -> bool {
    let types = &module.types;
    let scalar = types.scalar(ty);
    let is_shaped_like = |number: usize| ty == types.shaped_like(overloaded[number], scalar);
    if let Some((shape, lane)) = pattern.split_once(':') {
        return kind_and_number(shape).is_some_and(|(_, number)| is_shaped_like(number))
            && fits(module, lane, scalar, overloaded);
    }
    let Some((kind, number)) = kind_and_number(pattern) else {
        return if pattern == "part" { types.is_vector(ty) } else { type_to_string(module, ty) == pattern };
    };
    let is_of_kind = match kind {
        "mask" => scalar == TypeId::I1 && is_shaped_like(number),
        "element" => ty == types.scalar(overloaded[number]),
        "int" => types.int_width(scalar).is_some(),
        "float" => types.float_kind(scalar).is_some(),
        "vector" => types.is_vector(ty),
        "pointer" => types.is_pointer(ty),
        "addresses" => types.is_pointer(scalar) && is_shaped_like(0),
        _ => true,
    };
    is_of_kind && (is_derived(kind) || ty == overloaded[number])
}

/// How a type is spelled in the name of an intrinsic. `None` for a struct that has only a number.
pub(super) fn suffix(module: &Module, ty: TypeId) -> Option<String> {
    let all = |parts: &[TypeId]| parts.iter().map(|&part| suffix(module, part)).collect::<Option<String>>();
    let named = |name: Name| match name {
        Name::Text(text) => Some(format!("s_{}s", str::from_utf8(&module.symbols[text]).ok()?)),
        Name::Number(_) => None,
    };
    Some(match &module.types[ty] {
        Type::Void => "isVoid".to_owned(),
        Type::Metadata => "Metadata".to_owned(),
        Type::Int(width) => format!("i{width}"),
        Type::Float(FloatKind::BFloat) => "bf16".to_owned(),
        Type::Float(FloatKind::PpcFp128) => "ppcf128".to_owned(),
        Type::Float(kind) => format!("f{}", kind.bits()),
        Type::Ptr { address_space } => format!("p{address_space}"),
        Type::Vector { element, len, scalable } => {
            format!("{}v{len}{}", if *scalable { "nx" } else { "" }, all(&[*element])?)
        }
        Type::Array { element, len } => format!("a{len}{}", all(&[*element])?),
        Type::Opaque(name) => named(*name)?,
        Type::Struct(structure) => {
            structure.name.map_or_else(|| Some(format!("sl_{}s", all(&structure.fields)?)), named)?
        }
        Type::Function(_) | Type::Label | Type::Token | Type::X86Amx | Type::Target { .. } => return None,
    })
}
