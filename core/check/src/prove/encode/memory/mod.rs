//! Memory. A pointer is an object and an offset in it, and the contents are a stack of changes to what the caller
//! provided. The caller's objects are *foreign*. Those that a side makes are its *own*, and no one else can point
//! to one until it has *escaped*.

mod access;
mod bytes;
mod contents;
mod globals;
mod objects;
mod pointers;
mod shortcuts;

pub(crate) use self::bytes::Byte;
pub(crate) use self::contents::{Change, Layer, Memory, Reach, Region, Unknown};
pub(crate) use self::objects::{Kind, Objects, Own, Status, alternatives, same_object};
pub(crate) use self::pointers::{OBJECT_BITS, PROVENANCE_BITS, Place, Pointer};
pub(crate) use self::shortcuts::Stored;
use super::{Encoder, Encoding, Lanes, Scalar, Term, World, uncovered};
