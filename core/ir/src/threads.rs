//! Shares out work on functions among the machine's cores. Nothing else in the core starts a thread.

/// Threads add to a module's tables in any order, so ids of constants, types and metadata differ from run to run.
/// No pass and no printed module depends on them, but a piece printed alone shows those of new metadata nodes,
/// unless [`Metadata::stop_numbering`](crate::metadata::Metadata::stop_numbering) was called.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Threads {
    #[default]
    One,
    /// One for each core up to eight, or `RAYON_NUM_THREADS`. WebAssembly has one.
    All,
}

impl Threads {
    /// A text of less than this is done before other threads would have started.
    const LEAST_BYTES: usize = 64 << 10;

    pub fn for_text_of(bytes: usize) -> Self {
        if bytes < Self::LEAST_BYTES { Threads::One } else { Threads::All }
    }

    #[inline]
    pub fn are_many(self) -> bool {
        #[cfg(not(target_family = "wasm"))]
        return self == Threads::All && native::POOL.is_some();
        #[cfg(target_family = "wasm")]
        false
    }

    /// Does `work` on each item, at a desk that each thread makes for itself. The calling thread works too,
    /// and gives the results to `take` in the order of the items, until that fails.
    pub fn in_order<Item: Send, Desk, Done: Send, Error>(
        self,
        items: impl Iterator<Item = Item> + Send,
        new_desk: impl Fn() -> Desk + Sync,
        work: impl Fn(&mut Desk, Item) -> Done + Sync,
        take: impl FnMut(Done) -> Result<(), Error>,
    ) -> Result<(), Error> {
        #[cfg(not(target_family = "wasm"))]
        if self.are_many() {
            return native::in_order(items, new_desk, work, take);
        }
        let mut desk = new_desk();
        items.map(|item| work(&mut desk, item)).try_for_each(take)
    }

    /// As [`Self::in_order`], for all the results at once.
    pub fn map<Item: Send, Desk, Done: Send>(
        self,
        items: impl Iterator<Item = Item> + Send,
        new_desk: impl Fn() -> Desk + Sync,
        work: impl Fn(&mut Desk, Item) -> Done + Sync,
    ) -> Vec<Done> {
        let mut results = Vec::new();
        let Ok(()) = self.in_order(items, new_desk, work, |done| {
            results.push(done);
            Ok::<_, std::convert::Infallible>(())
        });
        results
    }
}

#[cfg(not(target_family = "wasm"))]
mod native {
    use std::cell::LazyCell;
    use std::collections::BTreeMap;
    use std::sync::{LazyLock, Mutex, mpsc};

    use rayon::{ThreadPool, ThreadPoolBuilder};

    /// As much as the main thread has on Linux.
    const STACK_BYTES: usize = 8 << 20;
    /// Helpers rest when this many results wait for the calling thread.
    const MOST_WAITING: usize = 1024;

    /// More would only wait for each other, since all count their allocations in one place.
    const MOST_THREADS: usize = 8;

    pub(super) static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        // For zero, rayon reads the variable.
        let count =
            if std::env::var_os("RAYON_NUM_THREADS").is_some() { 0 } else { count_for(cores, address_cap()) };
        let pool = ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_BYTES).build().ok();
        pool.filter(|pool| pool.current_num_threads() > 1)
    });

    /// glibc reserves 64 MiB of addresses for the heap of each thread, so a cap on those allows one for each GiB.
    fn count_for(cores: usize, address_cap: Option<u64>) -> usize {
        address_cap.map_or(cores, |bytes| cores.min((bytes >> 30) as usize)).clamp(1, MOST_THREADS)
    }

    fn address_cap() -> Option<u64> {
        #[cfg(target_os = "linux")]
        return rustix::process::getrlimit(rustix::process::Resource::As).current;
        #[cfg(not(target_os = "linux"))]
        None
    }

    #[test]
    fn a_cap_on_addresses_leaves_room_for_fewer_threads() {
        let counts =
            [None, Some(3 << 30), Some(100 << 20)].map(|cap| [2, 64].map(|cores| count_for(cores, cap)));
        assert_eq!(counts, [[2, 8], [2, 3], [1, 1]]);
    }

    pub(super) fn in_order<Item: Send, Desk, Done: Send, Error>(
        items: impl Iterator<Item = Item> + Send,
        new_desk: impl Fn() -> Desk + Sync,
        work: impl Fn(&mut Desk, Item) -> Done + Sync,
        mut take: impl FnMut(Done) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (pool, items) = (POOL.as_ref().expect("there are many"), Mutex::new(items.fuse().enumerate()));
        let results_of_one_thread = || {
            let (mut desk, items, work) = (LazyCell::new(&new_desk), &items, &work);
            std::iter::from_fn(move || {
                let (position, item) = items.lock().ok()?.next()?;
                Some((position, work(&mut desk, item)))
            })
        };
        pool.in_place_scope(|scope| {
            let (sender, from_helpers) = mpsc::sync_channel(MOST_WAITING);
            for sender in std::iter::repeat_n(sender, pool.current_num_threads() - 1) {
                scope.spawn(move |_| _ = results_of_one_thread().try_for_each(|done| sender.send(done)));
            }
            let (mut own, mut early, mut due) = (results_of_one_thread(), BTreeMap::new(), 0);
            while let Some((position, done)) =
                from_helpers.try_recv().ok().or_else(|| own.next()).or_else(|| from_helpers.recv().ok())
            {
                early.insert(position, done);
                while let Some(done) = early.remove(&due) {
                    take(done)?;
                    due += 1;
                }
            }
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn slowly_square(_: &mut (), number: u64) -> u64 {
        (0..number % 7 * 500).for_each(|step| _ = std::hint::black_box(step));
        number * number
    }

    #[test]
    fn results_come_in_the_order_of_the_items() {
        let squares: Vec<u64> = (0..5000).map(|number| number * number).collect();
        assert_eq!(Threads::All.map(0..5000, || (), slowly_square), squares);
        assert_eq!(Threads::One.map(0..5000, || (), slowly_square), squares);
    }

    #[test]
    fn the_first_failure_stops_endless_work() {
        let at_most = |square| if square > 10_000 { Err(square) } else { Ok(()) };
        assert_eq!(Threads::All.in_order(0.., || (), slowly_square, at_most), Err(101 * 101));
    }
}
