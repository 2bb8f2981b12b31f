//! Values, places and endings in words.

use passlens_ir::float::Float;
use passlens_ir::print::{FunctionPrinter, type_to_string};
use passlens_ir::{Function, GlobalId, InstId, Module, Type, TypeId};

use crate::memory::{Byte, Memory, Object};
use crate::value::Spread;
use crate::{Ending, Machine, Val};

/// The members of an aggregate that are shown.
const MOST_MEMBERS: usize = 16;

/// An instruction of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    pub function: GlobalId,
    pub inst: InstId,
}

impl Site {
    /// The function, the source line if there is one, and the instruction.
    pub fn describe(self, module: &Module) -> String {
        let func = module.body(self.function).expect("a site is in a function that has run");
        let line =
            module.source_line(&func[self.inst]).map(|line| format!(", line {line}")).unwrap_or_default();
        let text = FunctionPrinter::new(module, func).brief(true).inst(self.inst);
        format!(
            "@{}{line}: {}",
            module.name_of(self.function),
            text.split_whitespace().collect::<Vec<_>>().join(" ")
        )
    }
}

pub(crate) fn arg_names(module: &Module, func: &Function) -> Vec<String> {
    let printer = FunctionPrinter::new(module, func);
    func.args().map(|arg| printer.value(arg).replace('"', "")).collect()
}

impl Machine {
    pub(crate) fn show_type(&self, ty: TypeId) -> String {
        type_to_string(self.module(), ty)
    }

    pub(crate) fn show(&self, value: &Val, ty: TypeId) -> String {
        self.show_in(&self.memory, value, ty)
    }

    /// A value whose pointers lead into `memory`, which may be that of another run.
    pub fn show_in(&self, memory: &Memory, value: &Val, ty: TypeId) -> String {
        let types = &self.module().types;
        let bits = match value {
            Val::Ptr(pointer) => return memory.show(*pointer),
            Val::Members(members) => {
                let member =
                    |(index, member)| self.show_in(memory, member, types.member(ty, index).unwrap_or(ty));
                let shown = (0..).zip(members.iter().take(MOST_MEMBERS)).map(member);
                return format!(
                    "[{}]",
                    shown
                        .chain((members.len() > MOST_MEMBERS).then(|| "…".into()))
                        .collect::<Vec<_>>()
                        .join(", ")
                );
            }
            scalar => scalar.bits(self.width(ty).unwrap_or(64)),
        };
        let Some(bits) = bits else { return "poison".into() };
        let float =
            types.float_kind(ty).zip(bits.value.to_u128()).and_then(|(kind, bits)| Float::new(kind, bits));
        match (&types[ty], float) {
            _ if bits.unknown.is_all_ones() && bits.spread != Spread::Frozen => "undef".into(),
            _ if bits.is_undef() => "partly undef".into(),
            (_, Some(float)) => float.to_string(),
            (Type::Ptr { .. }, _) if bits.value.is_zero() => "null".into(),
            (Type::Ptr { .. } | Type::Float(_), _) => format!("{:#x}", bits.value.to_unsigned()),
            (Type::Int(1), _) => bits.value.is_one().to_string(),
            _ => bits.value.to_signed().to_string(),
        }
    }

    /// The size of the elements in which an object is shown.
    pub(super) fn element_size(&self, object: &Object) -> usize {
        self.module().layout.alloc_size(object.element).map_or(1, |size| size as usize)
    }

    /// The name and the value of the element of `object` around `offset`, given its `bytes`.
    pub fn show_element(
        &self,
        memory: &Memory,
        object: &Object,
        bytes: &[Byte],
        offset: usize,
    ) -> (String, String) {
        let (index, name) = (offset / self.element_size(object), &object.name);
        let start = index * self.element_size(object);
        let whole =
            self.store_size(object.element).ok().and_then(|size| bytes.get(start..start + size as usize));
        let (place, bytes, ty) = match whole {
            Some(whole) if bytes.len() == whole.len() => (name.to_string(), whole, object.element),
            Some(whole) => (format!("{name}[{index}]"), whole, object.element),
            None => (format!("byte {offset} of {name}"), &bytes[offset..=offset], TypeId::I8),
        };
        (place, self.show_in(memory, &self.assemble(memory, bytes, self.width(ty).unwrap_or(8)), ty))
    }

    /// An ending of this run, as the rest of a sentence about the function: "returns 5".
    pub fn describe(&self, ending: &Ending) -> String {
        self.describe_in(&self.memory, ending)
    }

    pub fn describe_in(&self, memory: &Memory, ending: &Ending) -> String {
        let module = self.module();
        match (ending, module.types.signature(module[self.entry].value_type).ret) {
            (Ending::Returned(_), TypeId::VOID) => "returns".into(),
            (Ending::Returned(value), ty) => format!("returns {}", self.show_in(memory, value, ty)),
            (Ending::Threw, _) => "throws an exception".into(),
            (Ending::Exited(status), _) => format!("exits with status {status}"),
            (Ending::Aborted, _) => "aborts".into(),
            (Ending::Killed(signal), _) => format!("is ended by signal {signal}"),
            (Ending::Halted(reason), _) => format!("goes no further, as {reason}"),
            (Ending::Endless, _) => "loops for ever".into(),
            (Ending::Undefined(cause), _) => format!("has undefined behaviour: {cause}"),
            (Ending::Diverged(difference), _) => format!("differs: {difference}"),
            (Ending::Unsupported(_) | Ending::Spent(_), _) => format!("is stopped: {}", ending.obstacle()),
        }
    }
}
