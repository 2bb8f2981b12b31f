//! References to metadata and attribute groups whose definitions were not pasted.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Repaired;
use super::text::{contains, edited, enumeration, lines, tokens, with_lines_added};
use crate::Module;
use crate::parse::lexer::{Kind, tokens_from};
use crate::parse::parse_function_attributes;

/// Their node is always empty, so nothing is lost with it.
const MARKERS: &[&str] = &["!invariant.load", "!nonnull", "!noundef", "!unpredictable", "!invariant.group"];
/// No pass here does anything else for these.
const IRRELEVANT: &[&str] = &["!dbg", "!DIAssignID", "!llvm.loop", "!srcloc", "!annotation"];

impl Repaired {
    pub(super) fn remove_dangling_metadata(&mut self) {
        let incomplete = incomplete_nodes(&self.text);
        let mut lost = BTreeSet::new();
        let text = lines(&self.text)
            .flat_map(|line| without_nodes(line, |node| incomplete.contains(node), &mut lost))
            .collect();
        self.change(text, "Removed the references to metadata that is not defined.");
        lost.retain(|kind| !IRRELEVANT.contains(&kind.as_str()));
        if lost.remove("!tbaa") | lost.remove("!tbaa.struct") {
            let warning = "The TBAA metadata is lost, so accesses of different types may now alias. \
                           That can keep a load or a store from being moved or removed.";
            self.warnings.push(warning.to_owned());
        }
        if !lost.is_empty() {
            self.warnings.push(format!("Without {}, passes know less and may do less.", enumeration(lost)));
        }
    }

    pub(super) fn mend_attribute_groups(&mut self) {
        if dangling_groups(&self.text).is_empty() {
            return;
        }
        let restored = groups_in_comments(&self.text);
        let definitions =
            restored.iter().map(|(group, attributes)| format!("attributes {group} = {{ {attributes} }}"));
        let repair =
            format!("Restored {} from the `; Function Attrs:` comments.", enumeration(restored.keys()));
        self.change(with_lines_added(&self.text, definitions), repair);

        let dangling = dangling_groups(&self.text);
        if dangling.is_empty() {
            return;
        }
        let names: BTreeSet<_> =
            dangling.iter().map(|range| String::from_utf8_lossy(&self.text[range.clone()])).collect();
        let repair = format!("Removed the attribute groups that are not defined: {}.", enumeration(names));
        let with_space = |range: Range<usize>| {
            range.start - usize::from(self.text[..range.start].ends_with(b" "))..range.end
        };
        self.change(edited(&self.text, dangling.into_iter().map(|range| (with_space(range), ""))), repair);
        let warning = "Attributes such as `nounwind`, `willreturn` and `memory(...)` are lost with their groups. \
                       A call without them may throw or write any memory, which can block a pass.";
        self.warnings.push(warning.to_owned());
    }
}

/// The nodes that are not defined, and those that refer to them, however indirectly.
fn incomplete_nodes(text: &[u8]) -> FxHashSet<&[u8]> {
    let mut defined = FxHashSet::default();
    let mut parents = FxHashMap::<&[u8], Vec<&[u8]>>::default();
    for line in lines(text) {
        let tokens = tokens(line);
        let starts_definition = tokens.get(1).is_some_and(|second| second.kind == Kind::Equals);
        let mut nodes = tokens
            .iter()
            .filter(|token| token.kind == Kind::MetadataNumber)
            .map(|token| &line[token.span.range()]);
        let current =
            if starts_definition && tokens[0].kind == Kind::MetadataNumber { nodes.next() } else { None };
        defined.extend(current);
        nodes.for_each(|node| parents.entry(node).or_default().extend(current));
    }
    let mut pending: Vec<_> = parents.keys().copied().filter(|node| !defined.contains(node)).collect();
    let mut incomplete = FxHashSet::default();
    while let Some(node) = pending.pop() {
        if incomplete.insert(node) {
            pending.extend(parents.get(node).into_iter().flatten());
        }
    }
    incomplete
}

/// The line without what needs an incomplete node. The kinds of the attachments that go are added to `lost`.
pub fn without_nodes(
    line: &[u8],
    is_incomplete: impl Fn(&[u8]) -> bool,
    lost: &mut BTreeSet<String>,
) -> Vec<u8> {
    let tokens = tokens(line);
    let mut edits = Vec::new();
    for (position, token) in tokens.iter().enumerate() {
        if token.kind != Kind::MetadataNumber || !is_incomplete(&line[token.span.range()]) {
            continue;
        }
        match tokens[..position] {
            [ref before @ .., name] if name.kind == Kind::MetadataName => {
                let kind = String::from_utf8_lossy(&line[name.span.range()]).into_owned();
                if MARKERS.contains(&kind.as_str()) {
                    edits.push((token.span.range(), "!{}"));
                    continue;
                }
                let kept = before.iter().rev().take(2).find(|token| token.kind != Kind::Comma);
                edits.push((
                    kept.map_or(name.span.start, |kept| kept.span.end) as usize..token.span.end as usize,
                    "",
                ));
                lost.insert(kind);
            }
            // Leaving any other instruction out would change the program, so that stays an error.
            _ if only_describes(line, tokens[0].kind) => return Vec::new(),
            _ => {}
        }
    }
    edited(line, edits)
}

fn only_describes(line: &[u8], first: Kind) -> bool {
    matches!(first, Kind::Record | Kind::MetadataNumber | Kind::MetadataName)
        || contains(line, "@llvm.dbg.")
        || contains(line, "@llvm.experimental.noalias.scope.decl")
}

/// Each mention of a group that has no definition.
fn dangling_groups(text: &[u8]) -> Vec<Range<usize>> {
    let (mut defined, mut mentions, mut previous) = (FxHashSet::default(), Vec::new(), None);
    for token in tokens_from(text, 0) {
        defined
            .extend(previous.filter(|_| token.kind == Kind::Equals).map(|range: Range<usize>| &text[range]));
        previous = (token.kind == Kind::AttributeGroup).then(|| token.span.range());
        mentions.extend(previous.clone());
    }
    mentions.retain(|range| !defined.contains(&text[range.clone()]));
    mentions
}

/// The missing groups whose keywords LLVM has listed in the comment above a function.
fn groups_in_comments(text: &[u8]) -> BTreeMap<String, String> {
    let missing: FxHashSet<_> = dangling_groups(text).into_iter().map(|range| &text[range]).collect();
    let tables = Module::default();
    let restore = |(comment, header): (&[u8], &[u8])| {
        let attributes = str::from_utf8(comment.trim_ascii().strip_prefix(b"; Function Attrs: ")?).ok()?;
        let group = tokens(header)
            .iter()
            .map(|token| &header[token.span.range()])
            .find(|word| missing.contains(word))?;
        parse_function_attributes(&tables, attributes).ok()?;
        Some((String::from_utf8_lossy(group).into_owned(), attributes.to_owned()))
    };
    lines(text).zip(lines(text).skip(1)).filter_map(restore).collect()
}
