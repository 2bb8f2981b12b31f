//! Finds what an intrinsic, as the text names and types it, is in LLVM 22.

use rustc_hash::FxHashMap;

use crate::intrinsic::{Declaration, base_name};
use crate::parse::records::debug_intrinsic;
use crate::parse::{Parsed, Parser, Span, fail, fault};
use crate::*;

/// For each name and signature met so far, the function to call and how the arguments change.
pub(in crate::parse) type Successors = FxHashMap<(Symbol, TypeId), (GlobalId, Option<Change>)>;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::parse) enum Change {
    /// A lifetime marker loses its size.
    DropSize,
    /// The argument at `index` becomes the `align` attribute of the given pointers.
    MoveAlignment { index: usize, pointers: &'static [usize] },
    /// Arguments of one type are added, all zero.
    Append { count: usize, ty: TypeId },
}

/// Old prefixes of names, and the present ones.
const RENAMED: &[(&str, &str)] = &[
    ("llvm.experimental.vector.reduce.v2.", "llvm.vector.reduce."),
    ("llvm.experimental.vector.", "llvm.vector."),
    ("llvm.experimental.stepvector", "llvm.stepvector"),
    ("llvm.invariant.group.barrier", "llvm.launder.invariant.group"),
    ("llvm.flt.rounds", "llvm.get.rounding"),
];

fn change_for(name: &str, parameters: usize) -> Option<Change> {
    Some(match (base_name(name)?, parameters) {
        ("lifetime.start" | "lifetime.end", 2) => Change::DropSize,
        ("memcpy" | "memmove", 5) => Change::MoveAlignment { index: 3, pointers: &[0, 1] },
        ("memset", 5) => Change::MoveAlignment { index: 3, pointers: &[0] },
        ("masked.load" | "masked.gather", 4) => Change::MoveAlignment { index: 1, pointers: &[0] },
        ("masked.store" | "masked.scatter", 4) => Change::MoveAlignment { index: 2, pointers: &[1] },
        ("objectsize", 2 | 3) => Change::Append { count: 4 - parameters, ty: TypeId::I1 },
        ("ctlz" | "cttz", 1) => Change::Append { count: 1, ty: TypeId::I1 },
        ("var.annotation" | "ptr.annotation", 4) => Change::Append { count: 1, ty: TypeId::PTR },
        _ => return None,
    })
}

impl Change {
    pub(super) fn is_of_masked_access(self) -> bool {
        matches!(self, Change::MoveAlignment { index: 1 | 2, .. })
    }

    /// Changes a list with one item for each argument; `zero` makes a new item.
    pub(super) fn apply<T: Clone>(self, items: &mut Vec<T>, first: usize, zero: impl FnOnce(TypeId) -> T) {
        match self {
            Change::DropSize => drop(items.remove(first)),
            Change::MoveAlignment { index, .. } => drop(items.remove(first + index)),
            Change::Append { count, ty } => items.extend(std::iter::repeat_n(zero(ty), count)),
        }
    }
}

impl Parser<'_> {
    pub(in crate::parse) fn upgrade_declarations(&mut self, names: &[(GlobalId, Span)]) -> Parsed<()> {
        let mut outdated = Vec::new();
        for &(id, span) in names {
            let global = &self.module[id];
            let (Name::Text(name), Some(header), signature) =
                (global.name, global.as_function(), global.value_type)
            else {
                continue;
            };
            if !self.module.symbols[name].starts_with(b"llvm.") {
                continue;
            } else if header.defined {
                return fail(span, "a function named `llvm.*` is an intrinsic, and cannot have a body");
            } else if debug_intrinsic(&self.module.symbols[name]).is_some() {
                self.module.remove_global(id);
                continue;
            }
            // As in LLVM, a wrong signature is an error only when it is called.
            let unknown = Declaration::unknown(name, signature);
            let declaration =
                self.present_form(name, signature).map_or(unknown, |(declaration, _)| declaration);
            if (declaration.name, declaration.signature) == (Name::Text(name), signature) {
                declaration.apply_to(self.module.global_mut(id));
            } else {
                self.module.remove_global(id);
                outdated.push((id, span, name, signature));
            }
        }
        // Only now are all the names free that a successor may need.
        for (old, span, name, signature) in outdated {
            let (successor, change) = self.successor(name, signature, span)?;
            if let (None, Some(written)) = (change, self.module[old].as_function().map(|header| header.conv))
                && let GlobalKind::Function(header) = &mut self.module.global_mut(successor).kind
            {
                header.conv = written;
            }
        }
        Ok(())
    }

    pub(super) fn successor(
        &mut self,
        name: Symbol,
        signature: TypeId,
        span: Span,
    ) -> Parsed<(GlobalId, Option<Change>)> {
        if let Some(&known) = self.successors.get(&(name, signature)) {
            return Ok(known);
        }
        let (declaration, change) =
            self.present_form(name, signature).map_err(|message| fault(span, message))?;
        let function = declaration.find_or_add(&mut self.module);
        let declared = &self.module[function];
        if declared.value_type != declaration.signature || declared.as_function().is_none() {
            return fail(
                span,
                format!("{} is declared with the type {}", self.quote(span), self.show(declared.value_type)),
            );
        }
        self.successors.insert((name, signature), (function, change));
        Ok((function, change))
    }

    fn present_form(&self, name: Symbol, signature: TypeId) -> Result<(Declaration, Option<Change>), String> {
        let module = &self.module;
        let text = module.symbols.text(name);
        let mut renamings =
            RENAMED.iter().filter_map(|(old, new)| Some(format!("{new}{}", text.strip_prefix(old)?)));
        let renamed = renamings.find(|renamed| base_name(renamed).is_some() && base_name(&text).is_none());
        let name = renamed.map_or(name, |renamed| module.symbols.intern(renamed));
        let Signature { ret, params, variadic } = module.types.signature(signature).clone();
        let mut params = params.into_vec();
        let change = change_for(&text, params.len());
        change.inspect(|change| change.apply(&mut params, 0, |ty| ty));
        let signature =
            module.types.intern(Type::Function(Signature { ret, params: params.into(), variadic }));
        let declaration = Declaration::new(module, name, signature)?;
        Ok((if change == Some(Change::DropSize) { self.marker_stand_in(&text) } else { declaration }, change))
    }

    /// The callee of an old lifetime marker until its `alloca` is known. LLVM 22 declares this very
    /// function and leaves it unused, so doing the same gives the same module.
    fn marker_stand_in(&self, name: &str) -> Declaration {
        let name = format!("llvm.{}.i64", base_name(name).unwrap_or_default());
        Declaration::unknown(self.module.symbols.intern(name), self.marker_signature(TypeId::I64))
    }

    pub(super) fn marker_signature(&self, parameter: TypeId) -> TypeId {
        let signature = Signature { ret: TypeId::VOID, params: [parameter].into(), variadic: false };
        self.module.types.intern(Type::Function(signature))
    }
}
