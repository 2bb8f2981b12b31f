//! The `!tbaa` tags of both sides, under numbers that mean the same on each.

use passlens_ir::{Attachments, Function, MdId, MdKind, Module, Op};
use rustc_hash::FxHashMap;

use super::attributes::node_in_words;
use super::encode::{Encoding, uncovered};
use super::pair::Side;
use crate::tbaa::{is_modelled, may_alias};

#[derive(Default)]
struct Tag {
    number: u8,
    /// The tags of the side's stores that are said not to alias it.
    rivals: Vec<u8>,
    /// Whether the target could be wrong to use it where the source does not.
    is_disputed: bool,
}

/// Empty unless some tag says something.
#[derive(Default)]
pub(super) struct Tags(FxHashMap<(Side, Attachments), Tag>);

impl Tags {
    pub fn new(sides: [(&Module, &[&Function]); 2]) -> Encoding<Self> {
        let (mut texts, mut tags) = (Vec::<String>::new(), FxHashMap::default());
        for (side, (module, functions)) in Side::BOTH.into_iter().zip(sides) {
            let (mut accesses, mut nodes, of_source) =
                (Vec::new(), Vec::<(MdId, u8, bool)>::new(), texts.len());
            for inst in functions.iter().flat_map(|func| func.all_insts().map(|inst| &func[inst])) {
                let Some(node) = module.metadata.get(inst.metadata, MdKind::Tbaa) else { continue };
                let index = nodes.iter().position(|known| known.0 == node).unwrap_or_else(|| {
                    let text = node_in_words(module, node);
                    let index = texts.iter().position(|known| *known == text).unwrap_or(texts.len());
                    texts.extend((index == texts.len()).then_some(text));
                    nodes.push((node, index.min(254) as u8 + 1, false));
                    nodes.len() - 1
                });
                nodes[index].2 |= !matches!(inst.op, Op::Load(_));
                accesses.push((inst.metadata, index));
                if texts.len() > 254 {
                    return uncovered!("this many !tbaa tags");
                }
            }
            for (attachments, (node, number, _)) in accesses.into_iter().map(|(it, index)| (it, nodes[index]))
            {
                tags.entry((side, attachments)).or_insert_with(|| {
                    let apart: Vec<_> =
                        nodes.iter().filter(|other| !may_alias(module, node, other.0)).collect();
                    let rivals: Vec<u8> = apart.iter().filter(|it| it.2).map(|it| it.1).collect();
                    // Where two tags are merged, the result is about a type that both of them name.
                    let base = module.metadata[node].operands().first().and_then(|it| it.as_node());
                    let is_known = |base| {
                        texts[..of_source].iter().any(|text| text.contains(&node_in_words(module, base)))
                    };
                    let is_new = usize::from(number) > of_source && !base.is_some_and(is_known);
                    let is_stored = nodes.iter().any(|it| it.0 == node && it.2);
                    let has_rival = !rivals.is_empty() || is_stored && !apart.is_empty();
                    let is_disputed =
                        has_rival || side == Side::Target && (is_new || !is_modelled(module, node));
                    Tag { number, rivals, is_disputed }
                });
            }
        }
        Ok(if tags.values().any(|tag| tag.is_disputed) { Self(tags) } else { Self::default() })
    }

    pub fn matter(&self) -> bool {
        !self.0.is_empty()
    }

    /// Zero for none.
    pub fn number(&self, side: Side, attachments: Attachments) -> u8 {
        self.0.get(&(side, attachments)).map_or(0, |tag| tag.number)
    }

    pub fn rivals(&self, side: Side, attachments: Attachments) -> &[u8] {
        self.0.get(&(side, attachments)).map_or(&[], |tag| &tag.rivals)
    }

    /// Whether an access with the tag is a claim: one of the target's that needs the source's word, or that word.
    pub fn is_claim(&self, side: Side, attachments: Attachments) -> bool {
        self.0.get(&(side, attachments)).is_some_and(|tag| tag.is_disputed || side == Side::Source)
    }
}
