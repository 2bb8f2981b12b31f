//! Names each item of a step by its text, for what is stored.

use passlens_ir::print::global_name;
use passlens_views::{Item, Side};
use rustc_hash::FxHashMap;

use super::Step;

pub(crate) struct Lines(FxHashMap<Item, String>);

/// Adds `; 2 of 3` to texts that occur several times. If their number changes, none of them is found again.
pub(crate) fn told_apart(texts: Vec<String>) -> Vec<String> {
    let mut counts = FxHashMap::<&str, usize>::default();
    let count_one = |text| *counts.entry(text).and_modify(|count| *count += 1).or_insert(1);
    let ranks: Vec<usize> = texts.iter().map(String::as_str).map(count_one).collect();
    let name = |(text, rank): (&String, usize)| match counts[text.as_str()] {
        1 => text.clone(),
        count => format!("{text} ; {rank} of {count}"),
    };
    texts.iter().zip(ranks).map(name).collect()
}

impl Lines {
    /// A line is named as it is before the step, or else as `… ; new`.
    pub(super) fn new(step: &Step) -> Self {
        let mut names = FxHashMap::default();
        for (side, suffix) in [(Side::Before, ""), (Side::After, " ; new")] {
            let (module, func, printer) = (&step[side].module, &step[side].func, step[side].printer(false));
            let mut fresh = Vec::new();
            let mut add = |item: Item, text: &dyn Fn() -> String| {
                if !names.contains_key(&item) {
                    fresh.push((item, text() + suffix));
                }
            };
            for (global, _) in module.globals() {
                add(Item::Global(global.as_u32()), &|| global_name(module, global));
            }
            func.args().for_each(|arg| add(Item::Arg(arg.as_u32()), &|| printer.value(arg)));
            for block in func.blocks() {
                add(Item::Block(block.as_u32()), &|| format!("{}:", &printer.block(block)[1..]));
                func.insts(block).for_each(|inst| add(Item::Inst(inst.as_u32()), &|| printer.inst(inst)));
            }
            let (items, texts): (Vec<Item>, Vec<String>) = fresh.into_iter().unzip();
            names.extend(items.into_iter().zip(told_apart(texts)));
        }
        Lines(names)
    }

    pub fn name(&self, item: Item) -> Option<String> {
        match item {
            Item::Line(line) => Some(format!("line {line}")),
            _ => self.0.get(&item).cloned(),
        }
    }

    pub fn find(&self, name: &str) -> Option<Item> {
        let of_source = || name.strip_prefix("line ")?.parse().ok().map(Item::Line);
        self.0.iter().find(|(_, text)| *text == name).map(|(&item, _)| item).or_else(of_source)
    }
}
