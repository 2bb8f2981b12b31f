//! What stands around a definition: its section, its linkage and its visibility.

use passlens_ir::{GlobalId, Linkage, Symbol, Visibility};

use super::Emitter;
use super::symbols::escaped;
use crate::error::{Result, refuse};

#[derive(Clone, Copy)]
pub struct Section {
    name: &'static str,
    flags: &'static str,
    kind: &'static str,
}

impl Section {
    pub const TEXT: Self = Self { name: ".text", flags: "ax", kind: "progbits" };
    pub const DATA: Self = Self { name: ".data", flags: "aw", kind: "progbits" };
    pub const ZEROS: Self = Self { name: ".bss", flags: "aw", kind: "nobits" };
    pub const READ_ONLY: Self = Self { name: ".rodata", flags: "a", kind: "progbits" };
    /// The loader writes addresses into it, and protects it afterwards.
    pub const RELOCATED: Self = Self { name: ".data.rel.ro", flags: "aw", kind: "progbits" };
    pub const THREAD_DATA: Self = Self { name: ".tdata", flags: "awT", kind: "progbits" };
    pub const THREAD_ZEROS: Self = Self { name: ".tbss", flags: "awT", kind: "nobits" };
}

impl Emitter<'_> {
    /// Enters `usual`, or the section that the global names or that its comdat needs.
    pub(super) fn enter_section(&mut self, id: GlobalId, usual: Section) -> Result<()> {
        let Section { name, flags, kind } = usual;
        let global = &self.module[id];
        let stated = global.section.map(|section| self.section_name(section)).transpose()?;
        match (stated, global.comdat.map(|comdat| self.group_name(comdat))) {
            (None, None) if matches!(name, ".text" | ".data" | ".bss") => {
                self.directive(format_args!("{name}"))
            }
            (None, None) => self.directive(format_args!(".section\t{name},\"{flags}\",@{kind}")),
            // The assembler knows the type of a special section, such as `.init_array`, by its name.
            (Some(stated), None) => self.directive(format_args!(".section\t\"{stated}\",\"{flags}\"")),
            (stated, Some(group)) => {
                let name = stated.unwrap_or_else(|| format!("{name}.{group}"));
                self.directive(format_args!(".section\t\"{name}\",\"{flags}G\",@{kind},{group},comdat"));
            }
        }
        Ok(())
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
