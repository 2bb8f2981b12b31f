//! What stands around a definition: its section, its linkage and its visibility.

use passlens_ir::{GlobalId, Linkage, Symbol, Visibility};

use super::Emitter;
use super::symbols::escaped;
use crate::error::{Result, refuse};

/// What the contents of a section need, besides being loaded.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Needs {
    writes: bool,
    runs: bool,
    per_thread: bool,
}

impl Needs {
    const READ: Self = Self { writes: false, runs: false, per_thread: false };
    const WRITE: Self = Self { writes: true, ..Self::READ };
    const RUN: Self = Self { runs: true, ..Self::READ };
    const THREAD: Self = Self { per_thread: true, ..Self::WRITE };

    fn and(self, other: Self) -> Self {
        Self {
            writes: self.writes | other.writes,
            runs: self.runs | other.runs,
            per_thread: self.per_thread | other.per_thread,
        }
    }

    fn flags(self) -> String {
        let letters = [(true, 'a'), (self.writes, 'w'), (self.runs, 'x'), (self.per_thread, 'T')];
        letters.into_iter().filter_map(|(is_set, letter)| is_set.then_some(letter)).collect()
    }
}

#[derive(Clone, Copy)]
struct Section {
    name: &'static str,
    needs: Needs,
    kind: &'static str,
}

impl Section {
    const TEXT: Self = Self::new(".text", Needs::RUN, "progbits");
    const DATA: Self = Self::new(".data", Needs::WRITE, "progbits");
    const ZEROS: Self = Self::new(".bss", Needs::WRITE, "nobits");
    const READ_ONLY: Self = Self::new(".rodata", Needs::READ, "progbits");
    /// The loader writes addresses into it, and protects it afterwards.
    const RELOCATED: Self = Self::new(".data.rel.ro", Needs::WRITE, "progbits");
    const THREAD_DATA: Self = Self::new(".tdata", Needs::THREAD, "progbits");
    const THREAD_ZEROS: Self = Self::new(".tbss", Needs::THREAD, "nobits");

    /// The names that mean something to the assembler, alone or followed by a dot.
    const SPECIAL: [Self; 10] = [
        Self::TEXT,
        Self::DATA,
        Self::ZEROS,
        Self::READ_ONLY,
        Self::THREAD_DATA,
        Self::THREAD_ZEROS,
        Self::new(".init_array", Needs::WRITE, "init_array"),
        Self::new(".fini_array", Needs::WRITE, "fini_array"),
        Self::new(".preinit_array", Needs::WRITE, "preinit_array"),
        Self::new(".note", Needs::READ, "note"),
    ];

    const fn new(name: &'static str, needs: Needs, kind: &'static str) -> Self {
        Self { name, needs, kind }
    }
}

impl Emitter<'_> {
    /// Where a definition goes unless it names a section.
    fn usual_section(&self, id: GlobalId) -> Section {
        let global = &self.module[id];
        let Some(variable) = global.as_variable() else { return Section::TEXT };
        let is_blank = variable.initializer.is_none_or(|contents| self.is_blank(contents));
        match (global.thread_local, variable.constant) {
            (Some(_), _) if is_blank => Section::THREAD_ZEROS,
            (Some(_), _) => Section::THREAD_DATA,
            (None, true) if variable.initializer.is_some_and(|it| self.holds_address(it)) => {
                Section::RELOCATED
            }
            (None, true) => Section::READ_ONLY,
            (None, false) if is_blank => Section::ZEROS,
            (None, false) => Section::DATA,
        }
    }

    /// A section has one set of flags, so a named one gets what any of its members needs.
    pub(super) fn survey_named_sections(&mut self) {
        for (id, global) in self.module.globals().filter(|(_, global)| !global.is_declaration()) {
            if let Some(section) = global.section {
                let own = self.usual_section(id).needs;
                let shared = self.named_sections.entry(section).or_default();
                *shared = shared.and(own);
            }
        }
    }

    /// Enters the usual section, or the one that the global names or that its comdat needs.
    pub(super) fn enter_section(&mut self, id: GlobalId) -> Result<()> {
        let (global, usual) = (&self.module[id], self.usual_section(id));
        let group = global.comdat.map(|comdat| self.group_name(comdat));
        let (name, needs, kind) = match (global.section, &group) {
            (Some(section), _) => self.named_section(section, usual.needs)?,
            (None, Some(group)) => (format!("\"{}.{group}\"", usual.name), usual.needs, usual.kind),
            (None, None) => (usual.name.to_owned(), usual.needs, usual.kind),
        };
        let flags = needs.flags();
        match group {
            None if matches!(&*name, ".text" | ".data" | ".bss") => self.directive(format_args!("{name}")),
            None => self.directive(format_args!(".section\t{name},\"{flags}\",@{kind}")),
            Some(group) => {
                let merging = if global.comdat.is_some_and(|name| self.unmerged_comdats.contains(&name)) {
                    ""
                } else {
                    ",comdat"
                };
                self.directive(format_args!(".section\t{name},\"{flags}G\",@{kind},{group}{merging}"));
            }
        }
        Ok(())
    }

    /// Its name in quotes, its flags and its type.
    fn named_section(&self, section: Symbol, own: Needs) -> Result<(String, Needs, &'static str)> {
        let name = self.section_name(section)?;
        let is_named = |special: &&Section| {
            name.strip_prefix(special.name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let special = Section::SPECIAL.iter().find(is_named);
        let needs = self.named_sections[&section].and(special.map_or(own, |special| special.needs));
        if needs.per_thread != own.per_thread {
            return refuse(format!("the section \"{name}\", which is both thread-local and not"));
        }
        // The assembler lets nothing change the flags of such a section. The linker puts the two together.
        let is_taken = special.is_some_and(|special| special.name == name && special.needs != needs);
        let suffix = if is_taken { ".named" } else { "" };
        Ok((format!("\"{name}{suffix}\""), needs, special.map_or("progbits", |special| special.kind)))
    }

    fn section_name(&self, section: Symbol) -> Result<String> {
        let name = &self.module.symbols[section];
        if name.is_empty() || name.iter().any(|byte| !matches!(byte, b' '..=b'~') || b"\"\\".contains(byte)) {
            return refuse(format!("the section name \"{}\"", name.escape_ascii()));
        }
        Ok(self.module.symbols.text(section).into_owned())
    }

    fn group_name(&self, comdat: Symbol) -> String {
        let name = &self.module.symbols[comdat];
        let is_identifier = name.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
        if is_identifier && name.first().is_some_and(|first| !first.is_ascii_digit()) {
            self.module.symbols.text(comdat).into_owned()
        } else {
            format!("escaped.{}", escaped(name))
        }
    }

    /// Says who may see the global.
    pub(super) fn bind(&mut self, id: GlobalId) {
        let (global, name) = (&self.module[id], self.symbols.of(id).name.clone());
        match global.linkage {
            Linkage::Private | Linkage::Internal | Linkage::Common | Linkage::AvailableExternally => {}
            Linkage::External if global.is_declaration() => {}
            Linkage::External | Linkage::Appending => self.directive(format_args!(".globl\t{name}")),
            _ => self.directive(format_args!(".weak\t{name}")),
        }
        match global.visibility {
            Visibility::Default => {}
            Visibility::Hidden => self.directive(format_args!(".hidden\t{name}")),
            Visibility::Protected => self.directive(format_args!(".protected\t{name}")),
        }
    }

    pub(super) fn open_definition(&mut self, id: GlobalId, kind: &str, align: u64) {
        self.bind(id);
        let name = self.symbols.of(id).name.clone();
        if align > 1 {
            self.directive(format_args!(".p2align\t{}", align.ilog2()));
        }
        self.directive(format_args!(".type\t{name},@{kind}"));
        self.text += &name;
        self.text += ":\n";
    }
}
