//! Writes a result to standard output, or to a file that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use crate::failure::Failure;

const BUFFER: usize = 1 << 16;

pub type Out<'a> = BufWriter<&'a mut dyn Write>;

/// `None` and `-` stand for standard output.
pub fn write(path: Option<&Path>, contents: impl FnOnce(&mut Out) -> io::Result<()>) -> Result<(), Failure> {
    let fill = |target: &mut dyn Write| {
        let mut out = BufWriter::with_capacity(BUFFER, target);
        contents(&mut out).and_then(|()| out.flush())
    };
    let path = path.filter(|path| path.as_os_str() != "-");
    let result = match path {
        Some(path) => replace(path, fill),
        None => fill(&mut io::stdout().lock()),
    };
    let name = path.map_or("standard output".into(), |path| path.display().to_string());
    match result {
        // A reader such as `head` has seen all that it wants.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::new(format!("cannot write {name}: {error}")))
        }
        _ => Ok(()),
    }
}

/// Replacing a file takes only the right to write to its folder, so the file's own mode is asked first.
pub fn check_writable(path: &Path) -> io::Result<()> {
    match fs::metadata(path) {
        Ok(file) if file.permissions().readonly() => {
            Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"))
        }
        Ok(file) if file.is_file() => File::options().write(true).open(path).map(drop),
        _ => Ok(()),
    }
}

fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    check_writable(path)?;
    let existing = fs::metadata(path).ok();
    // A device such as /dev/null must be written to, not replaced.
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return fill(&mut File::create(path)?);
    }
    let path = if existing.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
    let folder = path.parent().unwrap_or(&path);
    let mut temporary = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
    fill(&mut temporary)?;
    if let Some(metadata) = existing {
        temporary.as_file().set_permissions(metadata.permissions())?;
    }
    temporary.persist(path)?;
    Ok(())
}
