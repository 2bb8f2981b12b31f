//! Declares intrinsics with the names and attributes that LLVM 22 gives them.

use super::signature::{overloaded_types, suffix};
use super::table::Row;
use crate::parse::{parse_function_attributes, parse_parameter_attributes};
use crate::print::type_to_string;
use crate::*;

/// What the tables say of an intrinsic with a certain signature.
pub(crate) struct Declaration {
    pub name: Name,
    pub signature: TypeId,
    intrinsic: Intrinsic,
    /// `None` if it is not in the tables, and keeps the attributes that were written.
    attrs: Option<AttrListId>,
}

/// The name without `llvm.` and without suffixes, if the tables have it.
pub(crate) fn base_name(name: &str) -> Option<&'static str> {
    Row::find(name).map(|row| row.name)
}

impl Declaration {
    /// The suffixes of `name` may be wrong or missing. The error says what the signature should be.
    pub(crate) fn new(module: &Module, name: Symbol, signature: TypeId) -> Result<Self, String> {
        let unknown = Self::unknown(name, signature);
        let Some(row) = Row::find(&module.symbols.text(name)) else { return Ok(unknown) };
        let intrinsic = row.name.parse().unwrap_or(Intrinsic::Other);
        let types = module.types.signature(signature);
        let overloaded =
            overloaded_types(module, row, types).filter(|_| meets_further_rules(module, intrinsic, types));
        let Some(overloaded) = overloaded else {
            // Nothing here reads the operands of another intrinsic, so any version of it will do.
            return if intrinsic == Intrinsic::Other {
                Ok(unknown)
            } else {
                Err(misfit(module, row, signature))
            };
        };
        let suffixes: Option<String> =
            overloaded.iter().map(|&ty| Some(format!(".{}", suffix(module, ty)?))).collect();
        let name =
            suffixes.map_or(name, |suffixes| module.symbols.intern(format!("llvm.{}{suffixes}", row.name)));
        Ok(Self { name: Name::Text(name), signature, intrinsic, attrs: Some(attributes(module, row, types)) })
    }

    pub(crate) fn unknown(name: Symbol, signature: TypeId) -> Self {
        Self { name: Name::Text(name), signature, intrinsic: Intrinsic::Other, attrs: None }
    }

    /// Makes a declaration that was written in the text say what the tables say.
    pub(crate) fn apply_to(&self, global: &mut Global) {
        global.attrs = self.attrs.unwrap_or(global.attrs);
        if let GlobalKind::Function(header) = &mut global.kind {
            header.intrinsic = Some(self.intrinsic);
        }
    }

    /// The global with this name, whatever its type, or a new declaration.
    pub(crate) fn find_or_add(&self, module: &mut Module) -> GlobalId {
        module.global_by_name(self.name).unwrap_or_else(|| {
            let mut global =
                Global::new(self.name, self.signature, GlobalKind::Function(FunctionHeader::default()));
            global.address_space = module.layout.program_address_space;
            self.apply_to(&mut global);
            module.add_global(global)
        })
    }
}

impl Module {
    /// Finds or declares an intrinsic. `name` is such as `llvm.memcpy`; the suffixes are added to it.
    ///
    /// # Panics
    /// If the intrinsic cannot have the function type `signature`.
    pub fn declare_intrinsic(&mut self, name: &str, signature: TypeId) -> GlobalId {
        let declaration = Declaration::new(self, self.symbols.intern(name), signature);
        declaration.unwrap_or_else(|message| panic!("{message}")).find_or_add(self)
    }
}

/// What the patterns cannot say, but code that evaluates the intrinsic relies on.
fn meets_further_rules(module: &Module, intrinsic: Intrinsic, signature: &Signature) -> bool {
    use Intrinsic::*;
    let (types, ret) = (&module.types, signature.ret);
    let width = |ty: TypeId| types.int_width(types.scalar(ty));
    let has_lanes_of = |ty: TypeId, model: TypeId| ty == types.shaped_like(model, types.scalar(ty));
    let are_scalars = |all: &[TypeId]| !all.iter().any(|&ty| types.is_vector(ty));
    match (intrinsic, &*signature.params) {
        (Bswap, _) => width(ret).is_some_and(|width| width % 16 == 0),
        (Scmp | Ucmp, &[operand, _]) => width(ret) > Some(1) && has_lanes_of(ret, operand),
        (FptosiSat | FptouiSat | Lrint | Llrint | Lround | Llround, &[operand]) => has_lanes_of(ret, operand),
        (Ldexp, &[_, exponent]) => has_lanes_of(exponent, ret),
        (Frexp, &[operand]) => types.member(ret, 1).is_some_and(|exponent| has_lanes_of(exponent, operand)),
        (Ptrmask, &[_, mask]) => types.address_space(ret).is_some() && has_lanes_of(mask, ret),
        (ReduceAdd | ReduceMul | ReduceAnd | ReduceOr | ReduceXor, _) => width(ret).is_some(),
        (ReduceSmax | ReduceSmin | ReduceUmax | ReduceUmin, _) => width(ret).is_some(),
        (Memcpy | MemcpyInline | MemcpyAtomic | Memmove | MemmoveAtomic, all) => are_scalars(all),
        (Memset | MemsetInline | MemsetAtomic, all) => are_scalars(all),
        (Objectsize | Vscale, _) => are_scalars(&[ret]),
        _ => true,
    }
}

fn misfit(module: &Module, row: Row, signature: TypeId) -> String {
    let patterns: Vec<_> = row.cells().map(|(pattern, _)| pattern).collect();
    let (name, found) = (row.name, type_to_string(module, signature));
    format!(
        "`llvm.{name}` cannot have the type `{found}`; its form is `{} ({})`",
        patterns[0],
        patterns[1..].join(", ")
    )
}

fn attributes(module: &Module, row: Row, signature: &Signature) -> AttrListId {
    const WELL_FORMED: &str = "the tables hold valid attributes";
    let types = [&signature.ret].into_iter().chain(&signature.params);
    let mut sets = row.cells().zip(types).map(|((_, text), &ty)| {
        let width = module.types.int_width(module.types.scalar(ty)).unwrap_or(1);
        parse_parameter_attributes(module, &text.replace("iN", &format!("i{width}"))).expect(WELL_FORMED)
    });
    let function = parse_function_attributes(module, row.function_attributes).expect(WELL_FORMED);
    module.intern_attrs(AttrList { function, ret: sets.next().unwrap_or_default(), params: sets.collect() })
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::super::table::ROWS;
    use super::*;

    #[test]
    fn every_known_intrinsic_has_a_row() {
        let without_row = |known: &&Intrinsic| !ROWS.contains_key(<&str>::from(**known));
        assert_eq!(Intrinsic::VARIANTS.iter().filter(without_row).collect::<Vec<_>>(), [&Intrinsic::Other]);
    }

    #[test]
    fn every_row_has_valid_attributes() {
        let module = Module::default();
        let signature = Signature { ret: TypeId::I32, params: [TypeId::I32; 12].into(), variadic: false };
        for row in ROWS.values() {
            let list = &module[attributes(&module, *row, &signature)];
            assert_eq!(list.function.is_empty(), row.function_attributes.is_empty(), "{}", row.name);
        }
    }
}
