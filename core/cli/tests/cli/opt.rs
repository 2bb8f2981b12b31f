use crate::passlens;

const LOOP: &str = "\
define i32 @sum(ptr %p, i32 %n) {
entry:
  %slot = alloca i32
  store i32 0, ptr %slot
  br label %loop
loop:
  %v = load i32, ptr %p
  %old = load i32, ptr %slot
  %new = add i32 %old, %v
  store i32 %new, ptr %slot
  %again = icmp slt i32 %new, %n
  br i1 %again, label %loop, label %done
done:
  ret i32 %new
}
";

fn is_hoisted(ir: &str) -> bool {
    ir.find("%v = load").unwrap() < ir.find("loop:").unwrap()
}

#[test]
fn takes_the_flags_of_opt_and_reads_standard_input() {
    let flat = passlens(&["opt", "-passes=mem2reg,licm", "-S"], LOOP);
    assert_eq!((flat.status, flat.err.as_str()), (0, ""));
    assert!(is_hoisted(&flat.out) && !flat.out.contains("alloca"));
    let nested =
        passlens(&["opt", "--passes", "function(mem2reg,loop-mssa(licm))", "-verify-each", "-"], LOOP);
    assert_eq!(nested.out, flat.out);
}

#[test]
fn printers_write_to_standard_error() {
    let run = passlens(&["opt", "-passes=print<loops>", "-disable-output"], LOOP);
    assert_eq!(run.out, "");
    assert!(run.err.contains("Loop at depth 1 containing: %loop<header><latch><exiting>"), "{}", run.err);
}

#[test]
fn bad_input_exits_2_and_leaves_the_output_file_alone() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.ll");
    let arguments = ["opt", "-passes=licm", "-S", "-o", out.to_str().unwrap()];
    let broken = LOOP.replace("add i32", "add");
    let run = passlens(&arguments, &broken);
    assert_eq!(run.status, 2);
    assert!(run.err.contains("<stdin>:9:") && run.err.contains("%new = add %old, %v"), "{}", run.err);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);

    assert_eq!(passlens(&arguments, LOOP).status, 0);
    let written = std::fs::read_to_string(&out).unwrap();
    assert_eq!(passlens(&arguments, &broken).status, 2);
    assert!(is_hoisted(&written) && std::fs::read_to_string(&out).unwrap() == written);
}

#[test]
fn bad_usage_exits_2_and_names_the_cause() {
    for (arguments, cause) in [
        (["opt", "-passes=lcim"], "did you mean `licm`?"),
        (["opt", "-licm"], "write `-passes=licm`"),
        (["opt", "-time-passes"], "time-passes"),
        (["opt", "-opt-disable=licm"], "opt-disable"),
        (["asm", "-oz"], "--oz"),
        (["graph", "-opaque-pointers"], "opaque-pointers"),
        (["opt", "-O4"], "possible values"),
        (["opt", "absent.ll"], "cannot read absent.ll"),
    ] {
        let run = passlens(&arguments, LOOP);
        assert!(run.status == 2 && run.err.contains(cause), "{}", run.err);
    }
}

#[test]
fn optnone_is_skipped_with_a_note_that_names_the_flag() {
    let marked = LOOP.replace("%n) {", "%n) noinline optnone {");
    let skipped = passlens(&["opt", "-passes=licm"], &marked);
    assert!(
        !is_hoisted(&skipped.out) && skipped.err.contains("@sum") && skipped.err.contains("-ignore-optnone")
    );
    let optimized = passlens(&["opt", "-passes=licm", "-ignore-optnone"], &marked);
    assert!(is_hoisted(&optimized.out) && optimized.err.is_empty());
}

#[test]
fn the_bisect_limit_stops_after_that_many_edits() {
    let limited = |limit: &str| {
        passlens(&["opt", "-passes=mem2reg,licm", &format!("-opt-bisect-limit={limit}")], LOOP).out
    };
    assert!(limited("0").contains("alloca"));
    assert!(!limited("1").contains("alloca") && !is_hoisted(&limited("1")));
    assert!(is_hoisted(&limited("3")));
    assert_eq!(limited("-1"), limited("100"));
}

#[test]
fn stats_count_reasons_and_builds_of_memory_ssa() {
    let run = passlens(&["opt", "-passes=licm", "-stats", "-verify-memoryssa", "-disable-output"], LOOP);
    let counted = |counter: &str| {
        run.err.lines().any(|line| line.trim().starts_with("1 licm") && line.contains(counter))
    };
    assert!(counted("Promoted") && counted("MemorySSA"), "{}", run.err);
}

#[test]
fn a_file_saved_on_windows_gives_the_same_result() {
    let saved =
        [b"\xef\xbb\xbf; caf\xe9\r\n", LOOP.replace('\n', "\r\n").replace("  ", "\t").trim_end().as_bytes()]
            .concat();
    assert_eq!(
        passlens(&["opt", "-passes=default"], saved).out,
        passlens(&["opt", "-passes=default"], LOOP).out
    );
}

#[test]
fn utf_16_from_powershell_gives_the_same_result() {
    let units = || "\u{feff}".encode_utf16().chain(LOOP.encode_utf16());
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let run = passlens(&["opt"], units().flat_map(bytes).collect::<Vec<_>>());
        assert_eq!((run.status, run.out), (0, passlens(&["opt"], LOOP).out));
    }
}

#[test]
fn each_level_is_our_own_pipeline_and_says_so() {
    for level in ["O1", "O2", "O3", "Os", "Oz"] {
        let [short, long] = [format!("-{level}"), format!("-passes=default<{level}>")]
            .map(|flag| passlens(&["opt", &flag], LOOP));
        assert_eq!(short.out, passlens(&["opt", "-passes=default"], LOOP).out);
        assert!((&short.out, &short.err) == (&long.out, &long.err) && short.err.contains("not LLVM's"));
    }
    assert_eq!(passlens(&["opt", "-O0"], LOOP).out, passlens(&["opt"], LOOP).out);
}

#[test]
fn a_read_only_output_is_not_replaced() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut permissions = file.as_file().metadata().unwrap().permissions();
    permissions.set_readonly(true);
    file.as_file().set_permissions(permissions).unwrap();
    for command in ["opt", "asm", "build", "graph"] {
        let run = passlens(&[command, "-o", file.path().to_str().unwrap()], LOOP);
        assert!(run.status == 2 && run.err.contains("read-only"), "{}", run.err);
    }
    assert_eq!(std::fs::read(file.path()).unwrap(), b"");
}

#[test]
fn repair_lists_each_repair_and_follows_the_run_line() {
    let test = format!("; RUN: opt < %s -basicaa -mem2reg -licm -loop-vectorize -S | FileCheck %s\n{LOOP}");
    let diff: String = test.lines().map(|line| format!("+{line}\n")).collect();
    let refused = passlens(&["opt"], &diff);
    assert!(refused.status == 2 && refused.err.contains("--repair"), "{}", refused.err);
    let run = passlens(&["opt", "--repair"], &diff);
    assert!(is_hoisted(&run.out), "{}", run.err);
    assert!(run.err.contains("repaired: ") && run.err.contains("loop-vectorize"), "{}", run.err);
    assert!(!is_hoisted(&passlens(&["opt", "--repair", "-passes=verify"], &diff).out));
}

#[test]
fn repair_takes_the_dump_that_is_asked_for() {
    let dump = |name: &str| format!("; *** IR Dump After P on {name} ***\n{}", LOOP.replace("@sum", name));
    let dumps = dump("@early") + &dump("@late");
    let last = passlens(&["opt", "--repair"], &dumps);
    assert!(last.out.contains("@late(") && last.err.contains("--dump N"), "{}", last.err);
    assert!(passlens(&["opt", "--repair", "--dump=1"], &dumps).out.contains("@early("));
    assert_eq!(passlens(&["opt", "--repair", "--dump=3"], &dumps).status, 2);
}
