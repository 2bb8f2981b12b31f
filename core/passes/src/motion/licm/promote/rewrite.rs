//! Carries out a promotion: SSA construction for one location, inside one loop.

use passlens_ir::{Attachments, BlockId, CastOp, InsertPoint, Inst, InstId, Op, Type, TypeId, Value};
use rustc_hash::FxHashMap;

use super::plan::Promotion;
use super::{FirstLoad, Plan, is_store};
use crate::loops::lcssa::Closer;
use crate::motion::licm::Loop;
use crate::{Editor, SsaBuilder};

/// Gives the stores that it has put at the exits.
pub(super) fn apply(editor: &mut Editor, nest: &Loop, exits: &[BlockId], plan: &Plan) -> Vec<InstId> {
    let (Plan::Promoted(promotion)
    | Plan::PromotedLoadsOnly(promotion)
    | Plan::PromotedByForce(promotion, _)) = plan;
    let Promotion { ref accesses, pointer, ty, access, .. } = *promotion;
    let (stores, loads): (Vec<InstId>, Vec<InstId>) =
        accesses.iter().partition(|&&inst| is_store(editor.func(), inst));
    let metadata = promotion.tags.attach(editor.module, Attachments::NONE);
    let base_name = pointer_name(editor, pointer);

    let mut ssa = SsaBuilder::new(ty, editor.derived_name(base_name, ".value"));
    let first_load =
        promotion.first_load.map(|how| load_in_preheader(editor, nest, promotion, how, metadata));
    let initial = first_load.map_or_else(|| editor.module.constants.poison(ty).into(), Value::from);
    ssa.define(nest.preheader, initial);
    for &store in &stores {
        ssa.define(editor.func().block_of(store), editor.func().operands(store)[0]);
    }

    // Loads are replaced last, because a store may store what a load has loaded.
    let loaded = values_of_loads(editor, &mut ssa, accesses);
    let mut exit_stores = Vec::new();
    for &exit in exits.iter().filter(|_| !matches!(plan, Plan::PromotedLoadsOnly(..))) {
        let value = ssa.value_on_entry(editor, exit);
        let store = Inst {
            metadata,
            location: editor.func()[stores[0]].location,
            ..Inst::new(Op::Store(access), TypeId::VOID)
        };
        let place = editor.func().insertion_point(exit).expect("the plan has checked the exits");
        exit_stores.push(editor.insert(store, &[value, pointer], place));
    }
    for &load in &loads {
        let chain =
            std::iter::successors(Some(loaded[&load]), |value| loaded.get(&value.as_inst()?).copied());
        editor.replace(load, chain.last().expect("the chain has a first link"));
    }

    let stored = stores.iter().map(|&store| editor.func().operands(store)[0]);
    let now_used_further: Vec<InstId> =
        stored.chain([pointer]).filter_map(Value::as_inst).chain(first_load).chain(ssa.phis).collect();
    if let Some(&exit_store) = exit_stores.first() {
        stores.iter().for_each(|&store| editor.merge(store, exit_store));
    }
    Closer::default().close(editor, now_used_further);
    exit_stores
}

fn load_in_preheader(
    editor: &mut Editor,
    nest: &Loop,
    promotion: &Promotion,
    how: FirstLoad,
    metadata: Attachments,
) -> InstId {
    let Promotion { ref accesses, pointer, ty, access, .. } = *promotion;
    let (base_name, location) = (pointer_name(editor, pointer), editor.func()[accesses[0]].location);
    let place = InsertPoint::Before(nest.entry(editor.func()));
    let insert = |editor: &mut Editor, suffix, inst, operand: Value| {
        let name = editor.derived_name(base_name, suffix);
        editor.insert(Inst { name, location, ..inst }, &[operand], place)
    };
    let load = |ty| Inst { metadata, ..Inst::new(Op::Load(access), ty) };
    let FirstLoad::ByBytes(len) = how else { return insert(editor, ".promoted", load(ty), pointer) };
    let vector = editor.module.types.intern(Type::Vector { element: TypeId::I8, len, scalable: false });
    let bytes = insert(editor, ".bytes", load(vector), pointer);
    let frozen = insert(editor, ".frozen", Inst::new(Op::Freeze, vector), bytes.into());
    insert(editor, ".promoted", Inst::new(Op::Cast(CastOp::Bitcast), ty), frozen.into())
}

/// Each load gives the value of the store before it in its block, or else what enters the block.
fn values_of_loads(
    editor: &mut Editor,
    ssa: &mut SsaBuilder,
    accesses: &[InstId],
) -> FxHashMap<InstId, Value> {
    let mut loaded = FxHashMap::default();
    let mut latest: Option<(BlockId, Value)> = None;
    for &inst in accesses {
        let block = editor.func().block_of(inst);
        if is_store(editor.func(), inst) {
            latest = Some((block, editor.func().operands(inst)[0]));
        } else {
            let in_block = latest.filter(|&(stored_in, _)| stored_in == block).map(|(_, value)| value);
            loaded.insert(inst, in_block.unwrap_or_else(|| ssa.value_on_entry(editor, block)));
        }
    }
    loaded
}

fn pointer_name(editor: &Editor, pointer: Value) -> Option<passlens_ir::Symbol> {
    match pointer {
        Value::Inst(inst) => editor.func()[inst].name,
        Value::Arg(arg) => editor.func()[arg].name,
        Value::Const(constant) => match editor.module[editor.module.constants.as_global(constant)?].name {
            passlens_ir::Name::Text(name) => Some(name),
            passlens_ir::Name::Number(_) => None,
        },
    }
}
