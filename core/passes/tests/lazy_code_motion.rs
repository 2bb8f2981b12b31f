//! Lazy code motion on random CFGs with divisions, flags, calls that may not return and loops that may not end.

use std::fmt::Write;

use fastrand::Rng;
use passlens_check::{Checker, Verdict};
use passlens_ir::parse::parse_module;
use passlens_ir::print::module_to_string;
use passlens_ir::{BlockId, Function, Op};
use passlens_passes::{Runner, find_pass};

const OPERATIONS: [&str; 6] = ["add nsw", "add", "sdiv", "sdiv", "udiv exact", "udiv"];

fn program(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut text = String::from(
        "declare void @may_exit()\ndeclare void @use(i8) nounwind willreturn\n\
         declare i1 @pick() nounwind willreturn\ndefine void @f(i8 %a, i8 %b) {\n",
    );
    let count = rng.u32(3..8);
    for block in 0..count {
        writeln!(text, "b{block}:").unwrap();
        for _ in 0..rng.u32(0..3) {
            let (name, operation) = (text.len(), OPERATIONS[rng.u32(..6) as usize]);
            let product = format!("%w{name} = mul i8 %v{name}, 3\ncall void @use(i8 %w{name})");
            let rest = if rng.bool() { product } else { format!("call void @use(i8 %v{name})") };
            match rng.u32(..5) {
                0 => writeln!(text, "call void @may_exit()"),
                _ => writeln!(text, "%v{name} = {operation} i8 %a, %b\n{rest}"),
            }
            .unwrap();
        }
        let (next, any) = (block + 1, rng.u32(1..count));
        match rng.u32(..8) {
            _ if next == count => writeln!(text, "ret void\n}}"),
            0 => writeln!(text, "br label %b{any}"),
            1 => writeln!(text, "br label %b{next}"),
            _ => {
                writeln!(text, "%c{block} = call i1 @pick()\nbr i1 %c{block}, label %b{next}, label %b{any}")
            }
        }
        .unwrap();
    }
    text
}

/// Follows `choices` for some calls. It gives the number of divisions before each, and of all computations
/// if the path comes to its end.
fn walk(func: &Function, mut choices: u32) -> (Vec<usize>, Option<usize>) {
    let (mut divisions, mut before_calls, mut computations) = (0, Vec::new(), 0);
    let mut block: BlockId = func.entry();
    for _ in 0..200 {
        for inst in func.insts(block) {
            computations += usize::from(func[inst].op.is_computation());
            divisions += usize::from(matches!(func[inst].op, Op::Binary(op) if op.is_division()));
            // Only `@may_exit` has neither an argument nor a result.
            if func[inst].op.call().is_some() && func.operands(inst).len() == 1 && func.is_unused(inst) {
                before_calls.push(divisions);
            }
        }
        block = match *func.successors(block) {
            [] => return (before_calls, Some(computations)),
            [only] => only,
            [yes, no, ..] => {
                choices = choices.rotate_right(1);
                if choices & 1 == 0 { yes } else { no }
            }
        };
    }
    (before_calls, None)
}

#[test]
fn behaviour_stays_and_no_path_computes_more() {
    let mut saved = 0;
    for seed in 0..300 {
        let before = parse_module(program(seed).as_bytes()).unwrap();
        let mut after = before.clone();
        Runner::default().run(&find_pass("lazy-code-motion").unwrap(), &mut after).unwrap();
        let texts = module_to_string(&before) + &module_to_string(&after);
        let function = before.find_global("f").unwrap();
        for choices in 0..64 {
            let [old, new] = [&before, &after].map(|module| walk(module.body(function).unwrap(), choices));
            assert!(old.0.iter().zip(&new.0).all(|(old, new)| new <= old) && new.1 <= old.1, "{texts}");
            saved += usize::from(new.1 < old.1);
        }
        let options = passlens_check::Options { runs: 4, budget: 0, ..Default::default() };
        let verdict = Checker::new((&before, function), (&after, function), options).unwrap().check();
        assert!(!matches!(verdict, Verdict::Counterexample { .. }), "{verdict:?}\n{texts}");
    }
    assert!(saved > 3000, "{saved}");
}
