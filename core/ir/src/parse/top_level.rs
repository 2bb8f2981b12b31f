//! The rounds in which a module is read, and the small top-level entries.

use std::sync::Arc;

use cranelift_entity::EntitySet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::functions::Header;
use super::outline::{Outline, end_of_group};
use super::{Kind, Parsed, Parser, SourceMap, Span, fail, fault};
use crate::{
    Comdat, DataLayout, Global, GlobalId, GlobalKind, Name, Preamble, Symbol, TypeId, Variable, verify,
};

/// What the round over the top level leaves for the later ones.
#[derive(Default)]
pub(super) struct TopLevel {
    /// Where each entry that an earlier round has read ends, by its start.
    already_read: FxHashMap<u32, u32>,
    closing_braces: FxHashMap<u32, u32>,
    pub comdats: FxHashSet<Symbol>,
    /// The globals that the text defines or declares, in its order.
    names: Vec<(GlobalId, Span)>,
    /// The definitions that the module had under those names, if the text is read over one.
    displaced: Vec<(GlobalId, Global)>,
    functions: Vec<Header>,
    named_metadata: FxHashMap<Symbol, usize>,
}

impl Parser<'_> {
    pub(super) fn whole_module(&mut self) -> Parsed<SourceMap> {
        let mut top = self.definitions(Outline::scan(self.source))?;
        self.seek(0);
        while !self.at(Kind::End) {
            self.top_level_entry(&mut top)?;
        }
        let TopLevel { names, mut functions, displaced, .. } = top;
        for (id, earlier) in displaced {
            if self.module[id].is_declaration() {
                *self.module.global_mut(id) = earlier;
                functions.retain(|header| header.id != id);
            } else if self.module[id].as_function().is_none() {
                self.module.take_body(id);
            }
        }
        self.upgrade_declarations(&names)?;
        self.note_semantic_interposition();
        verify::verify_globals(&self.module).map_err(|error| {
            fault(
                names.iter().find(|(id, _)| *id == error.global).map_or(Span::default(), |it| it.1),
                error.message,
            )
        })?;
        self.bodies(&mut functions)?;
        let mut map = SourceMap::default();
        for header in functions.into_iter().filter(|_| self.is_for_editor) {
            if self.module.global_by_name(self.module[header.id].name) == Some(header.id) {
                map.insert(header.id, header.spans);
            }
        }
        self.mark_addressed_blocks()?;
        Ok(map)
    }

    fn note_semantic_interposition(&mut self) {
        let module = &mut self.module;
        let lists = module.preamble.named_metadata.iter();
        let flags = lists.filter(|(name, _)| module.symbols[*name] == *b"llvm.module.flags");
        if flags.flat_map(|(_, flags)| flags).any(|&flag| {
            module.md_string(flag, 1) == Some(b"SemanticInterposition")
                && module.md_int(flag, 2).is_some_and(|value| !value.is_zero())
        }) {
            for global in module.globals().map(|(global, _)| global).collect::<Vec<_>>() {
                module.global_mut(global).semantic_interposition = true;
            }
        }
    }

    /// Reads the name in the definition of a global.
    pub(super) fn defined_global(&mut self, top: &TopLevel) -> Parsed<GlobalId> {
        let span = self.expect(Kind::Global)?;
        let position = top.names.binary_search_by_key(&span.start, |(_, name)| name.start);
        position.map(|at| top.names[at].0).map_err(|_| fault(span, "expected `=` after the name of a global"))
    }

    pub(super) fn preamble(&mut self) -> &mut Preamble {
        Arc::make_mut(&mut self.module.preamble)
    }

    /// Reads all that a global or a function header can refer to.
    fn definitions(&mut self, outline: Outline) -> Parsed<TopLevel> {
        let mut top = TopLevel { closing_braces: outline.closing_braces, ..TopLevel::default() };
        self.targets(&outline.targets, &mut top)?;
        let (mut next_number, mut named) = (0, EntitySet::new());
        for span in outline.globals {
            let name = self.given_name(&self.text(span)[1..], span)?.unwrap_or(Name::Number(next_number));
            if let Name::Number(number) = name {
                next_number = next_number.max(number + 1);
            }
            let placeholder = Global::new(name, TypeId::I8, GlobalKind::Variable(Variable::default()));
            let id = match self.module.global_by_name(name) {
                Some(id) if named.contains(id) => return self.redefined(span),
                Some(id) => {
                    let earlier = std::mem::replace(self.module.global_mut(id), placeholder);
                    top.displaced.extend((!earlier.is_declaration()).then_some((id, earlier)));
                    id
                }
                None => self.module.add_global(placeholder),
            };
            named.insert(id);
            top.names.push((id, span));
        }
        for span in outline.comdats {
            if !top.comdats.insert(self.symbol_in(span)) {
                return self.redefined(span);
            }
        }
        if !top.comdats.is_empty() {
            self.preamble().comdats.retain(|earlier| !top.comdats.contains(&earlier.name));
        }
        top.comdats.extend(self.module.preamble.comdats.iter().map(|earlier| earlier.name));
        let lists = self.module.preamble.named_metadata.iter();
        top.named_metadata.extend(lists.enumerate().map(|(position, (name, _))| (*name, position)));
        self.declare_types(&outline.types)?;
        self.read_ahead(&outline.types, &mut top, Self::type_definition)?;
        self.resolve_types()?;
        self.read_ahead(&outline.attribute_groups, &mut top, Self::attribute_group)?;
        self.declare_nodes(&outline.nodes)?;
        self.read_ahead(&outline.nodes, &mut top, Self::node_definition)?;
        self.unique_nodes();
        Ok(top)
    }

    /// Reads each `name = ...` with `definition`, which starts after the `=`.
    fn read_ahead(
        &mut self,
        names: &[Span],
        top: &mut TopLevel,
        definition: fn(&mut Self, Span) -> Parsed<()>,
    ) -> Parsed<()> {
        top.already_read.reserve(names.len());
        for &name in names {
            self.seek(name.end);
            self.expect(Kind::Equals)?;
            definition(self, name)?;
            top.already_read.insert(name.start, self.previous_end);
        }
        Ok(())
    }

    pub(super) fn redefined<T>(&self, name: Span) -> Parsed<T> {
        fail(name, format!("{} is defined twice", self.quote(name)))
    }

    fn targets(&mut self, starts: &[u32], top: &mut TopLevel) -> Parsed<()> {
        let (mut triple_span, mut layout_span) = Default::default();
        let earlier = self.module.preamble.data_layout;
        for &start in starts {
            self.seek(start);
            self.advance();
            let is_triple = self.word() == b"triple";
            self.advance();
            self.expect(Kind::Equals)?;
            let (span, text) = (self.token.span, self.string()?);
            let text = Some(text).filter(|&text| !self.module.symbols[text].is_empty());
            if is_triple {
                (self.preamble().triple, triple_span) = (text, span);
            } else {
                (self.preamble().data_layout, layout_span) = (text, span);
            }
            top.already_read.insert(start, self.previous_end);
        }
        let (module, types) = (&self.module, self.module.types.clone());
        let layout = match module.preamble.data_layout {
            // Text that is read over a module shares its layout, and the sizes that it has worked out.
            Some(stated) if Some(stated) == earlier => return Ok(()),
            Some(stated) => DataLayout::parse(types, &module.symbols.text(stated)).map_err(|part| {
                fault(layout_span, format!("`{part}` is not a valid part of a data layout"))
            })?,
            None => {
                let triple = module.preamble.triple.map_or(self.assumed_triple.into(), |_| module.triple());
                let message = "the data layout of this target is not known; add a `target datalayout` line";
                DataLayout::of_triple(types, &triple).ok_or_else(|| fault(triple_span, message))?
            }
        };
        self.module.layout = Arc::new(layout);
        Ok(())
    }

    fn top_level_entry(&mut self, top: &mut TopLevel) -> Parsed<()> {
        if self.word() == b"attributes" && self.peek().kind == Kind::AttributeGroup {
            self.advance();
        }
        if let Some(&end) = top.already_read.get(&self.start()) {
            self.seek(end);
            return Ok(());
        }
        match (self.token.kind, self.word()) {
            (Kind::Global, _) => self.global_definition(top),
            (Kind::Comdat, _) => self.comdat_definition(),
            (Kind::MetadataName, _) => self.named_metadata(top),
            (Kind::Summary, _) => self.skip_summary_entry(),
            (_, b"define" | b"declare") => self.function_entry(top),
            (_, b"uselistorder" | b"uselistorder_bb") => self.skip_use_list_order(),
            (_, b"source_filename") => {
                self.advance();
                self.expect(Kind::Equals)?;
                self.preamble().source_filename = Some(self.string()?);
                Ok(())
            }
            (_, b"module") => {
                self.advance();
                self.expect_word("asm")?;
                let line = self.string()?;
                self.preamble().assembly.push(line);
                Ok(())
            }
            _ => Err(self.expected("`define`, `declare`, a global, a type, attributes or metadata")),
        }
    }

    fn function_entry(&mut self, top: &mut TopLevel) -> Parsed<()> {
        let mut header = self.function_header(top)?;
        if let Some(start) = header.body_start {
            let Some(&end) = top.closing_braces.get(&start) else {
                // Reading the body finds the very place where something is missing.
                self.check_unclosed_body(&mut header)?;
                return fail(header.spans.header, "the brackets before this function are not balanced");
            };
            self.seek(end);
        }
        header.spans.whole.end = self.previous_end;
        top.functions.push(header);
        Ok(())
    }

    fn comdat_definition(&mut self) -> Parsed<()> {
        let span = self.advance().span;
        self.expect(Kind::Equals)?;
        self.expect_word("comdat")?;
        let selection = self.eat_one_of(&["any", "exactmatch", "largest", "nodeduplicate", "samesize"]);
        let renamed = || self.eat_word("noduplicates").then(|| self.module.symbols.intern("nodeduplicate"));
        let selection =
            selection.or_else(renamed).ok_or_else(|| self.expected("a selection kind such as `any`"))?;
        let name = self.symbol_in(span);
        self.preamble().comdats.push(Comdat { name, selection });
        Ok(())
    }

    fn named_metadata(&mut self, top: &mut TopLevel) -> Parsed<()> {
        let span = self.advance().span;
        let name = self.symbol_in(span);
        for kind in [Kind::Equals, Kind::Bang, Kind::OpenBrace] {
            self.expect(kind)?;
        }
        let mut nodes = self.list_of(Kind::CloseBrace, Self::node)?;
        let is_over_a_module = !self.inherited.nodes.is_empty();
        let lists = &mut self.preamble().named_metadata;
        let position = *top.named_metadata.entry(name).or_insert_with(|| {
            lists.push((name, Vec::new()));
            lists.len() - 1
        });
        let listed: FxHashSet<_> = lists[position].1.iter().copied().filter(|_| is_over_a_module).collect();
        nodes.retain(|node| !listed.contains(node));
        lists[position].1.extend(nodes);
        Ok(())
    }

    /// A ThinLTO summary describes the module as it was, so it cannot outlive a pass.
    fn skip_summary_entry(&mut self) -> Parsed<()> {
        self.advance();
        self.expect(Kind::Equals)?;
        self.expect(Kind::Label)?;
        if self.eat(Kind::Int) { Ok(()) } else { self.skip_group(Kind::OpenParen) }
    }

    /// The order of a use list has no meaning; it only makes LLVM's own runs repeatable.
    pub(super) fn skip_use_list_order(&mut self) -> Parsed<()> {
        while !self.at(Kind::End) && (self.advance().kind != Kind::Comma || !self.at(Kind::OpenBrace)) {}
        self.skip_group(Kind::OpenBrace)
    }

    fn skip_group(&mut self, open: Kind) -> Parsed<()> {
        let span = self.expect(open)?;
        self.seek(end_of_group(self.source, span.start).ok_or_else(|| fault(span, "this is never closed"))?);
        Ok(())
    }
}
