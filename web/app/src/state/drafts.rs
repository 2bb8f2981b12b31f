//! Drafts in the browser's storage, and the work that each entry of the history shows.
//! web/js/drafts.ts is the other half.

use std::rc::Rc;

use passlens_views::link::Link;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./drafts.js")]
extern "C" {
    type Stored;
    #[wasm_bindgen(method, getter)]
    fn link(this: &Stored) -> String;
    #[wasm_bindgen(method, getter)]
    fn ir(this: &Stored) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn origin(this: &Stored) -> JsValue;

    #[wasm_bindgen(js_name = listDrafts)]
    async fn list_drafts() -> JsValue;
    #[wasm_bindgen(js_name = loadDraft)]
    async fn load_draft(key: f64) -> JsValue;
    #[wasm_bindgen(js_name = deleteDraft)]
    pub async fn delete(key: f64);
    #[wasm_bindgen(js_name = workOfEntry)]
    async fn work_of_entry() -> JsValue;
    #[wasm_bindgen(js_name = latestDraft)]
    async fn latest_draft() -> JsValue;

    /// Keeps one piece of work, from when it is opened until another is.
    #[derive(Clone)]
    pub type Keeper;
    #[wasm_bindgen(constructor)]
    fn new(origin: &str, is_new_entry: bool) -> Keeper;
    #[wasm_bindgen(method)]
    pub fn remember(this: &Keeper, link: &str);
    #[wasm_bindgen(method, js_name = save)]
    fn start_saving(this: &Keeper, link: &str, ir: Option<&str>, title: &str) -> js_sys::Promise;
    #[wasm_bindgen(method, js_name = saveAtOnce)]
    pub fn save_at_once(this: &Keeper, link: &str, title: &str) -> bool;
}

/// One revision of one draft.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct DraftId {
    key: u64,
    revision: u32,
}

#[derive(Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub key: u64,
    pub title: String,
    /// In milliseconds since 1970.
    pub saved_at: u64,
}

pub enum SaveError {
    Blocked,
    Full,
    /// Another tab has written over the draft, so saving must start a new one, with the IR.
    Taken,
}

/// With the draft that it is from, if it is from one.
pub type Opened = (Link, Option<DraftId>);

fn opened(stored: JsValue) -> Option<Opened> {
    let stored: Stored = Some(stored).filter(|stored| !stored.is_undefined())?.unchecked_into();
    let mut link = Link::from_json(stored.link().as_bytes()).ok()?;
    if let Some(ir) = stored.ir() {
        Rc::make_mut(&mut link.document.input).ir = ir.into();
    }
    let origin = js_sys::JSON::stringify(&stored.origin()).ok().and_then(|json| json.as_string());
    Some((link, origin.and_then(|json| serde_json::from_str(&json).ok())))
}

/// Every draft, the newest first.
pub async fn list() -> Vec<Summary> {
    serde_json::from_str(&list_drafts().await.as_string().unwrap_or_default()).unwrap_or_default()
}

pub async fn load(key: u64) -> Option<Opened> {
    opened(load_draft(key as f64).await)
}

/// What the present entry of the history was showing, before a reload or before the user went back to it.
pub async fn of_entry() -> Option<Opened> {
    opened(work_of_entry().await)
}

pub async fn latest() -> Option<Opened> {
    opened(latest_draft().await)
}

impl Keeper {
    pub fn start(origin: Option<DraftId>, is_new_entry: bool) -> Self {
        Keeper::new(&serde_json::to_string(&origin).expect("plain data is valid JSON"), is_new_entry)
    }

    /// The IR is stored apart, and only `with_ir`. Saving starts at once.
    pub fn save(
        &self,
        mut link: Link,
        with_ir: bool,
        title: &str,
    ) -> impl Future<Output = Result<(), SaveError>> + use<> {
        let ir = std::mem::take(&mut Rc::make_mut(&mut link.document.input).ir);
        let outcome = wasm_bindgen_futures::JsFuture::from(self.start_saving(
            &link.to_json(),
            with_ir.then_some(&ir),
            title,
        ));
        async {
            match outcome.await.ok().and_then(|outcome| outcome.as_string()).as_deref() {
                Some("saved") => Ok(()),
                Some("taken") => Err(SaveError::Taken),
                Some("QuotaExceededError") => Err(SaveError::Full),
                _ => Err(SaveError::Blocked),
            }
        }
    }
}
