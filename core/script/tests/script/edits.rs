use super::*;

/// Holds what each edit leaves in the mirror equal to a mirror that is made anew, as an edit of the CFG makes it.
const MIRROR_IS_RIGHT: &str = "
def state():
  return [(i, i.block, i.operands, i.incoming, i.flags, sorted([u.name for u in i.users])) for i in f.all_instructions() if i.block in (b['loop'], b['before'], b['exit']) and i is not v['result']]
followed = state()
f.entry.split_edge(b['exit'])
assert followed == state()";

fn edited(body: &str) -> Ran {
    run(&format!("{body}{MIRROR_IS_RIGHT}"))
}

#[test]
fn a_script_sees_the_function_and_our_analyses() {
    let questions = "loop = f.loops[0]
print(f, f.args, loop.header, loop.preheader, loop.latches, loop.exits, v['i'] in loop, v['n'] in loop)
print(v['i'].incoming, v['i'].users, v['twice'].flags, v['more'].predicate, v['result'].operands[0].value)
store = v['share'].users[0]
print(store, store.pointer, store.writes_memory, store.may_write(v['old']), store.alias(v['old']))
print(b['exit'].idom, b['before'].dominates(b['loop']), b['loop'].dominates(b['exit']), b['exit'].post_dominates(f.entry))
end = loop.preheader.terminator
print(v['twice'].can_speculate(end), v['old'].can_speculate(end), loop.always_runs(v['old']), v['same'].simplify())
print(sorted([it.name for it in b['before'].live_in()]), v['skip'].dominates(end))";
    let expected = "@f (%n, %d, %p, %q) %loop %before (%loop,) (%exit,) True False
((%before, 0), (%loop, %next)) (%next,) ('nsw',) ult -1
store i32 %share, ptr %q, align 4 %q True False no
%entry True False True
True False True %twice
['%d', '%n', '%p', '%q'] True
";
    assert_eq!(run(questions).printed, expected);
}

#[test]
fn edits_are_commits_with_the_scripts_reasons() {
    let body = "v['twice'].move_before(b['before'].terminator, 'it needs only %d.', {'it is harmless': True})
v['same'].replace_with(v['twice'])
v['share'].refuse('100% sure it may trap', {'%d is not zero': False})";
    let ran = run(body);
    let reasons = "done: %twice moves to %before: it needs only %d.
  yes it is harmless
done: %same is replaced by %twice
not proven: %share stays: 100% sure it may trap
  NO  %d is not zero
";
    assert_eq!(ran.reasons, reasons);
    assert!(ran.ir.contains("%twice = shl nsw i32 %d, 1\n  br label %loop") && !ran.ir.contains("%same"));
    assert!(run_with(&pass(body), Some(1)).unwrap().ir.contains("%same"));
    edited(body);
}

#[test]
fn a_script_makes_instructions() {
    let ir = edited(
        "wide = f.insert('sext', [v['d']], v['twice'], type='i64')
test = f.insert('icmp slt', [wide, f.constant('i64', -2)], v['twice'])
v['same'].set_operand(1, f.insert('select', [test, v['n'], v['next'].copy_before(v['twice'])], v['twice']))
v['twice'].drop_flags()
f.erase([b['loop'].add_phi({b['before']: v['d'], b['loop']: v['same']})])
b['loop'].add_phi({b['before']: v['n'], b['loop']: v['same']})",
    )
    .ir;
    for line in [
        "%icmp = icmp slt i64 %sext, -2",
        "%select = select i1 %icmp, i32 %n, i32 %next.copy",
        "%same = add i32 %twice, %select",
        "%twice = shl i32 %d, 1",
        "[ %n, %before ]",
    ] {
        assert!(ir.contains(line), "{line} in {ir}");
    }
}

#[test]
fn a_script_changes_the_cfg() {
    let ran =
        run("f.entry.jump_to(b['exit'])\nf.erase_unreachable()\nprint(f.blocks, f.loops, v['i'].is_erased)");
    assert_eq!(ran.printed, "(%entry, %exit) () True\n");
    assert!(!ran.ir.contains("loop"));
}

#[test]
fn misuse_is_named_at_its_line() {
    for (body, message) in [
        ("v['twice'].erase()", "`%twice` is still used by `%same`"),
        ("v['n'].erase()", "%n is not an instruction"),
        ("f.entry.terminator.erase()", "is part of the CFG"),
        ("v['same'].replace_with(v['twice']); v['same'].erase()", "%same is erased"),
        ("v['same'].replace_with(v['skip'])", "have different types"),
        ("v['same'].replace_with(v['next'])", "`%next` is not computed on every path to `%share`"),
        ("v['same'].replace_with(v['same'])", "cannot replace itself"),
        ("v['same'].move_before(b['before'].terminator)", "the operand `%twice` is not computed"),
        ("v['twice'].move_before(v['share'])", "on every path to its user `%same`"),
        ("v['twice'].move_before(v['i'])", "only a phi can stand before"),
        ("v['i'].move_before(v['same'])", "is a phi"),
        ("v['same'].set_operand(2, v['n'])", "has no such operand"),
        ("v['same'].op = 'sub'", "changes only through its methods"),
        ("f.insert('add', [v['n'], v['p']], v['same'])", "invalid IR"),
        ("f.insert('fadd', [v['n'], v['n']], v['same'])", "invalid IR"),
        ("f.insert('zext', [v['n']], v['same'], type='i8')", "invalid IR"),
        ("f.insert('select', [v['n'], v['n'], v['n']], v['same'])", "invalid IR"),
        ("f.insert('add', [v['n']], v['same'])", "makes no `add` of 1"),
        ("f.constant('ptr', 1)", "needs an integer type"),
        ("b['loop'].add_phi({b['before']: v['n']})", "one value for each predecessor"),
        ("b['loop'].add_phi({b['before']: v['next'], b['loop']: v['n']})", "invalid IR"),
        ("b['loop'].add_phi({b['before']: v['n'], b['loop']: v['p']})", "invalid IR"),
        ("f.entry.jump_to(b['loop'])", "no `br` or `switch` to that block"),
        ("setattr(v['i'], '_number', 4000001); v['i'].erase()", "not of the kind"),
    ] {
        let fault = fault(body);
        assert!(fault.starts_with("line 4: ") && fault.contains(message), "{body}: {fault}");
    }
}

#[test]
fn invalid_ir_cannot_be_caught_but_a_refused_edit_can() {
    let guarded = |edit: &str| format!("try:\n  {edit}\nexcept ValueError:\n  print('caught')");
    assert_eq!(run(&guarded("v['twice'].erase()")).printed, "caught\n");
    assert!(fault(&guarded("f.insert('fadd', [v['n'], v['n']], v['same'])")).contains("invalid IR"));
}

/// Every refusal is swallowed, so whatever the editor lets through must leave valid IR, which `run` verifies.
#[test]
fn edits_at_random_never_panic() {
    for seed in 0..40 {
        let body = format!(
            "seed = [{seed}]
def pick(items):
  seed[0] = (seed[0] * 1103515245 + 12345) % 2**31
  return items[(seed[0] >> 8) % len(items)]
for _ in range(150):
  one, other = pick(f.all_instructions()), pick(f.all_instructions() + list(f.args))
  try:
    pick([lambda: one.erase(), lambda: one.replace_with(other), lambda: one.move_before(other),
          lambda: one.copy_before(other), lambda: one.set_operand(0, other), lambda: one.simplify(),
          lambda: one.can_speculate(other), lambda: one.may_write(other), lambda: one.block.live_in(),
          lambda: pick([0] * 8 + [1]) and one.block.jump_to(pick(f.blocks)), f.erase_unreachable,
          lambda: [loop.always_runs(one) for loop in f.loops], lambda: one.block.split_edge(pick(f.blocks))])()
  except ValueError:
    pass"
        );
        assert_ne!(run(&body).reasons, "");
    }
}
