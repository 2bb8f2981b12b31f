//! Compares how a replayed call has ended with how the recorded one did.

use passlens_interp::outside::Category;
use passlens_interp::{Ending, Machine, Site};

use super::matching::{Matcher, Pairs};
use super::replay::LOCALS_DIFFER;
use super::{Recording, Replayer};

impl Replayer {
    /// Whether what a second run has printed so far is the start of what the first printed.
    pub fn is_in_step(machine: &Machine) -> bool {
        let first = machine.outside::<Self>().expect("it is replayed").recording.machine.printed();
        first.iter().zip(machine.printed()).all(|(first, second)| first.starts_with(second))
    }

    /// The objects that correspond after a second run, or else how it differs from the first, and where.
    pub fn conclude(machine: &mut Machine) -> Result<Pairs, (String, Option<Site>)> {
        let replayer = machine.outside::<Self>().expect("it is replayed");
        let mut matcher = replayer.matcher(machine);
        let difference = match machine.ending().expect("it has ended") {
            Ending::Spent(_) if !Self::is_in_step(machine) => {
                return Err(("it prints something else".into(), None));
            }
            ending if !ending.is_defined() => return Err((ending.obstacle(), machine.site())),
            ending => replayer.final_difference(&mut matcher, ending).map(|text| (text, None)),
        };
        let missing = replayer.recording.trace.events.get(replayer.cursor).map(|event| event.category);
        let found = difference.or_else(|| replayer.oversight.offence.clone());
        let Matcher { pairs, missed_local, .. } = matcher;
        if missed_local {
            machine.dispute(LOCALS_DIFFER);
        }
        if missing == Some(Category::Synchronization) {
            machine.note_uncertainty("fences or atomic operations were merged, moved or removed");
        }
        found.map_or(Ok(pairs), Err)
    }

    fn final_difference(&self, matcher: &mut Matcher, ending: &Ending) -> Option<String> {
        let Recording { ending: expected, machine: first, left, trace, .. } = &*self.recording;
        let machine = matcher.second;
        let same_ending = match (expected, ending) {
            (Ending::Returned(first), Ending::Returned(second)) => matcher.value(first, second),
            (Ending::Halted(_), Ending::Halted(_)) => true,
            _ => expected == ending,
        };
        if let Some(missing) =
            trace.events.get(self.cursor).filter(|_| same_ending || *ending != Ending::Endless)
        {
            Some(format!("{} no longer happens", missing.what))
        } else if let Some(objection) = matcher.objection.take() {
            Some(format!("it returns a pointer to less memory: {objection}"))
        } else if !same_ending {
            let (now, before) = (machine.describe(ending), first.describe(expected));
            Some(format!("it {now}, where before it {before}"))
        } else if first.printed() != machine.printed() {
            Some("it prints something else".into())
        } else if matches!(ending, Ending::Returned(_) | Ending::Threw) {
            let when =
                if *ending == Ending::Threw { "when the exception leaves it" } else { "when it returns" };
            matcher.memory(left).map(|difference| format!("{when}, {difference}"))
        } else {
            None
        }
    }
}
