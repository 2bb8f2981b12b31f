//! The prover and the interpreter give every operation the same meaning.
//!
//! One function does the operation on each case's constants, and another returns what the interpreter
//! has computed. Each must be proved to refine the other, so the prover may see neither more poison
//! and undefined behaviour nor less.

#[path = "../../../interp/tests/interp/folding/operations.rs"]
mod operations;

use passlens_interp::{Ending, Val};
use passlens_ir::print::{constant_to_string, type_to_string};
use passlens_ir::{ConstId, Module, TypeId};

use self::operations::{cases, machine_for};
use crate::{is_proved, parse, setting};

const CASES_PER_FUNCTION: usize = 40;

fn text_of(module: &Module, ty: TypeId, value: &Val) -> String {
    let (types, constants) = (&module.types, &module.constants);
    if let Val::Members(members) = value {
        let typed = |(value, index)| {
            let ty = types.member(ty, index).unwrap();
            format!("{} {}", type_to_string(module, ty), text_of(module, ty, value))
        };
        let list = members.iter().zip(0..).map(typed).collect::<Vec<_>>().join(", ");
        return if types.is_vector(ty) { format!("<{list}>") } else { format!("{{{list}}}") };
    }
    let width = types.int_width(ty).unwrap_or_else(|| types.float_kind(ty).unwrap().bits());
    let constant = match value.bits(width) {
        None => constants.poison(ty),
        Some(bits) if types.int_width(ty).is_some() => constants.apint(bits.value),
        Some(bits) => constants.float(ty, bits.value.to_u128().unwrap()),
    };
    constant_to_string(module, constant)
}

/// The operation and its `expected` result, with all that the Language Reference leaves open hidden.
fn without_choices(operation: &str, ty: &str, expected: &str) -> [String; 2] {
    let has = |word| operation.contains(word);
    let is_float = !ty.trim_start_matches(['<', '{', '2', '3', '4', 'x', ' ']).starts_with('i');
    let truth = if ty.starts_with('<') { "<2 x i1>" } else { "i1" };
    let zero_if = |test: &str| {
        format!(
            "%r.open = fcmp {test} {ty} %r, zeroinitializer\n%r.out = select {truth} %r.open, {ty} zeroinitializer, {ty} %r"
        )
    };
    let hidden = match () {
        _ if has(" fast ") && is_float => return ["unreachable".into(), "unreachable".into()],
        _ if has("freeze") && has("poison") => format!("%r.out = and {ty} %r, zeroinitializer"),
        _ if !is_float || has("bitcast") || expected == "unreachable" => {
            return [format!("{operation}\nret {ty} %r"), expected.into()];
        }
        // Only whether it is poison is fixed.
        _ if has(" nsz ") || has("fmuladd") => zero_if("true"),
        _ => zero_if(if has("num(") { "ueq" } else { "uno" }),
    };
    let constant = expected.replacen("ret", "%r = select i1 true,", 1) + &format!(", {ty} poison");
    [operation, &constant].map(|first| format!("{first}\n{hidden}\nret {ty} %r.out"))
}

/// A function that takes one of these blocks, each of which ends itself.
fn one_of(prelude: &str, ty: &str, blocks: impl Iterator<Item = String>) -> Module {
    let (mut targets, mut body) = (String::new(), String::new());
    for (index, block) in blocks.enumerate() {
        targets += &format!("i8 {index}, label %case{index} ");
        body += &format!("case{index}:\n{}\n", block.replace("%r", &format!("%r{index}")));
    }
    let start = format!("switch i8 %which, label %none [{targets}]\nnone:\nunreachable");
    parse(&format!("{prelude}define {ty} @f(i8 noundef %which) {{\n{start}\n{body}}}"))
}

/// The blocks for one case: the operation, the interpreter's result, and the two with any choice hidden.
struct Case {
    exact: [String; 2],
    blurred: [String; 2],
}

fn compare_function(ir: &str) {
    if ir.contains("x86_fp80") {
        return;
    }
    let module = parse(ir);
    let func = module.body(module.find_global("f").unwrap()).unwrap();
    let result = func[func.all_insts().next().unwrap()].ty;
    let (ty, prelude) = (type_to_string(&module, result), ir.split("define").next().unwrap());
    let operation = ir.lines().find(|line| line.starts_with("%r = ")).unwrap();
    let mut machine = machine_for(&module, func);
    let mut case = |args: Vec<ConstId>| {
        let bind =
            |text: String, (&arg, name)| text.replace(&format!("%{name}"), &constant_to_string(&module, arg));
        let operation = args.iter().zip('a'..).fold(operation.to_owned(), bind);
        machine.call_function(
            func.id(),
            &args.iter().map(|&arg| operations::value_of(&module, arg)).collect::<Vec<_>>(),
        );
        let expected = match machine.finish() {
            Ending::Returned(value) => format!("ret {ty} {}", text_of(&module, result, value)),
            Ending::Undefined(_) => "unreachable".into(),
            other => panic!("{operation} ends in {other:?}"),
        };
        let blurred = without_choices(&operation, &ty, &expected);
        Case { exact: [format!("{operation}\nret {ty} %r"), expected], blurred }
    };
    let mut all = cases(&module, func);
    fastrand::Rng::with_seed(ir.bytes().map(u64::from).sum()).shuffle(&mut all);
    let all: Vec<Case> = all.into_iter().take(setting("CASES", 8) as usize).map(&mut case).collect();
    let disagreement = |cases: &[Case]| {
        let function = |block: fn(&Case) -> &String| one_of(prelude, &ty, cases.iter().map(block).cloned());
        if !is_proved(&function(|case| &case.exact[0]), &function(|case| &case.exact[1]), "f") {
            return Some("the prover does not allow what the interpreter does");
        }
        let is_as_defined =
            is_proved(&function(|case| &case.blurred[1]), &function(|case| &case.blurred[0]), "f");
        (!is_as_defined).then_some("the prover allows more than the interpreter")
    };
    if let Some(cases) = all.chunks(CASES_PER_FUNCTION).find(|cases| disagreement(cases).is_some()) {
        let alone = cases.chunks(1).find_map(|case| Some((disagreement(case)?, &case[0].exact)));
        panic!("{ir}\n{alone:#?}");
    }
}
