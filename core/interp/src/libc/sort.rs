//! `qsort` and `bsearch`. They make the comparisons that glibc makes, so the sort is stable.

use std::ops::Range;

use super::{Call, NULL, Next, Task};
use crate::Val;
use crate::ending::Run;

/// An array and the program's function that compares its elements.
#[derive(Clone)]
struct Array {
    base: Val,
    each: u64,
    compare: Val,
}

impl Array {
    /// From the arguments, of which the base is the one at `first`. Also returns the length.
    fn given(call: &Call, first: usize) -> Run<(Self, u64)> {
        let (base, compare) = (call.arg(first).clone(), call.arg(first + 3).clone());
        Ok((Self { base, each: call.word(first + 2)?, compare }, call.word(first + 1)?))
    }

    fn element(&self, call: &Call, index: u64) -> Run<Val> {
        call.advanced(&self.base, index.wrapping_mul(self.each))
    }
}

/// A merge sort of the indices. The elements are moved once, at the end.
#[derive(Clone)]
pub(crate) struct Sort {
    array: Array,
    order: Vec<usize>,
    /// The pairs of runs that are still to be merged, with the present one last.
    merges: Vec<[Range<usize>; 2]>,
    /// What the present merge has taken from its runs.
    merged: Vec<usize>,
}

pub(super) fn qsort(call: &mut Call) -> Run<Next> {
    let (array, length) = Array::given(call, 0)?;
    if length < 2 || array.each == 0 {
        return Ok(Next::Return(Val::VOID));
    }
    // A length that is out of bounds is found before room is made for it.
    call.read(&array.base, length.saturating_mul(array.each))?;
    let (mut merges, mut pending) = (Vec::new(), vec![(0, length as usize)]);
    while let Some((start, end)) = pending.pop() {
        let middle = start + (end - start) / 2;
        if middle > start {
            merges.push([start..middle, middle..end]);
            pending.extend([(start, middle), (middle, end)]);
        }
    }
    Box::new(Sort { array, order: (0..length as usize).collect(), merges, merged: Vec::new() }).go_on(call)
}

impl Sort {
    pub(super) fn compared(mut self: Box<Self>, call: &mut Call, order: i32) -> Run<Next> {
        let runs = self.merges.last_mut().expect("a comparison belongs to a merge");
        self.merged.extend(runs[usize::from(order > 0)].next().map(|at| self.order[at]));
        if runs.iter().any(Range::is_empty) {
            self.merged.extend(&self.order[runs[0].clone()]);
            let end = runs[1].start;
            self.order[end - self.merged.len()..end].copy_from_slice(&self.merged);
            self.merged.clear();
            self.merges.pop();
        }
        self.go_on(call)
    }

    fn go_on(self: Box<Self>, call: &mut Call) -> Run<Next> {
        let Array { base, each, compare } = &self.array;
        if let Some(runs) = self.merges.last() {
            let heads = runs.iter().map(|run| self.array.element(call, self.order[run.start] as u64));
            return Ok(Next::Call(compare.clone(), "ipp", heads.collect::<Run<_>>()?, Task::Sort(self)));
        }
        let (old, each) = (call.read(base, self.order.len() as u64 * each)?, *each as usize);
        let new: Vec<_> = self.order.iter().flat_map(|index| &old[index * each..][..each]).copied().collect();
        call.write_bytes(base, &new).map(|()| Next::Return(Val::VOID))
    }
}

#[derive(Clone)]
pub(crate) struct Search {
    array: Array,
    key: Val,
    left: Range<u64>,
}

pub(super) fn bsearch(call: &mut Call) -> Run<Next> {
    let (array, length) = Array::given(call, 1)?;
    Search { array, key: call.arg(0).clone(), left: 0..length }.go_on(call)
}

impl Search {
    fn middle(&self) -> u64 {
        self.left.start.midpoint(self.left.end)
    }

    pub(super) fn compared(mut self, call: &mut Call, order: i32) -> Run<Next> {
        match order {
            0 => return self.array.element(call, self.middle()).map(Next::Return),
            ..0 => self.left.end = self.middle(),
            _ => self.left.start = self.middle() + 1,
        }
        self.go_on(call)
    }

    fn go_on(self, call: &mut Call) -> Run<Next> {
        if self.left.is_empty() {
            return Ok(Next::Return(NULL));
        }
        let args = vec![self.key.clone(), self.array.element(call, self.middle())?];
        Ok(Next::Call(self.array.compare.clone(), "ipp", args, Task::Search(self)))
    }
}
