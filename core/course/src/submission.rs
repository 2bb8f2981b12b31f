//! What a student hands in.

use std::rc::Rc;

use passlens_views::link::Link;
use passlens_views::{Document, Edit};
use serde::{Deserialize, Serialize};

const MAX_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Submission {
    Script(Rc<str>),
    /// Optimized by hand. A function's version in the page outranks the module.
    Ir {
        module: Rc<str>,
        versions: Vec<Edit>,
    },
}

impl Submission {
    /// The name says what the text is: `.py` a script, `.ll` IR, and any other holds a link.
    pub fn read(name: &str, text: &str) -> Result<Submission, String> {
        let submission = match name.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).as_deref()
        {
            Some("py") => Submission::Script(text.into()),
            Some("ll") => Submission::Ir { module: text.into(), versions: Vec::new() },
            _ => Submission::of(&link_in(text)?.document),
        };
        let size = match &submission {
            Submission::Script(text) => text.len(),
            Submission::Ir { module, versions } => {
                module.len() + versions.iter().map(|it| it.text.len()).sum::<usize>()
            }
        };
        if size > MAX_BYTES {
            Err(format!("holds more than {} MiB of work", MAX_BYTES >> 20))
        } else {
            Ok(submission)
        }
    }

    pub fn of(document: &Document) -> Submission {
        match &document.input.script {
            Some(script) => Submission::Script(script.clone()),
            None => Submission::Ir { module: document.input.ir.clone(), versions: document.edits.clone() },
        }
    }
}

fn link_in(text: &str) -> Result<Link, String> {
    let fragments =
        text.split('#').skip(1).filter_map(|rest| rest.split([' ', '\t', '\r', '\n', '"', '<']).next());
    let is_link =
        |fragment: &&str| fragment.strip_prefix('v').is_some_and(|it| it.starts_with(char::is_numeric));
    let links: std::collections::BTreeSet<&str> = fragments.filter(is_link).collect();
    match Vec::from_iter(links)[..] {
        [only] => Link::from_fragment(only).map_err(|error| error.to_string()),
        [] => Err("is not named `.py` or `.ll`, and holds no link".into()),
        _ => Err("holds several links, and only one can count".into()),
    }
}
