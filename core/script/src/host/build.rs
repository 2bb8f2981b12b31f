//! The edits that make instructions, and those that change the CFG.

use monty_types::MontyObject::{self, List, Tuple};
use passlens_ir::{BinOp, BlockId, InsertPoint, Inst, InstId, Op, TypeId, Value};
use passlens_passes::{Subject, prose};

use super::edits::{Edited, Outcome, Workshop};
use super::mirror::{self, block_id};
use super::reason::Grounds;
use super::wrong_arguments;
use crate::interpreter::Refusal;

impl Workshop<'_, '_> {
    /// `None` if there is no such edit.
    pub(super) fn build(&mut self, name: &str, args: &[MontyObject], grounds: Grounds) -> Option<Edited> {
        Some(match (name, args) {
            ("copy", [inst, point]) => self.copy(inst, point, grounds),
            ("insert", [MontyObject::String(op), List(operands), point, ty]) => {
                self.insert(op, operands, point, ty, grounds)
            }
            ("add_phi", [block, List(pairs)]) => self.add_phi(block, pairs, grounds),
            ("jump_to", [block, target]) => self.jump_to(block, target, grounds),
            ("split_edge", [block, target]) => self.split_edge(block, target, grounds),
            ("erase_unreachable", []) => self.erase_unreachable(grounds),
            _ => return None,
        })
    }

    fn made(&mut self, inst: InstId) -> Edited {
        Ok(Outcome {
            made: Some(self.mirror.id(inst)),
            placed: Some(inst),
            needs_verifier: true,
            ..Outcome::default()
        })
    }

    fn copy(&mut self, inst: &MontyObject, point: &MontyObject, grounds: Grounds) -> Edited {
        let (inst, point) = (self.inst(inst)?, self.inst(point)?);
        let (placed, func) = (self.as_placed(inst, point)?, self.editor.func());
        let (operands, reason) = (
            func.operands(inst).to_vec(),
            (prose!("{} is copied to {}", inst, func.block_of(point)), grounds),
        );
        let copy = self.commit(inst, reason, |editor| {
            let name = editor.derived_name(placed.name, ".copy");
            let copy = editor.clone_with(inst, name, &operands, InsertPoint::Before(point));
            editor.update(copy, |copy| *copy = Inst { name, ..placed });
            copy
        })?;
        self.made(copy)
    }

    fn insert(
        &mut self,
        op: &str,
        operands: &[MontyObject],
        point: &MontyObject,
        ty: &MontyObject,
        grounds: Grounds,
    ) -> Edited {
        let operands: Vec<Value> = operands.iter().map(|it| self.value(it)).collect::<Result<_, _>>()?;
        let point = self.inst(point)?;
        self.check_place(&operands, point)?;
        let (op, ty) = self.operation(op, &operands, ty)?;
        let name = Some(self.editor.module.symbols.intern(op.mnemonic().as_bytes()));
        let inst = Inst { name, location: self.editor.func()[point].location, ..Inst::new(op, ty) };
        let reason = (prose!("a new `{}` stands before {}", op.mnemonic(), point), grounds);
        let made =
            self.commit(point, reason, |editor| editor.insert(inst, &operands, InsertPoint::Before(point)))?;
        self.made(made)
    }

    /// What `text`, such as `add` or `icmp slt`, does to `operands`, and the type of its result.
    fn operation(&self, text: &str, operands: &[Value], ty: &MontyObject) -> Result<(Op, TypeId), Refusal> {
        let (facts, words) = (self.facts(), text.split_whitespace().collect::<Vec<_>>());
        if let Some(&void) = operands.iter().find(|&&operand| facts.type_of(operand) == TypeId::VOID) {
            return Err(self.misuse("{} has no result", &[void]));
        }
        let types = &facts.module().types;
        let truth = |like: Value| types.shaped_like(facts.type_of(like), types.int(1));
        let found = match (&words[..], operands) {
            (["icmp", test], &[left, _]) => test.parse().ok().map(|test| (Op::ICmp(test), truth(left))),
            (["fcmp", test], &[left, _]) => test.parse().ok().map(|test| (Op::FCmp(test), truth(left))),
            (["select"], &[_, chosen, _]) => Some((Op::Select, facts.type_of(chosen))),
            (["freeze"], &[value]) => Some((Op::Freeze, facts.type_of(value))),
            ([op], &[left, _]) => op.parse::<BinOp>().ok().map(|op| (Op::Binary(op), facts.type_of(left))),
            ([op], [_]) if let Ok(cast) = op.parse() => Some((Op::Cast(cast), self.mirror.ty(facts, ty)?)),
            _ => None,
        };
        let known = "binary operators, casts, `icmp PREDICATE`, `fcmp PREDICATE`, `select` and `freeze`";
        found.ok_or_else(|| {
            format!("`insert` makes no `{text}` of {} operands, only {known}", operands.len()).into()
        })
    }

    fn add_phi(&mut self, block: &MontyObject, pairs: &[MontyObject], grounds: Grounds) -> Edited {
        let block = mirror::block(self.facts(), block)?;
        let pair = |pair: &MontyObject| match pair {
            Tuple(pair) if let [from, value] = &pair[..] => {
                Ok((mirror::block(self.facts(), from)?, self.value(value)?))
            }
            _ => Err(wrong_arguments()),
        };
        let pairs: Vec<(BlockId, Value)> = pairs.iter().map(pair).collect::<Result<_, _>>()?;
        let sources = self.editor.func().predecessors(block).to_vec();
        let brought =
            |source: &BlockId| pairs.iter().find(|(from, _)| from == source).map(|&(_, value)| value);
        let values: Option<Vec<Value>> = sources.iter().map(brought).collect();
        let is_exact = !pairs.is_empty() && pairs.iter().all(|(from, _)| sources.contains(from));
        let values =
            values.filter(|_| is_exact).ok_or("a phi needs one value for each predecessor of its block")?;
        let name = Some(self.editor.module.symbols.intern("phi".as_bytes()));
        let phi = Inst { name, ..Inst::new(Op::Phi, self.facts().type_of(values[0])) };
        let made = self.commit(block, (prose!("{} gets a new phi", block), grounds), |editor| {
            editor.insert_with_blocks(phi, &values, &sources, InsertPoint::Start(block))
        })?;
        self.made(made)
    }

    /// An edge of a `br` or a `switch`.
    fn edge(&self, from: &MontyObject, to: &MontyObject) -> Result<(BlockId, BlockId), Refusal> {
        let (from, to) = (mirror::block(self.facts(), from)?, mirror::block(self.facts(), to)?);
        let (func, branch) = (self.editor.func(), self.editor.func().terminator(from));
        if !matches!(func[branch].op, Op::Br | Op::CondBr | Op::Switch)
            || !func.successors(from).contains(&to)
        {
            return Err(self.misuse("{} is no `br` or `switch` to that block", &[branch.into()]));
        }
        Ok((from, to))
    }

    fn jump_to(&mut self, from: &MontyObject, to: &MontyObject, grounds: Grounds) -> Edited {
        let (from, to) = self.edge(from, to)?;
        let reason = (prose!("{} goes straight to {}", from, to), grounds);
        self.commit(from, reason, |editor| editor.jump_to(from, to))?;
        Ok(Outcome { changes_cfg: true, ..Outcome::default() })
    }

    fn split_edge(&mut self, from: &MontyObject, to: &MontyObject, grounds: Grounds) -> Edited {
        let (from, to) = self.edge(from, to)?;
        let reason = (prose!("the edge from {} to {} gets a block", from, to), grounds);
        let made = self.commit(to, reason, |editor| {
            let name = editor.derived_name(editor.func()[to].name, ".split");
            editor.split_predecessors(to, &[from], name, false)
        })?;
        Ok(Outcome { made: Some(block_id(made)), changes_cfg: true, ..Outcome::default() })
    }

    fn erase_unreachable(&mut self, grounds: Grounds) -> Edited {
        let (func, tree) = (self.editor.func(), self.facts().dominators());
        let blocks: Vec<BlockId> = func.blocks().filter(|&block| !tree.is_reachable(block)).collect();
        let Some(&first) = blocks.first() else { return Ok(Outcome::default()) };
        let reason = (prose!("the blocks that the entry does not reach are erased"), grounds);
        self.commit(Subject::Block(first), reason, |editor| editor.erase_unreachable(&blocks))?;
        Ok(Outcome { changes_cfg: true, ..Outcome::default() })
    }
}
