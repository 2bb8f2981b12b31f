//! Repairs pasted text.
