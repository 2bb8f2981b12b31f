//! Append-only tables that give equal values equal ids.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::ops::Index;

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxBuildHasher;

use crate::id_table::IdTable;

/// Declares a `u32` id that prints as `prefix` and its number.
#[macro_export]
macro_rules! id {
    ($(#[$doc:meta])* $name:ident, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(u32);
        ::cranelift_entity::entity_impl!($name, $prefix);
    };
}

/// As [`id!`], for what is interned. Such ids have no order, since threads hand them out in any.
macro_rules! interned_id {
    ($(#[$doc:meta])* $name:ident, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $name(u32);
        ::cranelift_entity::entity_impl!($name, $prefix);
    };
}
pub(crate) use interned_id;

/// As [`interned_id!`], for an id that every instruction holds in an `Option`, which then takes no more room.
macro_rules! optional_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(std::num::NonZeroU32);

        impl cranelift_entity::EntityRef for $name {
            fn new(index: usize) -> Self {
                Self(std::num::NonZeroU32::MIN.saturating_add(index as u32))
            }

            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }
    };
}
pub(crate) use optional_id;

/// A map with a default for each of `count` ids. Filling it is faster than growing it id by id.
pub fn dense_map<Id: EntityRef, T: Clone + Default>(count: usize) -> SecondaryMap<Id, T> {
    let mut map = SecondaryMap::new();
    map.resize(count);
    map
}

/// A table that grows through a shared reference, on any thread, while references into it stay valid.
pub struct Interner<Id, T: ?Sized> {
    values: boxcar::Vec<Box<T>>,
    ids: IdTable,
    id: PhantomData<Id>,
}

impl<Id, T: ?Sized + Eq + Hash> Default for Interner<Id, T> {
    fn default() -> Self {
        Self { values: boxcar::Vec::new(), ids: IdTable::default(), id: PhantomData }
    }
}

impl<Id: EntityRef, T: ?Sized + Eq + Hash> Interner<Id, T> {
    pub fn find(&self, value: &T) -> Option<Id> {
        self.ids.find(FxBuildHasher.hash_one(value), |id| *self.values[id] == *value).map(Id::new)
    }

    #[cold]
    fn add(&self, value: Box<T>) -> Id {
        let mut writer = self.ids.lock();
        self.find(&value).unwrap_or_else(|| {
            let (hash, id) = (FxBuildHasher.hash_one(&*value), self.values.push(value));
            writer.add(hash, id);
            Id::new(id)
        })
    }
}

impl<Id: EntityRef, T: Eq + Hash> Interner<Id, T> {
    pub fn intern(&self, value: T) -> Id {
        self.find(&value).unwrap_or_else(|| self.add(Box::new(value)))
    }
}

impl<Id: EntityRef, T: Eq + Hash + Clone> Interner<Id, [T]> {
    pub fn intern(&self, values: impl AsRef<[T]>) -> Id {
        let values = values.as_ref();
        self.find(values).unwrap_or_else(|| self.add(values.into()))
    }
}

impl<Id: EntityRef, T: ?Sized + Eq + Hash> Index<Id> for Interner<Id, T> {
    type Output = T;

    fn index(&self, id: Id) -> &T {
        &self.values[id.index()]
    }
}

optional_id!(
    /// An interned byte string. Names in LLVM IR need not be UTF-8.
    Symbol
);

pub type Symbols = Interner<Symbol, [u8]>;

impl Symbols {
    /// The symbol as text for people; the printer escapes the bytes instead.
    pub fn text(&self, symbol: Symbol) -> Cow<'_, str> {
        String::from_utf8_lossy(&self[symbol])
    }
}

/// The name of a global or of a struct type: `@main` or `@0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Name {
    Text(Symbol),
    Number(u32),
}

#[test]
fn threads_agree_on_the_id_of_each_value() {
    let (symbols, text) = (Symbols::default(), |number: usize| number.to_string());
    let all_ids = || (0..20_000).map(|number| symbols.intern(text(number))).collect::<Vec<_>>();
    let lists =
        std::thread::scope(|scope| [(); 4].map(|()| scope.spawn(all_ids)).map(|it| it.join().unwrap()));
    assert!(lists.iter().all(|ids| *ids == lists[0]));
    assert!(lists[0].iter().enumerate().all(|(number, &id)| symbols.text(id) == text(number)));
    assert_eq!(symbols.intern("next"), Symbol::new(20_000));
}
