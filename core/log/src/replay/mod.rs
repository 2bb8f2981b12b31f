//! Pairs the banners of a log into runs of passes.
//!
//! The result of a pass is in its own dump, or else in the next one that is printed before a pass.
//! Until then it waits.

mod runs;
mod units;

use std::collections::VecDeque;
use std::io::BufRead;

use passlens_ir::parse::Reading;
use runs::{Pass, Runs, Sign};

use crate::banner::Moment;
use crate::dump::Dump;
use crate::known::Known;
use crate::sections::{Place, Section, Sections};
use crate::text::hash;
use crate::{Ending, PassRun, names};

/// The tables of a module only grow, so they are made anew after this much text and a few modules more.
const RENEWAL_BYTES: usize = 1 << 20;
/// How many passes may wait for their result.
const MOST_WAITING: usize = 1_000;

/// The runs of passes in a log, read as they are asked for.
pub struct Replay<R: BufRead> {
    sections: Sections<R>,
    pairing: Pairing,
    ending: Ending,
    is_done: bool,
}

#[derive(Default)]
struct Pairing {
    runs: Runs,
    keeps_ids: bool,
    /// The pass that has a dump before it and none yet after it, with a hash of that dump.
    started: Option<(Pass, u64)>,
    waiting: VecDeque<(Pass, Sign)>,
    /// The function that was named last.
    function: Option<String>,
    has_after_dumps: bool,
}

impl<R: BufRead> Replay<R> {
    /// `base` is the module that the log started from.
    pub fn new(log: R, base: Option<Reading>) -> Self {
        let mut pairing = Pairing::default();
        pairing.runs.known = base.map(Known::starting_from).unwrap_or_default();
        Self { sections: Sections::new(log), pairing, ending: Ending::Complete, is_done: false }
    }

    /// All modules then share their tables, and a global keeps its id. Memory may grow with the log.
    pub fn keeping_ids(mut self) -> Self {
        self.pairing.keeps_ids = true;
        self
    }

    /// How the log ends, once all runs are taken.
    pub fn ending(&self) -> &Ending {
        &self.ending
    }

    /// The functions that may have changed since the last dump that shows all of them.
    pub fn unseen(&self) -> Vec<String> {
        self.pairing.runs.unseen()
    }

    fn finish(&mut self, ending: Ending) {
        let (pairing, has_crashed) = (&mut self.pairing, self.sections.notices.crash(None).is_some());
        let unfinished = pairing.started.take_if(|_| has_crashed || pairing.has_after_dumps);
        let crash = self.sections.notices.crash(unfinished.as_ref().map(|(pass, _)| pass.logged.as_str()));
        let is_cut = ending == Ending::Complete && (self.sections.is_cut || unfinished.is_some());
        pairing.give_up_on_started(std::mem::take(&mut self.sections.notices.remarks));
        pairing.stop_waiting(usize::MAX);
        (self.ending, self.is_done) = (crash.unwrap_or(if is_cut { Ending::CutOff } else { ending }), true);
    }
}

impl<R: BufRead> Iterator for Replay<R> {
    type Item = PassRun;

    fn next(&mut self) -> Option<PassRun> {
        while self.pairing.runs.ready.is_empty() && !self.is_done {
            let taken = match self.sections.next() {
                Ok(Some(section)) => self.pairing.take(section),
                Ok(None) => Err(Ending::Complete),
                Err(why) => Err(Ending::Unreadable(why)),
            };
            taken.unwrap_or_else(|ending| self.finish(ending));
        }
        self.pairing.runs.ready.pop_front()
    }
}

impl Pairing {
    fn take(&mut self, mut section: Section) -> Result<(), Ending> {
        let text = std::mem::take(&mut section.text);
        let dump = Dump::new(if section.is_loop { &[] } else { &text });
        let (moment, is_shown) =
            (section.banner.moment, dump.module.is_some() || dump.definitions().count() > 0);
        if moment == Moment::Skipped {
            self.started.take_if(|(started, _)| started.logged == section.banner.pass);
            return Ok(());
        }
        self.runs.names_idle_passes |= matches!(moment, Moment::Unchanged | Moment::Before);
        let mut pass = self.pass_of(&mut section, &dump);
        if section.is_last && self.is_cut(&section, &pass, &dump, &text) {
            return Err(Ending::CutOff);
        }
        let unreadable = |why: String| {
            let place = if moment == Moment::After { "after" } else { "before" };
            let pass = Some(names::spelling(&section.banner.pass)).filter(|pass| !pass.is_empty());
            let place = pass.map_or(String::new(), |pass| format!(" {place} {pass}"));
            let is_cut = section.is_last && section.lacks_newline;
            if is_cut {
                Ending::CutOff
            } else {
                Ending::Unreadable(format!("the IR{place} cannot be read: {why}"))
            }
        };
        if matches!(moment, Moment::Before | Moment::Between) {
            // `-print-before-changed` prints both dumps when the pass is over, after its remarks.
            if self.started.is_some() {
                self.give_up_on_started(std::mem::take(&mut pass.remarks));
            }
            if is_shown {
                self.show(&dump).map_err(unreadable)?;
            }
            self.started = (moment == Moment::Before && !text.is_empty()).then(|| (pass, hash(&text)));
        } else {
            let mut started = self.started.take_if(|(started, _)| started.logged == pass.logged);
            pass.remarks.splice(..0, started.iter_mut().flat_map(|(started, _)| started.remarks.drain(..)));
            self.give_up_on_started(Vec::new());
            self.has_after_dumps = true;
            match moment {
                Moment::After if is_shown => {
                    self.stop_waiting(usize::MAX);
                    let has_changed = self.runs.prints_only_changes && !section.banner.is_comment;
                    self.runs.shown(pass, &dump, has_changed).map_err(unreadable)?;
                }
                Moment::After if section.is_loop && started.is_some_and(|(_, old)| old == hash(&text)) => {
                    self.wait(pass, Sign::Unchanged)
                }
                Moment::After if section.is_loop => self.wait(pass, Sign::Loop(text.clone())),
                // The legacy pass manager also runs on the parts of the call graph that have no bodies.
                Moment::After if pass.unit.is_empty() => {}
                Moment::Unchanged => self.wait(pass, Sign::Unchanged),
                _ => self.wait(pass, Sign::None),
            }
        }
        self.runs.prints_only_changes |= moment == Moment::Between && section.banner.pass.is_empty();
        self.renew_tables(&dump, text.len());
        Ok(())
    }

    /// Whether the last dump of a log stops short. A module can do so and still be valid IR.
    fn is_cut(&self, section: &Section, pass: &Pass, dump: &Dump, text: &[u8]) -> bool {
        let may_remove = section.banner.moment != Moment::After || pass.functions.is_empty() || pass.is_cycle;
        let known = &self.runs.known;
        let is_empty = dump.entries.is_empty() && dump.preamble.is_empty();
        match section.place {
            Place::Start | Place::Function => true,
            _ if dump.module.is_some() => {
                let misses_function = known.recognizes(dump) && known.misses_function(dump, may_remove);
                is_empty || misses_function || !dump.has_all_numbers(text)
            }
            Place::TopLevel => is_empty && !section.is_loop,
            Place::PastTheEnd => is_empty && section.lacks_newline && section.banner.moment == Moment::After,
        }
    }

    fn give_up_on_started(&mut self, remarks: Vec<crate::Remark>) {
        if let Some((pass, _)) = self.started.take() {
            self.wait(Pass { remarks, ..pass }, Sign::None);
        }
    }

    fn wait(&mut self, pass: Pass, sign: Sign) {
        self.waiting.push_back((pass, sign));
        let unchanged = self.waiting.iter().take_while(|(_, sign)| *sign == Sign::Unchanged).count();
        self.stop_waiting(unchanged.max(self.waiting.len().saturating_sub(MOST_WAITING)));
    }

    fn stop_waiting(&mut self, count: usize) {
        for (pass, sign) in self.waiting.drain(..count.min(self.waiting.len())) {
            self.runs.unshown(pass, sign);
        }
    }

    /// Takes in the IR between two passes. It is the result of the last that may have changed it.
    fn show(&mut self, dump: &Dump) -> Result<(), String> {
        let is_in_dump = |name: &String| dump.definitions().any(|entry| entry.name == *name);
        let is_shown = |pass: &Pass| {
            dump.module.is_some() || !pass.functions.is_empty() && pass.functions.iter().all(is_in_dump)
        };
        let last = self.waiting.iter().rposition(|(_, sign)| *sign != Sign::Unchanged);
        let last = last.filter(|&last| is_shown(&self.waiting[last].0));
        self.stop_waiting(last.unwrap_or(usize::MAX));
        if let Some((pass, _)) = self.waiting.pop_front() {
            self.runs.shown(pass, dump, false)?;
            self.stop_waiting(usize::MAX);
            return Ok(());
        }
        self.runs.between(dump)
    }

    fn renew_tables(&mut self, dump: &Dump, size: usize) {
        if !self.keeps_ids && dump.module.is_some() && self.runs.known.bytes_read > RENEWAL_BYTES + 4 * size {
            let mut known = Known::default();
            if known.take_in(dump, false).is_ok() {
                self.runs.known = known;
            }
        }
    }
}
