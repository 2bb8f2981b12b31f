//! Every operation with every flag, each as a function `@f`, and the values to try them on.
//!
//! Widths of up to four bits are tried on all values, and wider ones on those at their edges. Poison is
//! always among them. Each operation also runs on vectors, for which the interpreter takes no shortcut.
//! The folder's tests and the prover's both include this file, and each has its own `compare_function`.

use passlens_interp::{Input, Limits, Machine, Val};
use passlens_ir::float::Float;
use passlens_ir::{ApInt, ConstId, ConstKind, Function, Module, TypeId};

use super::compare_function;

const INTEGERS: [&str; 9] = ["i1", "i2", "i3", "i4", "i8", "i32", "i33", "i64", "i65"];
pub const FLOATS: [&str; 6] = ["half", "bfloat", "float", "double", "x86_fp80", "fp128"];
const WRAPPING: &[&str] = &["", "nuw", "nsw", "nuw nsw"];
const FAST: &[&str] = &["", "nnan", "ninf", "nsz", "fast"];

fn samples(module: &Module, ty: TypeId) -> Vec<ConstId> {
    let (constants, scalar) = (&module.constants, module.types.scalar(ty));
    let mut values: Vec<ConstId> = match (module.types.int_width(scalar), module.types.float_kind(scalar)) {
        (Some(width @ ..=4), _) => {
            (0..1 << width).map(|bits| constants.apint(ApInt::new(width, bits))).collect()
        }
        (Some(width), _) => {
            let edges =
                [ApInt::signed_min(width), ApInt::signed_max(width), ApInt::new(width, 1).shl(width / 2)];
            let small = [0, 1, 2, 7, -1, -2, 0x5a, i64::from(width) - 1, width.into()];
            edges
                .into_iter()
                .chain(small.map(|it| ApInt::signed(width, it)))
                .map(|it| constants.apint(it))
                .collect()
        }
        (_, kind) => {
            [0.0, -0.0, 1.0, -0.5, 2.5, 0.1, -8.0, 255.5, 65504.0, 1e300, f64::NEG_INFINITY, f64::NAN]
                .map(|it| constants.float(scalar, Float::from_f64(it).convert(kind.unwrap()).unwrap().bits()))
                .into()
        }
    };
    values.push(constants.poison(scalar));
    values.into_iter().map(|value| if scalar == ty { value } else { constants.splat(ty, value) }).collect()
}

pub fn value_of(module: &Module, constant: ConstId) -> Val {
    let ty = module.constants[constant].ty;
    let member = |index| value_of(module, module.constants.member(constant, index).unwrap());
    match (&module.constants[constant].kind, module.types.member_count(ty)) {
        (_, Some(count)) => Val::Members((0..count).map(member).collect()),
        (ConstKind::Int(value), _) => Val::int(value.clone()),
        (&ConstKind::Float(bits), _) => {
            Val::int(ApInt::from_u128(module.types.float_kind(ty).unwrap().bits(), bits))
        }
        (ConstKind::Poison, _) => Val::Poison,
        (other, _) => panic!("the folder has made {other:?}"),
    }
}

/// The arguments to try.
pub fn cases(module: &Module, func: &Function) -> Vec<Vec<ConstId>> {
    let mut cases = vec![Vec::new()];
    for values in func.args().map(|arg| samples(module, func[arg].ty)) {
        cases = cases
            .iter()
            .flat_map(|case| values.iter().map(move |&next| [&case[..], &[next]].concat()))
            .collect();
    }
    cases
}

/// A machine on which `func` can be called again and again.
pub fn machine_for(module: &Module, func: &Function) -> Machine {
    let input = Input::parse(&"poison\n".repeat(func.args().len()), module, func).unwrap();
    Machine::start(module, func.id(), &input, Limits { steps: 9, memory: u64::MAX }).unwrap()
}

/// `operation` uses `%a`, `%b` and `%c`, which have these types. A type in braces is that of a lane.
fn compare(types: &[&str], result: &str, operation: &str) {
    for (open, close) in [("", ""), ("<2 x ", ">")] {
        let params: Vec<String> =
            types.iter().zip('a'..).map(|(ty, name)| format!("{{{ty}}} %{name}")).collect();
        let ir =
            format!("define {result} @f({}) (|\n%r = {operation}\nret {result} %r\n|)", params.join(", "));
        compare_function(&ir.replace('{', open).replace('}', close).replace("(|", "{").replace("|)", "}"));
    }
}

fn compare_call(name: &str, types: &[&str], result: &str, last: &str) {
    let args: Vec<String> = types.iter().zip('a'..).map(|(ty, name)| format!("{{{ty}}} %{name}")).collect();
    compare(
        types,
        &format!("{{{result}}}"),
        &format!("call {{{result}}} @llvm.{name}({}{last})", args.join(", ")),
    );
}

#[test]
fn integer_arithmetic() {
    let operations = [
        ("add sub mul shl", WRAPPING),
        ("udiv sdiv lshr ashr", &["", "exact"]),
        ("or", &["", "disjoint"]),
        ("urem srem and xor", &[""]),
    ];
    for (ty, (names, flags)) in INTEGERS.into_iter().flat_map(|ty| operations.map(|it| (ty, it))) {
        for (name, flags) in names.split(' ').flat_map(|name| flags.iter().map(move |it| (name, it))) {
            compare(&[ty, ty], &format!("{{{ty}}}"), &format!("{name} {flags} {{{ty}}} %a, %b"));
        }
    }
}

#[test]
fn integer_comparisons_and_casts() {
    for (index, ty) in INTEGERS.into_iter().enumerate() {
        for predicate in "eq ne ugt uge ult ule sgt sge slt sle".split(' ') {
            for flag in ["", "samesign"] {
                compare(&[ty, ty], "{i1}", &format!("icmp {flag} {predicate} {{{ty}}} %a, %b"));
            }
        }
        compare(
            &["i1", ty, ty],
            &format!("{{{ty}}}"),
            &format!("select {{i1}} %a, {{{ty}}} %b, {{{ty}}} %c"),
        );
        compare(&[ty], &format!("{{{ty}}}"), &format!("freeze {{{ty}}} %a"));
        for wide in &INTEGERS[index + 1..] {
            ["zext", "zext nneg", "sext"].into_iter().for_each(|cast| compare_cast(cast, ty, wide));
            WRAPPING.iter().for_each(|flags| compare_cast(&format!("trunc {flags}"), wide, ty));
        }
    }
}

fn compare_cast(cast: &str, from: &str, to: &str) {
    compare(&[from], &format!("{{{to}}}"), &format!("{cast} {{{from}}} %a to {{{to}}}"));
}

#[test]
fn integer_intrinsics() {
    for ty in INTEGERS {
        for name in "smax smin umax umin sadd.sat uadd.sat ssub.sat usub.sat".split(' ') {
            compare_call(name, &[ty, ty], ty, "");
        }
        for name in ["abs", "ctlz", "cttz"] {
            [", i1 false", ", i1 true"]
                .into_iter()
                .for_each(|poisons| compare_call(name, &[ty], ty, poisons));
        }
        ["ctpop", "bitreverse"].into_iter().for_each(|name| compare_call(name, &[ty], ty, ""));
        ["fshl", "fshr"].into_iter().for_each(|name| compare_call(name, &[ty; 3], ty, ""));
        ["scmp", "ucmp"].into_iter().for_each(|name| compare_call(name, &[ty, ty], "i2", ""));
        for name in "sadd uadd ssub usub smul umul".split(' ') {
            let call = format!("call {{{ty}, i1}} @llvm.{name}.with.overflow({ty} %a, {ty} %b)");
            compare_function(&format!(
                "define {{{ty}, i1}} @f({ty} %a, {ty} %b) {{\n%r = {call}\nret {{{ty}, i1}} %r\n}}"
            ));
        }
    }
    ["i16", "i48", "i64", "i80"].into_iter().for_each(|ty| compare_call("bswap", &[ty], ty, ""));
}

#[test]
fn floating_point() {
    for (index, ty) in FLOATS.into_iter().enumerate() {
        for flags in FAST {
            for name in ["fadd", "fsub", "fmul", "fdiv", "frem"] {
                compare(&[ty, ty], &format!("{{{ty}}}"), &format!("{name} {flags} {{{ty}}} %a, %b"));
            }
            compare(&[ty], &format!("{{{ty}}}"), &format!("fneg {flags} {{{ty}}} %a"));
            for predicate in "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true".split(' ') {
                compare(&[ty, ty], "{i1}", &format!("fcmp {flags} {predicate} {{{ty}}} %a, %b"));
            }
            for wide in &FLOATS[(index + 1).max(2)..] {
                compare_cast(&format!("fpext {flags}"), ty, wide);
                compare_cast(&format!("fptrunc {flags}"), wide, ty);
            }
        }
        for integer in INTEGERS {
            ["fptosi", "fptoui"].into_iter().for_each(|cast| compare_cast(cast, ty, integer));
            ["sitofp", "uitofp", "uitofp nneg"].into_iter().for_each(|cast| compare_cast(cast, integer, ty));
        }
        let intrinsics = [
            "fabs floor ceil trunc round roundeven rint nearbyint",
            "copysign minnum maxnum minimum maximum",
            "fma fmuladd",
        ];
        for (names, count) in intrinsics.into_iter().zip(1..) {
            names.split(' ').for_each(|name| compare_call(name, &[ty; 3][..count], ty, ""));
        }
    }
}

#[test]
fn vectors_and_bitcasts() {
    for (params, result, operation) in [
        ("<3 x i2> %a, i3 %b", "i2", "extractelement <3 x i2> %a, i3 %b"),
        ("<3 x i2> %a, i2 %b, i3 %c", "<3 x i2>", "insertelement <3 x i2> %a, i2 %b, i3 %c"),
        (
            "<2 x i2> %a, <2 x i2> %b",
            "<3 x i2>",
            "shufflevector <2 x i2> %a, <2 x i2> %b, <3 x i32> <i32 3, i32 poison, i32 0>",
        ),
        ("i2 %a", "{i2, i1}", "insertvalue {i2, i1} {i2 1, i1 poison}, i2 %a, 0"),
        ("i4 %a", "<2 x i2>", "bitcast i4 %a to <2 x i2>"),
        ("<2 x i4> %a", "i8", "bitcast <2 x i4> %a to i8"),
        ("i32 %a", "<4 x i8>", "bitcast i32 %a to <4 x i8>"),
        ("double %a", "<2 x i32>", "bitcast double %a to <2 x i32>"),
    ] {
        for layout in ["e", "E"] {
            let function = format!("define {result} @f({params}) {{\n%r = {operation}\nret {result} %r\n}}");
            compare_function(&format!("target datalayout = \"{layout}\"\n{function}"));
        }
    }
}
