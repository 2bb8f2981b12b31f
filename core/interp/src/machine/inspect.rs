//! The state of a run as a debugger shows it.

use std::collections::BTreeSet;

use passlens_ir::{Function, GlobalId, InstId, Op, TypeId, Value};

use super::{Frame, Site};
use crate::memory::{Kind, Life, Object};
use crate::{Machine, Val, stream_named};

/// How many instructions have run, phis aside, and how many of them were loads and stores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    pub instructions: u64,
    pub loads: u64,
    pub stores: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ObjectState {
    pub name: String,
    /// Its length and the type of its elements: `4 x i32`.
    pub shape: String,
    /// Why its elements are not there to be seen, or cannot be written.
    pub remark: Option<&'static str>,
    pub elements: Vec<String>,
    pub is_cut_short: bool,
}

fn site_of(frame: &Frame) -> Site {
    Site { function: frame.code.func.id(), inst: frame.step().inst }
}

impl Machine {
    /// The instruction that runs next or, once the run has ended, the one that ended it.
    pub fn site(&self) -> Option<Site> {
        self.frames.last().map(site_of)
    }

    /// [`Self::site`], and then the calls that are under way, innermost first.
    pub fn backtrace(&self) -> impl ExactSizeIterator<Item = Site> + DoubleEndedIterator {
        self.frames.iter().rev().map(site_of)
    }

    /// The values of the operands of the instruction that runs next.
    pub fn operands(&self) -> Vec<Val> {
        let Some(frame) = self.frames.last() else { return Vec::new() };
        let value = |&slot| self.read(&frame.code, frame.first_register, slot).clone();
        frame.step().operands.iter().map(value).collect()
    }

    /// The arguments of the innermost call, and the latest result of each instruction that has run in it.
    pub fn values(&self) -> Vec<(Value, String)> {
        let Some(frame) = self.frames.last() else { return Vec::new() };
        let func: &Function = &frame.code.func;
        let args = func.args().map(|arg| (Value::Arg(arg), arg.as_u32()));
        let results = func.all_insts().filter(|&inst| func[inst].ty != TypeId::VOID);
        let registers = args.chain(results.map(|inst| (inst.into(), frame.code.registers[inst])));
        let shown = |(value, register): (Value, u32)| {
            let held = Some(&self.registers[frame.first_register + register as usize])
                .filter(|held| **held != Val::UNSET)?;
            Some((value, self.show(held, self.module().type_of(func, value))))
        };
        registers.filter_map(shown).collect()
    }

    /// The first elements of each object but constants, the library's and the stack objects that are gone.
    pub fn objects(&self, most_elements: usize) -> impl Iterator<Item = ObjectState> {
        let is_plumbing = |name: &str| name.starts_with("@llvm.") || stream_named(name).is_some();
        let is_shown = move |object: &Object| match object.kind {
            Kind::Global => !object.read_only && object.life == Life::Live && !is_plumbing(&object.name),
            Kind::Stack => !object.is_dead(),
            kind => !matches!(kind, Kind::Function(_) | Kind::Library),
        };
        self.memory.objects().filter(move |(_, it)| is_shown(it)).map(move |(_, object)| {
            let size = self.element_size(object);
            let offsets = (0..object.bytes.len()).step_by(size).filter(|_| object.life == Life::Live);
            let element = |offset| self.show_element(&self.memory, object, &object.bytes, offset).1;
            let remark = match object.life {
                Life::Dead { .. } => Some("freed"),
                Life::Dormant => Some("outside its lifetime"),
                _ => object.read_only.then_some("read-only"),
            };
            ObjectState {
                name: object.name.to_string(),
                shape: format!("{} x {}", object.size.div_ceil(size as u64), self.show_type(object.element)),
                remark,
                elements: offsets.take(most_elements).map(element).collect(),
                is_cut_short: object.life == Life::Live && object.bytes.len() > most_elements * size,
            }
        })
    }

    /// How often each instruction of a function has run. A block has run as often as its first
    /// instruction after the phis.
    pub fn counts(&self, function: GlobalId) -> Vec<(InstId, u64)> {
        let Some(code) = self.program.codes.borrow()[function].clone() else { return Vec::new() };
        let count = |index: usize| self.counts.get(code.first_count + index).copied().unwrap_or(0);
        code.steps.iter().enumerate().map(|(index, step)| (step.inst, count(index))).collect()
    }

    /// The calls whose results and effects the outside has made up so far, each with its callee.
    pub fn invented(&self) -> impl Iterator<Item = (Site, &str)> {
        self.invented.iter().map(|(&(function, inst), name)| (Site { function, inst }, &**name))
    }

    /// What to tell whoever looks at the run, if anything in it is made up.
    pub fn invention_notice(&self) -> Option<String> {
        let names: BTreeSet<&str> = self.invented().map(|(_, name)| name).collect();
        let (verb, list) = (if names.len() == 1 { "does" } else { "do" }, Vec::from_iter(names).join(", "));
        (!list.is_empty()).then(|| format!("what {list} {verb} is invented, not computed"))
    }

    pub fn totals(&self) -> Totals {
        let mut totals = Totals::default();
        for func in self.module().functions() {
            for (inst, count) in self.counts(func.id()) {
                let op = func[inst].op;
                let updates = matches!(op, Op::CmpXchg { .. } | Op::AtomicRmw { .. });
                totals.instructions += count * u64::from(!op.is_phi());
                totals.loads += count * u64::from(updates || matches!(op, Op::Load(_)));
                totals.stores += count * u64::from(updates || matches!(op, Op::Store(_)));
            }
        }
        totals
    }
}
