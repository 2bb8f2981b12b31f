//! Metadata nodes, and their attachment to instructions and globals.
//!
//! Nodes that are not `distinct` are uniqued: equal contents, equal id. Alias analysis relies on
//! that, since it takes two TBAA nodes with different ids for different types.

use std::hash::BuildHasher;
use std::ops::Index;
use std::sync::OnceLock;

use cranelift_entity::EntityRef;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;
use strum::{EnumString, IntoStaticStr};

use crate::id_table::IdTable;
use crate::intern::interned_id;
use crate::{ConstId, Interner, Symbol};

crate::intern::optional_id!(MdId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MdOperand {
    Null,
    Node(MdId),
    String(Symbol),
    Const(ConstId),
}

impl MdOperand {
    pub fn as_node(self) -> Option<MdId> {
        if let MdOperand::Node(node) = self { Some(node) } else { None }
    }

    pub fn as_const(self) -> Option<ConstId> {
        if let MdOperand::Const(constant) = self { Some(constant) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MdNode {
    /// `!{...}`
    Tuple { distinct: bool, operands: Box<[MdOperand]> },
    /// `!DILocation(line: 3, ...)` and its like, kept field by field as written.
    Specialized { distinct: bool, kind: Symbol, fields: Box<[MdField]> },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MdField {
    /// Absent in the positional list of a `DIExpression`.
    pub key: Option<Symbol>,
    pub value: FieldValue,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FieldValue {
    Operand(MdOperand),
    Number(u64),
    /// Any other literal, as text: a keyword, flags joined by `|`, a negative or a huge number.
    Word(Symbol),
    /// `{...}`
    List(Box<[MdOperand]>),
}

impl MdNode {
    pub fn is_distinct(&self) -> bool {
        matches!(self, MdNode::Tuple { distinct: true, .. } | MdNode::Specialized { distinct: true, .. })
    }

    /// The operands of a tuple; none for a specialized node.
    pub fn operands(&self) -> &[MdOperand] {
        if let MdNode::Tuple { operands, .. } = self { operands } else { &[] }
    }

    /// The fields of a specialized node; none for a tuple.
    pub fn fields(&self) -> &[MdField] {
        if let MdNode::Specialized { fields, .. } = self { fields } else { &[] }
    }

    /// The operands of a tuple, or those within the fields of a specialized node.
    pub fn all_operands(&self) -> impl DoubleEndedIterator<Item = MdOperand> {
        let in_fields = self.fields().iter().flat_map(|field| match &field.value {
            FieldValue::Operand(operand) => std::slice::from_ref(operand),
            FieldValue::List(operands) => operands,
            FieldValue::Number(_) | FieldValue::Word(_) => &[],
        });
        self.operands().iter().chain(in_fields).copied()
    }

    /// The nodes that this one refers to.
    pub fn children(&self) -> impl DoubleEndedIterator<Item = MdId> {
        self.all_operands().filter_map(MdOperand::as_node)
    }

    pub(crate) fn replace_children(&mut self, mut replacement: impl FnMut(MdId) -> MdId) {
        let (operands, fields): (&mut [_], &mut [_]) = match self {
            MdNode::Tuple { operands, .. } => (operands, &mut []),
            MdNode::Specialized { fields, .. } => (&mut [], fields),
        };
        let in_fields = fields.iter_mut().flat_map(|field| match &mut field.value {
            FieldValue::Operand(operand) => std::slice::from_mut(operand),
            FieldValue::List(operands) => operands,
            FieldValue::Number(_) | FieldValue::Word(_) => &mut [],
        });
        for operand in operands.iter_mut().chain(in_fields) {
            if let MdOperand::Node(child) = operand {
                *child = replacement(*child);
            }
        }
    }

    pub(crate) fn make_distinct(&mut self) {
        let (MdNode::Tuple { distinct, .. } | MdNode::Specialized { distinct, .. }) = self;
        *distinct = true;
    }
}

/// The name of an attachment, without its `!`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum MdKind {
    /// Only on globals. An instruction keeps its location in a field of its own.
    Dbg,
    Tbaa,
    #[strum(serialize = "tbaa.struct")]
    TbaaStruct,
    Prof,
    Fpmath,
    Range,
    #[strum(serialize = "invariant.load")]
    InvariantLoad,
    #[strum(serialize = "invariant.group")]
    InvariantGroup,
    #[strum(serialize = "alias.scope")]
    AliasScope,
    Noalias,
    Nontemporal,
    Nonnull,
    Noundef,
    Nofpclass,
    Align,
    Dereferenceable,
    DereferenceableOrNull,
    Unpredictable,
    Annotation,
    #[strum(serialize = "llvm.loop")]
    Loop,
    #[strum(serialize = "llvm.access.group")]
    AccessGroup,
    #[strum(serialize = "DIAssignID")]
    DiAssignId,
    #[strum(disabled)]
    Other(Symbol),
}

interned_id!(
    /// An interned list of attachments, in the order in which they were written.
    Attachments,
    "attachments"
);

impl Attachments {
    pub const NONE: Self = Self(0);
}

pub struct Metadata {
    nodes: boxcar::Vec<OnceLock<MdNode>>,
    uniqued: IdTable,
    attachments: Interner<Attachments, [(MdKind, MdId)]>,
    written: OnceLock<WrittenNumbers>,
    first_without_number: OnceLock<usize>,
}

/// The number that each node had in the text, for the nodes that came from there.
struct WrittenNumbers {
    numbers: Vec<Option<u32>>,
    first_unused: u32,
}

impl Default for Metadata {
    fn default() -> Self {
        let attachments = Interner::<_, [(MdKind, MdId)]>::default();
        attachments.intern([]);
        let (nodes, uniqued, written, first_without_number) = Default::default();
        Self { nodes, uniqued, attachments, written, first_without_number }
    }
}

impl Index<MdId> for Metadata {
    type Output = MdNode;

    fn index(&self, id: MdId) -> &MdNode {
        self.nodes[id.index()].get().expect("a reserved node is defined before it is read")
    }
}

impl Index<Attachments> for Metadata {
    type Output = [(MdKind, MdId)];

    fn index(&self, attachments: Attachments) -> &Self::Output {
        &self.attachments[attachments]
    }
}

impl Metadata {
    /// Adds a node, or finds the equal one if it is not distinct.
    pub fn add(&self, node: MdNode) -> MdId {
        self.find(&node).unwrap_or_else(|| self.store(node, None))
    }

    fn find(&self, node: &MdNode) -> Option<MdId> {
        self.uniqued.find(FxBuildHasher.hash_one(node), |id| self[MdId::new(id)] == *node).map(MdId::new)
    }

    fn store(&self, node: MdNode, reserved: Option<MdId>) -> MdId {
        let mut uniqued = self.uniqued.lock();
        let equal = self.find(&node);
        if let (Some(equal), None) = (equal, reserved) {
            return equal;
        }
        let id = reserved.unwrap_or_else(|| self.reserve());
        self.nodes[id.index()].set(node).expect("a node is defined once");
        if equal.is_none() && !self[id].is_distinct() {
            uniqued.add(FxBuildHasher.hash_one(&self[id]), id.index());
        }
        id
    }

    /// All that have been made, whether or not anything names them.
    pub fn nodes(&self) -> impl Iterator<Item = &MdNode> {
        self.nodes.iter().filter_map(|(_, node)| node.get())
    }

    pub fn tuple(&self, operands: &[MdOperand]) -> MdId {
        self.add(MdNode::Tuple { distinct: false, operands: operands.into() })
    }

    /// An id for a node that is part of a cycle, to be given to [`Self::define`].
    pub fn reserve(&self) -> MdId {
        MdId::new(self.nodes.push(OnceLock::new()))
    }

    pub fn define(&self, id: MdId, node: MdNode) {
        self.store(node, Some(id));
    }

    pub(crate) fn set_written_numbers(&self, written: impl Iterator<Item = (MdId, u32)>) {
        if self.written.get().is_some() {
            return;
        }
        let (mut numbers, mut first_unused) = (vec![None; self.nodes.count()], 0);
        for (node, number) in written {
            let slot: &mut Option<u32> = &mut numbers[node.index()];
            *slot = Some(slot.map_or(number, |other| other.min(number)));
            first_unused = first_unused.max(number + 1);
        }
        self.written.get_or_init(|| WrittenNumbers { numbers, first_unused });
    }

    /// Nodes that are made from now on get no lasting number, since threads will make them in any order.
    pub fn stop_numbering(&self) {
        self.first_without_number.get_or_init(|| self.nodes.count());
    }

    /// A number for the node that is the same in every snapshot: the one in the text, if it had one.
    pub(crate) fn lasting_number(&self, node: MdId) -> Option<u32> {
        if self.first_without_number.get().is_some_and(|&first| node.index() >= first) {
            return None;
        }
        let Some(WrittenNumbers { numbers, first_unused }) = self.written.get() else {
            return Some(node.index() as u32);
        };
        numbers.get(node.index()).copied().flatten().or(Some(first_unused + node.index() as u32))
    }

    pub fn attach(&self, list: &[(MdKind, MdId)]) -> Attachments {
        self.attachments.intern(list)
    }

    pub fn get(&self, attachments: Attachments, kind: MdKind) -> Option<MdId> {
        self[attachments].iter().find(|(other, _)| *other == kind).map(|(_, node)| *node)
    }

    /// The list with `kind` set to `node`, or removed.
    pub fn with(&self, attachments: Attachments, kind: MdKind, node: Option<MdId>) -> Attachments {
        let others = self[attachments].iter().copied().filter(|(other, _)| *other != kind);
        self.attach(&others.chain(node.map(|node| (kind, node))).collect::<SmallVec<[_; 4]>>())
    }

    pub fn filtered(&self, attachments: Attachments, keep: impl Fn(MdKind) -> bool) -> Attachments {
        self.attach(
            &self[attachments].iter().copied().filter(|(kind, _)| keep(*kind)).collect::<SmallVec<[_; 4]>>(),
        )
    }
}
