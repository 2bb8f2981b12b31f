//! The work as a link or a draft holds it.

use passlens_views::bookmark::BookmarkQuery;
use passlens_views::link::Link;
use yew::prelude::*;

use super::{use_page, use_query};

pub struct Storable {
    /// It depends on no default and holds no id.
    pub link: Link,
    /// Whether the explorer has yet to name what the view points at. Until then, the link leaves that out.
    pub pending: bool,
}

#[hook]
pub fn use_link() -> Storable {
    let page = use_page();
    let place = page.place.clone().filter(|_| page.is_current() && page.work.restoring.is_none());
    let reply = use_query(place.clone().map(|place| BookmarkQuery { place, view: (*page.view).clone() }));
    let mut link = page.work.to_link();
    if let Some(query) = &page.work.restoring {
        link.at = query.bookmark.clone();
        return Storable { link, pending: page.busy };
    }
    if let Some(place) = place {
        (link.view.function, link.view.step) = (Some(place.function), Some(place.step));
    }
    let bookmark = reply.current().map(|it| (**it).clone()).unwrap_or_default();
    Storable { link: link.bookmarked(bookmark), pending: page.busy || reply.pending }
}
