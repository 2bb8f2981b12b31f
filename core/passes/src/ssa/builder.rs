//! Puts one variable with several definitions into SSA form, on demand.
//!
//! After Braun and others: walk back from the use, pretend that every block on the way has a phi,
//! and drop each phi whose operands are all the same. Only the phis that remain are created. It
//! needs no dominator tree, so it suits passes that are changing the CFG.

use passlens_ir::{BlockId, InstId, Op, Symbol, TypeId, Use, Value};
use rustc_hash::FxHashMap;

use crate::Editor;

pub struct SsaBuilder {
    ty: TypeId,
    name: Option<Symbol>,
    defined: FxHashMap<BlockId, Value>,
    on_entry: FxHashMap<BlockId, Source>,
    /// The phis created so far.
    pub phis: Vec<InstId>,
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Known(Value),
    /// Whatever the variable holds on entry to this block.
    EntryOf(BlockId),
}

impl SsaBuilder {
    pub fn new(ty: TypeId, name: Option<Symbol>) -> Self {
        Self { ty, name, defined: FxHashMap::default(), on_entry: FxHashMap::default(), phis: Vec::new() }
    }

    /// The variable holds `value` at the end of `block`. All definitions come before any question.
    pub fn define(&mut self, block: BlockId, value: Value) {
        self.defined.insert(block, value);
    }

    pub fn value_at_end(&mut self, editor: &mut Editor, block: BlockId) -> Value {
        self.defined.get(&block).copied().unwrap_or_else(|| self.value_on_entry(editor, block))
    }

    /// Rewrites a use that stands before any definition in its own block, or in a phi.
    pub fn rewrite(&mut self, editor: &mut Editor, site: Use) {
        let block = editor.func().block_of_use(site);
        let value = match editor.func()[site.user].op {
            Op::Phi => self.value_at_end(editor, block),
            _ => self.value_on_entry(editor, block),
        };
        editor.set_operand(site.user, site.index, value);
    }

    /// Poison stands in on paths that meet no definition.
    pub fn value_on_entry(&mut self, editor: &mut Editor, block: BlockId) -> Value {
        let mut undecided = self.explore(editor, block);
        loop {
            let before = undecided.len();
            undecided.retain(|&block| !self.drop_if_trivial(editor, block));
            if undecided.len() == before {
                break;
            }
        }
        let phis: Vec<_> =
            undecided.iter().map(|&block| editor.insert_phi(block, self.ty, self.name)).collect();
        self.on_entry
            .extend(undecided.iter().zip(&phis).map(|(&block, &phi)| (block, Source::Known(phi.into()))));
        for (&block, &phi) in undecided.iter().zip(&phis) {
            for predecessor in editor.func().predecessors(block).to_vec() {
                let source = self.at_end(predecessor);
                editor.push_pair(phi, known(source), predecessor);
            }
        }
        self.phis.extend(phis);
        known(self.resolve(block))
    }

    /// The blocks whose value on entry is needed and not known yet, predecessors mostly first.
    fn explore(&mut self, editor: &Editor, start: BlockId) -> Vec<BlockId> {
        let mut postorder = Vec::new();
        let mut stack = vec![(start, false)];
        while let Some((block, expanded)) = stack.pop() {
            if expanded {
                postorder.push(block);
            } else if let std::collections::hash_map::Entry::Vacant(entry) = self.on_entry.entry(block) {
                entry.insert(Source::EntryOf(block));
                stack.push((block, true));
                let undefined =
                    editor.func().predecessors(block).iter().filter(|b| !self.defined.contains_key(b));
                stack.extend(undefined.map(|&predecessor| (predecessor, false)));
            }
        }
        postorder
    }

    fn drop_if_trivial(&mut self, editor: &Editor, block: BlockId) -> bool {
        let mut only = None;
        for &predecessor in editor.func().predecessors(block) {
            let source = self.at_end(predecessor);
            if source != Source::EntryOf(block) && only.replace(source).is_some_and(|other| other != source) {
                return false;
            }
        }
        let poison = || Source::Known(editor.module.constants.poison(self.ty).into());
        self.on_entry.insert(block, only.unwrap_or_else(poison));
        true
    }

    fn at_end(&mut self, block: BlockId) -> Source {
        self.defined.get(&block).copied().map_or_else(|| self.resolve(block), Source::Known)
    }

    /// Follows dropped phis to a value or to a phi that still stands, and shortens the way.
    fn resolve(&mut self, block: BlockId) -> Source {
        let mut last = block;
        while let Source::EntryOf(next) = self.on_entry[&last]
            && next != last
        {
            last = next;
        }
        let source = self.on_entry[&last];
        let mut on_the_way = block;
        while on_the_way != last
            && let Some(Source::EntryOf(next)) = self.on_entry.insert(on_the_way, source)
        {
            on_the_way = next;
        }
        source
    }
}

fn known(source: Source) -> Value {
    match source {
        Source::Known(value) => value,
        Source::EntryOf(_) => unreachable!("every phi that still stands has been created"),
    }
}
