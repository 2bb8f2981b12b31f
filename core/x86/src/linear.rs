//! Strings the blocks together, with the labels, the jumps and the frame code that they need.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::frame::Frame;
use crate::machine::{Arg, Code, Inst, Label, Op, Size};

/// The instructions of a function in the order of its text.
#[derive(Default)]
pub struct Linear {
    pub insts: Vec<Inst>,
    /// Each block, and the index of its first instruction.
    pub starts: Vec<(Label, usize)>,
    /// The blocks that something jumps to.
    pub targets: EntitySet<Label>,
    pub loop_tops: EntitySet<Label>,
    pub positions: SecondaryMap<Label, u32>,
}

impl Linear {
    /// Without a frame, this is the code before register allocation.
    pub fn fill(&mut self, code: &Code, frame: Option<&Frame>) {
        self.insts.clear();
        self.starts.clear();
        self.targets.clear();
        self.loop_tops.clear();
        code.order.iter().zip(0..).for_each(|(&label, position)| self.positions[label] = position);
        self.targets.extend(code.jump_tables.iter().flatten().copied());
        self.targets.extend(code.addressed.iter().map(|&(_, label)| label));
        let mut setjmp_calls = 0;
        for (position, &label) in code.order.iter().enumerate() {
            self.starts.push((label, self.insts.len()));
            if let (Some(frame), 0) = (frame, position) {
                frame.prologue(&mut self.insts);
            }
            let next = code.order.get(position + 1).copied();
            for &inst in code.insts_of(label) {
                match (inst.op, frame) {
                    (Op::Removed, _) => {}
                    (Op::Jump, _) if !code.blocks[label].args.is_empty() => {
                        self.leave(code, label, inst, None)
                    }
                    (Op::Jump | Op::Branch(_), _) => self.leave(code, label, inst, next),
                    (Op::Invoke, _) => {
                        self.insts.push(inst);
                        self.targets.insert(code.blocks[label].successors[1].to);
                        self.leave(code, label, inst, next);
                    }
                    (Op::Ret | Op::TailCall, Some(frame)) => {
                        frame.epilogue(inst, next.is_none(), &mut self.insts)
                    }
                    (Op::CallReturningTwice, Some(frame)) => {
                        setjmp_calls += 1;
                        frame.call_returning_twice(inst, setjmp_calls, &mut self.insts);
                    }
                    (Op::Probe, Some(frame)) => frame.probe(inst, &mut self.insts),
                    _ => self.insts.push(inst),
                }
            }
        }
    }

    /// Jumps to the successors of `label`, but not to the block that comes next.
    fn leave(&mut self, code: &Code, label: Label, terminator: Inst, next: Option<Label>) {
        let edges = &code.blocks[label].successors;
        let mut last = edges[0];
        if let Op::Branch(cond) = terminator.op {
            let is_second_likelier = edges[1].frequency > edges[0].frequency && next != Some(edges[1].to);
            let inverted = next == Some(edges[0].to) || is_second_likelier;
            let op = Op::Branch(if inverted { cond.inverse() } else { cond });
            self.jump(code, label, Inst { op, ..terminator }, edges[usize::from(inverted)].to);
            last = edges[usize::from(!inverted)];
        }
        if next != Some(last.to) {
            self.jump(code, label, Inst { op: Op::Jump, ..terminator }, last.to);
        }
    }

    fn jump(&mut self, code: &Code, from: Label, inst: Inst, to: Label) {
        self.targets.insert(to);
        let (source, target) = (&code.blocks[from], &code.blocks[to]);
        if self.positions[to] <= self.positions[from]
            && source.depth.min(target.depth) > 0
            && !source.is_rare
            && !target.is_rare
        {
            self.loop_tops.insert(to);
        }
        self.insts.push(Inst::effect(inst.op, Size::Quad, Arg::Label(to), Arg::None).in_place_of(&inst));
    }

    /// Each block with its instructions.
    pub fn blocks(&self) -> impl Iterator<Item = (Label, &[Inst])> {
        let ends = self.starts[1..].iter().map(|&(_, start)| start).chain([self.insts.len()]);
        self.starts.iter().zip(ends).map(|(&(label, start), end)| (label, &self.insts[start..end]))
    }
}
