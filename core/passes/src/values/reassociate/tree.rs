//! A tree of one operation as a list of terms, and the chain of instructions that is to replace it.

use cranelift_entity::SecondaryMap;
use passlens_analysis::Facts;
use passlens_ir::fold::fold;
use passlens_ir::{
    BinOp, ConstId, ConstKind, Flags, Function, InstId, Module, Op, TypeId, Value, sort_by_key,
};

pub(super) struct Tree {
    /// `add` stands for `sub` too.
    pub op: BinOp,
    ty: TypeId,
    /// Each before its operands, so the root is first.
    pub nodes: Vec<InstId>,
    pub terms: Vec<Term>,
    /// Those that all nodes have. A `sub` counts as having none.
    pub common_flags: Flags,
    pub has_nsw: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Term {
    pub value: Value,
    is_subtracted: bool,
}

pub(super) struct Chain {
    pub first: Value,
    pub steps: Vec<Step>,
    /// How many steps use only what the loop does not change.
    pub invariant_steps: usize,
}

pub(super) struct Step {
    pub op: BinOp,
    term: Value,
    is_term_first: bool,
}

impl Step {
    pub fn operands(&self, so_far: Value) -> [Value; 2] {
        if self.is_term_first { [self.term, so_far] } else { [so_far, self.term] }
    }
}

fn family(func: &Function, inst: InstId) -> Option<BinOp> {
    match func[inst].op {
        Op::Binary(BinOp::Sub) => Some(BinOp::Add),
        Op::Binary(op) if op.is_commutative() => Some(op),
        _ => None,
    }
}

/// Whether it is only a part of its user's tree. What stands in another block may have been hoisted there.
fn is_inner(func: &Function, inst: InstId) -> bool {
    func.only_use(inst).is_some_and(|site| {
        family(func, site.user) == family(func, inst) && func.block_of(site.user) == func.block_of(inst)
    })
}

impl Tree {
    /// `None` unless `root` is the root of a tree with several nodes.
    pub fn at(facts: Facts, root: InstId) -> Option<Self> {
        let func = facts.func();
        let op = family(func, root).filter(|_| func.has_inst(root) && !is_inner(func, root))?;
        let is_node = |inst: &InstId| is_inner(func, *inst);
        func.operands(root).iter().filter_map(|operand| operand.as_inst()).find(is_node)?;
        let (ty, common_flags) = (func[root].ty, Flags::all());
        let mut tree = Tree { op, ty, nodes: Vec::new(), terms: Vec::new(), common_flags, has_nsw: false };
        let mut pending = vec![Term { value: root.into(), is_subtracted: false }];
        while let Some(term) = pending.pop() {
            let Some(node) = term.value.as_inst().filter(|inst| *inst == root || is_node(inst)) else {
                tree.terms.push(term);
                continue;
            };
            let (subtracts, operands) = (func[node].op == Op::Binary(BinOp::Sub), func.operands(node));
            tree.nodes.push(node);
            tree.common_flags &= if subtracts { Flags::empty() } else { func[node].flags };
            tree.has_nsw |= func[node].flags.contains(Flags::NSW);
            pending.push(Term { value: operands[1], is_subtracted: term.is_subtracted != subtracts });
            pending.push(Term { value: operands[0], ..term });
        }
        Some(tree)
    }

    /// How many nodes could be hoisted as they are.
    pub fn invariant_nodes(&self, func: &Function, is_invariant: &dyn Fn(Value) -> bool) -> usize {
        let mut found = rustc_hash::FxHashSet::default();
        for &node in self.nodes.iter().rev() {
            if func.operands(node).iter().all(|&operand| is_invariant(operand) || found.contains(&operand)) {
                found.insert(Value::Inst(node));
            }
        }
        found.len()
    }

    /// The constant terms as one, and the others.
    fn fold_constants(&self, module: &Module) -> (Option<ConstId>, Vec<Term>) {
        let (mut constant, mut others) = (None, Vec::new());
        for &term in &self.terms {
            let is_number = module.constants.as_splat_int(term.value).is_some()
                || matches!(module.constants.kind_of(term.value), Some(ConstKind::Float(_)));
            let folded = term.value.as_const().filter(|_| is_number).and_then(|next| {
                let op = Op::Binary(if term.is_subtracted { BinOp::Sub } else { self.op });
                match constant.or(term.is_subtracted.then(|| module.constants.zero(self.ty))) {
                    Some(so_far) => fold(module, op, Flags::empty(), self.ty, &[so_far, next]),
                    None => Some(next),
                }
            });
            match folded {
                Some(_) => constant = folded,
                None => others.push(term),
            }
        }
        (constant, others)
    }

    /// `terms` are sorted, so equal values are neighbours.
    fn cancel(&self, terms: Vec<Term>) -> Vec<Term> {
        let mut left: Vec<Term> = Vec::new();
        for term in terms {
            match (self.op, left.last().filter(|last| last.value == term.value)) {
                (BinOp::And | BinOp::Or, Some(_)) => {}
                (BinOp::Xor, Some(_)) => drop(left.pop()),
                (BinOp::Add, Some(last)) if last.is_subtracted != term.is_subtracted => drop(left.pop()),
                _ => left.push(term),
            }
        }
        left
    }

    pub fn chain(
        &self,
        module: &Module,
        ranks: &SecondaryMap<InstId, u32>,
        is_invariant: &dyn Fn(Value) -> bool,
    ) -> Chain {
        let (constant, mut terms) = self.fold_constants(module);
        sort_by_key(&mut terms, |term| {
            (!is_invariant(term.value), term.value.as_inst().map(|it| ranks[it]), module.ordered(term.value))
        });
        let mut terms = self.cancel(terms);
        let mut invariant = terms.iter().take_while(|term| is_invariant(term.value)).count();
        let is_neutral = |&constant: &ConstId| {
            module.constants.as_splat_int(constant).is_some_and(|int| match self.op {
                BinOp::Mul => int.is_one(),
                BinOp::And => int.is_all_ones(),
                _ => int.is_zero(),
            })
        };
        if let Some(constant) = constant.filter(|constant| !is_neutral(constant) || terms.is_empty()) {
            // With the invariant terms if there are any, or else last, where an address can take it in.
            let place = if invariant > 0 { invariant } else { terms.len() };
            terms.insert(place, Term { value: constant.into(), is_subtracted: false });
            invariant += usize::from(invariant > 0);
        }
        let zero = || Term { value: module.constants.zero(self.ty).into(), is_subtracted: false };
        if terms.iter().all(|term| term.is_subtracted) {
            terms.insert(0, zero());
            invariant += usize::from(invariant > 0);
        }
        // While all terms so far are subtracted, the chain holds their sum.
        let mut is_negative = terms[0].is_subtracted;
        let step = |term: &Term| {
            let op = if term.is_subtracted == is_negative { self.op } else { BinOp::Sub };
            let is_term_first = is_negative && !term.is_subtracted;
            is_negative &= term.is_subtracted;
            Step { op, term: term.value, is_term_first }
        };
        Chain {
            first: terms[0].value,
            steps: terms[1..].iter().map(step).collect(),
            invariant_steps: invariant.saturating_sub(1),
        }
    }
}

impl Chain {
    /// Whether the tree at `root` is this chain already, but for the order of each node's operands.
    pub fn is_written_at(&self, func: &Function, root: InstId) -> bool {
        let rest = self.steps.iter().rev().try_fold(Value::Inst(root), |value, step| {
            let operands =
                func.operands(value.as_inst().filter(|&inst| func[inst].op == Op::Binary(step.op))?);
            let mut rests = operands.iter().copied();
            rests.find(|&rest| {
                let [left, right] = step.operands(rest);
                operands == [left, right] || step.op != BinOp::Sub && operands == [right, left]
            })
        });
        rest == Some(self.first)
    }
}
