//! Reading for an editor: text that is read over a module, edits of one function, and lasting numbers.

use expect_test::expect;
use passlens_ir::parse::Reading;
use passlens_ir::print::FunctionPrinter;
use passlens_ir::{Counterparts, InsertPoint, Inst, Op, TypeId};

use super::*;

const PROGRAM: &str = "%pair = type { i32, i32 }
$f = comdat any
@g = global %pair zeroinitializer
declare void @outside()
define internal i32 @helper(i32 %n) {
  ret i32 %n
}
define i32 @f(i32 %0) #0 comdat {
  %5 = load i32, ptr @g, !range !0
  %7 = call i32 @helper(i32 %5)
  ret i32 %7
}
attributes #0 = { nounwind }
!0 = !{i32 0, i32 9}
";

fn read(text: &str) -> Reading {
    Reading::new(text.as_bytes()).unwrap()
}

fn over(text: &str) -> String {
    let reading = read(PROGRAM);
    module_to_string(&reading.read_over(&reading.module, text.as_bytes()).unwrap())
}

#[test]
fn a_function_alone_uses_what_the_module_defines() {
    let body =
        "%a = alloca %pair\n  %x = load i32, ptr @g, !range !0, !note !1\n  %7 = call i32 @helper(i32 %x)";
    let added = "!1 = !{!0}\n";
    let whole =
        PROGRAM.replace("%5 = load i32, ptr @g, !range !0\n  %7 = call i32 @helper(i32 %5)", body) + added;
    let alone = format!("define i32 @f(i32 %0) #0 comdat {{\n  {body}\n  ret i32 %7\n}}\n{added}");
    assert_eq!(over(&alone), reprinted(whole));
}

#[test]
fn a_declaration_leaves_a_definition_in_place() {
    assert_eq!(over("declare i32 @helper(i32)\n@g = external global i8"), reprinted(PROGRAM));
}

#[test]
fn a_whole_module_can_be_read_over_itself() {
    assert_eq!(over(PROGRAM), reprinted(PROGRAM));
}

#[test]
fn a_block_whose_address_is_taken_keeps_its_id() {
    let function = |first, second| {
        format!(
            "define void @f(ptr %p) {{\n  indirectbr ptr %p, [label %{first}, label %{second}]\na:\n  ret void\nb:\n  unreachable\n}}"
        )
    };
    let table = "@table = constant ptr blockaddress(@f, %b)\n";
    let reading = read(&(table.to_owned() + &function("b", "a")));
    let module = reading.read_over(&reading.module, function("a", "b").as_bytes()).unwrap();
    assert_eq!(module_to_string(&module), reprinted(table.to_owned() + &function("a", "b")));
}

/// Whatever is typed or deleted anywhere, reading one function again gives what reading all would.
#[test]
fn an_edit_is_read_as_the_whole_text_would_be() {
    let (mut random, mut quick) = (fastrand::Rng::with_seed(1), 0);
    let pieces = [
        "",
        " ",
        "1",
        "x",
        "\n",
        ";",
        "}",
        "\"",
        " nounwind",
        "\n  %z = add i32 1, 2\n",
        "}\ndefine void @h() {\n",
    ];
    for old in MODULES.into_iter().chain([PROGRAM]) {
        let reading = read(old);
        for _ in 0..1500 {
            let start = old.floor_char_boundary(random.usize(..old.len()));
            let end = old.ceil_char_boundary((start + random.usize(..3)).min(old.len()));
            let new = [&old[..start], pieces[random.usize(..pieces.len())], &old[end..]].concat();
            let Some((_, edited)) = reading.after_edit(old.as_bytes(), new.as_bytes()) else { continue };
            let fresh =
                Reading::new(new.as_bytes()).unwrap_or_else(|error| panic!("{}\n{new}", error.message));
            assert_eq!(module_to_string(&edited.module), module_to_string(&fresh.module), "{new}");
            for (id, _) in fresh.module.globals() {
                assert_eq!(format!("{:?}", edited.spans(id)), format!("{:?}", fresh.spans(id)), "{new}");
            }
            quick += 1;
        }
    }
    assert!(quick > 200, "{quick}");
}

#[test]
fn unnamed_values_keep_their_numbers() {
    let module = read(PROGRAM).module;
    let old = module.body(module.find_global("f").unwrap()).unwrap();
    let mut func = (**old).clone();
    let load = func.all_insts().next().unwrap();
    let freeze = func.create(Inst::new(Op::Freeze, TypeId::I32), &[func.args().next().unwrap().into()], &[]);
    func.place(freeze, InsertPoint::Before(load));
    let printed = FunctionPrinter::new(&module, &func).function();
    expect![[r#"
        define i32 @f(i32 %0) nounwind comdat {
          %8 = freeze i32 %0
          %5 = load i32, ptr @g, align 4, !range !0
          %7 = call i32 @helper(i32 %5)
          ret i32 %7
        }
    "#]]
    .assert_eq(&printed);
    let adopted = func.with_ids_of(old, Counterparts::default());
    assert!(!adopted.has_inst(load));
    assert_eq!(FunctionPrinter::new(&module, &adopted).function(), printed);
}
