//! The checker, from the outside.

mod attributes;
mod endless;
mod globals;
mod inputs;
mod metadata;
mod proofs;
mod refinement;
mod search;

use passlens_check::{Checker, Counterexample, Finding, Options, Proof, Verdict};
use passlens_interp::Input;
use passlens_ir::Module;

fn parse(ir: &str) -> Module {
    passlens_ir::parse::parse_module(ir.as_bytes())
        .unwrap_or_else(|error| panic!("{}", error.render("test", ir.as_bytes())))
}

/// The two modules of a text in which `«old|new»` marks what differs. Semicolons separate lines.
fn versions(text: &str) -> [Module; 2] {
    [0, 1].map(|side| {
        let pieces = text.split(['«', '»']).enumerate();
        let chosen = pieces.map(|(index, piece)| piece.split('|').nth(index % 2 * side).unwrap());
        parse(&chosen.collect::<String>().replace(';', "\n"))
    })
}

fn checker([before, after]: &[Module; 2], options: Options) -> Checker {
    let side = |module| (module, Module::find_global(module, "f").unwrap());
    Checker::new(side(before), side(after), options).unwrap()
}

/// The verdict on `@f`.
fn verdict(text: &str) -> Verdict {
    checker(&versions(text), Options::default()).check()
}

/// The same, by testing alone.
fn tested(text: &str) -> Verdict {
    checker(&versions(text), Options { budget: 0, ..Options::default() }).check()
}

#[track_caller]
fn is_right(text: &str) {
    for verdict in [tested(text), verdict(text)] {
        assert!(matches!(verdict, Verdict::NoneFound { defined: 1.., .. }), "{verdict:?}");
    }
}

/// Also requires that the input, as it is printed, shows the fault again.
#[track_caller]
fn is_wrong(text: &str, difference: &str) -> Counterexample {
    let modules = versions(text);
    let (checker, func) = (checker(&modules, Options::default()), modules[0].find_global("f").unwrap());
    let example = match checker.check() {
        Verdict::Counterexample(example) if example.difference.contains(difference) => example,
        verdict => panic!("{verdict:?}"),
    };
    assert_ne!(checker.prove(), Finding::Proved(Proof::Complete));
    let typed =
        Input::parse(&example.input.to_string(), &modules[0], modules[0].body(func).unwrap()).unwrap();
    assert_eq!(checker.check_input(&typed, 1_000_000), Verdict::Counterexample(example.clone()));
    *example
}

#[track_caller]
fn is_inconclusive(text: &str, reason: &str) {
    let verdict = tested(text);
    assert!(matches!(&verdict, Verdict::Inconclusive(given) if given.contains(reason)), "{verdict:?}");
}

/// `@f`, which runs `body` for each `%i` from 0 to `bound`. The body turns `%sum` into `%new`.
fn counted_loop(params: &str, prelude: &str, bound: &str, body: &str) -> String {
    format!(
        "define i32 @f({params}) {{; entry:; {prelude}; br label %test
        test:; %i = phi i32 [0, %entry], [%next, %latch]; %sum = phi i32 [0, %entry], [%new, %latch]
          %more = icmp slt i32 %i, {bound}; br i1 %more, label %body, label %exit
        body:; {body}; br label %latch
        latch:; %next = add i32 %i, 1; br label %test
        exit:; ret i32 %sum; }}"
    )
}
