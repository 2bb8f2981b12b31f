//! Calls into the library, and the calls that it makes back.
//!
//! A library function that calls the program leaves a task behind. The function gets a frame like
//! any other, so that a run can stop inside it, and its result resumes the task.

use passlens_ir::{ApInt, GlobalId, Intrinsic, MemoryEffects, Op, TypeId};

use super::Invocation;
use crate::ending::{Budget, Ending, Run, end, undefined, unsupported};
use crate::libc::{Call, Library, Next, Runtime, Stream, Task, Terminal, fenv, is_of_type};
use crate::memory::{Byte, Kind, ObjectId};
use crate::ops::Operation;
use crate::{Machine, Val};

impl Machine {
    /// What the program has printed since this was last called.
    pub fn take_output(&mut self, stream: Stream) -> Vec<u8> {
        let text = std::mem::take(&mut self.runtime.printed[stream as usize]);
        self.memory.release(text.len() as u64);
        text
    }

    /// Where standard input comes from, unless the run's input has its own.
    pub fn attach_terminal(&mut self, terminal: Terminal) {
        self.runtime.input.terminal = Some(terminal).filter(|_| !self.runtime.input.is_given);
    }

    pub(crate) fn give_standard_input(&mut self, text: &[u8]) {
        self.runtime.input.is_given = true;
        self.runtime.input.unread.extend(text);
    }

    pub(crate) fn runtime_mut(&mut self) -> &mut Runtime {
        &mut self.runtime
    }

    pub(crate) fn errno(&self) -> Option<ObjectId> {
        self.program.errno
    }

    /// An address that stands for the frame `level` calls up, or for the place that it returns to.
    pub(crate) fn frame_address(&mut self, level: u64, of_return: bool) -> Run<Val> {
        const FRAME: &str = "the frame";
        let caller =
            usize::try_from(level).ok().and_then(|level| self.frames.iter().rev().skip(1).nth(level));
        let object = match (caller.filter(|_| of_return), level) {
            (Some(caller), _) => {
                let function = self.program.objects[caller.code.func.id()].expect("it has been called");
                return Ok(Val::Ptr(self.memory.pointer_to(function).plus(caller.pc as u64 + 1)));
            }
            (None, 0) if !of_return => {
                self.own_locals().iter().copied().find(|&it| &*self.memory[it].name == FRAME)
            }
            _ => return unsupported!("the address of a frame or a call so far up the stack"),
        };
        let object = object.map_or_else(|| self.push_local(FRAME.into(), 0, 16, Byte::UNDEF), Ok)?;
        Ok(Val::Ptr(self.memory.pointer_to(object)))
    }

    /// Computes in the floating-point environment, if the program looks at that.
    pub(super) fn compute_instruction(&mut self, op: Op, operation: Operation) -> Run<Val> {
        let result = self.evaluator().compute(op, operation)?;
        if !self.program.has_float_environment || self.has_outside() {
            return Ok(result);
        }
        fenv::observe(&mut Call::new(self, "", operation, MemoryEffects::ANY), op, result)
    }

    /// The floating-point environment does not model what a function without a body does with floats.
    pub(super) fn note_float_call(&mut self, call: Invocation) -> Run<()> {
        let types = &self.module().types;
        let is_float = |&ty: &TypeId| types.float_kind(types.scalar(ty)).is_some();
        let is_exact = matches!(
            call.site.intrinsic(),
            Some(Intrinsic::Fabs | Intrinsic::Copysign | Intrinsic::IsFpclass)
        );
        let mut used = call.operation.types.iter().chain([&call.operation.result]);
        if self.program.has_float_environment && !is_exact && used.any(is_float) {
            return fenv::lose_track(&mut Call::bare(self));
        }
        Ok(())
    }

    /// `None` if the function does not return to its call at once.
    pub(super) fn call_library(&mut self, library: Library, call: Invocation) -> Run<Option<Val>> {
        let next = library.run(&mut Call::new(self, &call.name[1..], call.operation, call.site.memory()));
        self.end_watches(self.frames.len());
        Ok(self.follow(next?)?.map(|result| self.narrowed(result, call.operation.result)))
    }

    pub(super) fn resume(&mut self, task: Task, result: Val) -> Run<()> {
        let next = task.resume(&mut Call::bare(self), result)?;
        self.follow(next)?
            .map_or(Ok(()), |result| self.complete(self.narrowed(result, self.frame().step().ty)))
    }

    /// The library computes in whole words.
    fn narrowed(&self, result: Val, ty: TypeId) -> Val {
        match (result, self.module().types.int_width(ty)) {
            (Val::Word(word), Some(width)) => Val::int(ApInt::new(width, word)),
            (result, _) => result,
        }
    }

    /// The result of the library function, if it has one by now.
    fn follow(&mut self, mut next: Next) -> Run<Option<Val>> {
        let program = self.program.clone();
        loop {
            let (target, prototype, args, task) = match next {
                Next::Call(target, prototype, args, task) => (target, prototype, args, task),
                Next::Return(result) => return Ok(Some(result)),
                Next::Throw(exception) => return self.unwind(exception).map(|()| None),
                Next::Jump(mark, result) => return self.jump(mark, result).map(|()| None),
                Next::End(ending) => return self.halt(ending),
                Next::Begin(args) => {
                    let main = program.module.body(self.entry).expect("the function is defined");
                    return self.enter_uncalled(main, &args).map(|()| None);
                }
            };
            let function = self.callback(&target, prototype)?;
            let signature = program.module.types.signature(program.module[function].value_type);
            let (operands, callee) = (&args[..signature.params.len()], self.callee(function));
            if let Some(body) = program.module.body(function) {
                self.tasks.push((self.frames.len(), task));
                return self.enter_uncalled(body, operands).map(|()| None);
            }
            let Some(library) = callee.library else {
                return unsupported!("a call to {}, which is declared but not defined", callee.name);
            };
            let operation = Operation {
                flags: Default::default(),
                operands,
                types: &signature.params,
                result: signature.ret,
            };
            self.take_step()?;
            next =
                match library.run(&mut Call::new(self, &callee.name[1..], operation, MemoryEffects::ANY))? {
                    Next::Return(result) => task.resume(&mut Call::bare(self), result)?,
                    leaving @ (Next::End(_) | Next::Call(.., Task::Exit(_) | Task::Abort)) => leaving,
                    _ => return unsupported!("{} as a callback", callee.name),
                };
        }
    }

    /// Counts work that no instruction stands for.
    fn take_step(&mut self) -> Run<()> {
        self.steps += 1;
        if self.steps > self.step_limit { end(Ending::Spent(Budget::Steps(self.step_limit))) } else { Ok(()) }
    }

    /// The function at `target`. It may ignore arguments, and have a result that nobody wants.
    fn callback(&self, target: &Val, prototype: &str) -> Run<GlobalId> {
        let (module, pointer) = (self.module(), self.pointer(target, "a call to", 0)?);
        let object = &self.memory[self.memory.object_of(pointer.provenance)];
        let function = match object.kind {
            Kind::Function(function) if pointer.address == object.base => function,
            Kind::Buffer if self.outside.is_some() => {
                return unsupported!("a callback that is only an input");
            }
            _ => return undefined!("a call to {}, which is not a function", self.memory.show(pointer)),
        };
        let signature = module.types.signature(module[function].value_type);
        let types = std::iter::once(&signature.ret).chain(&signature.params);
        let fits = |(letter, &ty)| letter == b'v' || is_of_type(module, letter, ty);
        if signature.params.len() >= prototype.len() || !prototype.bytes().zip(types).all(fits) {
            return undefined!("a call to {} that does not have its type", object.name);
        }
        Ok(function)
    }
}
