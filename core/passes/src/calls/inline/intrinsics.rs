//! The intrinsics that an inlined body may need around it.

use passlens_ir::{
    Align, Attr, AttrList, Bundles, Call, CallConv, GlobalId, InsertPoint, Inst, InstId, Module, Op,
    Signature, Tail, Type, TypeId, Value,
};

use super::callee::Callee;
use crate::Editor;

#[derive(Clone, Copy)]
pub(crate) enum Helper {
    Memcpy,
    LifetimeStart,
    LifetimeEnd,
    DeclareScope,
}

pub(super) fn needed_by(callee: &Callee) -> impl Iterator<Item = Helper> + use<> {
    let has_slots = callee.has_by_value || !callee.unmarked_slots.is_empty();
    let needs = [
        (Helper::Memcpy, callee.has_by_value),
        (Helper::LifetimeStart, has_slots),
        (Helper::LifetimeEnd, has_slots),
        (Helper::DeclareScope, !callee.noalias.args.is_empty()),
    ];
    needs.into_iter().filter_map(|(helper, is_needed)| is_needed.then_some(helper))
}

impl Helper {
    /// Its name, and the suffix for the types that it is called with.
    fn name_parts(self) -> [&'static str; 2] {
        match self {
            Helper::Memcpy => ["llvm.memcpy", ".p0.p0.i64"],
            Helper::LifetimeStart => ["llvm.lifetime.start", ".p0"],
            Helper::LifetimeEnd => ["llvm.lifetime.end", ".p0"],
            Helper::DeclareScope => ["llvm.experimental.noalias.scope.decl", ""],
        }
    }

    pub(super) fn name(self) -> String {
        self.name_parts().concat()
    }

    pub(super) fn find(self, module: &Module) -> Option<GlobalId> {
        module.find_global(&self.name())
    }

    pub(super) fn declare(self, module: &mut Module) {
        let params: &[TypeId] = match self {
            Helper::Memcpy => &[TypeId::PTR, TypeId::PTR, TypeId::I64, TypeId::I1],
            Helper::LifetimeStart | Helper::LifetimeEnd => &[TypeId::PTR],
            Helper::DeclareScope => &[TypeId::METADATA],
        };
        let signature = Signature { ret: TypeId::VOID, params: params.into(), variadic: false };
        module.declare_intrinsic(self.name_parts()[0], module.types.intern(Type::Function(signature)));
    }

    /// Calls it at `place`, with the debug location of `like`. `aligns` are for the first arguments.
    pub(super) fn call(
        self,
        editor: &mut Editor,
        args: &[Value],
        aligns: &[Align],
        like: InstId,
        place: InsertPoint,
    ) {
        let module = editor.module;
        let function = self.find(module).expect("it was declared beforehand");
        let mut attrs = AttrList::default();
        aligns
            .iter()
            .enumerate()
            .for_each(|(index, &align)| attrs.param_mut(index).insert(Attr::Align(align)));
        let call = Call {
            signature: module[function].value_type,
            attrs: module.intern_attrs(attrs),
            bundles: Bundles::NONE,
            arg_count: args.len() as u16,
            conv: CallConv::C,
            tail: Tail::Unmarked,
        };
        let inst = Inst { location: editor.func()[like].location, ..Inst::new(Op::Call(call), TypeId::VOID) };
        editor.insert(inst, &[&[module.address_of(function).into()], args].concat(), place);
    }
}
