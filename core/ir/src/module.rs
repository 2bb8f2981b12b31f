//! A module. Cloning one takes a snapshot: the clone shares everything until either is edited.

use std::borrow::Cow;
use std::ops::Index;
use std::sync::Arc;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;

use crate::metadata::{FieldValue, Metadata};
use crate::*;

#[derive(Clone)]
pub struct Module {
    pub symbols: Arc<Symbols>,
    pub types: Arc<Types>,
    pub constants: Arc<Constants>,
    pub metadata: Arc<Metadata>,
    pub bundles: Arc<Interner<Bundles, [Bundle]>>,
    pub indices: Arc<Interner<Indices, [u32]>>,
    attrs: Arc<Interner<AttrListId, AttrList>>,
    pub layout: Arc<DataLayout>,
    pub preamble: Arc<Preamble>,
    globals: PrimaryMap<GlobalId, Arc<Global>>,
    bodies: SecondaryMap<GlobalId, Option<Arc<Function>>>,
    removed: SecondaryMap<GlobalId, bool>,
    by_name: Arc<FxHashMap<Name, GlobalId>>,
}

/// What a module holds besides its globals.
#[derive(Clone, Debug, Default)]
pub struct Preamble {
    pub source_filename: Option<Symbol>,
    pub data_layout: Option<Symbol>,
    pub triple: Option<Symbol>,
    /// The lines of `module asm`.
    pub assembly: Vec<Symbol>,
    /// The named structs, in the order of their definitions.
    pub named_types: Vec<TypeId>,
    pub comdats: Vec<Comdat>,
    pub named_metadata: Vec<(Symbol, Vec<MdId>)>,
}

impl Default for Module {
    fn default() -> Self {
        let types = Arc::new(Types::default());
        let module = Self {
            symbols: Arc::default(),
            constants: Arc::new(Constants::new(types.clone())),
            layout: Arc::new(DataLayout::new(types.clone())),
            types,
            metadata: Arc::default(),
            bundles: Arc::default(),
            indices: Arc::default(),
            attrs: Arc::default(),
            preamble: Arc::default(),
            globals: PrimaryMap::new(),
            bodies: SecondaryMap::new(),
            removed: SecondaryMap::new(),
            by_name: Arc::default(),
        };
        // The empty lists come first, since their ids are constants.
        module.bundles.intern([]);
        module.intern_attrs(AttrList::default());
        module
    }
}

impl Index<GlobalId> for Module {
    type Output = Global;

    fn index(&self, global: GlobalId) -> &Global {
        &self.globals[global]
    }
}

impl Index<AttrListId> for Module {
    type Output = AttrList;

    fn index(&self, attrs: AttrListId) -> &AttrList {
        &self.attrs[attrs]
    }
}

impl Module {
    /// Every global of any kind, in the order in which they were added.
    pub fn globals(&self) -> impl Iterator<Item = (GlobalId, &Global)> {
        self.globals.iter().filter(|(id, _)| !self.removed[*id]).map(|(id, global)| (id, &**global))
    }

    /// How many ids of globals have been given out, removed ones included.
    pub fn global_capacity(&self) -> usize {
        self.globals.len()
    }

    /// The bodies of the defined functions.
    pub fn functions(&self) -> impl Iterator<Item = &Arc<Function>> {
        self.bodies.values().flatten()
    }

    pub fn body(&self, function: GlobalId) -> Option<&Arc<Function>> {
        self.bodies[function].as_ref()
    }

    /// Takes a body out, so that it can be edited while the rest of the module is read.
    pub fn take_body(&mut self, function: GlobalId) -> Option<Arc<Function>> {
        self.bodies[function].take()
    }

    pub fn set_body(&mut self, body: Arc<Function>) {
        let function = body.id();
        self.bodies[function] = Some(body);
    }

    /// The name must be new, and must not be changed afterwards.
    pub fn add_global(&mut self, global: Global) -> GlobalId {
        Arc::make_mut(&mut self.by_name).insert(global.name, self.globals.next_key());
        self.globals.push(Arc::new(global))
    }

    pub fn global_mut(&mut self, global: GlobalId) -> &mut Global {
        Arc::make_mut(&mut self.globals[global])
    }

    /// Nothing may refer to it any more. Its id is not reused.
    pub fn remove_global(&mut self, global: GlobalId) {
        Arc::make_mut(&mut self.by_name).remove(&self.globals[global].name);
        self.bodies[global] = None;
        self.removed[global] = true;
    }

    pub fn global_by_name(&self, name: Name) -> Option<GlobalId> {
        self.by_name.get(&name).copied()
    }

    /// The global that [`Self::name_of`] calls `name`.
    pub fn find_global(&self, name: &str) -> Option<GlobalId> {
        let named = self.symbols.find(name.as_bytes()).and_then(|text| self.global_by_name(Name::Text(text)));
        named.or_else(|| self.global_by_name(Name::Number(name.parse().ok()?)))
    }

    /// The name without its `@`, for people.
    pub fn name_of(&self, global: GlobalId) -> Cow<'_, str> {
        match self[global].name {
            Name::Text(symbol) => self.symbols.text(symbol),
            Name::Number(number) => number.to_string().into(),
        }
    }

    pub fn address_of(&self, global: GlobalId) -> ConstId {
        self.constants.intern(self.types.pointer(self[global].address_space), ConstKind::Global(global))
    }

    /// The target triple; empty when the module states none.
    pub fn triple(&self) -> Cow<'_, str> {
        self.preamble.triple.map_or("".into(), |triple| self.symbols.text(triple))
    }

    pub fn intern_attrs(&self, mut attrs: AttrList) -> AttrListId {
        attrs.trim();
        self.attrs.intern(attrs)
    }

    pub fn edited_attrs(&self, attrs: AttrListId, edit: impl FnOnce(&mut AttrList)) -> AttrListId {
        let mut list = self[attrs].clone();
        edit(&mut list);
        self.intern_attrs(list)
    }

    pub fn attrs_of(&self, global: GlobalId) -> &AttrList {
        &self[self[global].attrs]
    }

    pub fn type_of(&self, func: &Function, value: impl Into<Value>) -> TypeId {
        match value.into() {
            Value::Inst(inst) => func[inst].ty,
            Value::Arg(arg) => func[arg].ty,
            Value::Const(constant) => self.constants[constant].ty,
        }
    }

    /// The field `key` of a specialized node.
    pub fn md_field(&self, node: MdId, key: &str) -> Option<&FieldValue> {
        let key = self.symbols.find(key.as_bytes())?;
        self.metadata[node].fields().iter().find(|field| field.key == Some(key)).map(|field| &field.value)
    }

    /// The integer at `index` in a tuple.
    pub fn md_int(&self, node: MdId, index: usize) -> Option<&ApInt> {
        self.constants.as_int(self.metadata[node].operands().get(index)?.as_const()?)
    }

    /// The string at `index` in a tuple.
    pub fn md_string(&self, node: MdId, index: usize) -> Option<&[u8]> {
        match self.metadata[node].operands().get(index)? {
            MdOperand::String(text) => Some(&self.symbols[*text]),
            _ => None,
        }
    }
}
