//! The cloner, used as unswitching and peeling use it, with the verifier and the checker as judges.

use passlens_check::{Checker, Verdict};
use passlens_ir::parse::parse_module;
use passlens_ir::print::module_to_string;
use passlens_ir::{BlockId, Function, InsertPoint, Inst, Module, Op, TypeId, Value};
use passlens_passes::{Cloner, Editor, Event, Explanation, Options, Pass, Reason, Runner};

const LOOP: &str = "
define i8 @f(i1 noundef %c, i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i8 [ 1, %entry ], [ %merged, %latch ]
  br i1 %c, label %then, label %latch
then:
  %more = add i8 %sum, %i
  br label %latch
latch:
  %merged = phi i8 [ %more, %then ], [ %sum, %loop ]
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, %n
  br i1 %again, label %loop, label %done
done:
  %result = phi i8 [ %merged, %latch ]
  ret i8 %result
}";

#[derive(strum::AsRefStr)]
enum Plan {
    Copied,
}

impl Reason for Plan {
    fn explain(&self, _: &Module, _: &Function) -> Explanation {
        Explanation::done("the loop is copied")
    }
}

/// Runs `edit` on the blocks of [`LOOP`], and gives the result and how many clones its lineage has.
fn transformed(edit: fn(&mut Editor, [BlockId; 5])) -> (String, usize) {
    let pass = Pass::function("copy", move |editor| {
        let blocks: [BlockId; 5] = Vec::from_iter(editor.func().blocks()).try_into().unwrap();
        editor.commit(blocks[1], Plan::Copied, |editor, _| edit(editor, blocks));
    });
    let before = parse_module(LOOP.as_bytes()).unwrap();
    let (mut after, function) = (before.clone(), before.find_global("f").unwrap());
    let report = Runner::new(Options { record: true, ..Options::default() }).run(&pass, &mut after).unwrap();
    let verdict = Checker::new((&before, function), (&after, function), Default::default()).unwrap().check();
    assert!(matches!(verdict, Verdict::NoneFound { defined: 1.., .. }), "{verdict:?}");
    let clones = report.functions[0].lineage.iter().filter(|event| matches!(event, Event::Cloned { .. }));
    (module_to_string(&after), clones.count())
}

#[test]
fn a_loop_can_be_copied_whole() {
    let (text, clones) = transformed(|editor, [entry, header, then, latch, done]| {
        let mut cloner = Cloner::within_function(".us");
        cloner.clone_blocks(editor, &[header, then, latch], Some(done));
        cloner.extend_phis(editor, done, latch, cloner.block(latch));
        let (condition, targets) =
            (Value::Arg(editor.func().args().next().unwrap()), [header, cloner.block(header)]);
        editor.erase(editor.func().terminator(entry));
        editor.insert_with_blocks(
            Inst::new(Op::CondBr, TypeId::VOID),
            &[condition],
            &targets,
            InsertPoint::End(entry),
        );
    });
    assert!(text.contains("%i.us = phi i8 [ 0, %entry ], [ %next.us, %latch.us ]"), "{text}");
    assert_eq!(clones, 9);
}

#[test]
fn one_iteration_can_be_copied() {
    let (text, clones) = transformed(|editor, [entry, header, then, latch, done]| {
        let mut cloner = Cloner::within_function(".peel");
        for phi in editor.func().phis(header) {
            cloner.map(phi, editor.func().incoming_from(phi, entry).unwrap());
        }
        cloner.clone_blocks(editor, &[header, then, latch], Some(header));
        editor.set_named_block(editor.func().terminator(cloner.block(latch)), 0, header);
        for target in [header, done] {
            cloner.extend_phis(editor, target, latch, cloner.block(latch));
        }
        editor.set_named_block(editor.func().terminator(entry), 0, cloner.block(header));
        editor.remove_incoming(header, |from| from == entry);
    });
    assert!(text.contains("%more.peel = add i8 1, 0"), "{text}");
    assert_eq!(clones, 7);
}
