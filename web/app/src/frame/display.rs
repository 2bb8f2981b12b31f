//! How the page looks on this screen. None of it goes into links.

use gloo_utils::{document_element, window};
use yew::prelude::*;

use crate::widgets::{Menu, use_shortcuts};

const THEME_KEY: &str = "passlens.theme";
const THEMES: [(&str, &str); 3] = [("system", "As the system"), ("light", "Light"), ("dark", "Dark")];

#[derive(Clone, PartialEq)]
pub struct Display {
    theme: String,
    presenting: bool,
    /// Whether the editor is on show. Until the user says, that depends on the room.
    source: Option<bool>,
}

/// Whether the page stands in a frame in somebody's course notes.
pub fn is_embedded() -> bool {
    window().location().search().is_ok_and(|query| query.split(['?', '&']).any(|part| part == "embed"))
}

/// An element's width would do as well, but asking for it lays the whole page out.
fn is_narrow() -> bool {
    window().inner_width().ok().and_then(|width| width.as_f64()).is_some_and(|width| width < 900.0)
}

/// Whether the reasons would stand under the views, in a frame that has little height for the two.
pub fn is_cramped() -> bool {
    is_embedded() && is_narrow()
}

impl Display {
    pub fn shows_source(&self) -> bool {
        self.source.unwrap_or_else(|| !(self.presenting || is_embedded() || is_narrow()))
    }

    fn toggle_source(&self) -> Self {
        Display { source: Some(!self.shows_source()), ..self.clone() }
    }

    fn toggle_presenting(&self) -> Self {
        Display { presenting: !self.presenting, source: None, ..self.clone() }
    }
}

#[hook]
pub fn use_display() -> UseStateHandle<Display> {
    let display = use_state(|| {
        let stored =
            window().local_storage().ok().flatten().and_then(|storage| storage.get_item(THEME_KEY).ok()?);
        Display { theme: stored.unwrap_or_else(|| THEMES[0].0.into()), presenting: false, source: None }
    });
    use_effect_with((*display).clone(), |display| {
        let root = document_element();
        root.set_attribute("data-theme", &display.theme).ok();
        root.toggle_attribute_with_force("data-presenting", display.presenting).ok();
    });
    use_shortcuts({
        let display = display.clone();
        move |key| {
            match key {
                "p" => display.set(display.toggle_presenting()),
                "e" => display.set(display.toggle_source()),
                _ => return false,
            }
            true
        }
    });
    display
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub display: UseStateHandle<Display>,
    pub onhelp: Callback<()>,
}

#[component]
pub fn DisplayMenu(Props { display, onhelp }: &Props) -> Html {
    let choice = |label: &str, key: Option<&str>, on: bool, next: Display| {
        let display = display.clone();
        let onclick = move |_| {
            if next.theme != display.theme {
                // Where storage is blocked, the theme still holds for this visit.
                window()
                    .local_storage()
                    .ok()
                    .flatten()
                    .map(|storage| storage.set_item(THEME_KEY, &next.theme));
            }
            display.set(next.clone());
        };
        html! {
            <button class="menu-item" aria-pressed={on.to_string()} {onclick}>
                {label}
                if let Some(key) = key { <kbd aria-hidden="true">{key}</kbd> }
            </button>
        }
    };
    html! {
        <Menu label="View">
            {choice("Editor", Some("e"), display.shows_source(), display.toggle_source())}
            {choice("Presentation mode", Some("p"), display.presenting, display.toggle_presenting())}
            <button class="menu-item" onclick={onhelp.reform(|_| ())}>{"Help"}<kbd aria-hidden="true">{"?"}</kbd></button>
            <p class="menu-heading">{"Theme"}</p>
            for (theme, label) in THEMES {
                {choice(label, None, display.theme == theme, Display { theme: theme.into(), ..(**display).clone() })}
            }
        </Menu>
    }
}
