//! Runs scripts as passes and as analyses.

mod analyses;
mod edits;
mod language;

use passlens_ir::parse::parse_module;
use passlens_ir::print::module_to_string;
use passlens_ir::verify::verify_module;
use passlens_passes::script::as_pass;
use passlens_passes::{Namer, Options, Runner};

const LOOP: &str = "define i32 @f(i32 %n, i32 %d, ptr %p, ptr noalias %q) {
entry:
  %skip = icmp eq i32 %n, 0
  br i1 %skip, label %exit, label %before
before:
  br label %loop
loop:
  %i = phi i32 [ 0, %before ], [ %next, %loop ]
  %twice = shl nsw i32 %d, 1
  %same = add i32 %twice, 0
  %share = udiv i32 %same, %d
  %old = load i32, ptr %p
  store i32 %share, ptr %q
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %result = phi i32 [ -1, %entry ], [ %old, %loop ]
  ret i32 %result
}
";

#[derive(Debug, Default, PartialEq)]
struct Ran {
    ir: String,
    printed: String,
    reasons: String,
}

fn run_with(script: &str, bisect_limit: Option<u64>) -> Result<Ran, String> {
    let script = passlens_script::load(script).map_err(|fault| fault.to_string())?;
    let (before, printed) =
        (parse_module(LOOP.as_bytes()).unwrap(), std::rc::Rc::new(std::cell::Cell::default()));
    let pass = as_pass(script, {
        let printed = printed.clone();
        move |transcript| printed.set(transcript.printed.clone())
    });
    let mut after = before.clone();
    let report =
        Runner::new(Options { record: true, bisect_limit, ..Options::default() }).run(&pass, &mut after);
    let report = report.map_err(|error| error.message.replace("in @f: ", ""))?;
    verify_module(&after).unwrap();
    let [old, new] = [&before, &after].map(|module| module.functions().next().unwrap());
    let namer = Namer::new(&after, old, new);
    let decisions = report.functions.iter().flat_map(|it| &it.decisions);
    let reasons = decisions.map(|it| namer.explanation(&it.reason.explain(&after, new))).collect();
    Ok(Ran { ir: module_to_string(&after), printed: printed.take(), reasons })
}

/// `body` starts on line 4, and has the function as `f`, its values in `v` and its blocks in `b`.
fn pass(body: &str) -> String {
    let lines: String = body.lines().map(|line| format!("    {line}\n")).collect();
    "def run(f):
    v = {it.name[1:]: it for it in f.all_instructions() + list(f.args)}
    b = {it.name[1:]: it for it in f.blocks}\n"
        .to_owned()
        + &lines
}

fn run(body: &str) -> Ran {
    run_with(&pass(body), None).unwrap()
}

fn fault(body: &str) -> String {
    run_with(&pass(body), None).unwrap_err()
}
