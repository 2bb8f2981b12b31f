//! The line of a global variable, an alias, an ifunc or a function's header.

use cranelift_entity::EntityRef;

use super::writer::Writer;
use crate::*;

impl<'m> Writer<'m> {
    pub(super) fn global(&mut self, id: GlobalId) {
        let global = &self.module[id];
        let (keyword, target) = match &global.kind {
            GlobalKind::Function(header) => return self.function_header(id, global, header),
            GlobalKind::Variable(variable) => return self.variable(id, global, variable),
            GlobalKind::Alias { aliasee } => (" alias ", *aliasee),
            GlobalKind::IFunc { resolver } => (" ifunc ", *resolver),
        };
        self.name_and_prefix(id, global);
        self.put(keyword);
        self.ty(global.value_type);
        self.put(", ");
        match &self.module.constants[target].kind {
            ConstKind::Expr(_) => self.constant(target),
            _ => self.typed_constant(target),
        }
        self.string_after(", partition ", global.partition);
        self.attachments(global.metadata, ", ");
    }

    fn linkage_and_visibility(&mut self, global: &Global) {
        if global.linkage != Linkage::External {
            self.word(global.linkage);
        }
        let is_hidden = global.visibility != Visibility::Default;
        let implied = global.linkage.is_local() || is_hidden && global.linkage != Linkage::ExternWeak;
        self.put_if(global.dso_local && !implied, " dso_local");
        if is_hidden {
            self.word(global.visibility);
        }
        if let Some(storage) = global.dll_storage {
            self.put(" ");
            self.verbatim(storage);
        }
    }

    fn name_and_prefix(&mut self, id: GlobalId, global: &Global) {
        self.global_name(id);
        self.put(" =");
        self.put_if(global.is_declaration() && global.linkage == Linkage::External, " external");
        self.linkage_and_visibility(global);
        self.put_if(global.thread_local.is_some(), " thread_local");
        if let Some(model) = global.thread_local.filter(|&model| model != ThreadLocal::GeneralDynamic) {
            self.put("(");
            self.put(model.into());
            self.put(")");
        }
        global.unnamed_addr.inspect(|&kind| self.word(kind));
    }

    fn variable(&mut self, id: GlobalId, global: &Global, variable: &Variable) {
        self.name_and_prefix(id, global);
        if global.address_space != 0 {
            self.address_space(global.address_space);
        }
        self.put_if(variable.externally_initialized, " externally_initialized");
        self.put(if variable.constant { " constant " } else { " global " });
        match variable.initializer {
            Some(initializer) => self.typed_constant(initializer),
            None => self.ty(global.value_type),
        }
        self.string_after(", section ", global.section);
        self.string_after(", partition ", global.partition);
        self.string_after(", code_model ", variable.code_model);
        for &keyword in &variable.sanitizer_keywords {
            self.put(", ");
            self.verbatim(keyword);
        }
        self.comdat(", comdat", global);
        self.alignment(", align ", global.align);
        self.attachments(global.metadata, ", ");
        self.function_attrs(&self.module[global.attrs].function);
    }

    fn comdat(&mut self, keyword: &str, global: &Global) {
        let Some(name) = global.comdat.map(Name::Text) else { return };
        self.put(keyword);
        if name != global.name {
            self.name("($", name);
            self.put(")");
        }
    }

    fn function_header(&mut self, id: GlobalId, global: &Global, header: &FunctionHeader) {
        let attrs = &self.module[global.attrs];
        let signature = self.module.types.signature(global.value_type);
        let has_body = self.locals.as_ref().is_some_and(|(func, _)| func.id() == id);
        self.put(if header.defined { "define" } else { "declare" });
        if !header.defined {
            self.attachments(global.metadata, " ");
        }
        self.linkage_and_visibility(global);
        self.calling_convention(header.conv);
        self.attrs(&attrs.ret);
        self.put(" ");
        self.ty(signature.ret);
        self.put(" ");
        self.global_name(id);
        self.put("(");
        self.list(signature.params.iter().enumerate(), |writer, (index, &ty)| {
            writer.ty(ty);
            writer.attrs(attrs.param(index));
            if has_body {
                writer.put(" ");
                writer.value(ArgId::new(index).into());
            }
        });
        self.close_parameters(signature.variadic, signature.params.len());
        self.function_properties(global, header, &attrs.function);
    }

    fn function_properties(&mut self, global: &Global, header: &FunctionHeader, attrs: &'m AttrSet) {
        global.unnamed_addr.inspect(|&kind| self.word(kind));
        self.code_address_space(global.address_space);
        self.function_attrs(attrs);
        self.string_after(" section ", global.section);
        self.string_after(" partition ", global.partition);
        self.comdat(" comdat", global);
        self.alignment(" align ", global.align);
        self.string_after(" gc ", header.gc);
        let data = [
            (" prefix ", header.prefix),
            (" prologue ", header.prologue),
            (" personality ", header.personality),
        ];
        for (keyword, constant) in data {
            self.put_if(constant.is_some(), keyword);
            constant.inspect(|&constant| self.typed_constant(constant));
        }
        if header.defined {
            self.attachments(global.metadata, " ");
        }
    }
}
