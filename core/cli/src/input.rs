//! Reads IR from a file or from standard input.

use std::io::Read;
use std::path::PathBuf;

use passlens_ir::Module;
use passlens_ir::parse::parse_module;

use crate::failure::Failure;

#[derive(clap::Args)]
pub struct InputArgs {
    /// A file of LLVM IR as text; standard input if it is absent or `-`
    pub file: Option<PathBuf>,
}

pub struct Source {
    pub name: String,
    pub bytes: Vec<u8>,
}

impl InputArgs {
    pub fn read(&self) -> Result<Source, Failure> {
        let path = self.file.as_deref().filter(|path| path.as_os_str() != "-");
        let name = path.map_or("<stdin>".into(), |path| path.display().to_string());
        let bytes = match path {
            Some(path) => std::fs::read(path),
            None => {
                let mut bytes = Vec::new();
                std::io::stdin().read_to_end(&mut bytes).map(|_| bytes)
            }
        };
        Ok(Source {
            bytes: bytes.map_err(|error| Failure::new(format!("cannot read {name}: {error}")))?,
            name,
        })
    }
}

impl Source {
    pub fn parse(&self) -> Result<Module, Failure> {
        parse_module(&self.bytes).map_err(|error| Failure::rendered(error.render(&self.name, &self.bytes)))
    }
}
