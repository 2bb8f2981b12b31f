//! The two functions, and what is known of them before they are encoded.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use passlens_interp::{allowed_access, constructors};
use passlens_ir::attributes::Captures;
use passlens_ir::{
    Attr, AttrList, CallSite, Flag, Function, GlobalId, Inst, InstId, MdKind, MemoryEffects, ModRef, Module,
    Op,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::attributes::{abi, unmodelled_claims};
use super::encode::{Encoding, Shape, uncovered};
use super::identity::attrs_in_words;
use super::tags::Tags;
use crate::test::{Kinship, changed_data, initialized};

/// In instructions: a function, and all the callees that may be followed into.
const LARGEST_FUNCTION: usize = 2_000;
const LARGEST_FAMILY: usize = 4_000;
/// How deep the attributes of callees are proved in turn.
const DEEPEST_LEMMA: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    Source,
    Target,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Source, Self::Target];

    pub fn other(self) -> Self {
        Self::BOTH[1 - self as usize]
    }
}

pub(crate) struct Pair<'p> {
    sides: [(&'p Module, GlobalId); 2],
    pub(super) kinship: Kinship,
    pub(super) alive2: bool,
    pub(super) tags: Tags,
    /// Whether the target says that some accesses do not alias a scope that others are in.
    pub(super) has_scopes: bool,
    /// The function and the callees that may be followed into.
    families: [Vec<&'p Function>; 2],
    follows_all: bool,
    /// The target's callees whose attributes have been proved.
    trusted: FxHashSet<GlobalId>,
    depth: usize,
    shapes: RefCell<FxHashMap<(Side, GlobalId), Rc<Shape>>>,
    pub(super) unchanged: RefCell<FxHashMap<(Side, GlobalId), bool>>,
}

fn callees<'p>(module: &'p Module, func: &'p Function) -> impl Iterator<Item = GlobalId> {
    func.all_insts().filter_map(|inst| module.call_site(func, inst)?.function)
}

fn family((module, entry): (&Module, GlobalId)) -> Encoding<Vec<&Function>> {
    let mut family = vec![&**module.body(entry).expect("it is defined")];
    let (mut size, mut next) = (family[0].all_insts().count(), 0);
    if size > LARGEST_FUNCTION {
        return uncovered!("functions of more than {LARGEST_FUNCTION} instructions");
    }
    let is_null_valid = |id| module.attrs_of(id).function.has(Flag::NullPointerIsValid);
    while let Some(&func) = family.get(next) {
        next += 1;
        for callee in
            callees(module, func).filter(|&id| !module[id].is_interposable()).filter_map(|id| module.body(id))
        {
            if family.iter().all(|known| known.id() != callee.id())
                && is_null_valid(callee.id()) == is_null_valid(entry)
            {
                size += callee.all_insts().take(LARGEST_FAMILY).count();
                if size > LARGEST_FAMILY {
                    return Ok(family);
                }
                family.push(callee);
            }
        }
    }
    Ok(family)
}

/// Whether the attributes say anything that following into a callee does not check.
fn restricts(module: &Module, list: &AttrList) -> bool {
    let is_restricted =
        |param| allowed_access([param; 2]) != ModRef::all() || param.captures() != Captures::ALL;
    list.function.memory() != MemoryEffects::ANY
        || [Flag::NoFree, Flag::NoSync, Flag::WillReturn].iter().any(|&flag| list.function.has(flag))
        || list.params.iter().any(is_restricted)
        || !unmodelled_claims(module, list).is_empty()
}

impl<'p> Pair<'p> {
    pub fn new(sides: [(&'p Module, GlobalId); 2], kinship: Kinship, alive2: bool) -> Encoding<Self> {
        let families = [family(sides[0])?, family(sides[1])?];
        let mut accesses =
            families[1].iter().flat_map(|func| func.all_insts().map(|inst| func[inst].metadata));
        let has_scopes = accesses.any(|it| sides[1].0.metadata.get(it, MdKind::AliasScope).is_some());
        drop(accesses);
        let pair = Self {
            tags: Tags::new([(sides[0].0, &families[0]), (sides[1].0, &families[1])])?,
            has_scopes,
            follows_all: false,
            trusted: FxHashSet::default(),
            depth: 0,
            shapes: RefCell::default(),
            unchanged: RefCell::default(),
            sides,
            kinship,
            alive2,
            families,
        };
        pair.check_coverage().map(|()| pair)
    }

    /// The attributes that the encoding cannot hold the target to must be the source's too.
    fn check_coverage(&self) -> Encoding<()> {
        let layout = &self.module(Side::Source).layout;
        if layout.index_bits(0) != layout.pointer_bits(0)
            || !(8..=64).contains(&layout.pointer_bits(0))
            || layout.is_non_integral(0)
        {
            return uncovered!("this kind of pointer");
        }
        let [old, new] = Side::BOTH.map(|side| unmodelled_claims(self.module(side), self.attrs(side)));
        let is_checked = |claim: &str| {
            ["mustprogress", "norecurse", "returned", "nofree"].iter().any(|it| claim.ends_with(it))
                || claim.contains(" initializes(")
        };
        let [one, other] =
            Side::BOTH.map(|side| abi(self.module(side), &[self.attrs(side)], self.func(side).args().len()));
        let [source, target] = Side::BOTH.map(|side| &self.attrs(side).function);
        let differs = |flag| source.has(flag) != target.has(flag);
        let modules = Side::BOTH.map(|side| self.module(side));
        let [first, second] =
            modules.map(|it| constructors(it).into_iter().map(|id| it.name_of(id)).collect::<Vec<_>>());
        if self.kinship == Kinship::TwoModules && (first != second || changed_data(modules).next().is_some())
        {
            uncovered!("programs that start with other data or other constructors")
        } else if let Some(claim) = new.iter().find(|claim| !old.contains(claim) && !is_checked(claim)) {
            uncovered!(
                "a new {} attribute",
                claim.trim_start_matches(|it: char| it.is_numeric() || it == ' ')
            )
        } else if one != other
            || one.contains("inalloca")
            || one.contains("swifterror")
            || one.contains("preallocated")
        {
            uncovered!("this way of passing arguments")
        } else if differs(Flag::NullPointerIsValid)
            || source.has(Flag::StrictFp)
            || target.has(Flag::StrictFp)
        {
            uncovered!("strictfp, or a change of null_pointer_is_valid")
        } else {
            Ok(())
        }
    }

    pub(super) fn module(&self, side: Side) -> &'p Module {
        self.sides[side as usize].0
    }

    pub(super) fn func(&self, side: Side) -> &'p Function {
        self.families[side as usize][0]
    }

    pub(super) fn attrs(&self, side: Side) -> &'p AttrList {
        self.module(side).attrs_of(self.sides[side as usize].1)
    }

    pub(super) fn shape(&self, side: Side, func: &Function) -> Rc<Shape> {
        self.shapes
            .borrow_mut()
            .entry((side, func.id()))
            .or_insert_with(|| Rc::new(Shape::new(self.module(side), func)))
            .clone()
    }

    /// The `"key"="value"` attributes of a function whose keys start so.
    fn settings(&self, side: Side, func: &Function, prefix: &str) -> Vec<String> {
        let symbols = &self.module(side).symbols;
        let setting = |attr: &Attr| match *attr {
            Attr::String { key, value } if symbols[key].starts_with(prefix.as_bytes()) => Some(format!(
                "{}={}",
                symbols.text(key),
                value.map(|it| symbols.text(it)).unwrap_or_default()
            )),
            _ => None,
        };
        self.module(side).attrs_of(func.id()).function.valued().iter().filter_map(setting).collect()
    }

    /// `None` for the default.
    pub(super) fn denormal_mode(&self, side: Side, func: &Function) -> Option<String> {
        let settings = self.settings(side, func, "denormal-fp-math");
        settings
            .iter()
            .any(|it| !it.ends_with("=ieee") && !it.ends_with("=ieee,ieee"))
            .then(|| settings.join(" "))
    }

    pub(super) fn forbids_builtins(&self) -> bool {
        Side::BOTH.into_iter().any(|side| !self.settings(side, self.func(side), "no-builtin").is_empty())
    }

    pub(super) fn newly_promises(&self, flag: Flag) -> bool {
        self.attrs(Side::Target).function.has(flag) && !self.attrs(Side::Source).function.has(flag)
    }

    /// A new promise about one parameter is held against every call.
    pub(super) fn promises_not_to_free(&self, side: Side) -> bool {
        let is_new = |index| {
            self.attrs(side).param(index).has(Flag::NoFree)
                && !self.attrs(Side::Source).param(index).has(Flag::NoFree)
        };
        self.attrs(side).function.has(Flag::NoFree) || (0..self.attrs(side).params.len()).any(is_new)
    }

    /// What the target says that it initializes through a parameter.
    pub(super) fn initialized(&self, index: usize) -> Vec<Range<i64>> {
        initialized(self.module(Side::Target), self.attrs(Side::Target).param(index))
    }

    pub(super) fn is_invariant(&self, side: Side, inst: &Inst) -> bool {
        matches!(inst.op, Op::Load(_))
            && self.module(side).metadata.get(inst.metadata, MdKind::InvariantLoad).is_some()
    }

    /// The name of an alloca, if the other side has one of that name too.
    pub(super) fn common_name(&self, side: Side, func: &Function, alloca: InstId) -> Option<String> {
        let (name, module, other) = (
            self.module(side).symbols.text(func[alloca].name?),
            self.module(side.other()),
            self.func(side.other()),
        );
        let is_namesake = |inst: InstId| {
            matches!(other[inst].op, Op::Alloca { .. })
                && other[inst].name.is_some_and(|it| module.symbols.text(it) == name)
        };
        (func.id() == self.func(side).id() && other.all_insts().any(is_namesake)).then(|| name.into_owned())
    }

    /// Whether calls to it are encoded by its body. One that both sides call alike can be left unknown.
    pub(super) fn follows(&self, side: Side, callee: GlobalId) -> bool {
        let (module, other) = (self.module(side), self.module(side.other()));
        let is_alike = |counterpart: GlobalId| {
            callees(other, self.func(side.other())).any(|it| it == counterpart)
                && attrs_in_words(module, module.attrs_of(callee))
                    == attrs_in_words(other, other.attrs_of(counterpart))
                && (!module[callee].linkage.is_local() || self.is_unchanged(side, callee))
        };
        let is_called_alike = || {
            callees(module, self.func(side)).any(|it| it == callee)
                && self.counterpart(side, callee).is_some_and(is_alike)
        };
        self.families[side as usize][1..].iter().any(|func| func.id() == callee)
            && (self.follows_all || !is_called_alike())
    }

    /// The function, and the callees that it follows into.
    pub(super) fn followed(&self, side: Side) -> Vec<&'p Function> {
        let (module, mut found, mut next) = (self.module(side), vec![self.func(side)], 0);
        while let Some(&func) = found.get(next) {
            next += 1;
            for callee in callees(module, func).filter_map(|id| module.body(id)) {
                if found.iter().all(|known| known.id() != callee.id()) && self.follows(side, callee.id()) {
                    found.push(callee);
                }
            }
        }
        found
    }

    /// Whether that makes a difference.
    pub(super) fn follow_more_calls(&mut self) -> bool {
        let before = Side::BOTH.map(|side| self.followed(side).len());
        self.follows_all = true;
        before != Side::BOTH.map(|side| self.followed(side).len())
    }

    fn is_doubted(&self, callee: GlobalId) -> bool {
        let module = self.module(Side::Target);
        !self.trusted.contains(&callee)
            && restricts(module, module.attrs_of(callee))
            && !self.is_unchanged(Side::Target, callee)
    }

    /// The callees that the target follows into, and whose attributes might be false.
    pub(super) fn doubted_callees(&self) -> Vec<GlobalId> {
        self.followed(Side::Target)[1..]
            .iter()
            .map(|func| func.id())
            .filter(|&id| self.is_doubted(id))
            .collect()
    }

    pub(super) fn of_callee(&self, callee: GlobalId) -> Option<Self> {
        let ([source, target], old) =
            (Side::BOTH.map(|side| self.module(side)), self.counterpart(Side::Target, callee)?);
        let signature =
            |module: &Module, id: GlobalId| passlens_ir::print::type_to_string(module, module[id].value_type);
        (self.depth < DEEPEST_LEMMA
            && source.body(old).is_some()
            && signature(source, old) == signature(target, callee))
        .then_some(())?;
        Some(Self {
            depth: self.depth + 1,
            ..Self::new([(source, old), (target, callee)], self.kinship, self.alive2).ok()?
        })
    }

    pub(super) fn trust(&mut self, callee: GlobalId) {
        self.trusted.insert(callee);
    }

    /// Whether a call of the target that is followed into needs no more than the callee's body says.
    pub(super) fn keeps_its_promises(&self, site: &CallSite) -> bool {
        let has_noalias = (0..site.args.len()).any(|index| site.param_has(index, Flag::NoAlias));
        !has_noalias
            && !restricts(self.module(Side::Target), site.attr_lists()[0])
            && site.function.is_some_and(|id| !self.is_doubted(id))
    }
}
