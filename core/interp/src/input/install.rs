//! Puts an input into a machine and calls the function.

use std::rc::Rc;

use passlens_ir::{ApInt, GlobalId, Module, TypeId};
use rustc_hash::FxHashMap;

use super::text::label;
use super::{Buffer, Element, Input, Literal};
use crate::ending::{Run, unsupported};
use crate::machine::{Layout, is_main};
use crate::memory::{Byte, Kind, Life, Object, ObjectId};
use crate::ops::float;
use crate::{Ending, Limits, Machine, Reading, Val};

/// Enough for any `align` that is met in practice. A misaligned pointer is one with an offset.
const BUFFER_ALIGN: u64 = 4096;

/// Why a run cannot begin.
#[derive(Debug)]
pub enum Refusal {
    /// Why the input does not fit the function.
    BadInput(String),
    Ended(Box<Ending>),
}

impl From<Box<Ending>> for Refusal {
    fn from(ending: Box<Ending>) -> Self {
        Self::Ended(ending)
    }
}

type Names = FxHashMap<String, ObjectId>;

impl Machine {
    /// A run of `function` alone: a call to a function that is neither defined nor in the library
    /// ends it. A run of `main` is one of the whole program, with its constructors and destructors.
    pub fn start(
        module: &Module,
        function: GlobalId,
        input: &Input,
        limits: Limits,
    ) -> Result<Self, Refusal> {
        if !input.earlier.is_empty() {
            return Err(Refusal::BadInput("only the checker makes earlier calls".into()));
        }
        let mut layout = Layout::default();
        match is_main(module, function) {
            true => layout.add_program(module, function),
            false => layout.add(module, function),
        }
        let mut machine = Self::load_module(module, function, &layout, Reading::Concrete, limits)?;
        machine.install(input)?;
        let args = machine.arguments(function, &input.args)?;
        match is_main(module, function) {
            true => machine.call_program(args),
            false => machine.call_function(function, &args),
        }
        Ok(machine)
    }

    /// Makes the buffers of an input, and fills them and the globals.
    pub fn install(&mut self, input: &Input) -> Result<(), Refusal> {
        self.seed_choices(input.conduct.seed);
        let align = if self.pointer_size() >= 4 { BUFFER_ALIGN } else { 4 };
        input.stdin.iter().for_each(|text| self.give_standard_input(text));
        let mut last_end = None;
        for buffer in input.buffers.iter().filter(|buffer| !buffer.is_global()) {
            let size = buffer.len.saturating_mul(buffer.element.size(self.module()));
            let object =
                self.memory_mut().allocate(Rc::from(&*buffer.name), Kind::Buffer, size, align, Byte::ZERO)?;
            let made = &mut self.memory_mut()[object];
            made.read_only = buffer.read_only;
            made.base = last_end.filter(|_| buffer.adjacent).unwrap_or(made.base);
            last_end = Some(made.base + size);
            let start = self.memory().pointer_to(object);
            self.memory_mut().expose(start.provenance);
        }
        let names = self.names();
        input
            .buffers
            .iter()
            .try_for_each(|buffer| self.fill(buffer, &names).map_err(|it| it.about(&buffer.name)))
    }

    /// The values of the named arguments of an input that has been installed.
    pub fn arguments(&self, function: GlobalId, args: &[(String, Literal)]) -> Result<Vec<Val>, Refusal> {
        let (module, names) = (self.module(), self.names());
        let value = |((name, literal), &ty): (&(String, _), _)| {
            self.value(literal, ty, &names).map_err(|it| it.about(name))
        };
        args.iter().zip(&module.types.signature(module[function].value_type).params).map(value).collect()
    }

    fn names(&self) -> Names {
        let given = self.memory().objects().filter(|(_, object)| !object.is_local());
        let name = |object: &Object| {
            if object.kind == Kind::Buffer { object.name.to_string() } else { label(&object.name) }
        };
        given.map(|(id, object)| (name(object), id)).collect()
    }

    fn fill(&mut self, buffer: &Buffer, names: &Names) -> Result<(), Refusal> {
        let object = find(names, &buffer.name)?;
        let (ty, size) = (buffer.element.ty(self.module()), buffer.element.size(self.module()) as usize);
        let mut pattern = Vec::new();
        for literal in &buffer.values {
            let value = self.value(literal, ty, names)?;
            pattern.extend(self.encode(&value, ty)?);
            pattern.resize(pattern.len().next_multiple_of(size), Byte::ZERO);
        }
        let object = &mut self.memory_mut()[object];
        object.fill(Byte::ZERO);
        object.overwrite(0, &pattern.into_iter().cycle().take(object.bytes.len()).collect::<Vec<_>>());
        (object.life, object.element) = (Life::Live, ty);
        Ok(())
    }

    fn value(&self, literal: &Literal, ty: TypeId, names: &Names) -> Result<Val, Refusal> {
        let (module, count) = (self.module(), self.member_count(ty)?);
        let holds_address = count.is_none() && module.types.is_pointer(ty);
        match literal {
            Literal::Poison => Ok(self.build(ty, &mut |_| Ok(Val::Poison))?),
            Literal::Undef => Ok(self.build(ty, &mut |ty| self.width(ty).map(Val::undef))?),
            Literal::Null => Ok(self.build(ty, &mut |ty| Ok(Val::int(ApInt::zero(self.width(ty)?))))?),
            Literal::Address(name, offset) if holds_address => {
                Ok(Val::Ptr(self.memory().pointer_to(find(names, name)?).plus(*offset as u64)))
            }
            Literal::List(members) if count == Some(members.len()) => {
                let member = |(index, member)| {
                    self.value(member, module.types.member(ty, index).expect("it has members"), names)
                };
                (0..).zip(members).map(member).collect::<Result<_, _>>().map(Val::Members)
            }
            Literal::Int(value)
                if count.is_none()
                    && module.types.float_kind(ty).is_none()
                    && value.bits() > self.width(ty)?.into() =>
            {
                Err(Refusal::BadInput(format!("{value} does not fit the type {}", self.show_type(ty))))
            }
            Literal::Int(_) if count.is_none() => Ok(self.number_value(literal, ty)?),
            Literal::Float(_) if module.types.float_kind(ty).is_some() => Ok(self.number_value(literal, ty)?),
            _ => {
                Err(Refusal::BadInput(format!("{literal} is not a value of the type {}", self.show_type(ty))))
            }
        }
    }

    /// The value of an integer or a floating-point literal in a scalar type.
    pub fn number_value(&self, literal: &Literal, ty: TypeId) -> Run<Val> {
        let (width, is_float) = (self.width(ty)?, self.module().types.float_kind(ty).is_some());
        let double = match literal {
            Literal::Int(value) if !is_float => return Ok(Val::int(ApInt::from_bigint(width, value))),
            Literal::Int(value) => value.to_string().parse().expect("an integer reads as a float"),
            Literal::Float(bits) => f64::from_bits(*bits),
            _ => return unsupported!("{literal} as a number"),
        };
        Ok(Val::int(ApInt::from_u128(width, float::from_f64(self.float_kind(ty)?, double).bits())))
    }

    pub(crate) fn element_of(&self, ty: TypeId) -> TypeId {
        Element::of(self.module(), ty).ty(self.module())
    }
}

impl Refusal {
    fn about(self, name: &str) -> Self {
        if let Self::BadInput(problem) = self { Self::BadInput(format!("{name}: {problem}")) } else { self }
    }
}

fn find(names: &Names, name: &str) -> Result<ObjectId, Refusal> {
    let kind = if name.starts_with('@') { "the function uses no global" } else { "there is no buffer" };
    names.get(name).copied().ok_or_else(|| Refusal::BadInput(format!("{kind} {name}")))
}
