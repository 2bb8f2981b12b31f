//! A step as text for other tools.

mod check_lines;
mod extract;

use std::rc::Rc;

use passlens_ir::print::module_to_string;
use passlens_ir::{Attachments, Function, GlobalId, Linkage, MdKind, Module, Name};
use passlens_views::export::{ExportQuery, Extract, Format, Request, Response};
use passlens_views::{Place, Problem, Side};

use crate::{Session, Sides};

pub(crate) fn answer(session: &Session, request: Request) -> Result<Response, Problem> {
    Ok(match request {
        Request::Export(query) => Response::Export(export(session, &query)?),
        Request::Extract(query) => {
            let last = session.modules().len() - 1;
            let place = Place { function: query.function, step: last, decision: None };
            let (run, is_faithful) = extract::smallest_run(session, &place, 0)?;
            Response::Extract(Extract { ir: run.input().ir.to_string(), is_faithful })
        }
    })
}

fn export(session: &Session, ExportQuery { place, format }: &ExportQuery) -> Result<String, Problem> {
    session.function_at(place)?;
    match *format {
        Format::Ir(side) => Ok(module_to_string(&session.sides(place)?[side].module)),
        Format::OptCommand => Ok(commands(session, &session.pass_names()[..place.step])),
        Format::LitTest => lit_test(session, place),
        Format::SourceAndTarget => source_and_target(&*session.sides(place)?),
    }
}

/// A pass as it must be nested for LLVM's pass manager, unless LLVM lacks it.
fn llvm_spelling(pass: &str) -> Option<String> {
    Some(match pass {
        "sink-invariant-load" => return None,
        "verify" | "inferattrs" => pass.into(),
        "inline" | "function-attrs" => format!("cgscc({pass})"),
        "licm" => "function(loop-mssa(licm))".into(),
        "loop-rotate" => "function(loop(loop-rotate))".into(),
        "print-mustexecute" => "function(print<must-execute>)".into(),
        _ => format!("function({pass})"),
    })
}

fn own_command(session: &Session, passes: &[&str]) -> String {
    let optnone = if session.input().ignore_optnone { " -ignore-optnone" } else { "" };
    format!(
        "passlens opt -passes='{}'{optnone} -S",
        if passes.is_empty() { "verify".into() } else { passes.join(",") }
    )
}

fn commands(session: &Session, passes: &[&str]) -> String {
    let spelled: Vec<String> = passes.iter().filter_map(|pass| llvm_spelling(pass)).collect();
    let mut text = format!("{} input.ll\n\n", own_command(session, passes));
    if let Some(missing) = passes.iter().find(|pass| llvm_spelling(pass).is_none()) {
        text += &format!("# LLVM has no {missing}, so it is left out.\n");
    }
    if session.input().ignore_optnone {
        text += "# opt skips optnone functions: remove that attribute from input.ll first.\n";
    }
    if session.input().forced.iter().any(|forced| forced.step <= passes.len()) {
        text += "# Neither command makes the moves that you forced.\n";
    }
    text + &format!(
        "opt -passes='{}' -S input.ll\n",
        if spelled.is_empty() { "verify".into() } else { spelled.join(",") }
    )
}

fn lit_test(session: &Session, place: &Place) -> Result<String, Problem> {
    let first = place.step.saturating_sub(1);
    let (run, is_faithful) = extract::smallest_run(session, place, first)?;
    let result = run.sides(&Place { step: run.modules().len() - 1, decision: None, ..place.clone() })?;
    let result = &result[Side::After];
    let name = result.printer(false).value(result.module.address_of(result.func.id()));
    let caveat = if is_faithful {
        ""
    } else {
        "; Cut down like this, the function is optimized otherwise than in the page.\n"
    };
    Ok(format!(
        "; RUN: {} < %s | FileCheck %s\n{caveat}\n{}\n{}",
        own_command(session, &run.pass_names()),
        check_lines::for_function(&module_to_string(&result.module), &name),
        run.input().ir
    ))
}

fn source_and_target(sides: &Sides) -> Result<String, Problem> {
    let mut module = sides[Side::After].module.clone();
    let mut copies = Vec::new();
    for (side, name) in [(Side::Before, "src"), (Side::After, "tgt")] {
        if module.find_global(name).is_some() {
            return Err(Problem::new(format!("The module has an @{name} already. Rename it first.")));
        }
        let mut global = sides[side].module[sides[side].func.id()].clone();
        global.name = Name::Text(module.symbols.intern(name.as_bytes()));
        (global.linkage, global.comdat, global.metadata) = (Linkage::External, None, Attachments::NONE);
        let copy = module.add_global(global);
        module.set_body(Rc::new(without_debug_info(&module, &sides[side].func, copy)));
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
