//! A whole module, section by section, and the numbers that tie the sections together.

use std::io;
use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::metadata::is_written_in_place;
use super::names::LocalNames;
use super::writer::Writer;
use crate::{Attr, AttrSet, Global, GlobalId, GlobalKind, MdId, Module, Name, Type, sort_by_key};

/// Called between entries with the text so far, which it may write out and clear.
type Flush<'a> = &'a mut dyn FnMut(&mut Vec<u8>) -> io::Result<()>;

/// Attribute groups and metadata nodes are numbered as they are first mentioned.
#[derive(Default)]
pub(super) struct Numbering<'m> {
    pub unnamed_globals: SecondaryMap<GlobalId, u32>,
    groups: Vec<&'m AttrSet>,
    group_numbers: FxHashMap<&'m AttrSet, usize>,
    nodes: Vec<MdId>,
    node_numbers: SecondaryMap<MdId, Option<u32>>,
}

impl<'m> Numbering<'m> {
    /// Takes what LLVM numbers before it prints anything.
    fn new(module: &'m Module, globals: &[(GlobalId, &'m Global)]) -> Self {
        let mut numbering = Self::default();
        let unnamed = globals.iter().filter(|(_, global)| matches!(global.name, Name::Number(_)));
        for (number, (id, _)) in (0..).zip(unnamed) {
            numbering.unnamed_globals[*id] = number;
        }
        for set in globals.iter().map(|(_, global)| &module[global.attrs].function) {
            if !set.is_empty() {
                numbering.attribute_group(set);
            }
        }
        let variables = globals.iter().filter(|(_, global)| global.as_function().is_none());
        let attached =
            variables.flat_map(|(_, global)| &module.metadata[global.metadata]).map(|(_, node)| node);
        for &node in attached.chain(module.preamble.named_metadata.iter().flat_map(|(_, nodes)| nodes)) {
            numbering.number_nodes_from(module, node);
        }
        numbering
    }

    pub(super) fn attribute_group(&mut self, set: &'m AttrSet) -> usize {
        *self.group_numbers.entry(set).or_insert_with(|| {
            self.groups.push(set);
            self.groups.len() - 1
        })
    }

    pub(super) fn known_node(&self, node: MdId) -> Option<u32> {
        self.node_numbers[node]
    }

    /// Numbers `root` and all that it reaches, in preorder, and gives the number of the first.
    pub(super) fn number_nodes_from(&mut self, module: &Module, root: MdId) -> u32 {
        let first = self.nodes.len() as u32;
        let mut stack = smallvec::SmallVec::<[MdId; 16]>::from_elem(root, 1);
        while let Some(node) = stack.pop() {
            if self.node_numbers[node].is_none() && !is_written_in_place(module, &module.metadata[node]) {
                self.node_numbers[node] = Some(self.nodes.len() as u32);
                self.nodes.push(node);
                stack.extend(module.metadata[node].children().rev());
            }
        }
        first
    }
}

fn section_of(global: &Global) -> u8 {
    match global.kind {
        GlobalKind::Variable(_) => 0,
        GlobalKind::Alias { .. } => 1,
        GlobalKind::IFunc { .. } => 2,
        GlobalKind::Function(_) => 3,
    }
}

impl<'m> Writer<'m> {
    pub(super) fn whole_module(&mut self, flush: Flush) -> io::Result<()> {
        let module = self.module;
        let mut globals: Vec<_> = module.globals().collect();
        sort_by_key(&mut globals, |(_, global)| section_of(global));
        self.numbering = Some(Box::new(Numbering::new(module, &globals)));
        self.preamble();
        let mut last_section = None;
        for (id, global) in globals {
            let starts_section = last_section.replace(section_of(global)) != last_section;
            self.blank_line_if(starts_section || global.as_function().is_some());
            self.global_entry(id, global);
            flush(&mut self.out)?;
        }
        self.attribute_groups();
        self.metadata_section(flush)
    }

    fn blank_line_if(&mut self, condition: bool) {
        self.put_if(condition, "\n");
    }

    fn preamble(&mut self) {
        let preamble = &self.module.preamble;
        for (prefix, text) in [
            ("source_filename = ", preamble.source_filename),
            ("target datalayout = ", preamble.data_layout),
            ("target triple = ", preamble.triple),
        ] {
            self.string_after(prefix, text);
            self.put_if(text.is_some(), "\n");
        }
        self.section(&preamble.assembly, |writer, &line| writer.string_after("module asm ", Some(line)));
        self.section(&preamble.named_types, |writer, &ty| {
            writer.ty(ty);
            writer.put(" = type ");
            match &writer.module.types[ty] {
                Type::Struct(structure) => writer.struct_body(structure.packed, &structure.fields, Self::ty),
                _ => writer.put("opaque"),
            }
        });
        self.section(&preamble.comdats, |writer, comdat| {
            writer.name("$", Name::Text(comdat.name));
            writer.put(" = comdat ");
            writer.verbatim(comdat.selection);
        });
    }

    fn section<T>(&mut self, entries: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        for (position, entry) in entries.into_iter().enumerate() {
            self.blank_line_if(position == 0);
            write(self, entry);
            self.put("\n");
        }
    }

    fn global_entry(&mut self, id: GlobalId, global: &'m Global) {
        let attrs = &self.module[global.attrs].function;
        let has_keywords = attrs.flags().next().is_some()
            || attrs.valued().iter().any(|attr| !matches!(attr, Attr::String { .. }));
        if has_keywords && global.as_function().is_some() {
            self.put("; Function Attrs:");
            self.brief = true;
            self.attrs(attrs);
            self.brief = false;
            self.put("\n");
        }
        if let Some(func) = self.module.body(id) {
            self.locals = Some((func, Rc::new(LocalNames::new(self.module, func))));
            self.definition(func, &mut |_| None);
            self.locals = None;
        } else {
            self.global(id);
            self.put("\n");
        }
    }

    fn attribute_groups(&mut self) {
        let groups = self.numbering.as_mut().map(|numbering| std::mem::take(&mut numbering.groups));
        self.section(groups.into_iter().flatten().enumerate(), |writer, (number, set)| {
            writer.put("attributes #");
            writer.number(number);
            writer.put(" = {");
            writer.attrs_in(set, true);
            writer.put(" }");
        });
    }

    fn metadata_section(&mut self, flush: Flush) -> io::Result<()> {
        self.section(&self.module.preamble.named_metadata, |writer, (name, nodes)| {
            writer.metadata_name(&writer.module.symbols[*name]);
            writer.put(" = !{");
            writer.list(nodes.iter().copied(), Self::node);
            writer.put("}");
        });
        let nodes = self.numbering.as_mut().map(|numbering| std::mem::take(&mut numbering.nodes));
        for (position, node) in nodes.into_iter().flatten().enumerate() {
            self.blank_line_if(position == 0);
            self.node_definition(node);
            self.put("\n");
            flush(&mut self.out)?;
        }
        Ok(())
    }
}
