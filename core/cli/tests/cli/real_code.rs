//! Compilers' output, and commands as people type them.

use crate::passlens;

/// As `clang -O0` marks its functions.
const SHAPES: &str = "define i32 @_ZN6shapes4areaEi(i32 %side) noinline optnone {
  %square = mul i32 %side, %side
  ret i32 %square
}
define i32 @_ZN6shapes4areaEii(i32 %a, i32 %b) noinline optnone {
  %product = mul i32 %a, %b
  ret i32 %product
}
define i32 @_ZN6shapes6volumeEi(i32 %side) noinline optnone {
  %base = call i32 @_ZN6shapes4areaEi(i32 %side)
  %cube = mul i32 %base, %side
  ret i32 %cube
}";

#[test]
fn every_command_takes_a_part_of_a_name_and_lists_what_an_ambiguous_one_may_mean() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, SHAPES).unwrap();
    let path = file.path().to_str().unwrap();
    for command in [
        &["explain", path][..],
        &["graph", path],
        &["link", path],
        &["link", path, "--llvm"],
        &["dataflow", path, "--analysis=liveness"],
        &["check", path, path],
        &["run", path],
    ] {
        let arguments: &[&str] = if command[0] == "run" { &["--args", "2"] } else { &[] };
        let with = |name| passlens(&[command, &["--function", name], arguments].concat(), "");
        let (found, ambiguous) = (with("vol"), with("area"));
        assert_eq!(found.status, 0, "{command:?}: {}", found.err);
        let candidate = "@_ZN6shapes4areaEii  shapes::area(int, int)";
        assert!(ambiguous.status == 2 && ambiguous.err.contains(candidate), "{}", ambiguous.err);
    }
    assert!(passlens(&["check", path, path], "").out.contains("shapes::volume(int): "));
}

#[test]
fn explain_shows_the_instruction_and_demangles_only_for_people() {
    let explain = ["explain", "-passes=inline", "-ignore-optnone"];
    let text = passlens(&explain, SHAPES).out;
    assert!(text.starts_with("shapes::volume(int), step 1: inline\n"), "{text}");
    assert!(
        text.contains("| %base = call i32 @shapes::area(i32 %side)\n") && !text.contains("_ZN"),
        "{text}"
    );
    let json = passlens(&[&explain[..], &["--json"]].concat(), SHAPES).out;
    assert!(json.contains(r#""function": "_ZN6shapes6volumeEi""#), "{json}");
    assert!(json.contains(r#""instruction": "%base = call i32 @_ZN6shapes4areaEi(i32 %side)""#), "{json}");
}

#[test]
fn noinline_is_ignored_with_the_optnone_that_it_comes_with() {
    let keeps_call =
        |ir: &str| passlens(&["opt", "-passes=inline", "-ignore-optnone"], ir).out.contains("call");
    assert!(!keeps_call(SHAPES));
    assert!(keeps_call(&SHAPES.replace(" optnone", "")));
    assert!(keeps_call(&SHAPES.replace("(i32 %side)\n", "(i32 %side) noinline\n")));
    let only_callee_marked = SHAPES.replace("volumeEi(i32 %side) noinline optnone", "volumeEi(i32 %side)");
    assert!(passlens(&["opt", "-passes=inline"], only_callee_marked).out.contains("call"));
}

#[test]
fn noinline_on_every_function_is_respected_with_a_note_that_names_the_flag() {
    let marked = SHAPES.replace(" optnone", "");
    for command in ["opt", "explain"] {
        assert!(passlens(&[command, "-passes=inline"], &marked).err.contains("-ignore-noinline"));
        assert_eq!(passlens(&[command, "-passes=inline", "-ignore-noinline"], &marked).err, "");
        assert_eq!(passlens(&[command, "-passes=licm"], &marked).err, "");
    }
    let keeps_call =
        |ir: &str| passlens(&["opt", "-passes=inline", "-ignore-noinline"], ir).out.contains("call");
    assert!(!keeps_call(&marked));
    assert!(keeps_call(&marked.replace("(i32 %side)\n", "(i32 %side) noinline\n")));
    let by_its_author = marked.replace("volumeEi(i32 %side) noinline", "volumeEi(i32 %side)");
    let respected = passlens(&["opt", "-passes=inline"], by_its_author);
    assert!(respected.out.contains("call") && respected.err.is_empty());
}

#[test]
fn a_whole_opt_command_is_taken_as_a_pipeline() {
    let run = passlens(
        &["opt", "-ignore-optnone", "-p", "opt -S -passes='inline' -inline-threshold=9 a.ll"],
        SHAPES,
    );
    assert!(run.status == 0 && !run.out.contains("call"), "{}", run.err);
    assert!(run.err.contains("-inline-threshold=9"));
}

#[test]
fn memory_phis_have_the_numbers_that_opt_gives_them() {
    let ir = "define void @f(ptr %p, i1 %c) {
entry: br label %outer
outer: br label %inner
inner: br i1 %c, label %write, label %join
write: store i8 0, ptr %p
  br label %join
join: br i1 %c, label %inner, label %latch
latch: br i1 %c, label %outer, label %exit
exit: ret void
}";
    let printed = passlens(&["opt", "-passes=print<memoryssa>", "-disable-output"], ir).err;
    let numbers: Vec<_> =
        printed.lines().filter_map(|line| Some(line.split_once(" = MemoryPhi")?.0)).collect();
    assert_eq!(numbers, ["; 4", "; 3", "; 2"]);
}
