//! Global variables, aliases and ifuncs, and the properties that they share with functions.

use super::top_level::TopLevel;
use super::{Kind, Parsed, Parser, fail, fault};
use crate::{
    AttrList, ConstId, Global, GlobalKind, Linkage, Name, ThreadLocal, TypeId, Variable, Visibility,
};

const SANITIZER_KEYWORDS: &[&str] =
    &["no_sanitize_address", "no_sanitize_hwaddress", "sanitize_memtag", "sanitize_address_dyninit"];

impl Parser<'_> {
    pub(super) fn global_definition(&mut self, top: &TopLevel) -> Parsed<()> {
        let id = self.defined_global(top)?;
        self.expect(Kind::Equals)?;
        let mut global = self.module[id].clone();
        let has_initializer = !matches!(self.word(), b"external" | b"extern_weak");
        self.linkage_and_visibility(&mut global);
        global.thread_local = self.thread_local()?;
        global.unnamed_addr = self.eat_keyword();
        if matches!(self.word(), b"alias" | b"ifunc") {
            self.alias_or_ifunc(&mut global)?;
        } else {
            self.variable(&mut global, has_initializer)?;
        }
        self.global_properties(&mut global, top)?;
        *self.module.global_mut(id) = global;
        Ok(())
    }

    pub(super) fn linkage_and_visibility(&mut self, global: &mut Global) {
        global.linkage = self.eat_keyword().unwrap_or(Linkage::External);
        global.dso_local = self.eat_listed(&[("dso_local", true), ("dso_preemptable", false)]) == Some(true);
        global.visibility = self.eat_keyword().unwrap_or(Visibility::Default);
        global.dll_storage = self.eat_one_of(&["dllimport", "dllexport"]);
    }

    fn thread_local(&mut self) -> Parsed<Option<ThreadLocal>> {
        if !self.eat_word("thread_local") {
            return Ok(None);
        }
        if !self.at(Kind::OpenParen) {
            return Ok(Some(ThreadLocal::GeneralDynamic));
        }
        self.parenthesized(|parser| parser.keyword("`localdynamic`, `initialexec` or `localexec`")).map(Some)
    }

    fn variable(&mut self, global: &mut Global, has_initializer: bool) -> Parsed<()> {
        global.address_space = self.address_space()?.unwrap_or(0);
        let externally_initialized = self.eat_word("externally_initialized");
        let constant = self.eat_listed(&[("global", false), ("constant", true)]);
        let constant = constant.ok_or_else(|| self.expected("`global`, `constant`, `alias` or `ifunc`"))?;
        global.value_type = self.value_type()?;
        let initializer =
            has_initializer.then(|| self.static_constant(Some(global.value_type))).transpose()?;
        let variable = Variable { constant, externally_initialized, initializer, ..Variable::default() };
        global.kind = GlobalKind::Variable(variable);
        Ok(())
    }

    fn alias_or_ifunc(&mut self, global: &mut Global) -> Parsed<()> {
        let is_alias = self.word() == b"alias";
        self.advance();
        let first_type = self.any_type()?;
        let target = match self.pointee.filter(|_| !self.at(Kind::Comma)) {
            // LLVM 3.7 gave only the type of the pointer.
            Some(pointee) => {
                global.value_type = pointee;
                self.static_constant(Some(first_type))?
            }
            None => {
                global.value_type = first_type;
                self.comma()?;
                self.alias_target()?
            }
        };
        global.address_space = self.module.types.address_space(self.module.constants[target].ty).unwrap_or(0);
        global.kind = if is_alias {
            GlobalKind::Alias { aliasee: target }
        } else {
            GlobalKind::IFunc { resolver: target }
        };
        Ok(())
    }

    /// An expression stands here without a type in front.
    fn alias_target(&mut self) -> Parsed<ConstId> {
        if !matches!(self.word(), b"bitcast" | b"getelementptr" | b"addrspacecast" | b"inttoptr") {
            return self.static_constant(None);
        }
        let start = self.start();
        let target = self.constant_expression(TypeId::PTR)?;
        self.check_static(target, start)
    }

    fn global_properties(&mut self, global: &mut Global, top: &TopLevel) -> Parsed<()> {
        let mut attachments = Vec::new();
        while self.eat(Kind::Comma) {
            if self.at(Kind::MetadataName) {
                attachments.push(self.attachment()?);
            } else if !self.placement(global, top)? && !self.variable_property(&mut global.kind)? {
                return Err(self.expected("a property such as `align` or `section`"));
            }
        }
        global.metadata = self.module.metadata.attach(&attachments);
        let function = self.function_attributes()?;
        if !function.is_empty() {
            global.attrs = self.module.intern_attrs(AttrList { function, ..AttrList::default() });
        }
        Ok(())
    }

    fn variable_property(&mut self, kind: &mut GlobalKind) -> Parsed<bool> {
        let GlobalKind::Variable(variable) = kind else { return Ok(false) };
        if let Some(model) = self.string_after("code_model")? {
            variable.code_model = Some(model);
            return Ok(true);
        }
        let keyword = self.eat_one_of(SANITIZER_KEYWORDS);
        variable.sanitizer_keywords.extend(keyword);
        Ok(keyword.is_some())
    }

    /// Reads a section, a partition, a comdat or an alignment, if one is next.
    pub(super) fn placement(&mut self, global: &mut Global, top: &TopLevel) -> Parsed<bool> {
        if let Some(section) = self.string_after("section")? {
            global.section = Some(section);
        } else if let Some(partition) = self.string_after("partition")? {
            global.partition = Some(partition);
        } else if self.eat_word("align") {
            global.align = self.alignment()?;
        } else if self.word() == b"comdat" {
            let mut span = self.advance().span;
            let name = if self.at(Kind::OpenParen) {
                span = self.parenthesized(|parser| parser.expect(Kind::Comdat))?;
                self.symbol_in(span)
            } else if let Name::Text(own) = global.name {
                own
            } else {
                return fail(span, "the comdat of a numbered global needs a name");
            };
            let missing =
                || fault(span, format!("the comdat `${}` is not defined", self.module.symbols.text(name)));
            global.comdat = Some(*top.comdats.get(&name).ok_or_else(missing)?);
        } else {
            return Ok(false);
        }
        Ok(true)
    }
}
