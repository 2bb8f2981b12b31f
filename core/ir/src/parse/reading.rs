//! A module together with what its text defined, so that more text can be read in the same terms.

use std::sync::Arc;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::{FunctionSpans, ParseError, Parser, SourceMap, Span, check_size};
use crate::{AttrSet, BlockId, GlobalId, MdId, Module, Name, TypeId, sort_by_key};

/// What `%type`, `#0` and `!0` stand for in a text.
#[derive(Default)]
pub(super) struct Definitions {
    pub types: FxHashMap<Name, TypeId>,
    pub attribute_groups: FxHashMap<u32, AttrSet>,
    pub nodes: FxHashMap<u32, MdId>,
}

/// For an editor. Unnamed values keep the numbers that they have in the text, whatever passes do later.
#[derive(Clone, Default)]
pub struct Reading {
    pub module: Module,
    spans: SourceMap,
    definitions: Arc<Definitions>,
}

impl Reading {
    pub fn new(source: &[u8]) -> Result<Self, ParseError> {
        let mut parser = Parser::new(source, Module::default());
        let spans = parser.read_for_editor()?;
        let definitions = Definitions {
            types: parser.named_types.resolved(),
            attribute_groups: parser.attribute_groups,
            nodes: parser.nodes.by_number,
        };
        Ok(Reading { module: parser.module, spans, definitions: definitions.into() })
    }

    /// For a module whose text is not at hand. What is read over it must define its own types and metadata.
    pub fn of(module: Module) -> Self {
        Reading { module, spans: SourceMap::default(), definitions: Arc::default() }
    }

    /// `None` for an intrinsic that the text does not declare in its present form.
    pub fn spans(&self, function: GlobalId) -> Option<&FunctionSpans> {
        self.spans.get(&function)
    }

    /// The function that is defined or declared around a byte of the text.
    pub fn function_at(&self, offset: usize) -> Option<GlobalId> {
        let holds_it = |span: Span| (span.start as usize) < offset && offset <= span.end as usize;
        self.spans.iter().find(|(_, spans)| holds_it(spans.whole)).map(|(&function, _)| function)
    }

    /// Reads `source` into a copy of `base`, which is this module or what passes have made of it.
    ///
    /// What `source` defines takes the place of what has that name, and keeps its id. What it only uses
    /// or declares is as in `base`, so it may be one function alone.
    pub fn read_over(&self, base: &Module, source: &[u8]) -> Result<Module, ParseError> {
        self.read_part(base, source).map(|(module, _)| module)
    }

    /// As [`Self::read_over`] on this reading's module, for a series of texts. Later ones inherit the
    /// types of all before them, but no attribute groups or metadata.
    pub fn followed_by(&self, source: &[u8]) -> Result<Self, ParseError> {
        let mut parser = Parser::new(source, self.module.clone());
        parser.inherited = self.definitions.clone();
        parser.read_for_editor()?;
        let (new_types, old) = (parser.named_types.resolved(), &self.definitions);
        let definitions = if new_types.is_empty() && old.nodes.is_empty() && old.attribute_groups.is_empty() {
            old.clone()
        } else {
            let types = old.types.clone().into_iter().chain(new_types).collect();
            Definitions { types, ..Definitions::default() }.into()
        };
        Ok(Reading { module: parser.module, spans: SourceMap::default(), definitions })
    }

    fn read_part(&self, base: &Module, source: &[u8]) -> Result<(Module, SourceMap), ParseError> {
        let mut parser = Parser::new(source, base.clone());
        parser.inherited = self.definitions.clone();
        let spans = parser.read_for_editor()?;
        Ok((parser.module, spans))
    }

    /// If `new` differs from this reading's text, `old`, within one function: that function, and the
    /// reading of `new`. Nothing else is read again. For any other change, or an error, use [`Self::new`].
    pub fn after_edit(&self, old: &[u8], new: &[u8]) -> Option<(GlobalId, Self)> {
        check_size(new).ok()?;
        let head = old.iter().zip(new).take_while(|(one, other)| one == other).count();
        let from_the_end = old[head..].iter().rev().zip(new[head..].iter().rev());
        let end = old.len() - from_the_end.take_while(|(one, other)| one == other).count();
        let function = self.function_at(head)?;
        let whole = Some(self.spans[&function].whole).filter(|whole| end <= whole.end as usize)?;
        // Other functions may hold the address of a block.
        if self.module.body(function).is_some_and(|func| func.blocks().any(|block| func[block].address_taken))
        {
            return None;
        }
        let growth = (new.len() as u32).wrapping_sub(old.len() as u32);
        let part = &new[Span { end: whole.end.wrapping_add(growth), ..whole }.range()];

        let (module, mut spans) = self.read_part(&self.module, part).ok()?;
        let mut edited = spans.remove(&function).filter(|it| it.whole.range() == (0..part.len()))?;
        let (before, after) = (&self.module[function], &module[function]);
        // The rest of the text was checked against these, and a declaration never replaces a definition.
        let is_alike = (before.value_type, before.address_space, before.linkage, before.comdat)
            == (after.value_type, after.address_space, after.linkage, after.comdat)
            && before.is_declaration() != part.starts_with(b"define")
            && module.globals().count() == self.module.globals().count();
        is_alike.then(|| {
            let mut spans = self.spans.clone();
            spans.values_mut().filter(|it| it.whole.start > whole.start).for_each(|it| it.shift(growth));
            edited.shift(whole.start);
            spans.insert(function, edited);
            (function, Reading { module, spans, definitions: self.definitions.clone() })
        })
    }
}

impl Parser<'_> {
    fn read_for_editor(&mut self) -> Result<SourceMap, ParseError> {
        self.is_for_editor = true;
        self.read()
    }

    /// Constants elsewhere may name blocks of a body that is about to be replaced, so they keep their ids.
    pub(super) fn keep_addressed_blocks(&mut self, function: GlobalId, header: Span) -> super::Parsed<()> {
        let Some(old) = self.module.body(function).cloned() else { return Ok(()) };
        let mut labels: Vec<_> =
            crate::print::block_names(&old).filter(|it| old[it.1].address_taken).collect();
        sort_by_key(&mut labels, |(_, block)| *block);
        if labels.iter().enumerate().any(|(index, (_, block))| *block != BlockId::new(index)) {
            return super::fail(
                header,
                "a later global holds the address of one of its blocks; define that first",
            );
        }
        self.module.take_body(function);
        labels.into_iter().for_each(|(name, _)| _ = self.promise_block(function, name, header));
        Ok(())
    }
}
