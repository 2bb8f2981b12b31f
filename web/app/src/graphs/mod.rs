//! The tabs that draw graphs.
//!
//! `tab` asks the explorer for a scene, `stage` shows its sides next to each other, and `drawing` makes
//! the SVG of one.

mod camera;
mod controls;
mod drawing;
mod export;
mod keys;
mod legend;
mod outline;
mod stage;
mod tab;

pub use controls::Select;
pub use outline::OutlineMenu;
pub use stage::Stage;
pub use tab::GraphTab;
