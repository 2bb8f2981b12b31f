//! A step as text for other tools.

mod check_lines;
mod extract;

use std::sync::Arc;

use passlens_ir::print::{global_name, module_to_string};
use passlens_ir::{Attachments, Function, GlobalId, Linkage, MdKind, Module, Name};
use passlens_views::export::{ExportQuery, Extract, Format, Request, Response};
use passlens_views::{Input, Optimizer, Place, Problem, Side, pair_text};

use crate::{Session, Step};
pub(crate) use extract::{DEPTHS, print_part};

pub(crate) fn answer(session: &Session, request: Request) -> Result<Response, Problem> {
    Ok(match request {
        Request::Export(query) => Response::Export(export(session, &query)?),
        Request::Extract(query) if session.log.is_some() => {
            Response::Extract(pair(session, &Place::new(query.function, query.step))?)
        }
        Request::Extract(query) => {
            let result = extract::last_step(session, &query.function)?;
            let (part, is_faithful) = extract::smallest(session.module(), session.input(), &result)?;
            Response::Extract(Extract { ir: part.input().ir.to_string(), is_faithful, is_pair: false })
        }
    })
}

fn export(session: &Session, ExportQuery { place, format }: &ExportQuery) -> Result<String, Problem> {
    match *format {
        Format::Ir(side) => Ok(module_to_string(&session.whole_module(place, side)?)),
        Format::OptCommand if session.step(place)?.recipe.is_for_llvm => {
            Ok(llvm_commands(session.input(), &*session.step(place)?))
        }
        Format::LitTest if session.step(place)?.recipe.is_for_llvm => {
            Ok(llvm_lit_test(session.input(), &*session.step(place)?))
        }
        Format::OptCommand => Ok(commands(session, &*session.step(place)?)),
        Format::LitTest => lit_test(session, &place.clone().whole_step()),
        Format::SourceAndTarget => {
            source_and_target(session.program(place, Side::After)?, &*session.step(place)?)
        }
    }
}

/// One step of a log, with the callees that the checker needs.
fn pair(session: &Session, place: &Place) -> Result<Extract, Problem> {
    let step = session.step(place)?;
    let [before, after] =
        Side::BOTH.map(|side| print_part(step[side].module.clone(), &[step.function()], usize::MAX));
    // What a partial log lacks would pass for the truth in a whole module.
    let unit = if step.doubt.is_some() { "[module]" } else { &place.function };
    Ok(Extract {
        ir: pair_text(&step.name, unit, &before, &after),
        is_faithful: step.doubt.is_none(),
        is_pair: true,
    })
}

/// One of LLVM's passes as a whole pipeline. `opt` nests all others by itself.
fn llvm_alone(pass: &str) -> String {
    let name: String = pass.chars().filter(|c| c.is_ascii_alphanumeric() || "-_<>;=".contains(*c)).collect();
    if matches!(&*name, "licm" | "lnicm") { format!("loop-mssa({name})") } else { name }
}

/// A pass as it must be nested for LLVM's pass manager, unless LLVM lacks it.
fn llvm_spelling(pass: &str) -> Option<String> {
    Some(match pass.split('<').next() {
        Some("sink-invariant-load" | "script") => return None,
        Some("verify" | "inferattrs" | "print-mustexecute") => pass.into(),
        Some("inline" | "function-attrs") => format!("cgscc({pass})"),
        Some("licm") => format!("function(loop-mssa({pass}))"),
        Some("loop-rotate") => format!("function(loop({pass}))"),
        _ => format!("function({pass})"),
    })
}

fn own_command(session: &Session, passes: &[&str]) -> String {
    let optnone = if session.input().ignore_optnone { " -ignore-optnone" } else { "" };
    let noinline = if session.input().ignore_noinline { " -ignore-noinline" } else { "" };
    let script = if passes.contains(&"script") { " --script script.py" } else { "" };
    format!(
        "passlens opt -passes='{}'{script}{optnone}{noinline} -S",
        if passes.is_empty() { "verify".into() } else { passes.join(",") }
    )
}

fn commands(session: &Session, step: &Step) -> String {
    let own = step.recipe.passes.iter().map(String::as_str);
    let passes: &[&str] =
        &Vec::from_iter(session.pipeline.names().into_iter().take(step.recipe.start).chain(own));
    let spelled: Vec<String> = passes.iter().filter_map(|pass| llvm_spelling(pass)).collect();
    let mut text = format!("{} input.ll\n\n", own_command(session, passes));
    if let Some(missing) = passes.iter().find(|pass| llvm_spelling(pass).is_none()) {
        text += &format!("# LLVM has no {missing}, so it is left out.\n");
    }
    if session.input().ignore_optnone {
        text += "# opt skips optnone functions: remove that attribute from input.ll first.\n";
    }
    if session.input().ignore_noinline {
        text += "# opt inlines no noinline function: remove that attribute from input.ll first.\n";
    }
    if !session.input().forced.is_empty() {
        text += "# Neither command makes the moves that you forced.\n";
    }
    if step.recipe.is_wish {
        text += "# They give the pass's own result, not your version.\n";
    }
    text + &format!(
        "opt -passes='{}' -S input.ll\n",
        if spelled.is_empty() { "verify".into() } else { spelled.join(",") }
    )
}

fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// The command for one pass. It lacks only its files.
pub(crate) fn opt_alone(pass: &str, flags: &[&str]) -> String {
    let flags: String = flags.iter().map(|flag| format!(" {}", quoted(flag))).collect();
    format!("opt -passes='{}'{flags} -S", llvm_alone(pass))
}

/// The flags of a pasted log are not known.
pub(crate) fn llvm_flags(input: &Input) -> Vec<&str> {
    input.flags.split_whitespace().filter(|_| input.engine == Optimizer::Llvm).collect()
}

fn alone(input: &Input, step: &Step) -> String {
    opt_alone(step.recipe.passes.first().map_or("verify", String::as_str), &llvm_flags(input))
}

const ALONE: &str = "Run alone, the pass has its default options, and may do otherwise than in a pipeline.";

fn llvm_commands(input: &Input, step: &Step) -> String {
    let one_step = format!("# This step, on the IR before it. {ALONE}\n{} before.ll\n", alone(input, step));
    if input.engine != Optimizer::Llvm {
        return one_step;
    }
    let passes = match input.passes.trim() {
        "default" => "-O2".into(),
        level if matches!(level.trim_start_matches('-').as_bytes(), [b'O', _]) => {
            format!("-{}", level.trim_start_matches('-'))
        }
        passes => format!("-passes={passes}"),
    };
    let words: Vec<String> =
        [&*passes].into_iter().chain(input.flags.split_whitespace()).map(quoted).collect();
    format!("opt {} -S input.ll\n\n{one_step}", words.join(" "))
}

fn llvm_lit_test(input: &Input, step: &Step) -> String {
    let (function, name) = (step.function(), global_name(&step[Side::After].module, step.function()));
    let depth =
        if step.logged.as_ref().is_some_and(|it| it.unit.starts_with(['(', '['])) { usize::MAX } else { 0 };
    let [before, after] = Side::BOTH.map(|side| print_part(step[side].module.clone(), &[function], depth));
    let caveat = if step.recipe.is_wish { "The checks are for your version.\n; XFAIL: *" } else { ALONE };
    format!(
        "; RUN: {} < %s | FileCheck %s\n; {caveat}\n\n{}\n{before}",
        alone(input, step),
        check_lines::for_function(&after, &name)
    )
}

/// The test passes as it is exported, or else says that it is expected to fail.
fn lit_test(session: &Session, place: &Place) -> Result<String, Problem> {
    let step = session.step(place)?;
    let start = session.program(&Place::new(&place.function, step.recipe.start), Side::After)?;
    let input =
        Input { passes: step.recipe.passes.join(","), forced: Vec::new(), ..(**session.input()).clone() };
    let (part, is_faithful) = extract::smallest(&start, &input, &step)?;
    let (result, caveat) = match (is_faithful, step.recipe.is_wish, step.record.forced.is_empty()) {
        (false, true, _) => (
            session.program(place, Side::After)?,
            "; The checks are for your version, which the pass does not make.\n; XFAIL: *\n",
        ),
        (_, _, is_unforced) => (
            part.module_after(part.last_step())?,
            match (is_faithful, is_unforced) {
                (true, _) => "",
                (false, false) => {
                    "; No command makes a forced move, so this checks that the pass refuses it.\n"
                }
                (false, true) => {
                    "; Cut down like this, the function is optimized otherwise than in the page.\n"
                }
            },
        ),
    };
    let name = global_name(session.module(), step.function());
    Ok(format!(
        "; RUN: {} < %s | FileCheck %s\n{caveat}\n{}\n{}",
        own_command(session, &part.pipeline.names()),
        check_lines::for_function(&module_to_string(&result), &name),
        part.input().ir
    ))
}

fn source_and_target(mut module: Module, step: &Step) -> Result<String, Problem> {
    let mut copies = Vec::new();
    for (side, name) in [(Side::Before, "src"), (Side::After, "tgt")] {
        if module.find_global(name).is_some() {
            return Err(Problem::new(format!("The module has an @{name} already. Rename it first.")));
        }
        let mut global = step[side].module[step[side].func.id()].clone();
        global.name = Name::Text(module.symbols.intern(name.as_bytes()));
        (global.linkage, global.comdat, global.metadata) = (Linkage::External, None, Attachments::NONE);
        let copy = module.add_global(global);
        module.set_body(Arc::new(without_debug_info(&module, &step[side].func, copy)));
        copies.push(copy);
    }
    Ok(extract::print_part(module, &copies, 0))
}

/// Debug information belongs to one function, and two copies cannot share it.
fn without_debug_info(module: &Module, func: &Function, id: GlobalId) -> Function {
    let mut copy = func.with_id(id);
    for inst in func.all_insts() {
        copy.take_records(inst);
        let inst = copy.inst_mut(inst);
        inst.location = None;
        inst.metadata = module.metadata.with(inst.metadata, MdKind::DiAssignId, None);
    }
    copy
}
