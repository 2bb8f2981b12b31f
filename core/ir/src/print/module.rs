//! A whole module, section by section.

use std::io;
use std::rc::Rc;

use cranelift_entity::SecondaryMap;

use super::names::LocalNames;
use super::numbering::{Numbering, Part};
use super::writer::Writer;
use crate::{Attr, AttrSet, Global, GlobalId, GlobalKind, Module, Name, Threads, Type, sort_by_key};

/// Called between parts with the text so far, which it may write out and clear.
type Flush<'a> = &'a mut dyn FnMut(&mut Vec<u8>) -> io::Result<()>;

const GLOBALS_IN_A_PART: usize = 8;
const NODES_IN_A_PART: usize = 512;

/// Gives the text that `flush` has left.
pub(super) fn whole_module(module: &Module, threads: Threads, flush: Flush) -> io::Result<Vec<u8>> {
    let mut globals: Vec<_> = module.globals().collect();
    sort_by_key(&mut globals, |(_, global)| section_of(global));
    let mut unnamed_globals = SecondaryMap::new();
    let unnamed = globals.iter().filter(|(_, global)| matches!(global.name, Name::Number(_)));
    (0..).zip(unnamed).for_each(|(number, (id, _))| unnamed_globals[*id] = number);
    let numbering = Numbering::new(module, &globals);
    let mut file =
        File { module, unnamed_globals: &unnamed_globals, numbering, threads, out: Vec::new(), flush };

    file.add_one(&Writer::preamble)?;
    file.add(globals.len(), GLOBALS_IN_A_PART, &|writer, position| {
        let (id, global) = globals[position];
        let starts_section = position == 0 || section_of(globals[position - 1].1) != section_of(global);
        writer.blank_line_if(starts_section || global.as_function().is_some());
        writer.global_entry(id, global);
    })?;
    let groups = std::mem::take(&mut file.numbering.groups);
    file.add_one(&|writer| writer.attribute_groups(&groups))?;
    file.add_one(&Writer::named_metadata)?;
    let nodes = std::mem::take(&mut file.numbering.nodes);
    file.add(nodes.len(), NODES_IN_A_PART, &|writer, position| {
        writer.blank_line_if(position == 0);
        writer.node_definition(nodes[position]);
        writer.put("\n");
    })?;
    Ok(file.out)
}

struct File<'m, 'f> {
    module: &'m Module,
    unnamed_globals: &'m SecondaryMap<GlobalId, u32>,
    numbering: Numbering<'m>,
    threads: Threads,
    out: Vec<u8>,
    flush: Flush<'f>,
}

impl<'m> File<'m, '_> {
    fn add_one(&mut self, write: &(dyn Fn(&mut Writer<'m>) + Sync)) -> io::Result<()> {
        self.add(1, 1, &|writer, _| write(writer))
    }

    /// `write` is given the position of each of `count` entries.
    fn add(
        &mut self,
        count: usize,
        in_a_part: usize,
        write: &(dyn Fn(&mut Writer<'m>, usize) + Sync),
    ) -> io::Result<()> {
        let (module, unnamed_globals) = (self.module, Some(self.unnamed_globals));
        let threads = if count > in_a_part { self.threads } else { Threads::One };
        threads.in_order(
            (0..count).step_by(in_a_part),
            || Writer { unnamed_globals, ..Writer::new(module) },
            |writer, first| {
                writer.out.clear();
                writer.gaps.clear();
                (first..count.min(first + in_a_part)).for_each(|position| write(writer, position));
                Part { text: writer.out.clone(), gaps: writer.gaps.clone() }
            },
            |part| {
                self.numbering.fill(part, &mut self.out);
                (self.flush)(&mut self.out)
            },
        )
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

    fn attribute_groups(&mut self, groups: &[&AttrSet]) {
        self.section(groups.iter().enumerate(), |writer, (number, set)| {
            writer.put("attributes #");
            writer.number(number);
            writer.put(" = {");
            writer.attrs_in(set, true);
            writer.put(" }");
        });
    }

    fn named_metadata(&mut self) {
        self.section(&self.module.preamble.named_metadata, |writer, (name, nodes)| {
            writer.metadata_name(&writer.module.symbols[*name]);
            writer.put(" = !{");
            writer.list(nodes.iter().copied(), Self::node);
            writer.put("}");
        });
    }
}
