//! A call together with its callee, so that the attributes stated on either can be asked for.

use crate::attributes::{Captures, TypedAttr};
use crate::*;

/// This reports what the IR states. It knows nothing about library functions.
#[derive(Clone, Copy)]
pub struct CallSite<'a> {
    module: &'a Module,
    pub inst: InstId,
    pub call: Call,
    pub callee: Value,
    pub args: &'a [Value],
    bundle_operands: &'a [Value],
    /// The function that is called directly, with its own type.
    pub function: Option<GlobalId>,
}

impl Module {
    #[inline]
    pub fn call_site<'a>(&'a self, func: &'a Function, inst: InstId) -> Option<CallSite<'a>> {
        func[inst].op.call().and_then(|call| self.site_of(func, inst, call))
    }

    /// Kept apart, since most instructions that are asked about are not calls.
    #[inline(never)]
    fn site_of<'a>(&'a self, func: &'a Function, inst: InstId, call: Call) -> Option<CallSite<'a>> {
        let (&callee, rest) = func.operands(inst).split_first()?;
        let (args, bundle_operands) = rest.split_at(call.arg_count.into());
        let function = self.constants.as_global(callee).filter(|&global| {
            self[global].as_function().is_some() && self[global].value_type == call.signature
        });
        Some(CallSite { module: self, inst, call, callee, args, bundle_operands, function })
    }

    /// The intrinsic that `inst` calls.
    pub fn intrinsic(&self, func: &Function, inst: InstId) -> Option<Intrinsic> {
        self.call_site(func, inst)?.intrinsic()
    }
}

impl<'a> CallSite<'a> {
    pub fn intrinsic(&self) -> Option<Intrinsic> {
        self.module[self.function?].as_function()?.intrinsic
    }

    pub fn inline_asm(&self) -> Option<InlineAsm> {
        if let ConstKind::InlineAsm(asm) = self.module.constants.kind_of(self.callee)? {
            Some(*asm)
        } else {
            None
        }
    }

    /// The attributes of the call, then those of the callee.
    pub fn attr_lists(&self) -> [&'a AttrList; 2] {
        let declared = self.function.map_or(AttrListId::EMPTY, |function| self.module[function].attrs);
        [&self.module[self.call.attrs], &self.module[declared]]
    }

    pub fn ret_attrs(&self) -> [&'a AttrSet; 2] {
        self.attr_lists().map(|list| &list.ret)
    }

    pub fn param_attrs(&self, index: usize) -> [&'a AttrSet; 2] {
        self.attr_lists().map(|list| list.param(index))
    }

    pub fn has(&self, flag: Flag) -> bool {
        self.attr_lists().iter().any(|list| list.function.has(flag))
    }

    pub fn ret_has(&self, flag: Flag) -> bool {
        self.ret_attrs().iter().any(|set| set.has(flag))
    }

    pub fn param_has(&self, index: usize, flag: Flag) -> bool {
        self.param_attrs(index).iter().any(|set| set.has(flag))
    }

    /// The first argument whose attributes pass the test. Most have none, so this is quicker than asking of each.
    pub fn find_param(&self, test: impl Fn(&AttrSet) -> bool) -> Option<usize> {
        let first = |list: &AttrList| list.params.iter().take(self.args.len()).position(&test);
        self.attr_lists().into_iter().filter_map(first).min()
    }

    /// Whether some argument is passed as a copy of what it points to.
    pub fn has_byval(&self) -> bool {
        self.find_param(|set| set.typed(TypedAttr::ByVal).is_some()).is_some()
    }

    pub fn param_type(&self, index: usize, kind: TypedAttr) -> Option<TypeId> {
        self.param_attrs(index).iter().find_map(|set| set.typed(kind))
    }

    pub fn param_captures(&self, index: usize) -> Captures {
        let [site, declared] = self.param_attrs(index).map(AttrSet::captures);
        Captures { ret: site.ret & declared.ret, other: site.other & declared.other }
    }

    /// Each operand bundle's tag and operands.
    pub fn bundles(&self) -> impl Iterator<Item = (&'a [u8], &'a [Value])> + use<'a> {
        let (module, mut rest) = (self.module, self.bundle_operands);
        module.bundles[self.call.bundles].iter().map(move |bundle| {
            let operands;
            (operands, rest) = rest.split_at(bundle.len as usize);
            (&module.symbols[bundle.tag], operands)
        })
    }

    /// The stated memory effects. Operand bundles add to the callee's, but not to the call's own.
    pub fn memory(&self) -> MemoryEffects {
        let [site, declared] = self.attr_lists().map(|list| list.function.memory());
        site & (declared | MemoryEffects::everywhere(self.bundle_access()))
    }

    fn bundle_access(&self) -> ModRef {
        if self.call.bundles == Bundles::NONE || self.intrinsic() == Some(Intrinsic::Assume) {
            return ModRef::empty();
        }
        let access = |(tag, _): (&[u8], _)| match tag {
            b"ptrauth" | b"kcfi" | b"convergencectrl" | b"deactivation-symbol" => ModRef::empty(),
            b"deopt" | b"funclet" => ModRef::REF,
            _ => ModRef::all(),
        };
        self.bundles().map(access).collect()
    }
}
