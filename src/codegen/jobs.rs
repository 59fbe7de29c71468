//! Shares work out among threads, and takes the results in order.

use core::num::NonZeroUsize;

use crate::error::Result;

/// For each of `items`, has a worker fill in a `T`, and then gives that to `take`. The first error in the order of
/// the items is the result, so nothing depends on `threads`.
pub(super) fn in_order<I: Copy + Sync, T: Default + Send, W: FnMut(I, &mut T) -> Result<()>>(
    items: &[I],
    threads: NonZeroUsize,
    new_worker: impl Fn() -> W + Sync,
    mut take: impl FnMut(I, &mut T) -> Result<()>,
) -> Result<()> {
    #[cfg(feature = "threads")]
    if threads.get() > 1 && items.len() > 1 {
        return parallel::in_order(items, threads.get(), new_worker, take);
    }
    let _ = threads;
    let mut work = new_worker();
    let mut result = T::default();
    for &item in items {
        work(item, &mut result)?;
        take(item, &mut result)?;
    }
    Ok(())
}

#[cfg(feature = "threads")]
mod parallel {
    use alloc::collections::BTreeMap;
    use alloc::vec::Vec;
    use core::sync::atomic::{AtomicUsize, Ordering};
    use std::sync::mpsc;
    use std::thread;

    use crate::error::{Result, error};

    /// The limits on nesting count on as much as a main thread has.
    const STACK_SIZE: usize = 8 << 20;

    /// More would only wait for the one that takes the results.
    const MAX_THREADS: usize = 256;

    pub(super) fn in_order<I: Copy + Sync, T: Default + Send, W: FnMut(I, &mut T) -> Result<()>>(
        items: &[I],
        threads: usize,
        new_worker: impl Fn() -> W + Sync,
        mut take: impl FnMut(I, &mut T) -> Result<()>,
    ) -> Result<()> {
        let threads = threads.min(items.len()).min(MAX_THREADS);
        // Handing one tiny function over would cost as much as compiling it.
        let batches = Vec::from_iter(items.chunks((items.len() / (32 * threads)).clamp(1, 64)));
        let next = AtomicUsize::new(0);
        let serve = |results: mpsc::Sender<(usize, Vec<Result<T>>)>| {
            let mut work = new_worker();
            loop {
                let number = next.fetch_add(1, Ordering::Relaxed);
                let Some(batch) = batches.get(number) else { return };
                let mut done = Vec::with_capacity(batch.len());
                for &item in *batch {
                    let mut result = T::default();
                    let outcome = work(item, &mut result);
                    let has_failed = outcome.is_err();
                    done.push(outcome.map(|()| result));
                    // A worker that has failed is in no state to go on, and nothing after this is wanted.
                    if has_failed {
                        _ = results.send((number, done));
                        return;
                    }
                }
                if results.send((number, done)).is_err() {
                    return;
                }
            }
        };
        thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            for _ in 0..threads {
                let sender = sender.clone();
                let started = thread::Builder::new()
                    .stack_size(STACK_SIZE)
                    .spawn_scoped(scope, || serve(sender));
                started
                    .map_err(|cause| error!(Limit, "cannot start {threads} threads: {cause}"))?;
            }
            drop(sender);
            let mut waiting = BTreeMap::new();
            let mut due = 0;
            for (number, done) in receiver {
                waiting.insert(number, done);
                while let Some(done) = waiting.remove(&due) {
                    for (&item, outcome) in batches[due].iter().zip(done) {
                        take(item, &mut outcome?)?;
                    }
                    due += 1;
                }
            }
            Ok(())
        })
    }
}
