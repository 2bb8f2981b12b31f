//! The plain data that the passlens page draws, and its share links.
