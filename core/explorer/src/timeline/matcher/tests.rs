//! The matcher against the truth: steps of our own passes, with their ids and names hidden.

use std::fs;
use std::path::Path;

use passlens_ir::verify::verify_function;
use passlens_views::lesson::Lesson;
use passlens_views::{Document, Side};

use super::*;
use crate::Session;
use crate::compare::plain_text;

fn nameless(mut func: Function) -> Function {
    for block in func.blocks().collect::<Vec<_>>() {
        func.block_mut(block).name = None;
    }
    for inst in func.all_insts().collect::<Vec<_>>() {
        func.inst_mut(inst).name = None;
    }
    func
}

fn programs() -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let read = |folder: &str| fs::read_dir(root.join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let lessons =
        read("static/lessons").map(|path| Lesson::parse(&fs::read_to_string(path).unwrap()).unwrap().ir);
    let inputs = read("e2e/inputs").filter(|path| path.extension().is_some_and(|it| it == "ll"));
    // `MATCH_MODULE=FILE.ll` adds a program of any size.
    let inputs = inputs.chain(std::env::var_os("MATCH_MODULE").map(Into::into));
    lessons.chain(inputs.map(|path| fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn nearly_every_instruction_is_found_again() {
    let (mut right, mut all) = (0, 0);
    for ir in programs() {
        let session = Session::new(Document::new(&ir, "default").input).unwrap();
        for function in session.module().functions().map(|func| session.module().name_of(func.id())) {
            for step in session.timeline(&function).unwrap().steps.iter().filter(|step| step.record.changed) {
                let [before, after] = Side::BOTH.map(|side| nameless((*step[side].func).clone()));
                let ids = counterparts(&before, &after, None);
                for inst in after.all_insts().filter(|&it| before.has_inst(it) || ids.insts[it].is_some()) {
                    all += 1;
                    right += usize::from(ids.insts[inst] == Some(inst));
                }

                let (mut module, adopted) =
                    (step[Side::After].module.clone(), after.with_ids_of(&before, ids));
                verify_function(&module, &adopted).unwrap();
                let texts = [after, adopted].map(|func| {
                    module.set_body(func.into());
                    plain_text(&Snapshot::new(module.clone(), step.function()).unwrap())
                });
                assert_eq!(texts[0], texts[1]);
            }
        }
    }
    println!("{right} of {all}");
    assert!(all > 1000 && right * 100 >= all * 95, "{right} of {all}");
}
