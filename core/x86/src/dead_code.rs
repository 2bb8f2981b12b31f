//! Removes the instructions and block parameters whose values nothing needs, cycles included.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::machine::{Code, Label, Reg};

#[derive(Clone, Copy)]
pub enum Definition {
    None,
    Inst(u32),
    Parameter(Label, u32),
}

/// By register number.
pub struct Usage {
    pub definitions: Vec<Definition>,
    /// How often the code that stays reads it.
    pub reads: Vec<u32>,
}

struct Marker<'a> {
    code: &'a Code,
    usage: Usage,
    is_live: Vec<bool>,
    pending: Vec<Definition>,
}

pub fn remove(code: &mut Code) -> Usage {
    let usage = Usage { definitions: definitions(code), reads: vec![0; code.reg_count()] };
    let mut marker = Marker { code, usage, is_live: vec![false; code.insts.len()], pending: Vec::new() };
    marker.mark();
    let Marker { usage, is_live, .. } = marker;
    for (inst, _) in code.insts.iter_mut().zip(is_live).filter(|(_, is_live)| !is_live) {
        inst.remove();
    }
    let is_read = |reg: &Reg| usage.reads[reg.number()] > 0;
    for &label in &code.order {
        let mut args = std::mem::take(&mut code.blocks[label].args);
        if let Some(edge) = code.blocks[label].successors.first() {
            let mut params = code.blocks[edge.to].params.iter();
            args.retain(|_| params.next().is_some_and(is_read));
        }
        code.blocks[label].args = args;
    }
    code.blocks.values_mut().for_each(|block| block.params.retain(|param| is_read(param)));
    usage
}

fn definitions(code: &Code) -> Vec<Definition> {
    let mut definitions = vec![Definition::None; code.reg_count()];
    for (index, inst) in code.insts.iter().enumerate() {
        for reg in code.written_by(inst).filter(|reg| reg.is_virtual()) {
            definitions[reg.number()] = Definition::Inst(index as u32);
        }
    }
    for (label, block) in code.blocks.iter() {
        for (position, param) in block.params.iter().enumerate() {
            definitions[param.number()] = Definition::Parameter(label, position as u32);
        }
    }
    definitions
}

impl Marker<'_> {
    fn mark(&mut self) {
        let code = self.code;
        let mut passers: SecondaryMap<Label, SmallVec<[Label; 4]>> = SecondaryMap::new();
        for (label, block) in code.blocks.iter().filter(|(_, block)| !block.args.is_empty()) {
            passers[block.successors[0].to].push(label);
        }
        for (index, _) in code.insts.iter().enumerate().filter(|(_, inst)| inst.has_effect()) {
            self.keep(index);
            while let Some(definition) = self.pending.pop() {
                match definition {
                    Definition::None => {}
                    Definition::Inst(index) => self.keep(index as usize),
                    Definition::Parameter(label, position) => {
                        passers[label]
                            .iter()
                            .for_each(|&from| self.read(code.blocks[from].args[position as usize]));
                    }
                }
            }
        }
    }

    fn keep(&mut self, index: usize) {
        if std::mem::replace(&mut self.is_live[index], true) {
            return;
        }
        let (code, inst) = (self.code, &self.code.insts[index]);
        code.for_each_read(inst, |reg| self.read(reg));
        if inst.op.reads_flags() {
            let source = code.insts[..index].iter().rposition(|earlier| earlier.op.writes_flags());
            self.pending.extend(source.map(|index| Definition::Inst(index as u32)));
        }
    }

    fn read(&mut self, reg: Reg) {
        self.usage.reads[reg.number()] += 1;
        if self.usage.reads[reg.number()] == 1 {
            self.pending.push(self.usage.definitions[reg.number()]);
        }
    }
}
