//! Generated programs print the same when compiled as in the interpreter.

const FUNCTIONS: usize = 25;

#[test]
fn compiled_programs_agree_with_the_interpreter() {
    let count = std::env::var("PROGRAMS").map_or(12, |count| count.parse().expect("PROGRAMS is a number"));
    for seed in 0..count {
        let ir = passlens_generator::arithmetic(seed, FUNCTIONS);
        let module = crate::parse(&ir);
        let expected = crate::interpret(&module);
        let printed = crate::run(&module, &[]);
        assert_eq!((printed.lines().count(), expected.lines().count()), (4 * FUNCTIONS, 4 * FUNCTIONS));
        if let Some((ours, theirs)) =
            printed.lines().zip(expected.lines()).find(|(ours, theirs)| ours != theirs)
        {
            let kept = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("generated-{seed}.ll"));
            std::fs::write(&kept, ir).unwrap();
            panic!("{} prints `{ours}`, but `{theirs}` in the interpreter", kept.display());
        }
    }
}
