//! The maintained MemorySSA equals a rebuilt one after every edit, on random CFGs.

use fastrand::Rng;
use passlens_ir::{Access, Align, Function, InsertPoint, Inst, InstId, Module, Op, TypeId, Value};
use passlens_passes::{Editor, Explanation, ModuleEditor, Options, Pass, Reason, Runner, parse_pipeline};

use crate::parse;

const FUNCTIONS: u64 = 400;

fn random_module() -> Module {
    let function = |seed| passlens_generator::tangle(seed, &format!("f{seed}"));
    parse(&(0..FUNCTIONS).map(function).collect::<String>())
}

fn verifying_runner(module: &mut Module) -> Runner {
    let mut runner =
        Runner::new(Options { verify_memory_ssa: true, count_stats: true, ..Options::default() });
    runner.run(&parse_pipeline("mem2reg").unwrap()[0], module).unwrap();
    runner
}

#[derive(strum::AsRefStr)]
enum Whim {
    Edit,
}

impl Reason for Whim {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        Explanation::done("a random edit")
    }
}

/// The edits keep no meaning, and need not: only the shape of MemorySSA is compared.
fn edit_at_random(editor: &mut Editor, rng: &mut Rng) {
    let func = editor.func();
    let all: Vec<InstId> = func.all_insts().filter(|&inst| func[inst].op != Op::Phi).collect();
    let anchor = *rng.choice(&all).unwrap();
    let accesses: Vec<InstId> =
        all.iter().copied().filter(|&inst| func[inst].op.access().is_some()).collect();
    let (block, place) = (func.block_of(anchor), InsertPoint::Before(anchor));
    let sources: Vec<_> = func.predecessors(block).iter().copied().filter(|_| rng.bool()).collect();
    let pointer = Value::Arg(func.args().last().unwrap());
    let access = Access::plain(Align::ONE);
    match (rng.u8(..10), rng.choice(accesses)) {
        (0, _) => _ = editor.insert(Inst::new(Op::Store(access), TypeId::VOID), &[pointer, pointer], place),
        (1, _) => _ = editor.insert(Inst::new(Op::Load(access), TypeId::I8), &[pointer], place),
        (2, _) if !sources.is_empty() => _ = editor.split_predecessors(block, &sources, None, false),
        (3, Some(inst)) => editor.update(inst, |inst| {
            if let Op::Load(access) = &mut inst.op {
                access.volatile ^= true;
            }
        }),
        (4..=6, Some(inst)) => editor.move_to(inst, place),
        (_, Some(inst)) => editor.replace(inst, editor.module.constants.poison(func[inst].ty).into()),
        _ => {}
    }
}

#[test]
fn any_edit_keeps_it_equal_to_a_rebuilt_one() {
    let shuffle = |editor: &mut Editor| {
        let mut rng = Rng::with_seed(editor.func().id().as_u32().into());
        editor.facts().memory_ssa();
        for _ in 0..60 {
            editor.commit(editor.func().entry(), Whim::Edit, |editor, _| edit_at_random(editor, &mut rng));
        }
        // Accesses now stand where their operands and users do not expect them, which the verifier would refuse.
        editor.commit(editor.func().entry(), Whim::Edit, |editor, _| {
            for inst in editor.func().all_insts().collect::<Vec<_>>() {
                if editor.func()[inst].op.access().is_some() {
                    editor.replace(inst, editor.module.constants.poison(editor.func()[inst].ty).into());
                }
            }
        });
        editor.facts().memory_ssa();
    };
    let mut module = random_module();
    let mut runner = verifying_runner(&mut module);
    runner.run(&Pass::function("shuffle", shuffle), &mut module).unwrap();
    assert_eq!(runner.stats[&("shuffle".into(), "MemorySSA builds".into())], FUNCTIONS);
}

#[test]
fn the_verifier_sees_what_any_pass_leaves() {
    let erase_return = |editor: &mut Editor| {
        let ret = editor.func().terminator(editor.func().entry());
        editor.commit(ret, Whim::Edit, |editor, _| editor.erase(ret));
    };
    let across_module = move |editor: &mut ModuleEditor| {
        editor.edit_function(editor.module().find_global("f").unwrap(), erase_return);
    };
    let broken = Pass::function("broken", erase_return);
    let harmless = Pass::function("harmless", |_| {});
    for passes in [
        vec![broken.clone()],
        vec![harmless.clone(), broken, harmless],
        vec![Pass::module("broken", across_module)],
    ] {
        let outcome = Runner::default().run_all(&passes, &mut parse("define void @f() { ret void }"));
        assert_eq!(outcome.err().unwrap().pass, "broken");
    }
}

#[test]
fn passes_build_it_once_a_function() {
    for name in ["gvn-hoist", "gvn", "dse"] {
        let mut module = random_module();
        let mut runner = verifying_runner(&mut module);
        runner.run(&parse_pipeline(name).unwrap()[0], &mut module).unwrap();
        let builds = runner.stats[&(name.into(), "MemorySSA builds".into())];
        assert!((1..=FUNCTIONS).contains(&builds), "{name} built it {builds} times");
    }
}
