//! The pipeline that the `RUN:` line of a lit test gives to `opt`.

use super::text::{enumeration, lines};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RunLine {
    /// The passes that exist here, by their present names.
    pub passes: Vec<String>,
    /// The passes, or options of passes, that do not.
    pub lacking: Vec<String>,
    /// The pipeline for LLVM itself, with its nesting.
    pub as_written: String,
    /// The other flags, where the pipeline is given by `-passes` or a level.
    pub flags: Vec<String>,
}

impl RunLine {
    /// As `-passes` spells it. `None` if none of the passes exists here.
    pub fn pipeline(&self) -> Option<String> {
        (!self.passes.is_empty()).then(|| self.passes.join(","))
    }

    /// Sentences that tell the user what was taken and what was left out.
    pub fn notes(&self) -> Vec<String> {
        let taken = self.pipeline().map(|passes| format!("The RUN line gives the pipeline `{passes}`."));
        let lacking = format!(
            "passlens lacks {} of the RUN line, so the result may differ.",
            enumeration(&self.lacking)
        );
        let is_level = self.passes.iter().any(|pass| pass.starts_with("default"));
        let own = is_level.then(|| "`default` is passlens's own pipeline, not LLVM's.".to_owned());
        taken.into_iter().chain(own).chain((!self.lacking.is_empty()).then_some(lacking)).collect()
    }
}

/// Flags of the old pass manager, and today's names.
const RENAMED: &[(&str, &str)] = &[
    ("early-cse-memssa", "early-cse"),
    ("functionattrs", "function-attrs"),
    ("loopsimplify", "loop-simplify"),
    ("print-memoryssa", "print<memoryssa>"),
    ("scalarrepl", "sroa"),
    ("simplify-cfg", "simplifycfg"),
    ("O1", "default"),
    ("O2", "default"),
    ("O3", "default"),
    ("Os", "default"),
    ("Oz", "default"),
];

/// Flags that choose no transformation. The analyses among them are always on here.
const IGNORED: &str = "S f o q O0 analyze stats debug debug-pass-manager opaque-pointers aa basicaa basic-aa tbaa \
                       scoped-noalias scoped-noalias-aa memoryssa domtree loops earlycse-debug-hash";
const IGNORED_PREFIXES: &[&str] = &["disable-", "enable-", "verify-", "print-after", "print-before"];

/// Reads the first `RUN:` line that runs `opt` with any pass. `exists` tells whether a pass can be run here.
pub fn run_line(source: &[u8], exists: impl Fn(&str) -> bool) -> Option<RunLine> {
    let mut commands = String::new();
    for line in
        lines(source).filter(|line| line.trim_ascii_start().starts_with(b";")).map(String::from_utf8_lossy)
    {
        let Some((_, command)) = line.split_once("RUN:") else { continue };
        let command = command.trim().replace(['\'', '"'], "");
        commands +=
            &command.strip_suffix('\\').map_or_else(|| format!("{command}\n"), |start| format!("{start} "));
    }
    let line = commands.lines().find(|line| line.split('|').any(|command| !passes_of(command).is_empty()))?;
    let names: Vec<&str> = line.split('|').flat_map(passes_of).collect();
    let (passes, lacking) = names.iter().map(|&name| name.to_owned()).partition(|name| exists(name));
    let (as_written, flags) = line.split('|').find_map(for_llvm).unwrap_or((names.join(","), Vec::new()));
    Some(RunLine { passes, lacking, as_written, flags })
}

/// The words after `opt`.
fn arguments(command: &str) -> impl Iterator<Item = &str> {
    let is_opt =
        |word: &str| word.rsplit('/').next().is_some_and(|name| name == "opt" || name.starts_with("opt-"));
    command.split_whitespace().skip_while(move |word| !is_opt(word)).skip(1)
}

/// The pipeline and the other flags, each in one word. There are none if passes are named by old flags.
fn for_llvm(command: &str) -> Option<(String, Vec<String>)> {
    let (mut pipeline, mut flags) = (None, Vec::new());
    let mut words = arguments(command).peekable();
    while let Some(word) = words.next() {
        let Some(flag) = word.strip_prefix('-').map(|flag| flag.trim_start_matches('-')) else { continue };
        let is_value = |next: &&str| {
            !flag.contains('=') && flag != "S" && next.starts_with(|c: char| c.is_alphanumeric())
        };
        let (name, value) = flag
            .split_once('=')
            .map_or_else(|| (flag, words.next_if(is_value)), |(name, value)| (name, Some(value)));
        match (name, value) {
            ("passes" | "p", Some(list)) => pipeline = Some(list.to_owned()),
            ("O0" | "O1" | "O2" | "O3" | "Os" | "Oz", _) => pipeline = Some(format!("-{name}")),
            ("" | "S" | "o" | "f" | "disable-output" | "aa-pipeline", _) => {}
            (_, Some(value)) => flags.push(format!("-{name}={value}")),
            (_, None) => flags.push(format!("-{name}")),
        }
    }
    Some((pipeline?, flags))
}

fn passes_of(command: &str) -> Vec<&str> {
    let mut words = arguments(command);
    let mut passes = Vec::new();
    while let Some(word) = words.next() {
        let Some(flag) = word.strip_prefix('-').map(|flag| flag.trim_start_matches('-')) else { continue };
        match flag.split_once('=') {
            Some(("passes" | "p", list)) => passes.extend(flattened(list)),
            None if matches!(flag, "passes" | "p") => {
                passes.extend(words.next().into_iter().flat_map(flattened))
            }
            None if !is_ignored(flag) => {
                passes.push(RENAMED.iter().find(|(old, _)| *old == flag).map_or(flag, |(_, new)| new))
            }
            _ => {}
        }
    }
    passes
}

fn is_ignored(flag: &str) -> bool {
    flag.is_empty()
        || IGNORED.split(' ').any(|ignored| ignored == flag)
        || IGNORED_PREFIXES.iter().any(|prefix| flag.starts_with(prefix))
}

/// The passes of a nested list, without the adaptors around them and the analyses that it asks for.
fn flattened(list: &str) -> impl Iterator<Item = &str> {
    let names = list.split_inclusive([',', '(', ')']).filter(|piece| !piece.ends_with('('));
    let is_pass = |name: &&str| {
        !name.is_empty()
            && !["require<", "invalidate<", "verify<"].iter().any(|start| name.starts_with(start))
    };
    names.map(|name| name.trim_end_matches([',', ')'])).filter(is_pass)
}
