//! Opening files, whether picked or dropped.

use passlens_views::clang::CSource;
use passlens_views::link::Link;
use passlens_views::{Document, Input, MAX_SOURCE_BYTES, View, pair_text};
use wasm_bindgen::prelude::*;
use web_sys::File;
use yew::prelude::*;

use crate::state::{Action, Page};
use crate::{clang, lessons, script};

#[wasm_bindgen(raw_module = "./browser.js")]
extern "C" {
    #[wasm_bindgen(js_name = pickFiles)]
    fn pick_files(accept: &str, chosen: JsValue);

    #[wasm_bindgen(js_name = readText)]
    fn read_text(file: &File, done: JsValue);

    #[wasm_bindgen(js_name = catchDrops)]
    fn catch_drops(dropped: &JsValue);
}

const CPP_ENDINGS: [&str; 4] = [".cpp", ".cc", ".cxx", ".C"];

pub fn pick(page: &Page) {
    let (page, accept) = (page.clone(), format!(".ll,.bc,.log,.txt,.toml,.py,.c,{}", CPP_ENDINGS.join(",")));
    pick_files(&accept, Closure::once_into_js(move |files| open(page, files)));
}

#[hook]
pub fn use_dropped_files(page: &Page) {
    let latest = use_mut_ref(|| page.clone());
    latest.replace(page.clone());
    use_memo((), |()| {
        let dropped = Closure::<dyn Fn(Vec<File>)>::new(move |files| open(latest.borrow().clone(), files));
        catch_drops(dropped.as_ref());
        dropped
    });
}

fn open(page: Page, files: Vec<File>) {
    match &files[..] {
        [file] => read(page, file.clone(), open_text),
        [one, other] => {
            // A browser gives them in any order. The names say which is later, or else the dates do.
            let is_later =
                |file: &File| ["after", "tgt", "out"].iter().any(|word| file.name().contains(word));
            let key = |file: &File| (is_later(file), file.last_modified() as u64);
            let [before, after] =
                if key(one) <= key(other) { [one, other] } else { [other, one] }.map(File::clone);
            read(page, before, move |page, first, before| {
                let first = first.to_owned();
                read(page.clone(), after, move |page, second, after| {
                    open_text(page, "", pair_text("change", "[module]", &before, &after));
                    page.notify(format!("{first} is the before side, and {second} the after side."));
                })
            });
        }
        _ => page.notify("Open one file, or two modules to see them as one step.".into()),
    }
}

/// Calls `then` with the file's name and its text, or says why there is none.
fn read(page: Page, file: File, then: impl FnOnce(&Page, &str, String) + 'static) {
    let name = file.name();
    if file.size() > MAX_SOURCE_BYTES as f64 {
        let advice = "`passlens bisect` reads a log of any length, and `passlens opt` a larger module.";
        return page.notify(format!(
            "{name} is too large: the page reads at most {} MiB. {advice}",
            MAX_SOURCE_BYTES >> 20
        ));
    }
    // The browser turns each byte that is not UTF-8 into a replacement character.
    let done = {
        let file = file.clone();
        move |text: Option<String>| match text {
            Some(text) if text.starts_with("BC\u{fffd}") && clang::is_available() => {
                disassemble(page, &file, then)
            }
            Some(text) if text.contains('\0') => page.notify(format!("{name} {}", binary_format(&text))),
            Some(text) => then(&page, &name, text),
            None => page.notify(format!("{name} could not be read.")),
        }
    };
    read_text(&file, Closure::once_into_js(done));
}

fn disassemble(page: Page, file: &File, then: impl FnOnce(&Page, &str, String) + 'static) {
    let name = file.name();
    page.notify(format!(
        "{name} is bitcode. LLVM turns it into text, and is downloaded for that if it is not here yet."
    ));
    let done = move |text: Option<String>, problem: String| match text {
        Some(text) => then(&page, &name, text),
        None => page.notify(format!("{name} is LLVM bitcode that LLVM 22 cannot read: {problem}")),
    };
    clang::disassemble(file, Closure::once_into_js(done));
}

fn open_text(page: &Page, name: &str, text: String) {
    let is_cpp = CPP_ENDINGS.iter().any(|ending| name.ends_with(ending));
    let empty = Input { ir: "".into(), forced: Vec::new(), ..(*page.document.input).clone() };
    if name.ends_with(".toml") {
        lessons::play(page, text.into(), false);
    } else if name.ends_with(".py") {
        script::replace(page, &format!("{name} is now the script."), Some(text.into()));
    } else if is_cpp || name.ends_with(".c") {
        let (input, c) = (
            Input {
                passes: if empty.script.is_some() { empty.passes.clone() } else { "default".into() },
                ..empty
            }
            .into(),
            Some(CSource { is_cpp, ..CSource::new(&text) }),
        );
        page.open(Link::new(Document { input, c, ..Document::default() }, View::default()), None);
    } else {
        page.open(Link::new(Document { input: empty.into(), ..Document::default() }, View::default()), None);
        page.work.dispatch(Action::Paste(text.into()));
    }
}

fn binary_format(text: &str) -> &'static str {
    if text.starts_with("BC\u{fffd}") {
        "is LLVM bitcode. Turn it into text with `llvm-dis`, or compile with `clang -S -emit-llvm`."
    } else if text.starts_with("\x1f\u{fffd}") {
        "is compressed with gzip. Unpack it with `gunzip`."
    } else {
        "is not text. To get IR as text, compile with `clang -S -emit-llvm`."
    }
}
