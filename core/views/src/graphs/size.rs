//! The measures of a node, in pixels at a zoom of 1. All text is monospaced, so counting is enough.

use super::{Node, Note};

/// The width of a character of a title or a row, whose type is 12 pixels high.
pub const CHARACTER: f32 = 7.2;
/// The same for tags, notes and labels, at 11 pixels.
pub const SMALL_CHARACTER: f32 = 6.6;
pub const TITLE_HEIGHT: f32 = 21.0;
pub const ROW_HEIGHT: f32 = 16.0;
/// Above the first row and below the last.
pub const ROW_PADDING: f32 = 2.0;
/// Left of the text, where the sign of a change goes.
pub const GUTTER: f32 = 15.0;
pub const RIGHT_PADDING: f32 = 7.0;
pub const TAG_GAP: f32 = 4.0;

pub fn text_width(text: &str) -> f32 {
    text.chars().count() as f32 * CHARACTER
}

/// The width of small text with a rounded border around it.
pub fn pill_width(text: &str) -> f32 {
    text.chars().count() as f32 * SMALL_CHARACTER + 9.0
}

pub fn note_width(note: Option<&Note>) -> f32 {
    note.map_or(0.0, |note| pill_width(&note.text))
}

impl Node {
    pub fn width(&self) -> f32 {
        let tags: f32 = self.tags.iter().map(|tag| pill_width(tag) + TAG_GAP).sum();
        let title = text_width(&self.title) + tags + note_width(self.note.as_ref());
        let rows = self.rows.iter().map(|row| text_width(&row.text) + note_width(row.note.as_ref()));
        (GUTTER + rows.fold(title + TAG_GAP, f32::max) + RIGHT_PADDING).ceil()
    }

    pub fn height(&self) -> f32 {
        if self.rows.is_empty() { TITLE_HEIGHT } else { row_top(self.rows.len()) + ROW_PADDING }
    }
}

/// How far below the top of its node a row starts.
pub fn row_top(index: usize) -> f32 {
    TITLE_HEIGHT + ROW_PADDING + index as f32 * ROW_HEIGHT
}
