//! Keeps what `noalias` arguments promised, as `!alias.scope` and `!noalias` on the copied accesses.
//!
//! The promise holds for one call only. So each copy gets scopes of its own, even in place of those
//! that earlier inlining left in the callee.

use passlens_analysis::Facts;
use passlens_analysis::memory::{Moment, ObjectKind};
use passlens_ir::attributes::Captured;
use passlens_ir::{
    ArgId, Attachments, ConstKind, InsertPoint, InstId, MdId, MdKind, MdOperand, Module, Value,
};
use rustc_hash::FxHashMap;

use super::callee::Callee;
use super::intrinsics::Helper;
use crate::Editor;
use crate::editor::scopes::{as_argument, unique};

/// How many `noalias` arguments get a scope. Every access lists them, so the work is a product.
const MOST_SCOPES: usize = 16;

/// How one access stands to the `noalias` arguments, which are given by position in their list.
#[derive(Default)]
pub(super) struct Membership {
    /// It goes through one of these.
    within: Vec<usize>,
    /// It goes through none of these.
    outside: Vec<usize>,
}

pub(super) struct NoaliasArgs {
    pub args: Vec<ArgId>,
    accesses: FxHashMap<InstId, Membership>,
}

impl NoaliasArgs {
    pub fn find(facts: Facts) -> Self {
        let is_noalias = |&arg: &ArgId| {
            facts.object_kind(arg.into()) == ObjectKind::NoaliasArgument && !facts.func().is_unused(arg)
        };
        let args: Vec<ArgId> = facts.func().args().filter(is_noalias).take(MOST_SCOPES).collect();
        let insts = facts.func().all_insts().take_while(|_| !args.is_empty());
        let accesses = insts.filter_map(|inst| Some((inst, membership(facts, &args, inst)?))).collect();
        Self { args, accesses }
    }

    pub fn of(&self, inst: InstId) -> Option<&Membership> {
        self.accesses.get(&inst)
    }
}

fn membership(facts: Facts, args: &[ArgId], inst: InstId) -> Option<Membership> {
    facts.func()[inst].op.access()?;
    let objects = facts.underlying_objects(facts.func().pointer_operand(inst)?)?;
    let is_unrelated = |arg: ArgId, object: Value| match facts.object_kind(object) {
        ObjectKind::Unknown => false,
        ObjectKind::Loaded => facts.capture(arg.into(), Captured::PROVENANCE, Moment::InFunction).is_none(),
        _ => object != arg.into(),
    };
    let position = |object: &Value| args.iter().position(|&arg| *object == arg.into());
    Some(Membership {
        within: objects.iter().map(position).collect::<Option<_>>().unwrap_or_default(),
        outside: (0..args.len())
            .filter(|&index| objects.iter().all(|&object| is_unrelated(args[index], object)))
            .collect(),
    })
}

pub(super) struct Scopes {
    /// One for each of [`NoaliasArgs::args`].
    of_args: Vec<MdId>,
    /// The copies of the callee's own scopes and domains.
    renewed: FxHashMap<MdId, MdId>,
}

impl Scopes {
    /// Starts a scope for each `noalias` argument, just before `call`.
    pub fn declare(editor: &mut Editor, call: InstId, callee: &Callee) -> Self {
        let (module, mut domain, mut of_args) = (editor.module, None, Vec::new());
        let label = |text: String| MdOperand::String(module.symbols.intern(text));
        for arg in &callee.noalias.args {
            let name = module.name_of(callee.id);
            let domain = *domain.get_or_insert_with(|| unique(module, [label(name.to_string())]));
            let scope = unique(
                module,
                [MdOperand::Node(domain), label(format!("{name}: argument {}", arg.as_u32()))],
            );
            Helper::DeclareScope.call(
                editor,
                &[as_argument(module, &[MdOperand::Node(scope)])],
                &[],
                call,
                InsertPoint::Before(call),
            );
            of_args.push(scope);
        }
        Self { of_args, renewed: FxHashMap::default() }
    }

    fn renewed_list(&mut self, module: &Module, list: Option<MdId>) -> Vec<MdOperand> {
        let scopes = list
            .into_iter()
            .flat_map(|list| module.metadata[list].operands())
            .filter_map(|scope| scope.as_node());
        let after = |node: MdId, count: usize| module.metadata[node].operands().iter().skip(count).copied();
        let renew = |scope: MdId| {
            let domain = after(scope, 1).next()?.as_node()?;
            let domain = *self.renewed.entry(domain).or_insert_with(|| unique(module, after(domain, 1)));
            let rest = [MdOperand::Node(domain)].into_iter().chain(after(scope, 2));
            Some(MdOperand::Node(*self.renewed.entry(scope).or_insert_with(|| unique(module, rest))))
        };
        scopes.filter_map(renew).collect()
    }

    /// The argument for a copied declaration of a scope.
    pub fn declared(&mut self, module: &Module, argument: Value) -> Value {
        match module.constants.kind_of(argument) {
            Some(&ConstKind::Metadata(MdOperand::Node(list))) => {
                as_argument(module, &self.renewed_list(module, Some(list)))
            }
            _ => argument,
        }
    }

    pub fn tag(
        &mut self,
        module: &Module,
        mut attachments: Attachments,
        membership: Option<&Membership>,
    ) -> Attachments {
        let Membership { within, outside } =
            membership.unwrap_or(const { &Membership { within: Vec::new(), outside: Vec::new() } });
        for (kind, args) in [(MdKind::AliasScope, within), (MdKind::Noalias, outside)] {
            let mut list = self.renewed_list(module, module.metadata.get(attachments, kind));
            list.extend(args.iter().map(|&index| MdOperand::Node(self.of_args[index])));
            attachments = module.metadata.with(
                attachments,
                kind,
                (!list.is_empty()).then(|| module.metadata.tuple(&list)),
            );
        }
        attachments
    }
}
