//! The tables of LLVM 22's target-independent intrinsics.
//!
//! A line in brackets gives the function attributes of the rows under it. A row is
//! `name | result | parameter | ...`, where each cell is a type pattern (see `signature`) and then
//! its attributes. `iN` in a `range` stands for the cell's own type.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

const TABLES: [&str; 3] = [
    include_str!("tables/general.txt"),
    include_str!("tables/vector.txt"),
    include_str!("tables/runtime.txt"),
];

#[derive(Clone, Copy)]
pub(super) struct Row {
    /// Without `llvm.`.
    pub name: &'static str,
    pub function_attributes: &'static str,
    cells: &'static str,
}

pub(super) static ROWS: LazyLock<FxHashMap<&str, Row>> = LazyLock::new(|| {
    let mut function_attributes = "";
    let rows = TABLES.iter().flat_map(|table| table.lines()).filter_map(|line| {
        if let Some(heading) = line.strip_prefix('[') {
            function_attributes = heading.trim_end_matches(']');
        }
        let (name, cells) = line.split_once(" | ")?;
        Some((name, Row { name, function_attributes, cells }))
    });
    rows.collect()
});

impl Row {
    /// The row of a name such as `llvm.memcpy.p0.p0.i64`. Only an overloaded one can have suffixes.
    pub(super) fn find(name: &str) -> Option<Self> {
        let name = name.strip_prefix("llvm.")?;
        let mut prefixes = std::iter::successors(Some(name), |name| Some(name.rsplit_once('.')?.0));
        let row = prefixes.find_map(|prefix| ROWS.get(prefix))?;
        let is_overloaded = || row.cells().any(|(pattern, _)| super::signature::is_overloaded(pattern));
        (row.name == name || is_overloaded()).then_some(*row)
    }

    /// The pattern and the attributes of the result, then of each parameter.
    pub(super) fn cells(self) -> impl Iterator<Item = (&'static str, &'static str)> + Clone {
        self.cells.split(" | ").map(|cell| cell.split_once(' ').unwrap_or((cell, "")))
    }
}
