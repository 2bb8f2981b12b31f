//! Inline assembly. Each operand gets a fixed register at once, so the template can be filled in here, and the
//! allocator sees one instruction with implicit operands.

use passlens_ir::attributes::TypedAttr;
use passlens_ir::{CallSite, InlineAsm};

use super::Selector;
use super::constraints::{self, Constraint, Role};
use super::shape::{Class, Kind};
use super::template::{Place, fill};
use super::values::{Scalar, Scalars};
use crate::error::{Result, refuse};
use crate::machine::{Arg, Implicit, Inst, Op, Reg, Size};

/// The numbers of the general registers, first those that cost nothing to use.
const GENERAL_ORDER: [usize; 14] = [0, 1, 2, 6, 7, 8, 9, 10, 11, 3, 12, 13, 14, 15];

/// The registers that are spoken for when the code starts, and when it ends.
struct Taken {
    before: Vec<Reg>,
    after: Vec<Reg>,
}

impl Taken {
    fn claim(&mut self, role: Role, reg: Reg) {
        self.before.extend((role != Role::Output { is_early: false }).then_some(reg));
        self.after.extend((role != Role::Input).then_some(reg));
    }

    fn pick(&mut self, role: Role, is_sse: bool) -> Result<Reg> {
        let order = GENERAL_ORDER.into_iter().map(|number| Reg::new(number, is_sse));
        let is_free = |reg: &Reg| {
            *reg != Reg::SCRATCH
                && !self.before.contains(reg)
                && (role == Role::Input || !self.after.contains(reg))
        };
        let Some(reg) = order.into_iter().find(is_free) else {
            return refuse("inline assembly that needs more registers than there are");
        };
        self.claim(role, reg);
        Ok(reg)
    }

    fn register_for(&mut self, constraint: &Constraint, role: Role, kind: Kind) -> Result<Place> {
        let reg = match constraint.fixed_register() {
            Some(reg) => reg,
            None if constraint.allows("xvX") && kind.is_sse() => self.pick(role, true)?,
            None if constraint.allows("rqlgXp") => self.pick(role, false)?,
            None if constraint.allows("xv") => self.pick(role, true)?,
            None => return constraint.refuse(),
        };
        if reg == Reg::SCRATCH || kind == Kind::X87 || kind.bits > 64 && !reg.is_sse() {
            return constraint.refuse();
        }
        Ok(Place::Reg(reg, kind))
    }
}

fn held_in(reg: Reg, kind: Kind) -> Kind {
    Kind { class: if reg.is_sse() { Class::Packed } else { Class::Int }, ..kind }
}

impl Selector<'_> {
    pub(super) fn inline_assembly(&mut self, assembly: InlineAsm, site: CallSite) -> Result<Scalars> {
        let [template, text] =
            [assembly.template, assembly.constraints].map(|it| self.module.symbols.text(it));
        if assembly.intel_dialect && !template.trim().is_empty() {
            return refuse("inline assembly in Intel syntax");
        }
        self.assembly(&template, &text, site)
    }

    pub(super) fn assembly(&mut self, template: &str, constraints: &str, site: CallSite) -> Result<Scalars> {
        let (operands, clobbers) = constraints::parse(constraints)?;
        let mut taken = Taken { before: clobbers.clone(), after: clobbers.clone() };
        for constraint in &operands {
            constraint.fixed_register().into_iter().for_each(|reg| taken.claim(constraint.role, reg));
        }
        let (ty, mut args) = (self.func[site.inst].ty, site.args.iter().copied().enumerate());
        let types = &self.module.types;
        let mut result_types =
            (0..).map(|at| if types.is_aggregate(ty) { types.member(ty, at) } else { Some(ty) });
        let (mut places, mut implicit, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
        for constraint in &operands {
            let takes_argument = constraint.role == Role::Input || constraint.is_indirect;
            let arg = if takes_argument { args.next() } else { None };
            let ty = match arg {
                Some((index, _)) if constraint.is_indirect => site.param_type(index, TypedAttr::ElementType),
                Some((_, arg)) => Some(self.facts.type_of(arg)),
                None => result_types.next().flatten().filter(|_| !takes_argument),
            };
            let Some(ty) = ty else { return constraint.refuse() };
            let in_memory = constraint.is_indirect
                && constraint.allows("moVgX")
                && !(constraint.is_tied && constraint.allows("rg"));
            let kind = if in_memory { Kind::POINTER } else { self.kind(ty)? };
            let value = arg.map(|(_, arg)| self.scalar(arg)).transpose()?;
            let place = match (value, constraint.role) {
                (Some(address), _) if in_memory => {
                    let reg = taken.pick(Role::Input, false)?;
                    implicit.push(Implicit::read(self.scalar_reg(address), reg));
                    Place::Memory(reg)
                }
                (Some(value), Role::Input) if !constraint.is_indirect => {
                    self.assembly_input(constraint, value, &places, &mut taken, &mut implicit)?
                }
                (_, Role::Input) => return constraint.refuse(),
                (address, role) => {
                    let place = taken.register_for(constraint, role, kind)?;
                    if let Place::Reg(reg, _) = place {
                        let result = self.fresh(held_in(reg, kind));
                        implicit.push(Implicit::written(self.scalar_reg(result), reg));
                        outputs.push((result, kind, address));
                    }
                    place
                }
            };
            places.push(place);
        }
        if outputs.iter().filter(|(.., address)| address.is_none()).count() != self.leaves(ty)?.len() {
            return refuse("inline assembly whose outputs do not match its type");
        }
        for reg in clobbers.into_iter().filter(|&reg| reg != Reg::SCRATCH) {
            if !implicit.iter().any(|it| it.is_written && it.reg == reg) {
                implicit.push(Implicit::written(self.new_reg(reg.is_sse()), reg));
            }
        }
        let index = Arg::Imm(self.code.assemblies.len() as i64);
        let unique = (u64::from(self.func.id().as_u32()) << 32 | u64::from(site.inst.as_u32())).to_string();
        self.code.assemblies.push(fill(template, &places, &unique)?);
        self.push_with(Inst::effect(Op::Assembly, Size::Quad, index, Arg::None).pin(true), &implicit);
        Ok(outputs
            .into_iter()
            .filter_map(|(value, kind, address)| self.assembly_output(value, kind, address))
            .collect())
    }

    fn assembly_input(
        &mut self,
        constraint: &Constraint,
        value: Scalar,
        earlier: &[Place],
        taken: &mut Taken,
        implicit: &mut Vec<Implicit>,
    ) -> Result<Place> {
        let number = value.signed_value().filter(|&it| i32::try_from(it).is_ok() || !constraint.allows("rg"));
        let place = match (constraint.code.parse::<usize>().map(|output| earlier.get(output)), number) {
            (Ok(Some(&Place::Reg(reg, _))), _) if value.bits() <= 64 || reg.is_sse() => {
                Place::Reg(reg, value.kind)
            }
            (Ok(_), _) => return constraint.refuse(),
            (_, Some(number)) if constraint.allows("inIJKLMNOeZgX") && !value.kind.is_sse() => {
                Place::Number(number)
            }
            _ => taken.register_for(constraint, Role::Input, value.kind)?,
        };
        if let Place::Reg(reg, kind) = place {
            if implicit.iter().any(|it| !it.is_written && it.reg == reg) {
                return constraint.refuse();
            }
            let value = if kind.bits < 8 { self.resize(value, 8, false) } else { value };
            let value = self.reinterpret(value, held_in(reg, value.kind));
            implicit.push(Implicit::read(self.scalar_reg(value), reg));
        }
        Ok(place)
    }

    /// Stores an indirect output, and gives any other.
    fn assembly_output(&mut self, value: Scalar, kind: Kind, pointer: Option<Scalar>) -> Option<Scalar> {
        let value = self.reinterpret(value, kind);
        let Some(pointer) = pointer else { return Some(value) };
        let address = self.address(pointer.low);
        self.store(value, address, false);
        None
    }
}
