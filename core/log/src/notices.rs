//! What LLVM says between its dumps: remarks, and its last words.

use crate::{Ending, Remark};

/// How many remarks are kept for one pass.
const MOST_REMARKS: usize = 10_000;

#[derive(Default)]
pub(crate) struct Notices {
    pub remarks: Vec<Remark>,
    message: Option<String>,
    has_crashed: bool,
    running: Option<String>,
}

impl Notices {
    pub fn read(&mut self, line: &[u8]) {
        let line = String::from_utf8_lossy(line.trim_ascii_end());
        let is_cause = line.contains("Assertion") && line.contains("failed")
            || line.starts_with("LLVM ERROR: ")
            || line.starts_with("UNREACHABLE executed")
            || line.contains("error in backend: ");
        if let Some(remark) = remark(&line) {
            self.remarks.extend((self.remarks.len() < MOST_REMARKS).then_some(remark));
        } else if is_cause {
            self.message.get_or_insert_with(|| line.into_owned());
        } else if let Some((_, rest)) = line.split_once(".\tRunning pass ") {
            // The innermost pass is listed last.
            self.running = rest.split(['"', '\'']).nth(1).map(String::from);
        } else {
            let signs = ["PLEASE submit a bug report", "Stack dump:", "Segmentation fault", "Aborted"];
            self.has_crashed |= signs.iter().any(|sign| line.starts_with(sign));
        }
    }

    /// The crash, if there was one. `started` is the pass that has a dump before it but none after.
    pub fn crash(&self, started: Option<&str>) -> Option<Ending> {
        let message = self.message.clone().or_else(|| self.has_crashed.then(|| "LLVM crashed".into()))?;
        let running = self.running.as_deref().map(|pass| pass.split('<').next().unwrap_or(pass));
        Some(Ending::Crash { pass: started.or(running).map(crate::names::spelling), message })
    }
}

/// `opt` writes `remark: a.c:3:5: text`, and clang `a.c:3:5: remark: text [-Rpass=licm]`.
fn remark(line: &str) -> Option<Remark> {
    let (place, text) = match line.strip_prefix("remark: ") {
        Some(rest) => {
            rest.split_once(": ").filter(|(place, _)| position(place).is_some()).unwrap_or(("", rest))
        }
        None => line.split_once(": remark: ")?,
    };
    let text = text.rsplit_once(" [-Rpass").map_or(text, |(text, _)| text);
    let [line, column] = position(place).unwrap_or_default().map(|number| Some(number).filter(|&it| it > 0));
    Some(Remark { line, column, text: text.into() })
}

fn position(place: &str) -> Option<[u32; 2]> {
    let (rest, column) = place.rsplit_once(':')?;
    Some([rest.rsplit_once(':')?.1.parse().ok()?, column.parse().ok()?])
}
