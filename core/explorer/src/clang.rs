//! Links lines of C to the IR that clang made from them, through debug locations.

use passlens_ir::{Function, Module};
use passlens_views::clang::{LinesQuery, Request, Response};
use passlens_views::{Problem, Side};

use crate::Session;

pub(crate) fn answer(session: &Session, request: Request) -> Result<Response, Problem> {
    Ok(match request {
        Request::Function(query) => Response::Function(function_at(session.module(), query.line)),
        Request::Lines(query) => Response::Lines(lines(session, &query)?),
    })
}

/// The function whose first and last lines with code enclose `line`.
fn function_at(module: &Module, line: u32) -> Option<String> {
    let encloses = |func: &Function| {
        let origins = func.all_insts().filter_map(|inst| module.source_origin(&func[inst]));
        let mut lines = origins.filter(|it| it.is_in_main_file);
        lines.clone().any(|first| first.line <= line) && lines.any(|last| last.line >= line)
    };
    Some(module.name_of(module.functions().find(|func| encloses(func))?.id()).into())
}

fn lines(session: &Session, query: &LinesQuery) -> Result<Vec<Option<u32>>, Problem> {
    let step = session.step(&query.place)?;
    let line_on = |side: Side, item| step[side].module.source_line(&step[side].func[step[side].inst(item)?]);
    Ok(query.items.iter().map(|&item| Side::BOTH.into_iter().find_map(|side| line_on(side, item))).collect())
}

#[cfg(test)]
mod tests {
    use passlens_views::clang::FunctionQuery;
    use passlens_views::{Document, Item, Place};

    use super::*;

    const TWO_FUNCTIONS: &str = r#"
        define void @first(ptr %p) !dbg !3 {
          store i32 1, ptr %p, !dbg !DILocation(line: 2, scope: !3)
          ret void, !dbg !DILocation(line: 4, scope: !3)
        }
        define void @second() !dbg !4 {
          ret void, !dbg !DILocation(line: 7, scope: !4)
        }
        !llvm.dbg.cu = !{!0}
        !llvm.module.flags = !{!2}
        !0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: LineTablesOnly)
        !1 = !DIFile(filename: "input.c", directory: "/")
        !2 = !{i32 2, !"Debug Info Version", i32 3}
        !3 = distinct !DISubprogram(name: "first", file: !1, line: 1, spFlags: DISPFlagDefinition, unit: !0)
        !4 = distinct !DISubprogram(name: "second", file: !1, line: 6, spFlags: DISPFlagDefinition, unit: !0)
    "#;

    fn session() -> Session {
        Session::new(Document::new(TWO_FUNCTIONS, "verify").input).unwrap()
    }

    #[test]
    fn a_line_leads_to_its_function() {
        let functions = [3, 5, 7].map(|line| session().ask(FunctionQuery { line }).unwrap());
        assert_eq!(functions, [Some("first".into()), None, Some("second".into())]);
    }

    #[test]
    fn an_instruction_leads_to_its_line() {
        let place = Place::new("first", 0);
        let items = vec![Item::Inst(1), Item::Arg(0), Item::Inst(u32::MAX), Item::Inst(0)];
        assert_eq!(session().ask(LinesQuery { place, items }).unwrap(), [Some(4), None, None, Some(2)]);
    }
}
