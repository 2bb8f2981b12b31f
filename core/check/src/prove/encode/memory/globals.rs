//! The objects of global variables and functions.

use std::rc::Rc;

use passlens_ir::{ConstId, GlobalId, GlobalKind, Linkage};

use super::objects::Extent;
use super::{Byte, Encoder, Encoding, OBJECT_BITS, Objects, Pointer, Term, uncovered};

/// The contents of a larger constant are taken to be unknown.
const LARGEST_KNOWN: u64 = 1024;
const MOST_GLOBALS: usize = 512;

pub(super) struct Global {
    /// Equal for the two sides' globals if they are one object.
    identity: String,
    pub extent: Extent,
    pub may_merge: bool,
    pub contents: Option<Rc<[Byte]>>,
}

impl Objects {
    /// The functions, with their addresses and names.
    pub fn functions(&self) -> impl Iterator<Item = (Term, &str)> {
        self.globals.iter().filter_map(|it| Some((it.extent.base, it.identity.strip_prefix("function ")?)))
    }

    /// The global variables that can change, with their names.
    pub fn variables(&self) -> impl Iterator<Item = (Term, &str)> {
        let numbered =
            self.globals.iter().zip(1..).filter(|(global, _)| global.extent.is_read_only == Term::FALSE);
        numbered.filter_map(|(global, number)| {
            Some((Term::int(OBJECT_BITS, number), global.identity.strip_prefix("variable ")?))
        })
    }
}

impl Encoder<'_, '_> {
    /// A pointer to it.
    pub(in crate::prove::encode) fn global(&mut self, id: GlobalId) -> Encoding<Term> {
        let (global, width) = (&self.module[id], self.world.objects.pointer_bits);
        match global.kind {
            _ if global.linkage == Linkage::ExternWeak => return uncovered!("extern_weak globals"),
            GlobalKind::Alias { aliasee } if !global.is_interposable() => {
                return Ok(self.constant(aliasee)?[0].bits);
            }
            GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => return uncovered!("this kind of alias"),
            _ => {}
        }
        let index = match self.globals.get(&id) {
            Some(&index) => index,
            None => {
                let identity = self.pair.identity(self.side, id)?;
                let known = self.world.objects.globals.iter().position(|global| global.identity == identity);
                known.map_or_else(|| self.add_global(id, identity), Ok)?
            }
        };
        self.globals.insert(id, index);
        Ok(Pointer::to(Term::int(OBJECT_BITS, index as u64 + 1), None, width).bits())
    }

    fn add_global(&mut self, id: GlobalId, identity: String) -> Encoding<usize> {
        let (global, width, index) =
            (&self.module[id], self.world.objects.pointer_bits, self.world.objects.globals.len());
        let is_constant = global.as_variable().is_none_or(|variable| variable.constant);
        let stated = self.module.layout.alloc_size(global.value_type).unwrap_or(0);
        if index == MOST_GLOBALS || stated >> (width - 1) != 0 {
            return uncovered!("this many globals, or one so large");
        }
        let (base, least) =
            (self.world.objects.new_base(self.pair.alignment(self.side, id))?, Term::int(width, stated));
        let is_exact =
            global.as_function().is_some() || !global.is_declaration() && !global.is_interposable();
        let size = if is_exact { least } else { Term::variable(width - 1).resize_unsigned(width) };
        let extent = Extent { base, size, is_read_only: is_constant.into() };
        self.world.axioms.push(least.ule(size) & self.world.objects.is_possible(extent));
        let may_merge = is_constant && global.unnamed_addr.is_some();
        self.world.objects.globals.push(Global { identity, extent, may_merge, contents: None });
        if let Some(initializer) =
            global.definitive_initializer().filter(|_| is_constant && stated <= LARGEST_KNOWN)
        {
            let mut bytes = vec![Byte::undef(); stated as usize];
            if self.spell_constant(initializer, &mut bytes).is_ok() {
                self.world.objects.globals[index].contents = Some(bytes.into());
            }
        }
        Ok(index)
    }

    fn spell_constant(&mut self, constant: ConstId, bytes: &mut [Byte]) -> Encoding<()> {
        let (module, ty) = (self.module, self.module.constants[constant].ty);
        if !module.types.is_aggregate(ty) {
            let lanes = self.constant(constant)?;
            return self.spell(&mut lanes.into_iter(), ty, bytes);
        }
        for index in 0..module.types.member_count(ty).unwrap_or(0).min(LARGEST_KNOWN) {
            let member =
                module.constants.member(constant, index).map_or_else(|| uncovered!("this constant"), Ok)?;
            let offset = module.layout.member_offset(ty, index).expect("it is sized");
            self.spell_constant(member, &mut bytes[offset as usize..])?;
        }
        Ok(())
    }

    /// The length of the string that a pointer into a constant is known to lead to.
    pub(in crate::prove::encode) fn known_length(&self, pointer: Pointer) -> Option<u64> {
        let contents = self.world.objects.global(pointer.place.object)?.contents.as_ref()?;
        let rest = contents.get(usize::try_from(pointer.place.offset.as_constant()?.to_u64()?).ok()?..)?;
        let known =
            rest.iter().map_while(|byte| byte.data.as_constant().filter(|_| *byte == Byte::known(byte.data)));
        known.into_iter().position(|value| value.is_zero()).map(|length| length as u64)
    }
}
