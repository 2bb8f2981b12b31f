//! Real C programs as unoptimized IR. Their sources come from the crates that bundle them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Program {
    pub name: &'static str,
    package: &'static str,
    version: &'static str,
    folder: &'static str,
    is_library_file: fn(&str) -> bool,
}

pub const ALL: [Program; 3] = [
    Program {
        name: "bzip2",
        package: "bzip2-sys",
        version: "0.1.13",
        folder: "bzip2-1.0.8",
        is_library_file: |stem| {
            ["blocksort", "bzlib", "compress", "crctable", "decompress", "huffman", "randtable"]
                .contains(&stem)
        },
    },
    Program {
        name: "lua",
        package: "lua-src",
        version: "551.1.1",
        folder: "lua-5.4.9",
        is_library_file: |_| true,
    },
    Program {
        name: "sqlite",
        package: "libsqlite3-sys",
        version: "0.41.0",
        folder: "sqlite3",
        is_library_file: |stem| stem == "sqlite3",
    },
];

/// These are only built and run. Nothing was tuned to LZ4.
pub const OTHERS: [Program; 2] = [
    Program {
        name: "zlib",
        package: "libz-sys",
        version: "1.1.33",
        folder: "src/zlib",
        is_library_file: |stem| !stem.starts_with("gz"),
    },
    Program {
        name: "lz4",
        package: "lz4-sys",
        version: "1.11.1",
        folder: "liblz4/lib",
        is_library_file: |_| true,
    },
];

impl Program {
    /// The library and its driver as one module, built on first use.
    pub fn module(&self) -> PathBuf {
        let module = Path::new(env!("CARGO_TARGET_TMPDIR")).join(self.name).with_extension("ll");
        if module.exists() {
            return module;
        }
        let scratch = tempfile::tempdir().unwrap();
        let library = self.fetch(scratch.path());
        let mut sources: Vec<PathBuf> =
            library.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
        sources.retain(|path| {
            path.extension().is_some_and(|extension| extension == "c")
                && (self.is_library_file)(&path.file_stem().unwrap().to_string_lossy())
        });
        sources.sort();
        sources.push(
            Path::new(env!("CARGO_MANIFEST_DIR"))
                .join(format!("benches/beside_llvm/drivers/use_{}.c", self.name)),
        );
        run(Command::new("clang-22")
            .args("-w -O1 -Xclang -disable-llvm-passes -S -emit-llvm -DSQLITE_THREADSAFE=0 -DSQLITE_OMIT_LOAD_EXTENSION -I".split(' '))
            .arg(&library)
            .args(&sources)
            .current_dir(&scratch));
        let parts = sources
            .iter()
            .map(|source| scratch.path().join(source.file_name().unwrap()).with_extension("ll"));
        run(Command::new("llvm-link-22").args(parts).args(["-S", "-o"]).arg(&module));
        module
    }

    fn fetch(&self, scratch: &Path) -> PathBuf {
        let Program { package, version, .. } = self;
        let manifest = format!(
            "package = {{ name = 'fetch', edition = '2021' }}\nlib.path = 'none.rs'\ndependencies.{package} = '={version}'\n[workspace]"
        );
        fs::write(scratch.join("Cargo.toml"), manifest).unwrap();
        let listing =
            run(Command::new(env!("CARGO")).args(["metadata", "--format-version=1"]).current_dir(scratch));
        let listing: serde_json::Value = serde_json::from_slice(&listing).unwrap();
        let found =
            listing["packages"].as_array().unwrap().iter().find(|entry| entry["name"] == *package).unwrap();
        Path::new(found["manifest_path"].as_str().unwrap()).with_file_name(self.folder)
    }
}

pub fn run(command: &mut Command) -> Vec<u8> {
    let name = command.get_program().display().to_string();
    let output =
        command.output().unwrap_or_else(|_| panic!("{name} is needed: apt-get install llvm-22 clang-22"));
    assert!(output.status.success(), "{name} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}
