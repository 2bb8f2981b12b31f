//! Printing gives back what was read, and copes with what passes leave.

use expect_test::expect;
use passlens_ir::parse::{Reading, parse_function_attributes};
use passlens_ir::print::{Annotated, FunctionPrinter, attrs_to_string, module_to_string, write_module};
use passlens_ir::*;

use crate::{MODULES, parsed, reprinted};

#[test]
fn every_form_is_printed_as_it_was_read() {
    for module in MODULES {
        assert_eq!(reprinted(module), module);
    }
}

#[test]
fn the_way_a_file_was_saved_makes_no_difference() {
    for module in MODULES {
        let latin1 = [b"; caf\xE9 {\"\n/* } */", module.as_bytes()].concat();
        let variants =
            [format!("\u{feff}{module}"), module.replace('\n', "\r\n"), module.replace("  ", "\t")];
        for variant in variants.into_iter().map(String::into_bytes).chain([latin1, module.trim_end().into()])
        {
            assert_eq!(reprinted(variant), module);
        }
    }
    let raw = b"@\"gr\xC3\xB6\xC3\x9Fe\" = constant [3 x i8] c\"\xE9\r\n\"";
    assert_eq!(reprinted(raw).trim(), r#"@"gr\C3\B6\C3\9Fe" = constant [3 x i8] c"\E9\0D\0A""#);
}

#[test]
fn streaming_writes_the_same_text() {
    let module = parsed((0..5000).map(|n| format!("@g{n} = global i32 {n}\n")).collect::<String>());
    let mut streamed = Vec::new();
    write_module(&module, passlens_ir::Threads::All, &mut streamed).unwrap();
    assert_eq!(streamed, module_to_string(&module).into_bytes());
}

#[test]
fn equal_nodes_are_one_node_whatever_their_order() {
    let text = "!all = !{!0, !1, !4, !5, !6, !{!{}}}\n!0 = !{!2}\n!1 = !{!3}\n!2 = !{}\n!3 = !{}\n\
                !4 = distinct !{!2}\n!5 = !{!5}\n!6 = !{!6}";
    expect![[r#"

        !all = !{!0, !0, !2, !3, !4, !0}

        !0 = !{!1}
        !1 = !{}
        !2 = distinct !{!1}
        !3 = distinct !{!3}
        !4 = distinct !{!4}
    "#]]
    .assert_eq(&reprinted(text));
}

const LOOP: &str = "@target = global ptr blockaddress(@f, %side)
define i32 @f(i32 %x) #0 {
entry:
  %x.1 = add i32 %x, 1, !tbaa !7, !note !7
  %1 = mul i32 %x.1, 2
    #dbg_value(i32 %1, !7, !DIExpression(), !7)
  ret i32 %x.1
side:
  unreachable
}
attributes #0 = { nounwind \"cpu\"=\"any\" }
!7 = !{!8, !8, i64 0}
!8 = !{}";

fn function_of(module: &Module) -> (Function, Vec<InstId>) {
    let func = Function::clone(module.functions().next().unwrap());
    let insts = func.all_insts().collect();
    (func, insts)
}

#[test]
fn repeated_names_get_suffixes_that_last() {
    let module = parsed(LOOP);
    let (mut func, insts) = function_of(&module);
    let copies = [(); 2].map(|()| {
        let inst = Inst { name: Some(module.symbols.intern("x")), ..Inst::new(Op::Freeze, TypeId::I32) };
        let copy = func.create(inst, &[insts[0].into()], &[]);
        func.place(copy, InsertPoint::After(insts[0]));
        copy
    });
    let names = |func: &Function| copies.map(|copy| FunctionPrinter::new(&module, func).value(copy));
    assert_eq!(names(&func), ["%x.2", "%x.3"]);
    func.erase(copies[0]);
    assert_eq!(names(&func)[1], "%x.3");
}

#[test]
fn what_was_erased_can_still_be_printed() {
    let mut module = parsed(LOOP);
    let (mut func, insts) = function_of(&module);
    func.erase(insts[1]);
    func.erase_block(func.block_of(insts[3]));
    let later = func.clone().create(Inst::new(Op::Unreachable, TypeId::VOID), &[], &[]);
    let printer = FunctionPrinter::new(&module, &func);
    assert_eq!(printer.inst(insts[1]), "%erased.1 = mul i32 %x.1, 2");
    assert_eq!(printer.inst(later), "%erased.4");
    assert_eq!(printer.records(insts[2]), ["#dbg_value(i32 poison, !7, !DIExpression(), !7)"]);
    module.set_body(func.into());
    assert!(module_to_string(&module).contains("@target = global ptr inttoptr (i32 1 to ptr)"));
}

#[test]
fn a_function_on_its_own_is_complete_or_brief() {
    let module = parsed(LOOP);
    let (func, insts) = function_of(&module);
    let printer = FunctionPrinter::new(&module, &func);
    assert_eq!(printer.header(), r#"define i32 @f(i32 %x) nounwind "cpu"="any""#);
    assert_eq!(printer.inst(insts[0]), "%x.1 = add i32 %x, 1, !tbaa !7, !note !7");
    let comment = |place| {
        (place == Annotated::Inst(insts[1]) || place == Annotated::Block(func.entry())).then(|| "here".into())
    };
    expect![[r#"
        define i32 @f(i32 %x) nounwind {
        entry:
        ; here
          %x.1 = add i32 %x, 1, !note !7
        ; here
          %0 = mul i32 %x.1, 2
          ret i32 %x.1

        side:                                             ; No predecessors!
          unreachable
        }
    "#]]
    .assert_eq(&printer.brief(true).annotated(comment));
}

#[test]
fn spans_show_where_to_edit() {
    let text =
        "define void @f(ptr noundef %p) unnamed_addr #0 {\n  %v = load i8, ptr %p ; why\n  ret void\n}\n";
    let reading = Reading::new(text.as_bytes()).unwrap();
    let spans = reading.spans(function_of(&reading.module).0.id()).unwrap();
    assert_eq!(&text[spans.whole.range()], text.trim_end());
    assert_eq!(&text[spans.args[0].whole.range()], "ptr noundef %p");
    let mut edited = text.to_owned();
    edited.insert_str(spans.attributes_at as usize, " nounwind");
    edited.insert_str(spans.args[0].attributes_at as usize, " noalias");
    assert!(reprinted(edited).contains("nounwind\ndefine void @f(ptr noalias noundef %p) unnamed_addr #0"));
}

#[test]
fn attributes_are_read_on_their_own() {
    let module = Module::default();
    let set = parse_function_attributes(&module, "memory(argmem: read) nounwind").unwrap();
    assert_eq!(attrs_to_string(&module, &set), "nounwind memory(argmem: read)");
    assert_eq!(parse_function_attributes(&module, "nounwind fast").unwrap_err().column, 10);
}
