//! Inline assembly without instructions, by which programs hide values from the optimizer.

use passlens_ir::attributes::TypedAttr;
use passlens_ir::{Access, Align, TypeId};

use super::Invocation;
use crate::ending::{Run, unsupported};
use crate::{Machine, Val};

/// Where the assembly leaves an output.
enum Output {
    /// In this scalar of its result.
    Result(usize),
    /// Behind this argument.
    Memory(usize),
}

impl Machine {
    /// An output keeps the input that is tied to it. Any other holds what nobody can know.
    pub(super) fn assembly(&mut self, call: Invocation) -> Run<Option<Val>> {
        let asm = call.site.inline_asm().expect("it is assembly");
        let program = self.program.clone();
        let symbols = &program.module.symbols;
        if !symbols.text(asm.template).trim().is_empty() {
            return if self.has_outside() {
                self.call_unknown(call)
            } else {
                unsupported!("inline assembly")
            };
        } else if self.has_outside() && self.call_outside(call)?.is_none() {
            return Ok(None);
        }
        let (args, types) = (call.operation.operands, call.operation.types);
        let (mut outputs, mut results, mut next) = (Vec::new(), Vec::new(), 0);
        for constraint in
            symbols.text(asm.constraints).split(',').filter(|it| !it.is_empty() && !it.starts_with('~'))
        {
            if constraint.starts_with('=') && !constraint.contains('*') {
                outputs.push(Output::Result(results.len()));
                results.push(None);
                continue;
            }
            let (Some(arg), Some(&ty)) = (args.get(next), types.get(next)) else { break };
            match constraint.split('|').next().and_then(|tie| outputs.get(tie.parse::<usize>().ok()?)) {
                _ if constraint.starts_with('=') => outputs.push(Output::Memory(next)),
                Some(&Output::Result(index)) => results[index] = Some((arg, ty)),
                Some(&Output::Memory(index))
                    if call.site.param_type(index, TypedAttr::ElementType) == Some(ty) =>
                {
                    self.store_value((&args[index], TypeId::PTR), arg, ty, Access::plain(Align::ONE))?
                }
                Some(_) => return unsupported!("inline assembly that ties operands of different types"),
                None => {}
            }
            next += 1;
        }
        let result = call.operation.result;
        let is_one = results.len() == 1;
        let count = if result == TypeId::VOID { Some(0) } else { program.module.types.member_count(result) };
        if !is_one && count != Some(results.len() as u64) {
            return unsupported!("inline assembly whose outputs are not its result");
        }
        let output = |(index, tied): (u64, &Option<(&Val, TypeId)>)| {
            let ty =
                if is_one { result } else { program.module.types.member(result, index).unwrap_or(result) };
            match *tied {
                Some((arg, given)) if given == ty => Ok(arg.clone()),
                Some((arg, given)) if self.store_size(given)? == self.store_size(ty)? => {
                    self.encode(arg, given).and_then(|bytes| self.decode(&bytes, ty))
                }
                Some(_) => unsupported!("inline assembly that ties operands of different sizes"),
                None => self.build(ty, &mut |ty| self.width(ty).map(Val::undef)),
            }
        };
        let mut values = (0..).zip(&results).map(output).collect::<Run<Vec<Val>>>()?;
        Ok(Some(if values.len() > 1 {
            Val::Members(values.into())
        } else {
            values.pop().unwrap_or(Val::VOID)
        }))
    }
}
