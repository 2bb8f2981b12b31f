//! Calls. An intrinsic or a library function has its meaning, a defined function may be followed into, and any
//! other is left to the outside.

mod exceptions;
mod library;
mod licence;
mod outside;

use passlens_interp::Expectation;
use passlens_ir::attributes::TypedAttr;
use passlens_ir::{BlockId, CallSite, Flag, Function, InstId, MdKind, ModRef, Tail};

pub(crate) use self::licence::Licence;
pub(super) use self::outside::Confined;
use super::control::State;
use super::memory::{Change, Kind};
use super::{Encoder, Encoding, End, Lanes, Pointer, Scalar, Term, uncovered};
use crate::prove::attributes::outdoes_declaration;

const DEEPEST_CALL: usize = 6;

impl<'p> Encoder<'_, 'p> {
    /// The result. The state is left as it is after a normal return.
    pub(super) fn call(&mut self, inst: InstId, unwind: Option<BlockId>) -> Encoding<Lanes> {
        let (module, func) = (self.module, self.func());
        let site = module.call_site(func, inst).expect("it is a call");
        if site.has(Flag::ReturnsTwice) || site.has(Flag::StrictFp) {
            return uncovered!("returns_twice and strictfp calls");
        }
        let (mut args, mut is_spoilt) = (Vec::new(), Term::FALSE);
        for (index, &arg) in site.args.iter().enumerate() {
            let mut expectation =
                site.param_attrs(index).into_iter().fold(Expectation::default(), Expectation::with);
            if site.param_type(index, TypedAttr::ByVal).is_some() {
                // The attributes are about the copy.
                expectation = Expectation::default();
            }
            let given = self.operand(arg)?;
            args.push(self.meet(given.clone(), module.type_of(func, arg), &expectation)?);
            is_spoilt |=
                Term::any(args[index].iter().zip(given).map(|(now, given)| now.poison & !given.poison));
        }
        let callee = site.function.filter(|_| site.bundles().next().is_none()).and_then(|id| module.body(id));
        let known = match self.computed(&site, is_spoilt)? {
            None => self
                .known_call(&site, &args)?
                .map(|lanes| self.obey_fast_math(&func[inst], lanes))
                .transpose()?,
            computed => computed,
        };
        let result = match (known, callee) {
            (Some(_), _) if !self.is_source() && outdoes_declaration(module, &site) => {
                return uncovered!(
                    "attributes that a call of an intrinsic or of the library has and its declaration lacks"
                );
            }
            (Some(lanes), _) => lanes,
            (_, callee) => {
                let lanes = match callee.filter(|callee| self.pair.follows(self.side, callee.id())) {
                    Some(callee) => self.follow(&site, callee, args, unwind)?,
                    None => self.call_outside(&site, args, unwind)?,
                };
                self.obey_fast_math(&func[inst], lanes)?
            }
        };
        if site.has(Flag::NoReturn) {
            self.undefined_if(Term::TRUE);
            self.state.path = Term::FALSE;
        }
        let stated = Expectation::of_metadata(module, func[inst].metadata);
        self.meet(result, func[inst].ty, &site.ret_attrs().into_iter().fold(stated, Expectation::with))
    }

    /// The result of an intrinsic that only computes. `is_spoilt` says that an attribute made an argument poison.
    fn computed(&mut self, site: &CallSite, is_spoilt: Term) -> Encoding<Option<Lanes>> {
        let Some(intrinsic) = site.intrinsic() else { return Ok(None) };
        let is_spoilt = is_spoilt & (!self.is_source()).into();
        let lanes = self.compute_intrinsic(intrinsic, &self.func()[site.inst], site.args)?;
        Ok(lanes.map(|lanes| lanes.into_iter().map(|lane| lane.poison_if(is_spoilt)).collect()))
    }

    /// Whether a `tail` call is given a way into the frame, which it promises to stay out of.
    fn may_reach_frame(&self, pointers: impl Iterator<Item = Pointer>, follows_pointers: bool) -> Term {
        let escaped = self.escaped().into_iter().filter(|_| follows_pointers);
        let objects = pointers.map(|pointer| (pointer.place.object, Term::TRUE)).chain(escaped);
        Term::any(objects.map(|(object, when)| when & self.is_of_kind(object, &[Kind::Slot, Kind::Stack])))
    }

    fn pointers_among(&self, site: &CallSite, args: &[Lanes]) -> Vec<(usize, Pointer)> {
        let is_pointer =
            |&index: &usize| self.module.types.is_pointer(self.module.type_of(self.func(), site.args[index]));
        (0..args.len())
            .filter(is_pointer)
            .flat_map(|index| args[index].iter().map(move |it| (index, Pointer::of(it.bits))))
            .collect()
    }

    fn follow(
        &mut self,
        site: &CallSite,
        callee: &'p Function,
        mut args: Vec<Lanes>,
        unwind: Option<BlockId>,
    ) -> Encoding<Lanes> {
        let (module, ty, name) = (self.module, self.func()[site.inst].ty, self.module.name_of(callee.id()));
        let has_metadata = [MdKind::Tbaa, MdKind::Noalias]
            .map(|kind| module.metadata.get(self.func()[site.inst].metadata, kind));
        if self.frames.len() == DEEPEST_CALL || module.types.signature(site.call.signature).variadic {
            return uncovered!("the call to @{name}, which is variadic or deep");
        } else if !self.is_source() && (has_metadata != [None; 2] || !self.pair.keeps_its_promises(site)) {
            return uncovered!("the attributes of the call to @{name}");
        } else if !self.is_source() && matches!(site.call.tail, Tail::Tail | Tail::MustTail) {
            let pointers = self.pointers_among(site, &args).into_iter().map(|(_, pointer)| pointer);
            self.undefined_if(self.may_reach_frame(pointers, true));
        }
        self.undefined_if(
            (module[callee.id()].as_function().map(|it| it.conv) != Some(site.call.conv)).into(),
        );
        for (index, arg) in args.iter_mut().enumerate() {
            if let Some(copied) = site.param_type(index, TypedAttr::ByVal) {
                let align =
                    site.param_attrs(index).iter().find_map(|set| set.align()).map_or(1, |it| it.bytes());
                arg[0] = self.copy_argument(arg[0], self.size_of(copied, true)?, align)?;
            }
        }
        let (saved, mut returns) = (std::mem::take(&mut self.state.values), Vec::new());
        for (end, state, result) in self.run_body(callee, args)? {
            self.state = State { values: saved.clone(), ..state };
            if end == End::Throw {
                self.throw(site, unwind)?;
            } else {
                self.state.values.insert(site.inst, result);
                returns.push(self.state.clone());
            }
        }
        if let Some(merged) = self.merge(returns) {
            self.state = merged;
            return self.operand(site.inst.into());
        }
        self.state = State { path: Term::FALSE, values: saved, ..self.state.clone() };
        self.constant(module.constants.poison(ty)).or(Ok(Lanes::new()))
    }

    fn copy_argument(&mut self, pointer: Scalar, size: u64, align: u64) -> Encoding<Scalar> {
        let (size, width) = (self.bytes(size), self.world.objects.pointer_bits);
        let (from, is_hidden) = self.admit(pointer, size, 1, ModRef::REF);
        self.undefined_if(is_hidden & (!self.is_source()).into());
        let to = Pointer::to(self.allocate(("a copy".into(), Kind::Stack), size, align, false)?, None, width);
        self.change(Change::Copy { to: to.place, size, from: from.place, memory: self.state.memory });
        Ok(Scalar::defined(to.bits()))
    }
}
