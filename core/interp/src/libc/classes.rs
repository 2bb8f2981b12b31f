//! What the `type_info` objects of the Itanium C++ ABI say: which handler catches what, and `dynamic_cast`.

use passlens_ir::TypeId;

use super::{Call, NULL};
use crate::Val;
use crate::ending::{Run, unsupported};

/// More subobjects than any class has. It ends a search in `type_info`s that form a cycle.
const MOST_SUBOBJECTS: usize = 1000;
/// The classes of the standard library whose bases are known without their `type_info`.
const STANDARD: [&str; 4] = ["St8bad_cast", "St10bad_typeid", "St9bad_alloc", "St13bad_exception"];
const EXCEPTION: &str = "St9exception";

#[derive(Clone)]
pub(super) struct Type {
    /// Mangled, such as `PKc` for `const char *`.
    name: String,
    /// Its `type_info`, if the module defines that.
    info: Option<Val>,
}

/// A class that an object is or derives from.
struct Subobject {
    ty: Type,
    address: Val,
    is_public: bool,
}

impl Type {
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), info: None }
    }

    pub fn of(call: &Call, info: &Val) -> Self {
        let name = call.name_of(info).unwrap_or_default();
        Self {
            info: call.is_defined(info).then(|| info.clone()),
            ..Self::named(name.trim_start_matches("@_ZTI"))
        }
    }

    fn at(call: &mut Call, address: &Val, offset: u64) -> Run<Self> {
        call.load(address, offset, TypeId::PTR).map(|info| Self::of(call, &info))
    }

    /// For a pointer, its qualifiers and what it points to.
    fn pointee(&self, call: &mut Call) -> Run<Option<(&str, Self)>> {
        let Some(rest) = self.name.strip_prefix('P') else { return Ok(None) };
        let (qualifiers, name) = rest.split_at(rest.len() - rest.trim_start_matches(['r', 'V', 'K']).len());
        let pointee = self.info.as_ref().map_or(Ok(Self::named(name)), |info| Self::at(call, info, 24))?;
        Ok(Some((qualifiers, pointee)))
    }
}

impl Subobject {
    fn bases(&self, call: &mut Call) -> Run<Vec<Self>> {
        let only = |ty| vec![Self { ty, address: self.address.clone(), is_public: self.is_public }];
        let name = &*self.ty.name;
        let Some(info) = &self.ty.info else {
            return match name.as_bytes() {
                _ if STANDARD.contains(&name) => Ok(only(Type::named(EXCEPTION))),
                [b'S' | b'N' | b'0'..=b'9', ..] if name != EXCEPTION => {
                    unsupported!("the bases of @_ZTI{name}, which is declared but not defined")
                }
                _ => Ok(Vec::new()),
            };
        };
        let vtable = call.load(info, 0, TypeId::PTR)?;
        let kind = call.name_of(&vtable).unwrap_or_default();
        if call.long_bits() != 64 && (kind.contains("__si_class") || kind.contains("__vmi_class")) {
            unsupported!("base classes on this target")
        } else if kind.contains("__si_class") {
            Type::at(call, info, 16).map(only)
        } else if kind.contains("__vmi_class") {
            let count = call.load_word(info, 20, TypeId::I32)?;
            (0..count).map(|index| self.listed_base(call, info, 24 + 16 * index)).collect()
        } else {
            Ok(Vec::new())
        }
    }

    fn listed_base(&self, call: &mut Call, info: &Val, entry: u64) -> Run<Self> {
        let (ty, bits) = (Type::at(call, info, entry)?, call.load_word(info, entry + 8, TypeId::I64)?);
        let (is_virtual, is_public, mut offset) = (bits & 1 != 0, bits & 2 != 0, (bits as i64 >> 8) as u64);
        if is_virtual && self.address != NULL {
            let vtable = call.load(&self.address, 0, TypeId::PTR)?;
            offset = call.load_word(&vtable, offset, TypeId::I64)?;
        }
        let address = if self.address == NULL { NULL } else { call.advanced(&self.address, offset)? };
        Ok(Self { ty, address, is_public: is_public && self.is_public })
    }
}

/// The subobjects of type `wanted` in an object, once for each path to them.
fn subobjects(call: &mut Call, ty: &Type, address: &Val, wanted: &Type) -> Run<Vec<Subobject>> {
    let mut pending = vec![Subobject { ty: ty.clone(), address: address.clone(), is_public: true }];
    let mut found = Vec::new();
    for _ in 0..MOST_SUBOBJECTS {
        match pending.pop() {
            None => return Ok(found),
            Some(next) if next.ty.name == wanted.name => found.push(next),
            Some(next) => pending.extend(next.bases(call)?),
        }
    }
    unsupported!("a class with more than {MOST_SUBOBJECTS} subobjects")
}

/// The one address that they all have, if one of them is public.
fn unambiguous(found: &[Subobject]) -> Option<Val> {
    let address = &found.iter().find(|it| it.is_public)?.address;
    found.iter().all(|it| it.address.word() == address.word()).then(|| address.clone())
}

/// What a handler for `wanted` is given, if it catches the exception.
pub(super) fn caught_as(call: &mut Call, thrown: &Type, exception: &Val, wanted: &Type) -> Run<Option<Val>> {
    match (thrown.pointee(call)?, wanted.pointee(call)?) {
        (Some((has, from)), Some((allowed, to))) if has.chars().all(|it| allowed.contains(it)) => {
            let pointer = call.load(exception, 0, TypeId::PTR)?;
            if to.name == from.name || to.name == "v" && !from.name.starts_with('F') {
                Ok(Some(pointer))
            } else if to.name.starts_with(['P', 'M', 'F']) {
                unsupported!("catching a pointer to a pointer or a function as another such type")
            } else {
                Ok(unambiguous(&subobjects(call, &from, &pointer, &to)?))
            }
        }
        (None, Some(_)) if thrown.name == "Dn" => Ok(Some(NULL)),
        (None, None) if thrown.name != wanted.name && wanted.name.starts_with('M') => {
            unsupported!("catching a pointer to a member")
        }
        (None, None) => Ok(unambiguous(&subobjects(call, thrown, exception, wanted)?)),
        _ => Ok(None),
    }
}

/// The arguments are the object, its static type and the type that is asked for.
pub(super) fn dynamic_cast(call: &mut Call) -> Run<Val> {
    let (object, from, to) = (call.arg(0), Type::of(call, call.arg(1)), Type::of(call, call.arg(2)));
    // Before its functions a vtable has the offset of the whole object, and its type.
    let vtable = call.load(object, 0, TypeId::PTR)?;
    let offset = call.load_word(&vtable, 16u64.wrapping_neg(), TypeId::I64)?;
    let (whole, ty) = (call.advanced(object, offset)?, Type::at(call, &vtable, 8u64.wrapping_neg())?);
    let is_derived = |call: &mut Call, ty: &Type, address: &Val| {
        let is_object = |it: &Subobject| it.is_public && it.address.word() == object.word();
        subobjects(call, ty, address, &from).map(|found| found.iter().any(is_object))
    };
    let (candidates, mut downcasts) = (subobjects(call, &ty, &whole, &to)?, Vec::new());
    for Subobject { address, .. } in &candidates {
        if is_derived(call, &to, address)? {
            downcasts.push(Subobject { ty: to.clone(), address: address.clone(), is_public: true });
        }
    }
    let crosscast = if is_derived(call, &ty, &whole)? { unambiguous(&candidates) } else { None };
    Ok(unambiguous(&downcasts).or(crosscast).unwrap_or(NULL))
}
