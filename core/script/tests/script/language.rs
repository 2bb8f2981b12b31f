use super::*;

#[test]
fn what_monty_runs_otherwise_means_what_it_does_in_cpython() {
    let script = include_str!("language.py").split("if __name__").next().unwrap();
    let ran = run_with(script, None).unwrap();
    assert_eq!(ran.printed, "all hold\n");
    let saved_on_windows = format!("\u{feff}{}", script.replace('\n', "\r\n").replace("    ", "\t"));
    assert_eq!(run_with(&saved_on_windows, None), Ok(ran));
}

#[test]
fn what_it_lacks_is_refused_by_name() {
    for (body, name) in [
        ("yield 1", "yield"),
        ("del v['i']", "'del'"),
        ("class Mine(dict): pass", "inheritance"),
        ("match f:\n  case _: pass", "match"),
        ("lazy = (x for x in v)", "generator expressions"),
        ("[].extend(x for x in v)", "generator expressions"),
        ("any((y := x) for x in v)", "`:=`"),
        ("class Mine: __len__ = len", "`__len__`"),
        ("async def later(): pass", "`async`"),
        ("raise ValueError(any(v for _ in b))", "in `raise`"),
        ("set().union(v, b)", "set.union()"),
        ("import os", "`os`"),
        ("from pathlib import Path", "`pathlib`"),
        ("_host('function')", "`_host`"),
        ("global len", "`len`"),
        ("open('notes.txt').read()", "cannot reach files"),
        ("sorted(v.values(), key=lambda it: it.text())", "`key=`"),
    ] {
        let fault = fault(body);
        assert!(fault.starts_with("line 4: ") && fault.contains(name), "{body}: {fault}");
    }
}

#[test]
fn errors_point_at_the_scripts_line_also_after_rewritten_ones() {
    let rewritten = "s = set()\n(s\n) |= (  # comment\n{1})\nany(x\nfor x in s\n)\n(s\n) <= s\n";
    assert_eq!(fault(&format!("{rewritten}missing()")), "line 13: NameError: name 'missing' is not defined");
    assert_eq!(fault("def inner():\n  v['none']\ninner()"), "line 5: KeyError: none");
    assert!(fault("\nif f").starts_with("line 5: SyntaxError"));
    assert!(fault("v['i'].move_before(3)").starts_with("line 4: TypeError: a value of the IR is needed"));
    assert!(run_with("", None).unwrap_err().starts_with("a pass defines `run(function)`"));
}

#[test]
fn the_budget_of_steps_is_repeatable_and_cannot_be_caught() {
    let endless = pass(
        "n = 0\nwhile True:\n  try:\n    n += 1\n    f.entry.post_dominates(f.entry)\n  except BaseException:\n    pass",
    );
    let fault = run_with(&endless, None).unwrap_err();
    assert!(fault.ends_with("past its 20 million steps for one function"), "{fault}");
    assert_eq!(run_with(&endless, None), Err(fault));
    assert!(super::fault("while True: pass").ends_with("steps for one function"));
}

#[test]
fn other_limits_are_named() {
    assert!(fault("'x' * 10**10").ends_with("past its 128 MiB of memory"));
    assert!(fault("run(f)").contains("RecursionError"));
    assert!(fault(&"#".repeat(70_000)).contains("at most 64 KiB"));
    assert!(fault(&format!("1{}", "+1".repeat(2_000))).contains("nested at most"));
    let printed = run("for _ in range(100): print('é' * 1000)").printed;
    assert!(printed.len() < 66_000 && printed.ends_with("left out)\n"));
}

#[test]
fn a_slip_that_passes_a_thing_of_the_ir_is_an_ordinary_error() {
    assert_eq!(fault("prinz(v['i'], f)"), "line 4: NameError: name 'prinz' is not defined");
    for body in
        ["f.constant(v['i'], 0)", "v['i'].set_operand(v['i'], v['i'])", "f.insert(v['i'], [], v['i'])"]
    {
        assert!(fault(body).starts_with("line 4: TypeError: a text or a number"), "{body}");
    }
}
