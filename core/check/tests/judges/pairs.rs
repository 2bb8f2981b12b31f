//! Functions before and after a right change: what our passes do to the lessons, the fixtures and random programs.
//!
//! `PAIRS=FOLDER:FOLDER` takes the `.ll` files under those folders instead. One that defines `@src` and `@tgt`
//! is a pair itself, and the others go through our passes.

use std::fs;
use std::path::{Path, PathBuf};

use passlens_check::changed_functions;
use passlens_generator::{arithmetic, effects, tangle, variables};
use passlens_ir::Module;
use passlens_ir::parse::parse_module;
use passlens_ir::print::module_to_string;
use passlens_passes::{Runner, parse_pipeline};

/// A longer module is slow to read again for each mutant.
const MAX_LINES: usize = 400;

pub struct Pair {
    pub origin: String,
    /// The text of the module before and after.
    pub texts: [String; 2],
    pub function: String,
}

/// What gives pairs: a name, a module's text, and the passes to run on it.
pub type Source = (String, String, String);

pub fn sources(programs: u64) -> Vec<Source> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    if let Some(folders) = std::env::var_os("PAIRS") {
        return std::env::split_paths(&folders).flat_map(|folder| files(&folder)).filter_map(read).collect();
    }
    let folders = ["../../static/lessons", "../passes/tests/fixtures"].map(|folder| root.join(folder));
    let mut sources: Vec<Source> = folders.iter().flat_map(|folder| files(folder)).filter_map(read).collect();
    for seed in 0..programs {
        let (name, text) = match seed % 8 {
            0 => ("arithmetic", arithmetic(seed, 1)),
            1 => ("variables", variables(seed)),
            2 => ("tangle", tangle(seed, "f")),
            _ => ("effects", effects(seed)),
        };
        sources.push((format!("{name}({seed})"), text, "default".into()));
    }
    sources
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.into_iter().flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

fn read(path: PathBuf) -> Option<Source> {
    let text = fs::read_to_string(&path).ok()?;
    let between = |start: &str, end: &str| Some(text.split_once(start)?.1.split_once(end)?.0);
    let (ir, passes) = match path.extension()?.to_str()? {
        "toml" => (between("\nir = '''", "'''")?, between("\npasses = \"", "\"")?),
        "ll" => (&*text, between("; passes:", "\n").unwrap_or("default")),
        _ => return None,
    };
    Some((path.display().to_string(), ir.into(), passes.into()))
}

pub fn pairs((name, text, passes): &Source) -> Vec<Pair> {
    let (Ok(mut module), Ok(passes)) = (parse_module(text.as_bytes()), parse_pipeline(passes)) else {
        return Vec::new();
    };
    let mut pairs = Vec::new();
    if has_body(&module, "src") && has_body(&module, "tgt") {
        let text = module_to_string(&module);
        let swapped = text.replace("@src(", "@old(").replace("@tgt(", "@src(").replace("@old(", "@tgt(");
        pairs.push(Pair { origin: name.clone(), texts: [text, swapped], function: "src".into() });
    } else {
        let mut runner = Runner::new(Default::default());
        for pass in passes {
            let before = module.clone();
            if runner.run(&pass, &mut module).is_err() {
                break;
            }
            pairs.extend(changed_functions(&before, &module).into_iter().map(|id| Pair {
                origin: format!("{} on {name}", pass.name),
                texts: [&before, &module].map(module_to_string),
                function: module.name_of(id).into(),
            }));
        }
    }
    pairs.retain(|pair| pair.texts.iter().all(|text| text.lines().count() <= MAX_LINES));
    pairs
}

fn has_body(module: &Module, name: &str) -> bool {
    module.find_global(name).is_some_and(|id| module.body(id).is_some())
}
