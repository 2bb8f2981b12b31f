//! Runs `cc` beside the backend, so that the assembler reads each function while the next is compiled.

use std::ffi::OsString;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;

use crate::failure::{Failure, note};
use crate::output;

/// `compile` hands over the assembly in pieces.
pub fn link(
    program: &Path,
    cc_args: Vec<OsString>,
    compile: impl FnOnce(&mut dyn FnMut(&str)) -> Result<(), Failure>,
) -> Result<(), Failure> {
    output::check_writable(program)
        .map_err(|error| Failure::new(format!("cannot write {}: {error}", program.display())))?;
    let cannot_run = |error| {
        Failure::new(format!("cannot run `cc`: {error}. Install gcc or clang, which link the program"))
    };
    let mut command = Command::new("cc");
    command.args(["-x", "assembler", "-", "-x", "none"]).args(cc_args).args(["-lm", "-o"]).arg(program);
    let mut cc = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(cannot_run)?;
    let mut input = BufWriter::new(cc.stdin.take().expect("it is piped"));
    let (sender, pieces) = mpsc::channel::<String>();
    // If `cc` stops reading, its status tells why.
    thread::spawn(move || pieces.iter().try_for_each(|piece| input.write_all(piece.as_bytes())));
    let finished = thread::spawn(|| cc.wait_with_output());

    // Text that breaks off leaves this condition open, so that no program is made of it.
    let mut send = move |piece: &str| _ = sender.send(piece.into());
    send(".if 1\n");
    let compiled = compile(&mut send).inspect(|()| send(".endif\n"));
    drop(send);

    let finished = finished.join().expect("waiting does not panic").map_err(cannot_run)?;
    compiled?;
    String::from_utf8_lossy(&finished.stderr).lines().for_each(note);
    if !finished.status.success() {
        return Err(Failure::new(format!("`cc` could not link the program ({})", finished.status)));
    }
    Ok(())
}
