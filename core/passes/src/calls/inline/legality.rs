//! Whether a call may be inlined, and whether that is worth it.

use std::rc::Rc;

use passlens_analysis::{Analyses, Facts};
use passlens_ir::attributes::TypedAttr;
use passlens_ir::{Bundles, CallSite, Flag, Function, Module, Op, Tail, TypeId};

use super::callee::{Callee, pad_type};
use super::reasons::{Condition, Permission};
use super::{Blocker, Inlining, cost, modes};
use crate::{Checklist, Options, require};

/// How many instructions a caller may gain, on top of as many as it had.
const GROWTH: usize = 1000;

pub(super) struct Caller<'a> {
    func: &'a Function,
    analyses: Analyses,
    allowance: usize,
    pad_type: Option<TypeId>,
    ignores_optnone: bool,
    ignores_noinline: bool,
}

impl<'a> Caller<'a> {
    pub fn new(module: &Module, func: &'a Function, options: &Options) -> Self {
        Self {
            func,
            analyses: Analyses::default(),
            allowance: GROWTH + func.all_insts().count(),
            pad_type: pad_type(module, func),
            ignores_optnone: options.ignore_optnone,
            ignores_noinline: options.ignore_noinline,
        }
    }

    /// `optnone` is valid only with `noinline`, so whoever ignores the one ignores the other.
    fn permission(&self, site: CallSite) -> Option<Permission> {
        let [of_call, of_callee] = site.attr_lists().map(|list| &list.function);
        match (of_callee.has(Flag::NoInline), of_callee.has(Flag::OptNone)) {
            _ if of_call.has(Flag::NoInline) => None,
            (false, _) => Some(Permission::Unmarked),
            (true, true) => self.ignores_optnone.then_some(Permission::IgnoringOptNone),
            (true, false) => self.ignores_noinline.then_some(Permission::IgnoringNoInline),
        }
    }

    /// Counts the copy against the caller's allowance. `callee` is `None` if it may call the caller.
    pub fn can_inline(
        &mut self,
        module: &Module,
        site: CallSite,
        callee: Option<&Rc<Callee>>,
        checks: &mut Checklist,
    ) -> Result<Inlining, Blocker> {
        let call = site.inst;
        checks.prove(Condition::Allowed, self.permission(site).ok_or(Blocker::Forbidden { call }))?;
        let callee = callee.filter(|callee| !callee.calls_itself).ok_or(Blocker::Recursive { call });
        let callee = checks.check(Condition::NotRecursive, callee)?;
        checks.check(
            Condition::Definitive,
            require(!module[callee.id].is_interposable(), Blocker::Replaceable { call }),
        )?;
        let misfit = callee.obstacle.or_else(|| self.mismatch(module, site, callee));
        checks.check(
            Condition::FitsFrame,
            misfit.map_or(Ok(()), |why| Err(Blocker::Unsupported { call, why })),
        )?;
        checks.prove(
            Condition::Small,
            cost::is_small(Facts::new(module, self.func, &self.analyses), site, callee),
        )?;
        let rest = self.allowance.checked_sub(callee.size).ok_or(Blocker::CallerFull { call });
        self.allowance = checks.check(Condition::RoomToGrow, rest)?;
        self.pad_type = self.pad_type.or(callee.pad_type);
        Ok(Inlining { call, callee: callee.clone() })
    }

    fn mismatch(&self, module: &Module, site: CallSite, callee: &Callee) -> Option<&'static str> {
        let [ours, theirs] = [self.func.id(), callee.id].map(|function| module[function].as_function());
        let (ours, theirs) = (ours?, theirs?);
        let handles_otherwise =
            ours.personality.is_some_and(|personality| Some(personality) != theirs.personality)
                || self.pad_type.is_some_and(|ty| Some(ty) != callee.pad_type);
        let copies_otherwise = (0..site.args.len()).any(|index| {
            let [stated, declared] = site.param_attrs(index).map(|attrs| attrs.typed(TypedAttr::ByVal));
            stated.is_some() && stated != declared
        });
        if !self.is_plain_call(site) || site.call.conv != theirs.conv || copies_otherwise {
            Some("it is called in a special way")
        } else if callee.pad_type.is_some() && handles_otherwise {
            Some("it handles exceptions otherwise than the caller")
        } else if ours.gc != theirs.gc || !modes::agree(module, self.func.id(), callee.id) {
            Some("it is compiled for another target, or in another mode, than the caller")
        } else {
            None
        }
    }

    fn is_plain_call(&self, site: CallSite) -> bool {
        let func = self.func;
        let has_plain_edges = match func[site.inst].op {
            Op::Invoke(_) => {
                matches!(func[func.first_non_phi(func.named_blocks(site.inst)[1])].op, Op::LandingPad { .. })
            }
            op => matches!(op, Op::Call(_)),
        };
        has_plain_edges && site.call.bundles == Bundles::NONE && site.call.tail != Tail::MustTail
    }
}
