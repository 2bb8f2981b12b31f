//! The names that people gave to C++ and Rust functions, and finding a function by such a name.

use std::fmt::{self, Write};

use cpp_demangle::{DemangleNodeType, DemangleOptions, DemangleWrite, Symbol};

/// In bytes, of a symbol and of what it stands for. Back references let a short symbol stand for gigabytes.
const LONGEST: usize = 4096;
/// `cpp_demangle` reads what follows a `new` or `delete` twice, so each may double its work.
const ALLOCATION_CODES: [&str; 4] = ["nw", "na", "dl", "da"];
const MOST_ALLOCATION_CODES: usize = 12;
const LONGEST_SPOKEN: usize = 100;
const LISTED_CANDIDATES: usize = 10;

#[derive(Debug, PartialEq, Eq)]
pub struct Demangled {
    /// For lists: `std::vector<…>::push_back`. Overloads and instances of a template share it.
    pub short: String,
    /// `std::vector<int, std::allocator<int> >::push_back(int const&)`
    pub full: String,
}

/// Mach-O adds an underscore. Without this test, a function `f` would be read as the type `float`.
pub(crate) fn as_mangled(symbol: &str) -> Option<&str> {
    let mangled = symbol.strip_prefix('_').filter(|rest| rest.starts_with('_')).unwrap_or(symbol);
    ((mangled.starts_with("_Z") || mangled.starts_with("_R")) && mangled.len() <= LONGEST).then_some(mangled)
}

/// Nothing, if `symbol` is neither C++'s nor Rust's, or is too long to be read.
pub fn demangle(symbol: &str) -> Option<Demangled> {
    let mangled = as_mangled(symbol).filter(|_| crate::IS_WHOLE)?;
    if let Ok(rust) = rustc_demangle::try_demangle(mangled) {
        let mut full = Text::default();
        write!(full, "{rust:#}").ok()?;
        return Some(Demangled { short: without_generics(&full.0), full: full.0 });
    }
    if ALLOCATION_CODES.iter().flat_map(|code| mangled.matches(code)).count() > MOST_ALLOCATION_CODES {
        return None;
    }
    let cpp = Symbol::new(mangled.as_bytes()).ok()?;
    let spell = |options: DemangleOptions, is_short| {
        let mut out = CppText { is_short, ..CppText::default() };
        cpp.structured_demangle(&mut out, &options).ok().map(|()| out.text.0)
    };
    // The full name goes first, because its length bounds the work of both.
    let full = spell(DemangleOptions::new().no_return_type(), false)?;
    Some(Demangled { short: spell(DemangleOptions::new().no_return_type().no_params(), true)?, full })
}

/// How a message names a function: `@main`, `shapes::area(double)`, or the short form of a long name.
pub fn spoken(symbol: &str) -> String {
    demangle(symbol).map_or_else(
        || format!("@{symbol}"),
        |name| if name.full.len() > LONGEST_SPOKEN { name.short } else { name.full },
    )
}

/// `text` with the short name in place of each mangled `@symbol`. It is for reading, and is no longer IR.
pub fn demangled_in(text: &str) -> String {
    let mut pieces = text.split('@');
    let mut result = String::with_capacity(text.len());
    result += pieces.next().unwrap_or_default();
    for piece in pieces {
        let is_part = |letter: char| letter.is_ascii_alphanumeric() || "_$.".contains(letter);
        let (symbol, rest) =
            piece.strip_prefix('"').and_then(|quoted| quoted.split_once('"')).unwrap_or_else(|| {
                // A full stop at the end is the sentence's.
                piece.split_at(
                    piece[..piece.find(|letter| !is_part(letter)).unwrap_or(piece.len())]
                        .trim_end_matches('.')
                        .len(),
                )
            });
        result.push('@');
        match demangle(symbol) {
            Some(name) => result.extend([&name.short, rest]),
            None => result += piece,
        }
    }
    result
}

/// The one of `symbols` that `wanted` means: a symbol, a demangled name, or a part of just one name.
/// The error goes on from the name of the input.
pub fn find_function<'a>(symbols: &'a [String], wanted: &str) -> Result<&'a str, String> {
    let wanted = wanted.strip_prefix('@').unwrap_or(wanted);
    if let Some(symbol) = symbols.iter().find(|symbol| *symbol == wanted) {
        return Ok(symbol);
    }
    let unspaced = |name: &str| name.replace(' ', "");
    let part = unspaced(wanted);
    // The lower, the better. So `sum` means `ns::sum(int)`, even beside `checksum(int)`.
    let distance = |symbol: &str| {
        let [short, full] = demangle(symbol)
            .map_or([symbol.into(), symbol.into()], |it| [unspaced(&it.short), unspaced(&it.full)]);
        let is_tail = |name: &str| name.strip_suffix(&part).is_some_and(|scope| scope.ends_with("::"));
        let fits = [
            full == part,
            short == part,
            is_tail(&short) || is_tail(&full),
            short.contains(&part),
            full.contains(&part) || symbol.contains(&part),
        ];
        fits.iter().position(|&fits| fits && !part.is_empty())
    };
    let mut found: Vec<_> = symbols.iter().filter_map(|it| Some((distance(it)?, it.as_str()))).collect();
    let best = found.iter().map(|it| it.0).min();
    found.retain(|it| Some(it.0) == best);
    match found[..] {
        [] => Err(format!("defines no function @{wanted}")),
        [(_, symbol)] => Ok(symbol),
        _ => {
            let mut text = format!("defines {} functions that `{wanted}` may mean:", found.len());
            for (_, symbol) in found.iter().take(LISTED_CANDIDATES) {
                text += &format!("\n  @{symbol}");
                text.extend(demangle(symbol).map(|_| format!("  {}", spoken(symbol))));
            }
            if found.len() > LISTED_CANDIDATES {
                text += &format!("\n  and {} more", found.len() - LISTED_CANDIDATES);
            }
            Err(text)
        }
    }
}

/// `<Vec<T> as Drop>::drop::<u8>` becomes `<Vec<…> as Drop>::drop`.
fn without_generics(path: &str) -> String {
    let (mut short, mut depth, mut previous) = (String::new(), 0, ' ');
    for letter in path.chars() {
        match letter {
            '<' if depth > 0 => depth += 1,
            '>' if depth > 0 && previous != '-' => depth -= 1,
            _ if depth > 0 => {}
            '<' if previous == ':' => {
                short.truncate(short.trim_end_matches(':').len());
                depth = 1;
            }
            '<' if previous.is_alphanumeric() => {
                short += "<…>";
                depth = 1;
            }
            _ => short.push(letter),
        }
        previous = letter;
    }
    short
}

/// One line of at most [`LONGEST`] bytes.
#[derive(Default)]
struct Text(String);

impl Write for Text {
    fn write_str(&mut self, more: &str) -> fmt::Result {
        if self.0.len() + more.len() > LONGEST || more.contains(char::is_control) {
            return Err(fmt::Error);
        }
        self.0.write_str(more)
    }
}

#[derive(Default)]
struct CppText {
    text: Text,
    is_short: bool,
    /// How many nodes deep the writing is within template arguments that are left out.
    hidden: usize,
}

impl DemangleWrite for CppText {
    fn push_demangle_node(&mut self, node: DemangleNodeType) {
        if self.hidden > 0 {
            self.hidden += 1;
        } else if self.is_short && node == DemangleNodeType::TemplateArgs {
            self.text.0.push('…');
            self.hidden = 1;
        }
    }

    fn write_string(&mut self, more: &str) -> fmt::Result {
        if self.hidden > 0 { Ok(()) } else { self.text.write_str(more) }
    }

    fn pop_demangle_node(&mut self) {
        self.hidden = self.hidden.saturating_sub(1);
    }
}
