//! How far the search gets, and what it says of that.

use passlens_check::{Checker, Options, SharedBudget, Unreached, Verdict};

use crate::{checker, counted_loop, is_inconclusive, is_right, is_wrong, tested, verdict, versions};

const ADD_ELEMENT: &str =
    "%p = getelementptr inbounds i32, ptr %a, i32 %index; %v = load i32, ptr %p; %new = add i32 %sum, %v";

#[test]
fn buffers_do_not_repeat_at_a_power_of_two() {
    for mask in [15, 255] {
        let body = format!("%index = and i32 %i, «-1|{mask}»; {ADD_ELEMENT}");
        is_wrong(&counted_loop("ptr %a, i32 %n", "", "%n", &body), "where before it returns");
    }
}

#[test]
fn buffers_are_as_long_as_the_code_needs() {
    let text = counted_loop("ptr %a", "", "«1000|999»", &format!("%index = add i32 %i, 0; {ADD_ELEMENT}"));
    assert_eq!(is_wrong(&text, "where before it returns").input.buffers[0].len, 1000);
    let modules =
        versions(&counted_loop("ptr %a", "", "50", &format!("%index = add i32 %i, 0; {ADD_ELEMENT}")));
    let checker = checker(&modules, Options::default());
    assert!(matches!(checker.check_input(&checker.generate(0), 10_000), Verdict::NoneFound { .. }));
}

#[test]
fn a_division_that_a_fixed_loop_may_skip_cannot_come_first() {
    let body = "%p = getelementptr i32, ptr %a, i32 %i; %v = load i32, ptr %p; %c = icmp sgt i32 %v, 0
        br i1 %c, label %then, label %join; then:; «%q = sdiv i32 %x, %d|»; br label %join
        join:; %new = phi i32 [%q, %then], [%sum, %body]";
    is_wrong(
        &counted_loop("ptr %a, i32 %x, i32 %d", "«|%q = sdiv i32 %x, %d»", "100", body),
        "division by zero",
    );
}

/// `@f`, which differs only if each `%cN` that `tests` computes is true.
fn guarded(params: &str, tests: &[&str]) -> String {
    let block =
        |(index, test)| format!("b{index}:; {test}; br i1 %c{index}, label %b{}, label %out;", index + 1);
    let blocks: String = tests.iter().enumerate().map(block).collect();
    format!("define i32 @f({params}) {{; {blocks} b{}:; ret i32 «1|2»; out:; ret i32 0; }}", tests.len())
}

#[test]
fn inputs_are_steered_into_nested_blocks() {
    let tests = [
        "%t = mul i32 %x, 3; %c0 = icmp eq i32 %t, 999",
        "%s = add i32 %x, %y; %c1 = icmp eq i32 %s, 5000",
        "%q = getelementptr i32, ptr %p, i32 9; %v = load i32, ptr %q; %c2 = icmp eq i32 %v, 12345",
        "%w = load i32, ptr %p; %c3 = icmp eq i32 %w, -777",
    ];
    let input = is_wrong(&guarded("i32 %x, i32 %y, ptr %p", &tests), "returns 2").input.to_string();
    assert!(input.starts_with("%x = 333\n%y = 4667\n"), "{input}");
}

const RARE: &str = "%square = mul i64 %x, %x; %c0 = icmp eq i64 %square, 15241578750190521";

#[test]
fn the_verdict_names_what_no_run_has_reached() {
    let Verdict::NoneFound { unreached, .. } = tested(&guarded("i64 %x", &[RARE])) else { panic!() };
    let block = || vec![Unreached { function: "f".into(), block: "%b1".into(), lines: Vec::new() }];
    assert_eq!(unreached, [block(), block()]);
}

#[test]
fn few_defined_runs_are_inconclusive_unless_there_are_no_others() {
    let assuming = |ty| {
        format!(
            "define void @f({ty} %x) {{; %c = icmp eq {ty} %x, 1; call void @llvm.assume(i1 %c); ret void; }}; declare void @llvm.assume(i1)"
        )
    };
    is_inconclusive(&assuming("i32"), "only 1 of");
    is_right(&assuming("i1"));
}

#[test]
fn an_original_that_is_surely_undefined_allows_anything() {
    let text =
        "define i32 @f(ptr byval(i32) %p) memory(read) {; «store i32 7, ptr %p; ret i32 1|ret i32 2»; }";
    assert!(matches!(verdict(text), Verdict::NoneFound { defined: 0, .. }));
    is_wrong(&text.replace("memory(read)", ""), "returns 2");
}

#[test]
fn an_equal_address_is_not_the_same_pointer() {
    let text = "define i32 @f(ptr %p, ptr %q) {; %c = icmp eq ptr %p, %q; br i1 %c, label %hit, label %miss
        hit:; %v = load i32, ptr «%p|%q»; ret i32 %v; miss:; ret i32 0; }";
    assert!(is_wrong(text, "out of bounds").input.to_string().contains("adjacent"));
}

#[test]
fn the_functions_of_a_file_share_one_budget() {
    let [module, _] = versions("define i32 @f(i32 %x, i32 %y) {; ret i32 %x; }");
    let side = (&module, module.find_global("f").unwrap());
    let tried = |budget: &mut SharedBudget| match budget
        .check(Options::default(), |options| Checker::new(side, side, options))
    {
        Verdict::NoneFound { tried, .. } => tried,
        _ => 0,
    };
    let (alone, mut shared) =
        (tried(&mut SharedBudget::new(100_000, 0, 1)), SharedBudget::new(100_000, 0, 4));
    let each = [(); 5].map(|()| tried(&mut shared));
    assert!(
        each[..4].iter().all(|tried| (alone / 5..alone / 3).contains(tried)) && each[4] == 0,
        "{alone} {each:?}"
    );
}

#[test]
fn the_most_parameters_fit_the_budget() {
    for ty in ["i32", "ptr"] {
        let params = (0..65_535).map(|index| format!("{ty} %a{index}")).collect::<Vec<_>>().join(", ");
        let modules = versions(&format!("define {ty} @f({params}) {{; ret {ty} «%a0|%a1»; }}"));
        let verdict = checker(&modules, Options { steps: 2_000_000, ..Options::default() }).check();
        assert!(matches!(verdict, Verdict::Counterexample(_)));
    }
}
