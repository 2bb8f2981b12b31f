//! A script's edits. Each is one commit, and leaves valid IR, though maybe not IR that means the same.
//!
//! The common ones are checked beforehand, where they touch. The others are made, and then verified.

use monty_types::MontyObject::{self, List};
use passlens_analysis::memory::Tags;
use passlens_analysis::{Analyses, Facts};
use passlens_ir::verify::verify_function;
use passlens_ir::{Flags, InsertPoint, Inst, InstId, Op, Use, Value};
use passlens_passes::{Editor, Prose, Ruling, Subject, prose};
use rustc_hash::FxHashSet;

use super::mirror::{self, Mirror, block_id};
use super::reason::Grounds;
use super::{Answer, optional, questions, size_in_steps, tuple, wrong_arguments};
use crate::interpreter::{Host, Refusal};

/// The host of a pass.
pub struct Workshop<'e, 'm> {
    pub(super) editor: &'e mut Editor<'m>,
    pub(super) mirror: Mirror,
    /// The editor's own would trust that each edit keeps the meaning.
    analyses: Analyses,
    is_verified: bool,
}

/// What the mirror has to follow.
#[derive(Default)]
pub(super) struct Outcome {
    /// The number of what the edit has made.
    pub made: Option<MontyObject>,
    pub placed: Option<InstId>,
    /// Changed or erased.
    pub touched: Vec<InstId>,
    pub changes_cfg: bool,
    pub needs_verifier: bool,
}

pub(super) type Edited = Result<Outcome, Refusal>;

impl Host for Workshop<'_, '_> {
    fn call(&mut self, name: &str, args: &[MontyObject], steps: &mut u64) -> Answer {
        use MontyObject::String as Text;
        let ("edit", [Text(edit), Text(why), List(checks), args @ ..]) = (name, args) else {
            let facts = Facts::new(self.editor.module, self.editor.func(), &self.analyses);
            return questions::answer(facts, &mut self.mirror, name, args, steps);
        };
        let outcome = self.edit(edit, args, Grounds::read(&self.mirror, why, checks)?)?;
        if outcome.needs_verifier || outcome.changes_cfg {
            *steps += size_in_steps(self.facts());
            self.verify().map_err(Refusal::Fatal)?;
        }
        Ok(self.changes(outcome))
    }
}

impl<'e, 'm> Workshop<'e, 'm> {
    pub fn new(editor: &'e mut Editor<'m>) -> Self {
        Workshop { editor, mirror: Mirror::default(), analyses: Analyses::default(), is_verified: true }
    }

    pub fn verify(&mut self) -> Result<(), String> {
        if std::mem::replace(&mut self.is_verified, true) {
            return Ok(());
        }
        let verified = verify_function(self.editor.module, self.editor.func());
        verified.map_err(|error| format!("the script has made invalid IR: {}", error.message))
    }

    pub(super) fn facts(&self) -> Facts<'_> {
        Facts::new(self.editor.module, self.editor.func(), &self.analyses)
    }

    pub(super) fn value(&self, object: &MontyObject) -> Result<Value, Refusal> {
        self.mirror.value(self.facts(), object)
    }

    pub(super) fn inst(&self, object: &MontyObject) -> Result<InstId, Refusal> {
        self.mirror.inst(self.facts(), object)
    }

    /// `template` with the names of `values` in the place of each `{}`.
    pub(super) fn misuse(&self, template: &str, values: &[Value]) -> Refusal {
        let printer = mirror::printer(self.facts());
        let mut names =
            values.iter().map(|&value| format!("`{}`", mirror::name(&printer, self.facts(), value)));
        Refusal::Misuse(
            template.split("{}").map(|piece| piece.to_owned() + &names.next().unwrap_or_default()).collect(),
        )
    }

    pub(super) fn commit<T>(
        &mut self,
        subject: impl Into<Subject>,
        (headline, grounds): (Prose, Grounds),
        edit: impl FnOnce(&mut Editor) -> T,
    ) -> Result<T, Refusal> {
        self.analyses.begin_pass();
        self.is_verified = false;
        let reason = grounds.for_ruling(Ruling::Done, headline);
        self.editor.commit(subject, reason, |editor, _| edit(editor)).ok_or(Refusal::NoMoreEdits)
    }

    /// What `_edit` reads.
    fn changes(&mut self, Outcome { made, placed, touched, changes_cfg, .. }: Outcome) -> MontyObject {
        let (func, mirror) = (self.editor.func(), &mut self.mirror);
        let facts = Facts::new(self.editor.module, func, &self.analyses);
        let changes = placed.into_iter().chain(touched).map(|inst| {
            let next =
                func.has_inst(inst).then(|| func.next_inst(inst)).flatten().filter(|_| placed == Some(inst));
            let place = next.map(|next| tuple([block_id(func.block_of(inst)), mirror.id(next)]));
            tuple([
                mirror.id(inst),
                optional(place),
                optional(func.has_inst(inst).then(|| mirror.row(facts, inst))),
            ])
        });
        tuple([optional(made), optional((!changes_cfg).then(|| tuple(changes)))])
    }

    fn edit(&mut self, name: &str, args: &[MontyObject], grounds: Grounds) -> Edited {
        match (name, args) {
            ("erase", [List(insts)]) => {
                self.erase(insts.iter().map(|inst| self.inst(inst)).collect::<Result<_, _>>()?, grounds)
            }
            ("replace", [inst, by]) => self.replace(self.inst(inst)?, self.value(by)?, grounds),
            ("set_operand", [user, MontyObject::Int(index), value]) => {
                let site =
                    Use { user: self.inst(user)?, index: usize::try_from(*index).unwrap_or(usize::MAX) };
                self.set_operand(site, self.value(value)?, grounds)
            }
            ("move", [inst, point]) => self.move_before(self.inst(inst)?, self.inst(point)?, grounds),
            ("drop_flags", [inst]) => {
                let inst = self.inst(inst)?;
                let reason = (prose!("{} loses its flags", inst), grounds);
                self.commit(inst, reason, |editor| editor.update(inst, |inst| inst.flags = Flags::empty()))?;
                Ok(Outcome { touched: vec![inst], ..Outcome::default() })
            }
            ("refuse", [inst]) => {
                let inst = self.inst(inst)?;
                self.editor.refuse(inst, grounds.for_ruling(Ruling::NotProven, prose!("{} stays", inst)));
                Ok(Outcome::default())
            }
            _ => self.build(name, args, grounds).unwrap_or_else(|| Err(wrong_arguments())),
        }
    }

    fn check_removable(&self, inst: InstId) -> Result<(), Refusal> {
        let op = self.editor.func()[inst].op;
        if op.is_terminator() || op.is_pad() {
            return Err(self.misuse("{} is part of the CFG, and its block needs it", &[inst.into()]));
        }
        Ok(())
    }

    fn erase(&mut self, mut insts: Vec<InstId>, grounds: Grounds) -> Edited {
        let mut erased = FxHashSet::default();
        insts.retain(|&inst| erased.insert(inst));
        let Some(&first) = insts.first() else { return Ok(Outcome::default()) };
        for &inst in &insts {
            self.check_removable(inst)?;
            if let Some(user) = self.editor.func().users(inst).find(|user| !erased.contains(user)) {
                let template =
                    "{} is still used by {}; erase that first, or both with `function.erase([...])`";
                return Err(self.misuse(template, &[inst.into(), user.into()]));
            }
        }
        let verb = if insts.len() == 1 { "is" } else { "are" };
        let reason = (prose!("{} {} erased", Prose::list(insts.iter().copied()), verb), grounds);
        self.commit(first, reason, |editor| insts.iter().for_each(|&inst| editor.erase(inst)))?;
        Ok(Outcome { touched: insts, ..Outcome::default() })
    }

    fn check_same_type(&self, old: Value, new: Value) -> Result<(), Refusal> {
        if self.facts().type_of(old) != self.facts().type_of(new) {
            return Err(self.misuse("{} and {} have different types", &[old, new]));
        }
        Ok(())
    }

    fn check_reaches(&self, value: Value, site: Use) -> Result<(), Refusal> {
        if !self.facts().dominators().dominates_use(self.editor.func(), value, site) {
            return Err(self.misuse("{} is not computed on every path to {}", &[value, site.user.into()]));
        }
        Ok(())
    }

    fn replace(&mut self, inst: InstId, by: Value, grounds: Grounds) -> Edited {
        self.check_removable(inst)?;
        self.check_same_type(inst.into(), by)?;
        if by == inst.into() {
            return Err(self.misuse("{} cannot replace itself", &[by]));
        }
        let func = self.editor.func();
        let uses: Vec<Use> = func.uses(inst).filter(|site| site.user != inst).collect();
        uses.iter().try_for_each(|&site| self.check_reaches(by, site))?;
        // Intrinsics ask more of some operands than a type, and analyses count on it.
        let needs_verifier = matches!(func[inst].op, Op::Alloca { .. })
            || self.editor.module.constants.as_global(by).is_some();
        self.commit(inst, (prose!("{} is replaced by {}", inst, by), grounds), |editor| {
            editor.replace(inst, by)
        })?;
        let touched = uses.iter().map(|site| site.user).chain([inst]).collect();
        Ok(Outcome { touched, needs_verifier, ..Outcome::default() })
    }

    fn set_operand(&mut self, site: Use, value: Value, grounds: Grounds) -> Edited {
        let (func, Use { user, index }) = (self.editor.func(), site);
        let &old = func
            .operands(user)
            .get(index)
            .ok_or_else(|| self.misuse("{} has no such operand", &[user.into()]))?;
        self.check_same_type(old, value)?;
        self.check_reaches(value, site)?;
        let needs_verifier = !matches!(func[user].op, Op::Binary(_) | Op::ICmp(_) | Op::Cast(_) | Op::Select);
        let reason = (prose!("{} uses {} in place of {}", user, value, old), grounds);
        self.commit(user, reason, |editor| editor.set_operand(user, index, value))?;
        Ok(Outcome { touched: vec![user], needs_verifier, ..Outcome::default() })
    }

    /// Whether an instruction with these operands may stand before `point`.
    pub(super) fn check_place(&self, operands: &[Value], point: InstId) -> Result<(), Refusal> {
        let (func, tree) = (self.editor.func(), self.facts().dominators());
        if func[point].op.is_phi() || func[point].op.is_pad() {
            return Err(self.misuse("only a phi can stand before {}", &[point.into()]));
        }
        match operands.iter().find(|&&operand| !tree.is_available_at(func, operand, point)) {
            Some(&operand) => {
                Err(self
                    .misuse("the operand {} is not computed on every path to {}", &[operand, point.into()]))
            }
            None => Ok(()),
        }
    }

    /// `inst` as it may stand before `point`. In another block it loses what held only where it was.
    pub(super) fn as_placed(&self, inst: InstId, point: InstId) -> Result<Inst, Refusal> {
        let (facts, func) = (self.facts(), self.editor.func());
        self.check_removable(inst)?;
        if func[inst].op.is_phi() {
            return Err(self.misuse("{} is a phi, which belongs to its block", &[inst.into()]));
        }
        self.check_place(func.operands(inst), point)?;
        if func.block_of(inst) == func.block_of(point) {
            return Ok(func[inst]);
        }
        let mut placed = facts.without_guarded_promises(inst);
        let tags = Tags::of(facts.module(), placed.metadata);
        placed.metadata = facts.tags_valid_at(tags, point).attach(facts.module(), placed.metadata);
        Ok(placed)
    }

    fn move_before(&mut self, inst: InstId, point: InstId, grounds: Grounds) -> Edited {
        if inst == point {
            return Ok(Outcome::default());
        }
        let (placed, func, tree) =
            (self.as_placed(inst, point)?, self.editor.func(), self.facts().dominators());
        let target = func.block_of(point);
        let is_reached = |site: &Use| match func.block_of_use(*site) {
            block if block != target || func[site.user].op.is_phi() => tree.dominates(target, block),
            _ => site.user == point || func.comes_before(point, site.user),
        };
        if let Some(site) = func.uses(inst).find(|site| !is_reached(site)) {
            let template = "there, {} would not be computed on every path to its user {}";
            return Err(self.misuse(template, &[inst.into(), site.user.into()]));
        }
        self.commit(inst, (prose!("{} moves to {}", inst, target), grounds), |editor| {
            editor.update(inst, |inst| *inst = placed);
            editor.move_to(inst, InsertPoint::Before(point));
        })?;
        Ok(Outcome { placed: Some(inst), ..Outcome::default() })
    }
}
