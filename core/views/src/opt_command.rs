//! A pipeline as people paste it: with `-passes=` before it, or within a whole `opt` command.

#[derive(Debug, PartialEq, Eq)]
pub struct OptCommand {
    pub passes: String,
    /// Those that may change what the passes do, each as one word.
    pub flags: Vec<String>,
}

const QUOTES: [char; 6] = ['\'', '"', '‘', '’', '“', '”'];
/// These say only where the result goes, and take no value.
const OUTPUT_FLAGS: [&str; 4] = ["", "S", "f", "disable-output"];

impl OptCommand {
    /// Nothing, if `text` is a plain list of passes.
    pub fn read(text: &str) -> Option<Self> {
        let words = words(text);
        let is_opt = |word: &String| {
            let name = word.rsplit('/').next().unwrap_or(word);
            name.strip_prefix("opt").is_some_and(|version| {
                version.trim_matches(|c: char| c == '-' || c.is_ascii_digit()).is_empty()
            })
        };
        let start = match words.iter().position(is_opt) {
            Some(at) => at + 1,
            None if words.first()?.starts_with('-') => 0,
            None => {
                let list = text.trim().trim_start_matches("passes=").trim_matches(QUOTES);
                return (list != text.trim()).then(|| OptCommand { passes: list.into(), flags: Vec::new() });
            }
        };
        let (mut passes, mut flags) = (None, Vec::new());
        let mut arguments = words[start..].iter().take_while(|word| !word.starts_with(['|', '&'])).peekable();
        while let Some(word) = arguments.next() {
            let Some(flag) = word.strip_prefix('-').map(|flag| flag.trim_start_matches('-')) else {
                continue;
            };
            match flag.split_once('=').unwrap_or((flag, "")) {
                ("passes" | "p", _) if !flag.contains('=') => {
                    passes = Some(arguments.next().cloned().unwrap_or_default())
                }
                ("passes" | "p", list) => passes = Some(list.into()),
                ("O0" | "O1" | "O2" | "O3" | "Os" | "Oz", _) => passes = Some(format!("default<{flag}>")),
                (name, _) if name == "o" || OUTPUT_FLAGS.contains(&name) => {}
                (name, "") if let Some(number) = arguments.next_if(|next| next.parse::<u64>().is_ok()) => {
                    flags.push(format!("-{name}={number}"))
                }
                _ => flags.push(format!("-{flag}")),
            }
        }
        // Until LLVM 16, each pass was a flag.
        let passes = passes.unwrap_or_else(|| {
            let names: Vec<String> = flags.extract_if(.., |flag| !flag.contains('=')).collect();
            names.iter().map(|name| &name[1..]).collect::<Vec<_>>().join(",")
        });
        Some(OptCommand { passes, flags })
    }
}

/// As a shell splits them, except that a space after a comma stays within the list.
fn words(text: &str) -> Vec<String> {
    let (mut words, mut word, mut is_quoted) = (Vec::new(), String::new(), false);
    for letter in text.chars().chain([' ']) {
        if QUOTES.contains(&letter) {
            is_quoted = !is_quoted;
        } else if !letter.is_whitespace() && letter != '\\' {
            word.push(letter);
        } else if !is_quoted && !word.is_empty() && !word.ends_with(',') {
            words.push(std::mem::take(&mut word));
        }
    }
    words.extend((!word.is_empty()).then_some(word));
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pipeline_is_found_however_it_is_wrapped() {
        for text in [
            "-passes=mem2reg,licm",
            "--passes='mem2reg, licm'",
            "-passes=mem2reg, licm",
            "-passes='mem2reg,licm",
            "passes=mem2reg,licm",
            "“mem2reg,licm”",
            "-p mem2reg,licm",
            "$ /usr/bin/opt-22 -S in.ll \\\r\n -passes \"mem2reg,licm\" -o -",
            "clang -O1 -S -emit-llvm a.c -o - | opt -passes=mem2reg,licm -disable-output | less -R",
            "passlens opt -S -mem2reg -licm in.ll -o out.ll",
        ] {
            let expected = OptCommand { passes: "mem2reg,licm".into(), flags: Vec::new() };
            assert_eq!(OptCommand::read(text), Some(expected), "{text}");
        }
    }

    #[test]
    fn a_level_is_a_pipeline_and_other_flags_are_kept() {
        let command = OptCommand::read("opt -O2 --unroll-count 4 -enable-pre=0 -verify-each in.ll").unwrap();
        assert_eq!(command.passes, "default<O2>");
        assert_eq!(command.flags, ["-unroll-count=4", "-enable-pre=0", "-verify-each"]);
    }

    #[test]
    fn a_plain_list_is_no_command() {
        for text in ["", " mem2reg, licm ", "globalopt", "instcombine<max-iterations=2>"] {
            assert_eq!(OptCommand::read(text), None);
        }
    }
}
