//! Puts the dump of a loop into the text of its function.
//!
//! The dump has the preheader, the loop and its exits, and numbers unnamed values as the new function
//! does. The other blocks are taken to be as they were. That is a guess: it is shown, and never judged.

use passlens_ir::parse::lexer::Kind;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::sections::is_label;
use crate::text::{lines, rewritten, tokens};

#[derive(Clone, Default)]
struct Block<'t> {
    /// Without its colon. Empty for an unnamed entry block.
    label: &'t [u8],
    lines: Vec<&'t [u8]>,
}

fn number(digits: &[u8]) -> Option<u32> {
    str::from_utf8(digits).ok()?.parse().ok()
}

/// The number in `%3` or `3:`.
fn number_in(kind: Kind, token: &[u8]) -> Option<u32> {
    match kind {
        Kind::Local => number(&token[1..]),
        Kind::Label => number(&token[..token.len() - 1]),
        _ => None,
    }
}

impl<'t> Block<'t> {
    fn is_named(&self) -> bool {
        !self.label.is_empty() && number(self.label).is_none()
    }

    /// The numbers that it defines, each with its line, if all numbers are left out of that.
    fn numbered(&self) -> Vec<(u32, Vec<u8>)> {
        let defined = |line: &&[u8]| {
            let (kind, first) = tokens(line).next()?;
            let words = tokens(line).filter(|&(kind, token)| number_in(kind, token).is_none());
            Some((number_in(kind, first)?, words.flat_map(|(_, token)| token).copied().collect()))
        };
        self.lines.iter().filter_map(defined).collect()
    }
}

fn blocks<'t>(lines: impl Iterator<Item = &'t [u8]>) -> Vec<Block<'t>> {
    let mut blocks: Vec<Block> = Vec::new();
    for line in lines {
        let Some((_, first)) = tokens(line).next() else { continue };
        match blocks.last_mut() {
            _ if is_label(line) => blocks.push(Block { label: &first[..first.len() - 1], lines: vec![line] }),
            Some(block) => block.lines.push(line),
            None => blocks.push(Block { label: b"", lines: vec![line] }),
        }
    }
    blocks
}

/// The function with the blocks of the dump in it, unless their numbers show that they do not fit.
pub(crate) fn spliced(function: &[u8], dump: &[u8]) -> Option<Vec<u8>> {
    let mut rest = lines(function).skip_while(|line| !line.starts_with(b"define "));
    let header = rest.next()?;
    let old = blocks(rest.take_while(|line| !line.starts_with(b"}")));
    let mut new: FxHashMap<&[u8], Block> = blocks(lines(dump)).into_iter().map(|it| (it.label, it)).collect();
    let old_labels: FxHashSet<_> = old.iter().map(|block| block.label).collect();
    let mut added: Vec<_> =
        new.values().filter(|it| it.is_named() && !old_labels.contains(it.label)).collect();
    added.sort_by_cached_key(|block| {
        std::cmp::Reverse((block.numbered().first().map(|it| it.0), block.label))
    });
    let (mut added, unnumbered): (Vec<_>, Vec<_>) =
        added.into_iter().cloned().partition(|it| !it.numbered().is_empty());

    // Walks the old blocks, counting unnamed values as LLVM did when it printed the new ones.
    let arguments = tokens(header).filter_map(|(kind, token)| number_in(kind, token)).count() as u32;
    let mut next = arguments + u32::from(old.first()?.label.is_empty());
    let mut renumbered: FxHashMap<u32, u32> = (0..next).map(|number| (number, number)).collect();
    let mut placed = Vec::new();
    for block in old {
        while let Some(addition) = added.pop_if(|it| it.numbered()[0].0 == next) {
            next = addition.numbered().last()?.0.checked_add(1)?;
            placed.push((addition, true));
        }
        let counted = next.to_string();
        let label = if number(block.label).is_some() { counted.as_bytes() } else { block.label };
        let Some(label) = new.get(label).map(|it| it.label) else {
            for (number, _) in block.numbered() {
                renumbered.insert(number, next);
                next = next.checked_add(1)?;
            }
            placed.push((block, false));
            continue;
        };
        let replacement = new.remove(label)?;
        let mut candidates = FxHashMap::<Vec<u8>, Vec<u32>>::default();
        for (number, line) in replacement.numbered().into_iter().rev() {
            next = next.max(number.checked_add(1)?);
            candidates.entry(line).or_default().push(number);
        }
        for (number, line) in block.numbered() {
            renumbered.extend(candidates.get_mut(&line).and_then(Vec::pop).map(|new| (number, new)));
        }
        placed.push((replacement, true));
    }
    if new.values().any(|block| !block.is_named()) {
        return None;
    }
    placed.extend(added.into_iter().rev().chain(unnumbered).map(|block| (block, true)));
    let texts: Vec<_> = placed.iter().map(|(block, is_new)| text_of(block, *is_new, &renumbered)).collect();
    Some([header, &reachable(&texts), b"}\n"].concat())
}

/// A number that nothing has any more becomes a name that nothing has, which the parser refuses.
fn text_of(block: &Block, is_new: bool, renumbered: &FxHashMap<u32, u32>) -> Vec<u8> {
    rewritten(&block.lines.concat(), |kind, token| {
        let old = number_in(kind, token).filter(|_| !is_new)?;
        let new = renumbered.get(&old).map_or("\"?\"".into(), u32::to_string);
        Some(if kind == Kind::Label { format!("{new}:") } else { format!("%{new}") }.into_bytes())
    })
}

/// The dump does not say which blocks the pass has deleted, but nothing leads to those.
fn reachable(blocks: &[Vec<u8>]) -> Vec<u8> {
    let label = |text| tokens(text).next().map_or(&[][..], |(_, first)| &first[..first.len() - 1]);
    let by_label: FxHashMap<_, _> =
        blocks.iter().enumerate().map(|(index, text)| (label(text), index)).collect();
    let (mut is_reached, mut pending) = (vec![false; blocks.len()], vec![0]);
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut is_reached[index], true) {
            let pairs = tokens(&blocks[index]).zip(tokens(&blocks[index]).skip(1));
            let targets =
                pairs.filter(|((_, word), _)| *word == b"label").map(|(_, (_, target))| &target[1..]);
            pending.extend(targets.filter_map(|target| by_label.get(target)));
        }
    }
    blocks
        .iter()
        .zip(is_reached)
        .filter(|(_, is_reached)| *is_reached)
        .flat_map(|(text, _)| text)
        .copied()
        .collect()
}
