//! A module. Cloning one takes a snapshot: the clone shares everything until either is edited.

use std::borrow::Cow;
use std::ops::Index;
use std::rc::Rc;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;

use crate::metadata::{FieldValue, Metadata};
use crate::*;

#[derive(Clone)]
pub struct Module {
    pub symbols: Rc<Symbols>,
    pub types: Rc<Types>,
    pub constants: Rc<Constants>,
    pub metadata: Rc<Metadata>,
    pub bundles: Rc<Interner<Bundles, [Bundle]>>,
    pub indices: Rc<Interner<Indices, [u32]>>,
    attrs: Rc<Interner<AttrListId, AttrList>>,
    pub layout: Rc<DataLayout>,
    pub preamble: Rc<Preamble>,
    globals: PrimaryMap<GlobalId, Rc<Global>>,
    bodies: SecondaryMap<GlobalId, Option<Rc<Function>>>,
    removed: SecondaryMap<GlobalId, bool>,
    by_name: Rc<FxHashMap<Name, GlobalId>>,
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
        let types = Rc::new(Types::default());
        let module = Self {
            symbols: Rc::default(),
            constants: Rc::new(Constants::new(types.clone())),
            layout: Rc::new(DataLayout::new(types.clone())),
            types,
            metadata: Rc::default(),
            bundles: Rc::default(),
            indices: Rc::default(),
            attrs: Rc::default(),
            preamble: Rc::default(),
            globals: PrimaryMap::new(),
            bodies: SecondaryMap::new(),
            removed: SecondaryMap::new(),
            by_name: Rc::default(),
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

    /// The bodies of the defined functions.
    pub fn functions(&self) -> impl Iterator<Item = &Rc<Function>> {
        self.bodies.values().flatten()
    }

    pub fn body(&self, function: GlobalId) -> Option<&Rc<Function>> {
        self.bodies[function].as_ref()
    }

    /// Takes a body out, so that it can be edited while the rest of the module is read.
    pub fn take_body(&mut self, function: GlobalId) -> Option<Rc<Function>> {
        self.bodies[function].take()
    }

    pub fn set_body(&mut self, body: Rc<Function>) {
        let function = body.id();
        self.bodies[function] = Some(body);
    }

    /// The name must be new, and must not be changed afterwards.
    pub fn add_global(&mut self, global: Global) -> GlobalId {
        Rc::make_mut(&mut self.by_name).insert(global.name, self.globals.next_key());
        self.globals.push(Rc::new(global))
    }

    pub fn global_mut(&mut self, global: GlobalId) -> &mut Global {
        Rc::make_mut(&mut self.globals[global])
    }

    /// Nothing may refer to it any more. Its id is not reused.
    pub fn remove_global(&mut self, global: GlobalId) {
        Rc::make_mut(&mut self.by_name).remove(&self.globals[global].name);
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
