//! Many live values, around calls that seldom run and through many blocks.

use std::fmt::Write;

use passlens_x86::Syntax;

const TYPES: [&str; 3] = ["i64", "double", "<2 x i64>"];

/// `@mix` tells each order of its arguments from the others, and returns two values.
const PRELUDE: &str = r#"@format = constant [5 x i8] c"%ld\0A\00"
@callee = global ptr @mix
declare i32 @printf(ptr, ...)
define { i64, i64 } @mix(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, double %x, double %y) {
  %ab = sub i64 %a, %b
  %scaled = mul i64 %ab, 31
  %abc = add i64 %scaled, %c
  %shifted = shl i64 %d, 3
  %de = sub i64 %shifted, %e
  %def = xor i64 %de, %f
  %z = fsub double %x, %y
  %bits = bitcast double %z to i64
  %rest = add i64 %def, %bits
  %half = insertvalue { i64, i64 } poison, i64 %abc, 0
  %both = insertvalue { i64, i64 } %half, i64 %rest, 1
  call i32 (ptr, ...) @printf(ptr @format, i64 %rest)
  ret { i64, i64 } %both
}
!0 = !{!"branch_weights", i32 1, i32 1000}
"#;

/// `count` values of each type outlive `count` calls, which the weights call cold although they all run.
fn program(count: usize, random: &mut fastrand::Rng) -> String {
    let mut body = String::new();
    let mut line = |text: std::fmt::Arguments| writeln!(body, "{text}").unwrap();
    line(format_args!("%sum0 = add i64 %n, 0\n%yes = icmp ne i64 %n, 0"));
    for at in 0..count {
        line(format_args!("%v0.{at} = mul i64 %n, {}\n%v1.{at} = sitofp i64 %v0.{at} to double", at + 2));
        line(format_args!("%v2.{at} = insertelement <2 x i64> <i64 0, i64 {at}>, i64 %v0.{at}, i32 0"));
    }
    line(format_args!("%indirect = load ptr, ptr @callee\nbr label %test0"));
    for (at, next) in (0..count).zip(1..) {
        let mut argument = |kind: usize| format!("{} %v{kind}.{}", TYPES[kind], random.usize(..count));
        let arguments = [0, 0, 0, 0, 0, 0, 1, 1].map(&mut argument).join(", ");
        let callee = if at % 2 == 0 { "@mix" } else { "%indirect" };
        line(format_args!(
            "test{at}:\nbr i1 %yes, label %call{at}, label %join{at}, !prof !0
            call{at}:\ncall {{ i64, i64 }} {callee}({arguments})\n%pair{at} = call {{ i64, i64 }} {callee}({arguments})
            %a{at} = extractvalue {{ i64, i64 }} %pair{at}, 0\n%b{at} = extractvalue {{ i64, i64 }} %pair{at}, 1
            %got{at} = sub i64 %a{at}, %b{at}\nbr label %join{at}
            join{at}:\n%part{at} = phi i64 [ 0, %test{at} ], [ %got{at}, %call{at} ]
            %sum{next} = add i64 %sum{at}, %part{at}\nbr label %test{next}"
        ));
    }
    line(format_args!("test{count}:\n%total0 = add i64 %sum{count}, 0"));
    for (at, next) in (0..count).zip(1..) {
        line(format_args!(
            "%f{at} = fptosi double %v1.{at} to i64\n%l{at} = call i64 @llvm.vector.reduce.add.v2i64(<2 x i64> %v2.{at})
            %m{at} = mul i64 %total{at}, %v0.{at}\n%p{at} = add i64 %m{at}, %f{at}\n%total{next} = xor i64 %p{at}, %l{at}"
        ));
    }
    format!(
        "{PRELUDE}define i64 @f(i64 %n) {{\n{body}ret i64 %total{count}\n}}
        define i32 @main() {{\n%r = call i64 @f(i64 7)\ncall i32 (ptr, ...) @printf(ptr @format, i64 %r)\nret i32 0\n}}"
    )
}

#[test]
fn values_survive_cold_calls_and_crowding() {
    let mut random = fastrand::Rng::with_seed(0);
    for count in [2, 3, 4, 5, 6, 7, 9, 12, 40] {
        let module = crate::parse(&program(count, &mut random));
        assert_eq!(crate::run(&module, &[]), crate::interpret(&module), "with {count} values");
    }
}

#[test]
fn threads_make_no_difference_to_the_text() {
    let module = crate::parse(&passlens_generator::arithmetic(0, 300));
    let (options, mut text) = (passlens_x86::Options::default(), String::new());
    passlens_x86::compile_in_pieces(&module, options, passlens_ir::Threads::All, |piece| text += piece)
        .unwrap();
    assert!(text == passlens_x86::compile(&module, options).unwrap());
}

#[test]
fn a_cold_call_needs_no_callee_saved_register() {
    let ir = "declare void @g()
        define i64 @f(i64 %x, i1 %c) {
        entry: br i1 %c, label %slow, label %done
        slow: call void @g() br label %done
        done: ret i64 %x }";
    let text = crate::assembly(&crate::parse(ir), Syntax::Att);
    assert!(text.contains("call") && !text.contains("push"), "{text}");
}
