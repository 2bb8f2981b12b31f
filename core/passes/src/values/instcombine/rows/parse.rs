//! Reads a line of a `.rows` file, and works out which of its terms have one type.
//!
//! The files are part of the program, so a line that cannot be read is a panic, in the first test.

use passlens_ir::Intrinsic::{Scmp, Ucmp};
use passlens_ir::{Flags, Op};
use smallvec::SmallVec;

use super::{BOOLEAN, Head, Literal, MOST_TERMS, Row, Term};

/// Gives `add` a row for each choice in the line's braces. All braces of a line go in step.
pub(super) fn rows(line: &'static str, law: &'static str, add: &mut dyn FnMut(Row)) {
    let pieces: SmallVec<[&str; 8]> = line.split(['{', '}']).collect();
    let first = pieces.get(1).copied().unwrap_or("");
    for (index, chosen) in first.split(',').enumerate() {
        let mut text = String::with_capacity(line.len());
        for (position, piece) in pieces.iter().enumerate() {
            match position % 2 {
                0 => piece.chars().for_each(|c| if c == '$' { text += chosen } else { text.push(c) }),
                _ => text += piece.split(',').nth(index).expect(line),
            }
        }
        add(row(text, law));
    }
}

fn row(text: String, law: &'static str) -> Row {
    let (pattern, rest) = text.split_once(" => ").expect(&text);
    let (replacement, conditions) = rest.split_once(" if ").unwrap_or((rest, ""));
    let mut parser = Parser { line: &text, terms: Vec::new(), known: Vec::new(), labels: Vec::new() };
    let pattern = parser.term(pattern);
    // A cast like one in the pattern may be to another type.
    parser.known.retain(|&(known, term)| known != replacement || !is_cast(parser.terms[term].head));
    let replacement = parser.term(replacement);
    parser.unify(pattern, replacement);
    // A condition speaks of the variables, not of instructions with whatever flags they have.
    parser.known.retain(|&(_, term)| parser.terms[term].head.is_variable());
    let conditions = conditions.split_terminator(", ").map(|condition| parser.term(condition)).collect();
    let mut terms = parser.terms;
    assert!(terms.len() <= MOST_TERMS, "{text}");

    let is_constant = |term: &Term| matches!(term.head, Head::Constant | Head::Literal(_));
    let mut commuting = 0;
    for index in 0..=pattern {
        if terms[index].head.commutes() && !terms[index].operands.iter().any(|&it| is_constant(&terms[it])) {
            terms[index].swap_bit = 1 << commuting;
            commuting += 1;
        }
    }
    let operands = terms[pattern].operands.iter().map(|&operand| terms[operand].head).enumerate();
    let needed = operands.filter(|&(index, head)| index == 0 || !head.is_invertible());
    let needs = needed.fold(0, |needs, (_, head)| needs | 1 << head.key()) & !(1 << Head::Integer.key());
    Row { text, law, terms, pattern, replacement, conditions, commuting, needs }
}

fn is_cast(head: Head) -> bool {
    matches!(head, Head::Op(Op::Cast(_)))
}

struct Parser<'a> {
    line: &'a str,
    terms: Vec<Term>,
    /// Equal text is one term, and so one value.
    known: Vec<(&'a str, usize)>,
    /// The names of types: those of variables, and what follows a `:`.
    labels: Vec<(&'a str, usize)>,
}

impl<'a> Parser<'a> {
    fn term(&mut self, text: &'a str) -> usize {
        if let Some(&(_, term)) = self.known.iter().find(|(known, _)| *known == text) {
            return term;
        }
        let mut rest = text;
        let first = next_word(&mut rest);
        let (name, label) = first.split_once(':').map_or((first, None), |(name, label)| (name, Some(label)));
        let start = text.as_ptr().addr() - self.line.as_ptr().addr();
        let mut term = Term {
            head: head(name).expect(self.line),
            operands: SmallVec::new(),
            flags: Flags::empty(),
            optional: Flags::empty(),
            once: false,
            class: BOOLEAN,
            swap_bit: 0,
            span: start..start + text.len(),
        };
        while !rest.is_empty() {
            let word = next_word(&mut rest);
            match flag(word.strip_suffix('?').unwrap_or(word)) {
                Some(flag) if word.ends_with('?') => term.optional |= flag,
                Some(flag) => term.flags |= flag,
                None if word == "once" => term.once = true,
                None => term.operands.push(self.term(word)),
            }
        }
        let (index, head) = (self.terms.len(), term.head);
        let is_test = matches!(head, Head::Op(Op::ICmp(_)) | Head::Fits | Head::Disjoint);
        if !is_test && !matches!(name, "true" | "false") && label != Some("i1") {
            term.class = index;
        }
        self.terms.push(term);
        self.infer_types(index);
        if let Some(label) = label.or(head.is_variable().then_some(name)) {
            match self.labels.iter().find(|(known, _)| *known == label) {
                Some(&(_, like)) => self.unify(index, like),
                None => self.labels.push((label, index)),
            }
        }
        if !matches!(head, Head::Literal(_)) {
            self.known.push((if head.is_variable() { name } else { text }, index));
        }
        index
    }

    fn infer_types(&mut self, term: usize) {
        match (self.terms[term].head, &self.terms[term].operands.clone()[..]) {
            (Head::Op(Op::ICmp(_)) | Head::Disjoint | Head::Intrinsic(Scmp | Ucmp), &[left, right]) => {
                self.unify(left, right)
            }
            (Head::Op(Op::Select), &[condition, yes, no]) => {
                self.join_classes(self.terms[condition].class, BOOLEAN);
                self.unify(term, yes);
                self.unify(term, no);
            }
            (Head::Op(Op::Cast(_)) | Head::Fits, _) => {}
            (_, operands) => operands.iter().for_each(|&operand| self.unify(term, operand)),
        }
    }

    fn unify(&mut self, one: usize, other: usize) {
        self.join_classes(self.terms[one].class, self.terms[other].class);
    }

    /// The greater number stays, so `BOOLEAN` does.
    fn join_classes(&mut self, one: usize, other: usize) {
        for term in self.terms.iter_mut().filter(|term| term.class == one.min(other)) {
            term.class = one.max(other);
        }
    }
}

/// Takes a word off the front of `text`, or all that a pair of parentheses holds.
fn next_word<'a>(text: &mut &'a str) -> &'a str {
    let mut depth = 0;
    let ends_word = |byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0 && byte == b' '
    };
    let (word, rest) = text.split_at(text.bytes().position(ends_word).unwrap_or(text.len()));
    *text = rest.trim_ascii_start();
    word.strip_prefix('(').map_or(word, |inner| &inner[..inner.len() - 1])
}

fn head(name: &str) -> Option<Head> {
    Some(match name {
        "p" | "q" => Head::Anything,
        "0" | "false" => Head::Literal(Literal::Number(0)),
        "1" | "true" => Head::Literal(Literal::Number(1)),
        "-1" => Head::Literal(Literal::Number(-1)),
        "min" => Head::Literal(Literal::SignedMin),
        "max" => Head::Literal(Literal::SignedMax),
        "width" => Head::Literal(Literal::Width),
        "select" => Head::Op(Op::Select),
        "fits" => Head::Fits,
        "disjoint" => Head::Disjoint,
        _ if name.len() == 1 && name.as_bytes()[0].is_ascii_uppercase() => Head::Constant,
        _ if name.len() == 1 => Head::Integer,
        _ => {
            let op = name.parse().map(Op::Binary).or_else(|_| name.parse().map(Op::ICmp));
            let op = op.or_else(|_| name.parse().map(Op::Cast));
            op.map(Head::Op).or_else(|_| name.parse().map(Head::Intrinsic)).ok()?
        }
    })
}

fn flag(word: &str) -> Option<Flags> {
    Some(match word {
        "nuw" => Flags::NUW,
        "nsw" => Flags::NSW,
        "exact" => Flags::EXACT,
        "disjoint" => Flags::DISJOINT,
        "nneg" => Flags::NNEG,
        _ => return None,
    })
}
