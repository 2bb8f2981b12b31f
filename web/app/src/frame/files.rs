//! Opening a file, whether picked or dropped.

use passlens_views::clang::CSource;
use passlens_views::link::Link;
use passlens_views::{Document, MAX_SOURCE_BYTES, View};
use wasm_bindgen::prelude::*;
use web_sys::File;
use yew::prelude::*;

use crate::lessons;
use crate::state::{Action, Page};

#[wasm_bindgen(raw_module = "./browser.js")]
extern "C" {
    #[wasm_bindgen(js_name = pickFile)]
    fn pick_file(accept: &str, chosen: JsValue);

    #[wasm_bindgen(js_name = readText)]
    fn read_text(file: &File, done: JsValue);

    #[wasm_bindgen(js_name = catchDrops)]
    fn catch_drops(dropped: &JsValue);
}

pub fn pick(page: &Page) {
    let page = page.clone();
    pick_file(".ll,.c,.toml,.txt", Closure::once_into_js(move |file| open(page, file)));
}

#[hook]
pub fn use_dropped_files(page: &Page) {
    let latest = use_mut_ref(|| page.clone());
    latest.replace(page.clone());
    use_memo((), |()| {
        let dropped = Closure::<dyn Fn(File)>::new(move |file| open(latest.borrow().clone(), file));
        catch_drops(dropped.as_ref());
        dropped
    });
}

fn open(page: Page, file: File) {
    let name = file.name();
    if file.size() > MAX_SOURCE_BYTES as f64 {
        return page
            .notify(format!("{name} is too large: the page reads at most {} MiB.", MAX_SOURCE_BYTES >> 20));
    }
    let done = move |text: Option<String>| match text {
        Some(text) => open_text(&page, &name, text),
        None => page.notify(format!("{name} could not be read.")),
    };
    read_text(&file, Closure::once_into_js(done));
}

fn open_text(page: &Page, name: &str, text: String) {
    let passes = &page.document.input.passes;
    if text.contains('\0') {
        page.notify(format!("{name} {}", binary_format(&text)));
    } else if name.ends_with(".toml") {
        lessons::play(page, text.into());
    } else if name.ends_with(".c") {
        let c = Some(CSource { text: text.into(), compiled: false });
        page.open(Link::new(Document { c, ..Document::new("", "default") }, View::default()), None);
    } else {
        page.open(Link::new(Document::new("", passes), View::default()), None);
        page.work.dispatch(Action::Paste(text.into()));
    }
}

/// The browser has turned each byte that is not UTF-8 into a replacement character.
fn binary_format(text: &str) -> &'static str {
    if text.starts_with("BC\u{fffd}") {
        "is LLVM bitcode. Turn it into text with `llvm-dis`, or compile with `clang -S -emit-llvm`."
    } else if text.starts_with("\x1f\u{fffd}") {
        "is compressed with gzip. Unpack it with `gunzip`."
    } else {
        "is not text. To get IR as text, compile with `clang -S -emit-llvm`."
    }
}
