//! `inferattrs`: writes what is known of library functions onto their declarations.

use passlens_analysis::memory::{LibraryFunction, NotLibrary};
use passlens_ir::{Flag, Function, GlobalId, Module};
use strum::{AsRefStr, VariantNames};

use super::prose::not_library;
use crate::{Explanation, Kind, ModuleEditor, Pass, Reason, Verdict, prose};

pub(super) const PASS: Pass = Pass {
    name: "inferattrs",
    summary: "Gives the declarations of known library functions their attributes",
    kind: Kind::Module(run),
    reasons: &[Inference::VARIANTS],
};

#[derive(AsRefStr, VariantNames)]
enum Inference {
    Annotated(GlobalId, &'static LibraryFunction),
    NotTheLibraryFunction(GlobalId, NotLibrary),
}

fn run(editor: &mut ModuleEditor) {
    for global in editor.module().globals().map(|(global, _)| global).collect::<Vec<_>>() {
        let module = editor.module();
        match can_annotate(module, global) {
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

fn can_annotate(module: &Module, global: GlobalId) -> Result<&'static LibraryFunction, NotLibrary> {
    let function = LibraryFunction::declared_by(module, global)?;
    if module.attrs_of(global).function.has(Flag::NoBuiltin) {
        Err(NotLibrary::NoBuiltinCall)
    } else {
        Ok(function)
    }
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
                Explanation::new(Verdict::Illegal, headline).failed(CLAIM, not_library(why))
            }
        }
    }
}
