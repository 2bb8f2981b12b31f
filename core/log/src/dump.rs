//! The text of a module or of some functions, in pieces that can be compared without parsing them.
//!
//! LLVM numbers attribute groups and metadata afresh for each dump, so the same function can have
//! another text. A fingerprint has what the numbers stand for in their place.

use std::cell::{OnceCell, RefCell};
use std::hash::{DefaultHasher, Hash, Hasher};

use passlens_ir::parse::lexer::{Kind, decimal};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::sections::MODULE_START;
use crate::text::{hash, lines, name_in, starts_with_any, tokens};

pub(crate) const ATTRIBUTES_COMMENT: &str = "; Function Attrs: ";
/// How many levels of metadata count in a fingerprint. Debug information leads on to the whole module.
const DEPTH: u8 = 4;

/// The definition or declaration of a global.
pub(crate) struct Entry<'t> {
    pub name: String,
    /// With the comment that lists a function's attributes.
    pub text: &'t [u8],
    pub has_body: bool,
}

#[derive(Default)]
pub(crate) struct Dump<'t> {
    /// The `; ModuleID` line, if this is a whole module.
    pub module: Option<&'t [u8]>,
    pub entries: Vec<Entry<'t>>,
    pub types: Vec<&'t [u8]>,
    /// The target, comdats, named metadata and the like.
    pub preamble: Vec<u8>,
    /// The lines that define `#N` and `!N`.
    numbered: Vec<&'t [u8]>,
    by_number: OnceCell<FxHashMap<Number, usize>>,
    meanings: RefCell<FxHashMap<(Number, u8), u64>>,
}

/// `#3` or `!3`, by its sigil and its value.
type Number = (u8, u64);

fn number((kind, token): (Kind, &[u8])) -> Option<Number> {
    let is_number = matches!(kind, Kind::AttributeGroup | Kind::MetadataNumber);
    is_number.then(|| (token[0], decimal(&token[1..]).unwrap_or(u64::MAX)))
}

fn numbers(text: &[u8]) -> impl Iterator<Item = Number> {
    tokens(text).filter_map(number)
}

impl<'t> Dump<'t> {
    /// A function that is not closed is left out.
    pub fn new(text: &'t [u8]) -> Self {
        let (mut dump, mut end, mut comment, mut function) = (Self::default(), 0, None, None);
        for line in lines(text) {
            let start = comment.take().unwrap_or(end);
            end += line.len();
            match (function, line) {
                (Some(start), b"}\n") => {
                    dump.add(&text[start..end], true);
                    function = None;
                }
                (Some(_), _) => {}
                (_, [b'!', b'0'..=b'9', ..]) => dump.numbered.push(line),
                (_, [b'%', ..]) => dump.types.push(line),
                _ if line.starts_with(b"attributes #") => dump.numbered.push(line),
                _ if line.starts_with(b"define ") => function = Some(start),
                _ if starts_with_any(line, &["@", "declare "]) => dump.add(&text[start..end], false),
                _ if line.starts_with(ATTRIBUTES_COMMENT.as_bytes()) => comment = Some(start),
                _ if line.starts_with(MODULE_START.as_bytes()) => dump.module = Some(line),
                _ if starts_with_any(line, &["\n", ";", "^", "uselistorder"]) => {}
                _ => dump.preamble.extend_from_slice(line),
            }
        }
        dump
    }

    fn add(&mut self, text: &'t [u8], has_body: bool) {
        let name = tokens(text).find(|&(kind, _)| kind == Kind::Global);
        self.entries.extend(name.map(|(_, name)| Entry { name: name_in(name), text, has_body }));
    }

    pub fn definitions(&self) -> impl Iterator<Item = &Entry<'t>> {
        self.entries.iter().filter(|entry| entry.has_body)
    }

    pub fn globals_in_metadata(&self) -> impl Iterator<Item = String> {
        let lines =
            self.numbered.iter().copied().chain([&self.preamble[..]]).filter(|line| line.contains(&b'@'));
        lines.flat_map(tokens).filter(|&(kind, _)| kind == Kind::Global).map(|(_, token)| name_in(token))
    }

    /// Equal for two dumps in which the numbers stand for the same.
    pub fn numbering(&self) -> u64 {
        hash(&self.numbered)
    }

    fn definition(&self, number: Number) -> Option<&'t [u8]> {
        let keyed = |(index, line): (usize, &&[u8])| Some((numbers(line).next()?, index));
        let by_number =
            self.by_number.get_or_init(|| self.numbered.iter().enumerate().filter_map(keyed).collect());
        by_number.get(&number).map(|&index| self.numbered[index])
    }

    pub fn fingerprint(&self, text: &[u8]) -> u64 {
        // Distinct nodes can look alike, so it counts which mentions are of the same node.
        let mut order = FxHashMap::default();
        hash_tokens(text, |number| {
            let next = order.len() as u64;
            hash((self.meaning(number, DEPTH), *order.entry(number).or_insert(next)))
        })
    }

    fn meaning(&self, number: Number, depth: u8) -> u64 {
        let Some(line) = self.definition(number).filter(|_| depth > 0) else { return 0 };
        if let Some(&known) = self.meanings.borrow().get(&(number, depth)) {
            return known;
        }
        let meaning =
            hash_tokens(line, |inner| if inner == number { 1 } else { self.meaning(inner, depth - 1) });
        self.meanings.borrow_mut().insert((number, depth), meaning);
        meaning
    }

    /// Appends the definitions of the numbers that `text` leads to.
    pub fn append_numbered(&self, text: &mut Vec<u8>) {
        let (mut pending, mut seen, mut added) = (vec![&text[..]], FxHashSet::default(), Vec::new());
        while let Some(piece) = pending.pop() {
            for number in numbers(piece).filter(|&number| seen.insert(number)) {
                pending.extend(self.definition(number).inspect(|line| added.extend_from_slice(line)));
            }
        }
        text.extend(added);
    }

    /// Whether a whole module defines every number that it mentions.
    pub fn has_all_numbers(&self, text: &[u8]) -> bool {
        numbers(text).all(|number| self.definition(number).is_some())
    }
}

/// A fingerprint without what the numbers stand for, which is all that the dump of a function has.
pub(crate) fn outline(text: &[u8]) -> u64 {
    let comment = lines(text).next().filter(|line| line.starts_with(b";"));
    hash((comment, hash_tokens(text, |_| 0)))
}

fn hash_tokens(text: &[u8], mut of_number: impl FnMut(Number) -> u64) -> u64 {
    let mut hasher = DefaultHasher::new();
    for (kind, token) in tokens(text) {
        match number((kind, token)) {
            Some(number) => hasher.write_u64(of_number(number)),
            None => hasher.write(token),
        }
        (kind as u8).hash(&mut hasher);
    }
    hasher.finish()
}
