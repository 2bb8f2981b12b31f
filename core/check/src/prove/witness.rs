//! Turns a model into inputs for the interpreter, which decides whether the functions really differ.

use passlens_interp::Input;
use passlens_interp::input::{Act, Buffer, Conduct, Element, Literal, argument_labels, label};
use passlens_ir::float::Float;
use passlens_ir::{ApInt, Flag, TypeId};

use super::encode::{Memory, Place, Pointer, Scalar, World};
use super::logic::{Model, Term};
use super::pair::Side;
use super::refine::Problem;

/// What the interpreter aligns buffers to.
const BUFFER_ALIGN: u32 = 12;
const LARGEST_BUFFER: u64 = 256;
const MOST_BUFFERS: usize = 8;

struct Reader<'a, 'p> {
    problem: &'a mut Problem<'p>,
    model: Model,
    /// The objects that pointers lead to, and the names of their buffers.
    objects: Vec<(Term, String)>,
    /// Whether pointers are given as mere addresses.
    is_numeric: bool,
}

/// `solve` looks for a model that is easier to replay.
pub(super) fn inputs(
    problem: &mut Problem,
    goal: Term,
    model: Model,
    mut solve: impl FnMut(&Problem, Term) -> Option<Model>,
) -> Vec<Input> {
    let (is_defined, [is_small, is_ordinary]) =
        (is_defined(problem), [16, LARGEST_BUFFER].map(|it| is_ordinary(problem, it)));
    let mut wishes = vec![is_defined & is_small, is_defined & is_ordinary, is_defined, is_ordinary];
    wishes.retain(|&wish| wish != Term::TRUE);
    wishes.dedup();
    let model = wishes.into_iter().find_map(|wish| solve(problem, goal & wish)).unwrap_or(model);
    let readings = [(model.clone(), false), (model, true)].into_iter();
    let mut inputs: Vec<Input> = readings
        .map(|(model, is_numeric)| Reader { problem, model, objects: Vec::new(), is_numeric }.input())
        .collect();
    inputs.dedup();
    // An input cannot say what each call and each free choice does, so several conducts are tried.
    let conduct = |seed| Conduct {
        seed,
        acts: [Act::Write, Act::Throw, Act::Halt, Act::Poison].into_iter().filter(|_| seed > 4).collect(),
    };
    (0..12)
        .flat_map(|seed| inputs.iter().map(move |input| Input { conduct: conduct(seed), ..input.clone() }))
        .collect()
}

/// No argument is poison or undef.
fn is_defined(problem: &mut Problem) -> Term {
    let World { args, undef, .. } = &mut problem.world;
    !Term::any(args.iter().flatten().map(|lane| lane.poison | undef.any_varies(lane.bits)))
}

/// The object that an argument points into is as the interpreter makes buffers.
fn is_ordinary(problem: &mut Problem, largest: u64) -> Term {
    let pointers: Vec<Pointer> =
        (0..problem.world.args.len()).filter_map(|index| problem.pointer_argument(index)).collect();
    Term::all(pointers.into_iter().map(|Pointer { place, .. }| {
        let (base, size) = problem.extent(place.object);
        let is_aligned = base.extract(0, BUFFER_ALIGN.min(base.width() / 2)).is_zero();
        is_aligned & size.ule(Term::int(size.width(), largest)) & place.offset.ule(size)
    }))
}

impl Problem<'_> {
    fn pointer_argument(&mut self, index: usize) -> Option<Pointer> {
        let (module, func) = (self.pair.module(Side::Source), self.pair.func(Side::Source));
        (module.types.signature(module[func.id()].value_type).params[index] == TypeId::PTR).then_some(())?;
        Some(Pointer::of(self.world.undef.plain(self.source.args[index][0].bits)))
    }

    fn extent(&self, object: Term) -> (Term, Term) {
        let own = self.source.own.iter().find(|own| own.id == object).map(|own| own.extent);
        let extent = own.unwrap_or_else(|| self.world.objects.foreign_extent(object));
        (extent.base, extent.size)
    }
}

impl Reader<'_, '_> {
    fn input(&mut self) -> Input {
        let (module, func) = (self.problem.pair.module(Side::Source), self.problem.pair.func(Side::Source));
        let params = &module.types.signature(module[func.id()].value_type).params;
        let mut args = Vec::new();
        for (index, (name, &ty)) in argument_labels(module, func).into_iter().zip(params).enumerate() {
            let mut lanes = self.problem.world.args[index].clone();
            if let Some(pointer) = self
                .problem
                .pointer_argument(index)
                .filter(|_| self.problem.pair.attrs(Side::Source).param(index).has(Flag::NoAlias))
            {
                lanes[0].bits = pointer.bits();
            }
            args.push((name, self.literal(ty, &mut lanes.into_iter())));
        }
        let variables =
            self.problem.world.objects.variables().filter(|(_, name)| module.find_global(name).is_some());
        self.objects
            .extend(variables.map(|(object, name)| (object, label(&format!("@{name}")))).collect::<Vec<_>>());
        let mut buffers = Vec::new();
        while let Some((object, name)) = self.objects.get(buffers.len()).cloned() {
            buffers.push(self.buffer(object, name));
        }
        buffers.retain(|buffer| !buffer.is_global() || !buffer.values.is_empty());
        Input { args, buffers, ..Input::default() }
    }

    fn literal(&mut self, ty: TypeId, lanes: &mut dyn Iterator<Item = Scalar>) -> Literal {
        let types = &self.problem.pair.module(Side::Source).types;
        if let Some(count) = types.member_count(ty) {
            return Literal::List(
                (0..count)
                    .filter_map(|index| types.member(ty, index))
                    .map(|ty| self.literal(ty, lanes))
                    .collect(),
            );
        }
        let Scalar { bits, poison } = lanes.next().expect("it has a scalar for each");
        let undef = &mut self.problem.world.undef;
        let (plain, varies) = (undef.plain(bits), undef.any_varies(bits));
        let value = self.model.value(plain);
        match types.float_kind(ty).and_then(|kind| Float::new(kind, value.to_u128()?)) {
            _ if self.model.holds(poison) => Literal::Poison,
            _ if self.model.holds(varies) => Literal::Undef,
            Some(float) => Literal::Float(float.to_f64().to_bits()),
            None if ty == TypeId::PTR => {
                self.address(Pointer::of(Term::constant(value)).place, Pointer::of(plain).place.object)
            }
            None => Literal::Int(if value.width() == 1 { value.to_unsigned() } else { value.to_signed() }),
        }
    }

    /// `term` is the object before the model made it a constant.
    fn address(&mut self, Place { object, offset }: Place, term: Term) -> Literal {
        let address = self.model.value(self.problem.extent(term).0 + offset);
        let known = self
            .objects
            .iter()
            .find(|known| self.model.value(known.0) == self.model.value(object))
            .map(|it| it.1.clone());
        let function = self.problem.world.objects.functions().find(|it| self.model.value(it.0) == address);
        if address.is_zero() {
            return Literal::Null;
        } else if let Some((_, name)) = function {
            return Literal::Address(label(&format!("@{name}")), 0);
        } else if self.is_numeric || known.is_none() && self.objects.len() >= MOST_BUFFERS {
            return Literal::Int(address.to_unsigned());
        }
        let global = self
            .problem
            .world
            .objects
            .variables()
            .find(|it| it.0 == object)
            .map(|it| label(&format!("@{}", it.1)));
        let name = global.or(known).unwrap_or_else(|| {
            self.objects.push((term, char::from(b'a' + self.objects.len() as u8).into()));
            self.objects[self.objects.len() - 1].1.clone()
        });
        Literal::Address(name, self.model.value(offset).to_i64().unwrap_or(0))
    }

    fn buffer(&mut self, object: Term, name: String) -> Buffer {
        let size = self
            .model
            .value(self.problem.extent(object).1)
            .to_u64()
            .map_or(LARGEST_BUFFER, |it| it.min(LARGEST_BUFFER));
        let width = self.problem.world.objects.pointer_bits;
        let read = |offset| {
            self.problem.world.read(Memory::INITIAL, Place { object, offset: Term::int(width, offset) })
        };
        let bytes: Vec<_> = (0..size).map(read).collect();
        let words = bytes.chunks_exact(width.div_ceil(8) as usize);
        let has_pointers = words.clone().any(|word| {
            word.iter().all(|byte| self.model.holds(byte.pointer().0) && !self.model.holds(byte.poison))
        });
        let mut values: Vec<Literal> = match has_pointers {
            true => words.map(|word| self.word(word)).collect(),
            // An input of bytes cannot say that a whole value is poison, and a part of one is more than passes heed.
            false => bytes
                .iter()
                .map(|byte| {
                    Literal::Int(self.model.value(self.problem.world.undef.plain(byte.data)).to_signed())
                })
                .collect(),
        };
        let (element, len) =
            (if has_pointers { Element::Pointer } else { Element::Int(8) }, values.len() as u64);
        if values.iter().all(|value| *value == Literal::int(0)) {
            values.clear();
        }
        Buffer { name, element, len, values, read_only: false, adjacent: false }
    }

    fn word(&mut self, bytes: &[super::encode::Byte]) -> Literal {
        let mut data: Vec<Term> =
            bytes.iter().map(|byte| self.problem.world.undef.plain(byte.data)).collect();
        if !self.problem.pair.module(Side::Source).layout.big_endian {
            data.reverse();
        }
        let (address, (is_pointer, Pointer { place, .. })) = (Term::concat_all(&data), bytes[0].pointer());
        if !self.model.holds(is_pointer) || address.width() != self.problem.world.objects.pointer_bits {
            return Literal::Int(ApInt::to_unsigned(&self.model.value(address)));
        }
        let (object, offset) =
            (Term::constant(self.model.value(place.object)), address - self.problem.extent(place.object).0);
        self.address(Place { object, offset }, place.object)
    }
}
