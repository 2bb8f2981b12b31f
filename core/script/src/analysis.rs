//! A script's four parts as an analysis of the solver.

use std::cell::RefCell;

use monty_types::MontyObject;
use passlens_analysis::Facts;
use passlens_analysis::dataflow::{Direction, Unsolved};
use passlens_ir::BlockId;
use passlens_passes::script::{Analysis, Fault, Held, Transcript};

use crate::dialect::Program;
use crate::host::{Mirror, Reader, block_id};
use crate::interpreter::{Interpreter, Stop};

pub struct ScriptAnalysis<'a> {
    direction: Direction,
    python: RefCell<(Interpreter, Reader<'a>)>,
    fault: RefCell<Option<Fault>>,
}

impl From<Stop> for Fault {
    fn from(stop: Stop) -> Fault {
        match stop {
            Stop::Fault(fault) => fault,
            Stop::NoMoreEdits => unreachable!("an analysis has no editor"),
        }
    }
}

impl<'a> ScriptAnalysis<'a> {
    pub fn start(program: &Program, facts: Facts<'a>) -> Result<Self, Fault> {
        let mut parts = ["direction", "initial", "merge", "transfer"].into_iter();
        if let Some(part) = parts.find(|part| !program.defines(part)) {
            return Err(Fault::new(format!(
                "an analysis has four parts, and the script defines no `{part}`"
            )));
        }
        let (mut python, mut reader) = (Interpreter::default(), Reader { facts, mirror: Mirror::default() });
        python.start(program, &mut reader)?;
        let direction = match python.ask("direction", Vec::new(), &mut reader)? {
            MontyObject::String(text) if text == "forward" => Direction::Forward,
            MontyObject::String(text) if text == "backward" => Direction::Backward,
            _ => return Err(Fault::new("`direction` must be \"forward\" or \"backward\"")),
        };
        Ok(ScriptAnalysis { direction, python: (python, reader).into(), fault: None.into() })
    }
}

fn held(answer: MontyObject) -> Option<Held> {
    let MontyObject::Tuple(parts) = answer else { return None };
    let [MontyObject::Int(number), MontyObject::List(members)] = &parts[..] else { return None };
    let text = |member: &MontyObject| {
        if let MontyObject::String(text) = member { Some(text.as_str().into()) } else { None }
    };
    Some(Held { number: *number, members: members.iter().map(text).collect::<Option<_>>()? })
}

impl Analysis for ScriptAnalysis<'_> {
    fn direction(&self) -> Direction {
        self.direction
    }

    fn call(&self, part: &str, blocks: &[BlockId], values: &[&Held]) -> Result<Held, Unsolved> {
        let (python, reader) = &mut *self.python.borrow_mut();
        let blocks = MontyObject::List(blocks.iter().map(|&block| block_id(block)).collect());
        let values = MontyObject::List(values.iter().map(|value| MontyObject::Int(value.number)).collect());
        let answer = python.ask(part, vec![blocks, values], reader).map_err(Fault::from).and_then(|answer| {
            held(answer).ok_or_else(|| Fault::new(format!("what `{part}` gave cannot be shown")))
        });
        answer.map_err(|fault| Unsolved::Failed(self.fault.borrow_mut().get_or_insert(fault).to_string()))
    }

    fn transcript(&self) -> Transcript {
        Transcript { printed: self.python.borrow().0.printed().into(), fault: self.fault.borrow().clone() }
    }
}
