//! `inferattrs`: writes what is known of library functions onto their declarations.
//!
//! A declaration speaks for all its calls, so one call that opts out of library knowledge keeps it bare.

use passlens_analysis::memory::{LibraryFunction, NotLibrary};
use passlens_analysis::{Analyses, Facts};
use passlens_ir::{Flag, Function, GlobalId, Module};
use rustc_hash::FxHashMap;
use strum::{AsRefStr, VariantNames};

use crate::evidence::memory::not_library;
use crate::{Explanation, ModuleEditor, Reason, Ruling, prose};

#[derive(AsRefStr, VariantNames)]
pub(crate) enum Inference {
    Annotated(GlobalId, &'static LibraryFunction),
    NotTheLibraryFunction(GlobalId, NotLibrary),
}

pub(crate) fn run(editor: &mut ModuleEditor) {
    let opted_out = opted_out(editor.module());
    for global in editor.module().globals().map(|(global, _)| global).collect::<Vec<_>>() {
        let module = editor.module();
        match can_annotate(module, global, &opted_out) {
            Ok(function) => {
                let attrs =
                    module.edited_attrs(module[global].attrs, |list| function.add_attributes(module, list));
                if attrs != module[global].attrs {
                    let reason = Inference::Annotated(global, function);
                    editor.commit(global, reason, |module, _| module.global_mut(global).attrs = attrs);
                }
            }
            Err(NotLibrary::Unknown) => {}
            Err(why) => editor.refuse(global, Inference::NotTheLibraryFunction(global, why)),
        }
    }
}

/// The declarations with a call that is not to be taken for the library's.
fn opted_out(module: &Module) -> FxHashMap<GlobalId, NotLibrary> {
    let (mut found, analyses) = (FxHashMap::default(), Analyses::default());
    for func in module.functions() {
        let facts = Facts::new(module, func, &analyses);
        for site in func.all_insts().filter_map(|inst| facts.call_site(inst)) {
            if let (Some(callee), Err(why @ (NotLibrary::NoBuiltinCall | NotLibrary::NoBuiltinCaller))) =
                (site.function, facts.library_function(site.inst))
            {
                found.entry(callee).or_insert(why);
            }
        }
    }
    found
}

fn can_annotate(
    module: &Module,
    global: GlobalId,
    opted_out: &FxHashMap<GlobalId, NotLibrary>,
) -> Result<&'static LibraryFunction, NotLibrary> {
    let function = LibraryFunction::declared_by(module, global)?;
    if module.attrs_of(global).function.has(Flag::NoBuiltin) {
        return Err(NotLibrary::NoBuiltinCall);
    }
    opted_out.get(&global).map_or(Ok(function), |&why| Err(why))
}

impl Reason for Inference {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        const CLAIM: &str =
            "it is a declaration of the library's function, with its prototype, on a target that has it";
        match *self {
            Self::Annotated(global, function) => {
                Explanation::done(prose!("{} gets the attributes of the library function", global))
                    .held(CLAIM, prose!("that function {}", function.summary()))
            }
            Self::NotTheLibraryFunction(global, why) => {
                let headline =
                    prose!("{} has the name of a library function, but gets no attributes", global);
                Explanation::new(Ruling::Illegal, headline).failed(CLAIM, not_library(why))
            }
        }
    }
}
