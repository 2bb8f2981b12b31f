//! Calls and returns.

use std::rc::Rc;
use std::sync::Arc;

use passlens_ir::attributes::{Captures, TypedAttr};
use passlens_ir::*;
use smallvec::SmallVec;

use super::Frame;
use super::annotations::Contract;
use super::code::{Code, Plan, Step};
use crate::ending::{Budget, Ending, Run, end, undefined, unsupported};
use crate::libc::{Library, Needs, Task};
use crate::memory::{Byte, Kind};
use crate::ops::Operation;
use crate::{Machine, Val};

const MOST_FRAMES: usize = 100_000;
/// What a register, or a part of the value in it, costs in the budget, in proportion to a byte of memory.
const REGISTER_COST: u64 = 2;

/// What is known of a function, wherever it is called.
pub(crate) struct Callee {
    pub(super) name: Rc<str>,
    contract: Contract,
    pub(super) library: Option<Library>,
}

/// A call of a function without a body.
#[derive(Clone, Copy)]
pub struct Invocation<'a> {
    /// With its `@`.
    pub name: &'a Rc<str>,
    pub site: CallSite<'a>,
    pub inst: &'a Inst,
    /// The arguments and the type of the result.
    pub(crate) operation: Operation<'a>,
    pub bundle_operands: &'a [Val],
}

impl Machine {
    pub(super) fn callee(&self, function: GlobalId) -> Rc<Callee> {
        let module = self.module();
        let make = || Callee {
            name: format!("@{}", module.name_of(function)).into(),
            contract: Contract::new(module, module[function].attrs, Attachments::NONE),
            library: Library::find(module, function),
        };
        self.program.callees.borrow_mut()[function].get_or_insert_with(|| Rc::new(make())).clone()
    }

    pub(super) fn call(
        &mut self,
        code: &Code,
        step: &Step,
        contract: &Contract,
        operation: Operation,
    ) -> Run<()> {
        let program = self.program.clone();
        let mut site = program.module.call_site(&code.func, step.inst).expect("the step is a call");
        let (args, bundle_operands) = operation.operands[1..].split_at(site.args.len());
        let types = &operation.types[1..=args.len()];
        let foreign_name =
            self.find_target(&mut site, &code.func[step.inst], &operation.operands[0], types)?;
        let callee = site.function.map(|function| self.callee(function));
        let name =
            callee.as_ref().map(|callee| &callee.name).or(foreign_name.as_ref()).expect("it has a target");
        let contracts = || std::iter::once(contract).chain(callee.as_ref().map(|callee| &callee.contract));
        let mut args = self.pass(args, types, contracts(), name)?;
        if matches!(site.call.tail, Tail::Tail | Tail::MustTail)
            && args.iter().any(|arg| self.is_own_local(arg))
        {
            self.doubt("a tail call is given a pointer into its caller's frame");
        }
        let promising = contracts().any(|contract| contract.makes_promises);
        if let Some(body) = site.function.and_then(|function| program.module.body(function)) {
            let copying = contracts().any(|contract| contract.copies_arguments);
            return self.enter(body, &mut args, types, site.attr_lists(), promising, copying);
        }
        let library = callee.as_ref().and_then(|callee| callee.library);
        let library = library.filter(|library| self.outside.is_none() || self.can_compare(library, &site));
        let watched = library.is_some() && self.outside.is_some();
        if watched {
            self.watch(self.frames.len() + 1, name, &mut args, site.attr_lists(), self.memory.next_address());
        }
        let operation = Operation { operands: &args, types, ..operation };
        let invocation = Invocation { name, site, inst: &code.func[step.inst], operation, bundle_operands };
        self.note_float_call(invocation)?;
        use Intrinsic::{Frameaddress, Frexp, Other, Returnaddress};
        let result = match (site.intrinsic(), library) {
            (None | Some(Other | Frexp | Frameaddress | Returnaddress), Some(library)) => {
                self.call_library(library, invocation)
            }
            (Some(intrinsic), _) => self.intrinsic(intrinsic, invocation).map(Some),
            _ if site.inline_asm().is_some() => self.assembly(invocation),
            _ => self.call_unknown(invocation),
        };
        self.end_watches(self.frames.len());
        // Without a result it has thrown, jumped or called back.
        let Some(result) = result? else { return Ok(()) };
        if site.has(Flag::NoReturn) {
            return undefined!("{name} returns, but is marked noreturn");
        }
        let expectations = contracts().map(|contract| &contract.ret);
        let result = self.meet(result, step.ty, expectations, &|| format!("the result of {name}"))?;
        self.complete(result)
    }

    /// Sets the function of an indirect call, or names a target that is no function of the module.
    fn find_target(
        &self,
        site: &mut CallSite,
        inst: &Inst,
        target: &Val,
        types: &[TypeId],
    ) -> Run<Option<Rc<str>>> {
        let module = self.module();
        if let Some(asm) = site.inline_asm() {
            return Ok(Some(format!("the assembly {:?}", module.symbols.text(asm.template)).into()));
        } else if site.function.is_none() {
            let pointer = self.pointer(target, "a call to", 0)?;
            let object = &self.memory[self.memory.object_of(pointer.provenance)];
            let function = match object.kind {
                Kind::Function(function) if pointer.address == object.base => function,
                Kind::Buffer if self.outside.is_some() && listed_callees(module, inst).is_none() => {
                    return Ok(Some(self.memory.show(pointer).into()));
                }
                _ => return undefined!("a call to {}, which is not a function", self.memory.show(pointer)),
            };
            // C calls a function without a prototype as if it were variadic.
            let signature = module.types.signature(module[function].value_type);
            let fits = if signature.variadic {
                types.starts_with(&signature.params)
            } else {
                *signature.params == *types
            };
            if !fits || signature.ret != inst.ty {
                return undefined!("a call to {} that does not have its type", object.name);
            } else if listed_callees(module, inst)
                .is_some_and(|list| !list.contains(&MdOperand::Const(module.address_of(function))))
            {
                return undefined!("a call to {}, which !callees does not list", object.name);
            }
            site.function = Some(function);
        }
        match site.function.and_then(|function| module[function].as_function()) {
            Some(header) if header.conv != site.call.conv => {
                undefined!("a call with the wrong calling convention")
            }
            _ => Ok(None),
        }
    }

    /// The outside plays it, if there is one.
    pub(super) fn call_unknown(&mut self, call: Invocation) -> Run<Option<Val>> {
        let Some(site) = self.site().filter(|_| self.outside.is_some()) else {
            return unsupported!("a call to {}, which is declared but not defined", call.name);
        };
        self.invented.insert((site.function, site.inst), call.name.clone());
        self.call_outside(call)
    }

    /// Whether a run that is compared with another leaves the call to the library, and not to the outside.
    fn can_compare(&self, library: &Library, site: &CallSite) -> bool {
        match library.needs {
            Needs::Nothing => site.intrinsic().is_some() || self.is_builtin(site),
            Needs::StandardInput => self.runtime.input.is_given,
            Needs::Process => false,
        }
    }

    fn is_builtin(&self, site: &CallSite) -> bool {
        let module = self.module();
        let caller = &module.attrs_of(self.frame().code.func.id()).function;
        let forbidden = module.symbols.find(b"no-builtins").is_some_and(|key| caller.string(key).is_some());
        site.has(Flag::Builtin) || !site.has(Flag::NoBuiltin) && !forbidden
    }

    fn is_own_local(&self, value: &Val) -> bool {
        matches!(value, Val::Ptr(pointer) if self.own_locals().contains(&self.memory.object_of(pointer.provenance)))
    }

    /// The stack objects of the innermost call.
    pub fn own_locals(&self) -> &[crate::memory::ObjectId] {
        &self.locals[self.frame().first_local..]
    }

    fn pass<'a>(
        &mut self,
        args: &[Val],
        types: &[TypeId],
        contracts: impl Iterator<Item = &'a Contract> + Clone,
        name: &str,
    ) -> Run<SmallVec<[Val; 4]>> {
        let pass = |(index, (arg, &ty)): (usize, (&Val, _))| {
            let expectations = contracts.clone().map(|contract| contract.param(index));
            self.meet(arg.clone(), ty, expectations, &|| format!("argument {} of {name}", index + 1))
        };
        args.iter().zip(types).enumerate().map(pass).collect()
    }

    /// Calls a function from outside. Any calls that were under way never go on.
    pub(crate) fn enter_first(&mut self, func: &Arc<Function>, args: &[Val]) -> Run<()> {
        (self.entry, self.ending) = (func.id(), None);
        self.frames.clear();
        self.registers.clear();
        self.tasks.clear();
        self.counts.fill(0);
        self.end_watches(0);
        self.doubt_unusual_entry(args);
        self.enter_uncalled(func, args)
    }

    /// Enters a function for which the module has no call.
    pub(super) fn enter_uncalled(&mut self, func: &Arc<Function>, args: &[Val]) -> Run<()> {
        let (program, callee) = (self.program.clone(), self.callee(func.id()));
        let types: Vec<TypeId> = func.args().map(|arg| func[arg].ty).collect();
        let attrs = [&program.module[AttrListId::EMPTY], program.module.attrs_of(func.id())];
        let mut args = self.pass(args, &types, std::iter::once(&callee.contract), &callee.name)?;
        self.enter(func, &mut args, &types, attrs, callee.contract.makes_promises, true)
    }

    /// An optimizer may know more of such a function than a run holds it to.
    fn doubt_unusual_entry(&mut self, args: &[Val]) {
        let program = self.program.clone();
        let (module, attrs) = (&program.module, program.module.attrs_of(self.entry));
        let mode = |key: &[u8]| module.symbols.find(key).and_then(|key| attrs.function.string(key)).flatten();
        let mut modes = [mode(b"denormal-fp-math"), mode(b"denormal-fp-math-f32")].into_iter().flatten();
        if modes.any(|mode| module.symbols.text(mode).split(',').any(|part| part != "ieee")) {
            self.doubt("the function may flush subnormal numbers to zero");
        }
        for (param, arg) in attrs.params.iter().zip(args) {
            if param.valued().iter().any(|attr| matches!(attr, Attr::Other { .. })) {
                self.dispute("a parameter has an attribute that the checker does not model");
            } else if param.captures() != Captures::ALL && !matches!(arg, Val::Ptr(_)) {
                self.dispute("Alive2 forbids capturing even a null pointer");
            }
        }
    }

    fn enter(
        &mut self,
        func: &Arc<Function>,
        args: &mut [Val],
        types: &[TypeId],
        attrs: [&AttrList; 2],
        promising: bool,
        copying: bool,
    ) -> Run<()> {
        if self.frames.len() >= MOST_FRAMES {
            return end(Ending::Spent(Budget::Depth(MOST_FRAMES)));
        }
        let (code, first_local, first_address) =
            (self.code(func), self.locals.len(), self.memory.next_address());
        self.memory.charge(code.frame_size * REGISTER_COST)?;
        let fixed = func.args().len();
        let variadic = self.module().types.signature(self.module()[func.id()].value_type).variadic;
        let varargs = variadic.then(|| self.spill_varargs(args, types, fixed, attrs[0])).transpose()?;
        for (index, arg) in args[..fixed].iter_mut().enumerate().filter(|_| copying) {
            let sets = attrs.map(|list| list.param(index));
            if let Some(ty) = sets.iter().find_map(|set| set.typed(TypedAttr::ByVal)) {
                *arg = self.copy_argument(arg, ty, sets.iter().filter_map(|set| set.align()).max())?;
            }
        }
        if promising {
            self.watch(self.frames.len() + 1, &self.callee(func.id()).name, args, attrs, first_address);
        }
        let first_register = self.registers.len();
        self.registers.extend_from_slice(&args[..fixed]);
        self.registers.resize(first_register + code.register_count, Val::UNSET);
        self.frames.push(Frame { code, pc: 0, entered_at: self.steps, first_register, first_local, varargs });
        Ok(())
    }

    fn copy_argument(&mut self, original: &Val, ty: TypeId, align: Option<Align>) -> Run<Val> {
        let size = self.alloc_size(ty)?;
        let bytes = self.read_bytes(original, size)?;
        let align = align.unwrap_or(self.module().layout.abi_align(ty));
        let copy = self.push_local("a byval copy".into(), size, align.bytes(), Byte::ZERO)?;
        self.memory[copy].bytes = bytes.into();
        Ok(Val::Ptr(self.memory.pointer_to(copy)))
    }

    pub(super) fn leave(&mut self, mut result: Val) -> Run<()> {
        let frame = self.frame().clone();
        let (function, caller) = (frame.code.func.id(), self.frames.iter().nth_back(1).cloned());
        let callee = self.callee(function);
        let is_callback = self.tasks.last().is_some_and(|(depth, _)| depth + 1 == self.frames.len());
        let call = caller.as_ref().map(Frame::step).filter(|_| !is_callback);
        let stated = call.and_then(|step| step.op.call()).map(|call| call.attrs).into_iter();
        if stated
            .chain([self.module()[function].attrs])
            .any(|attrs| self.module()[attrs].function.has(Flag::NoReturn))
        {
            return undefined!("{} returns, but is marked noreturn", callee.name);
        }
        self.check_returned_pointer(&result)?;
        self.pop_locals(frame.first_local);
        let site = call
            .and_then(|step| if let Plan::Call(contract) = &step.plan { Some(&**contract) } else { None });
        let contracts = site.into_iter().chain([&callee.contract]);
        let returned = contracts.clone().find_map(|contract| contract.returned);
        if returned.is_some_and(|index| differs(&self.registers[frame.first_register + index], &result)) {
            result = result.map_scalars(&mut |_| Val::Poison);
        }
        let ty = frame.step().types.first().copied().unwrap_or(TypeId::VOID);
        let role = || format!("the result of {}", callee.name);
        let result = self.meet(result, ty, contracts.map(|contract| &contract.ret), &role)?;
        match self.pop_frame() {
            Some(task) => self.resume(task, result),
            None if !self.frames.is_empty() => self.complete(result),
            None if self.is_program => self.resume(Task::Exit(Ending::Returned(result)), Val::VOID),
            None => end(Ending::Returned(result)),
        }
    }

    /// Returns the library's task that was waiting for the frame, if any was.
    pub(super) fn pop_frame(&mut self) -> Option<Task> {
        let frame = self.frames.pop().expect("there is a frame to leave");
        self.pop_locals(frame.first_local);
        self.registers.truncate(frame.first_register);
        self.memory.release(frame.code.frame_size * REGISTER_COST);
        self.end_watches(self.frames.len());
        self.tasks.pop_if(|(depth, _)| *depth == self.frames.len()).map(|(_, task)| task)
    }
}

/// Whether two values of one type are known not to be the same.
fn differs(left: &Val, right: &Val) -> bool {
    let differ = |(left, right): (&Val, &Val)| left.word().zip(right.word()).is_some_and(|(a, b)| a != b);
    left.lanes().iter().zip(right.lanes()).any(differ)
}

pub fn listed_callees<'a>(module: &'a Module, call: &Inst) -> Option<&'a [MdOperand]> {
    let list = module.metadata.get(call.metadata, MdKind::Other(module.symbols.find(b"callees")?))?;
    Some(module.metadata[list].operands())
}
