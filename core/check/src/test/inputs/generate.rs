//! Makes up inputs. The first are ordinary, so that a counterexample is a natural one if there is
//! one. Later ones have edge values, and pointers that alias, overlap, or are null, short or misaligned.

use passlens_interp::input::{Act, Buffer, Call, Conduct, Element, Input, Literal, label};
use passlens_ir::attributes::TypedAttr;
use passlens_ir::{AttrSet, Flag, GlobalId, Module, TypeId};
use strum::VariantArray;

use super::Dice;
use super::hints::{Root, Touch};
use super::mutate::value_count;
use crate::test::Tester;

/// The rounds before this have no poison and no undef.
const FIRST_WITH_POISON: u64 = 96;
const USUAL_LENGTH: u64 = 16;
const LARGEST_BUFFER: u64 = 8192;
const MOST_BUFFERS: usize = 12;
const MOST_ARGUMENT_BUFFERS: usize = 128;
const MOST_GLOBALS: usize = 24;
const MOST_MEMBERS: u64 = 256;

struct Generator<'a> {
    module: &'a Module,
    dice: Dice<'a>,
    poisonous: bool,
    input: Input,
    /// For each buffer, what points to it first, and whether nothing else may.
    owners: Vec<(Root, bool)>,
}

/// The input of a round, within the attributes of the function most of the time.
pub(crate) fn generate(tester: &Tester, round: u64) -> Input {
    let (module, hints) = (tester.module(), &*tester.hints);
    let wildness = if round < 12 { 0.0 } else { [0.15, 0.5, 1.0][(round % 3) as usize] };
    let seed =
        fastrand::Rng::with_seed(tester.options.seed).u64(..) ^ round.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let poisonous = round >= FIRST_WITH_POISON && round.is_multiple_of(2);
    let dice = Dice::new(hints, seed, wildness);
    let mut generator = Generator { module, dice, poisonous, input: Input::default(), owners: Vec::new() };
    let args = generator.arguments(tester.functions[0], Root::Argument, round > 0);
    generator.input.args = hints.labels.iter().cloned().zip(args).collect();
    if hints.compares_pointers && generator.dice.rarely(0.25) {
        generator.join_buffers();
    }
    if round > 0 {
        generator.add_earlier_calls(&tester.survey.earlier);
    }
    generator.add_globals(round > 0);
    for _ in 0..usize::from(hints.receives_pointers) + 2 * usize::from(hints.has_callbacks) {
        generator.add_buffer(Root::Elsewhere, 0, false);
    }
    generator.fill_buffers();
    if hints.meets_outside || hints.has_callbacks {
        generator.input.conduct = generator.conduct(round);
    }
    generator.input
}

impl Generator<'_> {
    fn arguments(&mut self, function: GlobalId, root: fn(usize) -> Root, may_alias: bool) -> Vec<Literal> {
        let module = self.module;
        let params = module.types.signature(module[function].value_type).params.iter().enumerate();
        params
            .map(|(index, &ty)| {
                self.argument(root(index), ty, module.attrs_of(function).param(index), may_alias)
            })
            .collect()
    }

    /// Most histories are short, but some are long enough for a small counter to wrap.
    fn add_earlier_calls(&mut self, functions: &[[GlobalId; 2]]) {
        let count = if self.dice.rarely(0.03) { self.dice.rng.u32(..300) } else { self.dice.rng.u32(..4) };
        for _ in 0..count {
            let Some(&[function, _]) = self.dice.pick(functions) else { return };
            let args = self.arguments(function, |_| Root::Elsewhere, true);
            self.input
                .earlier
                .push(Call { function: label(&format!("@{}", self.module.name_of(function))), args });
        }
    }

    /// Points one argument at or near the end of a buffer, and another at the start of the next.
    fn join_buffers(&mut self) {
        let Input { args, buffers, .. } = &mut self.input;
        let index = self.dice.index(buffers.len().saturating_sub(1));
        let Some([first, second]) = buffers.get_mut(index..index + 2) else { return };
        if self.dice.one_in(2) {
            std::mem::swap(first, second);
            self.owners.swap(index, index + 1);
        }
        second.adjacent = true;
        let short_by = if self.dice.one_in(2) { 0 } else { self.dice.rng.u64(1..=8) };
        for (_, value) in args {
            match value {
                Literal::Address(name, offset) if *name == first.name => {
                    *offset = (first.len.saturating_sub(short_by) * first.element.size(self.module)) as i64
                }
                Literal::Address(name, offset) if *name == second.name => *offset = 0,
                _ => {}
            }
        }
    }

    fn argument(&mut self, root: Root, ty: TypeId, attrs: &AttrSet, may_alias: bool) -> Literal {
        let must_be_defined =
            attrs.has(Flag::NoUndef) || attrs.dereferenceable().max(attrs.dereferenceable_or_null()) > 0;
        match (self.flawed().filter(|_| !must_be_defined), attrs.range()) {
            (Some(flawed), _) => flawed,
            _ if self.module.types.is_pointer(ty) => self.pointer_argument(root, attrs, may_alias),
            (_, Some(range)) if !self.module.types.is_vector(ty) => {
                Literal::Int(self.dice.within(range).to_signed())
            }
            _ => self.value(ty, !must_be_defined, &mut { MOST_MEMBERS }),
        }
    }

    fn flawed(&mut self) -> Option<Literal> {
        (self.poisonous && self.dice.one_in(6))
            .then(|| if self.dice.one_in(3) { Literal::Undef } else { Literal::Poison })
    }

    fn value(&mut self, ty: TypeId, may_be_flawed: bool, room: &mut u64) -> Literal {
        let types = &self.module.types;
        match types.member_count(ty) {
            Some(count) if count > *room => Literal::Null,
            Some(count) => {
                *room -= count;
                let mut member = |ty| {
                    self.flawed()
                        .filter(|_| may_be_flawed)
                        .unwrap_or_else(|| self.value(ty, may_be_flawed, room))
                };
                Literal::List(
                    (0..count).filter_map(|index| types.member(ty, index)).map(&mut member).collect(),
                )
            }
            None if types.is_pointer(ty) => self.stored_pointer(),
            None => self.dice.number(self.module, ty),
        }
    }

    fn touches(&self, root: &Root) -> &[Touch] {
        let touches = &self.dice.hints.touches;
        touches.get(root).or_else(|| touches.get(&Root::Elsewhere)).map_or(&[], Vec::as_slice)
    }

    fn pointer_argument(&mut self, root: Root, attrs: &AttrSet, may_alias: bool) -> Literal {
        let by_value = [TypedAttr::ByVal, TypedAttr::SRet, TypedAttr::ByRef, TypedAttr::InAlloca]
            .into_iter()
            .find_map(|kind| attrs.typed(kind));
        let pointee = by_value.and_then(|ty| self.module.layout.alloc_size(ty));
        let needed = attrs.dereferenceable().max(attrs.dereferenceable_or_null()).max(pointee.unwrap_or(0));
        let natural = by_value.map(|ty| self.module.layout.abi_align(ty));
        let align = attrs.align().or(natural).map_or(1, |align| align.bytes()) as i64;
        let never_null = attrs.dereferenceable() > 0 || by_value.is_some() || attrs.has(Flag::NonNull);
        let private = attrs.has(Flag::NoAlias) || by_value.is_some();
        let writable = attrs.has(Flag::Writable) || by_value.is_some();
        if !never_null && self.dice.rarely(0.15) {
            return Literal::Null;
        }
        let is_full = self.input.buffers.len() >= MOST_ARGUMENT_BUFFERS;
        let reuses = !private && (is_full || may_alias && self.dice.one_in(3));
        let reused = reuses.then(|| self.public_object(!writable)).flatten();
        if is_full && reused.is_none() {
            return Literal::Null;
        }
        let lowest =
            self.touches(&root).iter().filter_map(|touch| touch.offset).min().unwrap_or(0).clamp(-1024, 0);
        let step = self.touches(&root).first().map_or(4, |touch| touch.size.clamp(1, 64)) as i64;
        let mut offset =
            if self.dice.one_in(4) && may_alias { step * self.dice.rng.i64(1..4) } else { 0 } - lowest;
        if self.dice.rarely(0.2) {
            offset += 1 << self.dice.rng.u8(..4);
        }
        let offset = (offset + align - 1) / align * align;
        let name = reused.unwrap_or_else(|| {
            let name = self.add_buffer(root, needed.saturating_add(offset as u64), private);
            self.input.buffers.last_mut().expect("one was added").read_only =
                !writable && self.dice.rarely(0.12);
            name
        });
        Literal::Address(name, offset)
    }

    /// A buffer or a global that more pointers may point to.
    fn public_object(&mut self, may_be_read_only: bool) -> Option<String> {
        let buffers = self.input.buffers.iter().zip(&self.owners);
        let public =
            buffers.filter(|(buffer, (_, private))| !private && (may_be_read_only || !buffer.read_only));
        let mut names: Vec<&String> = public.map(|(buffer, _)| &buffer.name).collect();
        if may_be_read_only && (names.is_empty() || self.dice.one_in(3)) {
            let hints = self.dice.hints;
            names = if self.dice.one_in(3) {
                hints.addresses.iter().collect()
            } else {
                hints.variables.keys().filter(|name| hints.addresses.contains(*name)).collect()
            };
        }
        self.dice.pick(&names).map(|&name| name.clone())
    }

    fn element(&mut self, root: &Root) -> Option<Element> {
        let touches = self.touches(root).to_vec();
        let has_pointers = touches.iter().any(|touch| touch.element == Element::Pointer);
        let element = self.dice.pick(&touches)?.element;
        Some(if has_pointers && !self.dice.one_in(8) { Element::Pointer } else { element })
    }

    /// A new buffer of at least `needed` bytes, to be filled later.
    fn add_buffer(&mut self, root: Root, needed: u64, private: bool) -> String {
        let element = self.element(&root).unwrap_or(Element::Int(32));
        let size = element.size(self.module);
        let reach = |touch: &Touch| touch.offset.unwrap_or(0).unsigned_abs().saturating_add(touch.size);
        let extent = self.touches(&root).iter().map(reach).max().unwrap_or(0).min(LARGEST_BUFFER);
        let bytes = match self.dice.rarely(0.2) {
            true => needed.saturating_add(if self.dice.one_in(2) { 0 } else { self.dice.rng.u64(..=extent) }),
            false if self.dice.rarely(0.1) => needed.saturating_add(LARGEST_BUFFER),
            false => needed.saturating_add(extent).max(USUAL_LENGTH * size),
        };
        let name = format!("mem{}", self.input.buffers.iter().filter(|it| !it.is_global()).count() + 1);
        self.input.buffers.push(Buffer {
            name: name.clone(),
            element,
            len: bytes.div_ceil(size),
            values: Vec::new(),
            read_only: false,
            adjacent: false,
        });
        self.owners.push((root, private));
        name
    }

    fn add_globals(&mut self, overwrite: bool) {
        let variables = &self.dice.hints.variables;
        for (name, variable) in variables {
            let chosen =
                self.dice.rng.u32(..variables.len() as u32) < MOST_GLOBALS as u32 && !self.dice.one_in(4);
            if !variable.initialized || overwrite && chosen {
                let root = Root::Global(name.clone());
                let touched =
                    self.dice.hints.touches.contains_key(&root).then(|| self.element(&root)).flatten();
                let element = touched.unwrap_or(variable.element);
                let len = variable.size.div_ceil(element.size(self.module)).max(1);
                self.input.buffers.push(Buffer {
                    name: name.clone(),
                    element,
                    len,
                    values: Vec::new(),
                    read_only: false,
                    adjacent: false,
                });
                self.owners.push((root, true));
            }
        }
    }

    /// Filling one may add others.
    fn fill_buffers(&mut self) {
        let mut index = 0;
        while let Some(&Buffer { element, len, .. }) = self.input.buffers.get(index) {
            let root = self.owners[index].0.clone();
            let (ty, size) = (element.ty(self.module), element.size(self.module) as i64);
            // With one value throughout, a test on the elements goes the same way each time.
            let count = match element {
                Element::Pointer => len.min(USUAL_LENGTH),
                _ if self.dice.rarely(0.25) => len.min(1),
                _ => value_count(len, &mut self.dice),
            };
            let value = |slot: i64| match element {
                _ if self.poisonous && self.dice.one_in(12) => Literal::Undef,
                Element::Pointer if self.holds_pointer(&root, slot * size..(slot + 1) * size) => {
                    self.stored_pointer()
                }
                Element::Pointer => self.dice.number(self.module, TypeId::I8),
                _ => self.dice.number(self.module, ty),
            };
            self.input.buffers[index].values = (0..count as i64).map(value).collect();
            index += 1;
        }
    }

    fn holds_pointer(&mut self, root: &Root, slot: std::ops::Range<i64>) -> bool {
        let here = |touch: &&Touch| touch.offset.is_none_or(|offset| slot.contains(&offset));
        let touches: Vec<Touch> = self.touches(root).iter().filter(here).copied().collect();
        let pointers = touches.iter().filter(|touch| touch.element == Element::Pointer).count();
        pointers == touches.len() || pointers > 0 && !self.dice.one_in(4)
    }

    fn stored_pointer(&mut self) -> Literal {
        let pointees = self.owners.iter().filter(|(root, _)| *root == Root::Elsewhere).count();
        let has_room = pointees < 3 && self.input.buffers.len() < MOST_BUFFERS + MOST_GLOBALS;
        let name = match self.dice.one_in(5) {
            true => None,
            false if has_room && (pointees == 0 || self.dice.one_in(3)) => {
                Some(self.add_buffer(Root::Elsewhere, 0, false))
            }
            false => self.public_object(true),
        };
        name.map_or(Literal::Null, |name| {
            Literal::Address(name, if self.dice.rarely(0.1) { 1 << self.dice.rng.u8(..4) } else { 0 })
        })
    }

    fn conduct(&mut self, round: u64) -> Conduct {
        let does = |act: &Act| match act {
            Act::Callback => self.dice.hints.has_callbacks && !self.dice.one_in(4),
            Act::Write => self.dice.one_in(2),
            Act::Poison => self.poisonous && self.dice.one_in(2),
            _ => self.dice.one_in(4),
        };
        let acts = if round == 0 { Vec::new() } else { Act::VARIANTS.iter().copied().filter(does).collect() };
        Conduct { seed: self.dice.rng.u64(1..10_000), acts }
    }
}
