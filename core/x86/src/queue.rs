//! Lets other threads allocate the registers of some functions while later ones are selected.

use std::cell::RefCell;
use std::sync::mpsc::{self, Receiver};

use crate::compile::Compiler;
use crate::error::Result;
use crate::frame::Frame;
use crate::machine::Code;

/// Runs a job, at once or on another thread.
pub type Spawn = fn(Box<dyn FnOnce() + Send>);

thread_local! {
    static COMPILER: RefCell<Compiler> = RefCell::default();
}

/// The receiver gets the finished code, or the error of any step.
pub fn start(selected: Result<Code>, is_checked: bool, spawn: Spawn) -> Receiver<Result<(Code, Frame)>> {
    let (sender, receiver) = mpsc::sync_channel(1);
    let finish = move |compiler: &mut Compiler| {
        let mut code = selected?;
        compiler.prepare(&mut code);
        compiler.allocator.solve(&mut code, is_checked, false)?;
        let frame = compiler.finish(&mut code)?;
        Ok((code, frame))
    };
    spawn(Box::new(move || _ = sender.send(COMPILER.with_borrow_mut(finish))));
    receiver
}
