//! Shares work between threads. How it is divided never affects a result.
//!
//! With one thread, nothing here wakes another or allocates.

mod crew;

use std::cell::Cell;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use crew::with_helpers;

thread_local! {
    static ALLOWED: Cell<Option<usize>> = const { Cell::new(None) };
}

/// How many threads may share work that is done on demand, such as a mesh's tree, and so cannot
/// be told: what [`allowing`] says, or else all of rayon's pool.
pub fn allowed() -> usize {
    ALLOWED.get().unwrap_or_else(rayon::current_num_threads)
}

/// Bounds [`allowed`] during `work`, for this thread and those that help it.
pub fn allowing<T>(threads: usize, work: impl FnOnce() -> T) -> T {
    struct Restore(Option<usize>);
    impl Drop for Restore {
        fn drop(&mut self) {
            ALLOWED.set(self.0);
        }
    }
    let _outer = Restore(ALLOWED.replace(Some(threads)));
    work()
}

/// Runs `work` with the first workspace on this thread, and with the others on any that help.
fn together<W: Send>(workspaces: &mut [W], work: impl Fn(usize, &mut W) + Sync) {
    let Some((first, others)) = workspaces.split_first_mut() else { return };
    if others.is_empty() {
        return work(0, first);
    }
    let (helpers, seats) = (others.len(), Mutex::new((1..).zip(others)));
    let help = || take(&seats).into_iter().for_each(|(seat, workspace)| work(seat, workspace));
    let threads = allowed();
    with_helpers(helpers, &|| allowing(threads, help), || work(0, first));
}

fn take<T>(items: &Mutex<impl Iterator<Item = T>>) -> Option<T> {
    items.lock().ok()?.next()
}

/// Runs `work` once for each task number, on up to one thread for each workspace.
///
/// Each thread starts on a stretch of its own, so that from one call to the next it finds the same
/// rows in its cache. Then it helps with the others' stretches.
pub fn share<W: Send>(workspaces: &mut [W], tasks: usize, work: impl Fn(&mut W, usize) + Sync) {
    share_from(false, workspaces, tasks, work);
}

/// The same from the start of each stretch, or from its end. Where the tasks' memory is more than
/// a cache holds, a call that starts where the last one ended finds part of it there.
pub fn share_from<W: Send>(
    its_end: bool,
    workspaces: &mut [W],
    tasks: usize,
    work: impl Fn(&mut W, usize) + Sync,
) {
    const MOST_STRETCHES: usize = 16;
    #[derive(Default)]
    #[repr(align(128))]
    struct Taken(AtomicUsize);

    let task =
        |first: usize, end: usize, at: usize| if its_end { end - 1 - at } else { first + at };
    let threads = workspaces.len().min(tasks);
    if threads == 1 {
        return (0..tasks).for_each(|at| work(&mut workspaces[0], task(0, tasks, at)));
    }
    let (stretches, taken) = (threads.min(MOST_STRETCHES), <[Taken; MOST_STRETCHES]>::default());
    together(&mut workspaces[..threads], |seat, workspace| {
        for stretch in (seat..seat + stretches).map(|stretch| stretch % stretches) {
            let [first, end] = [stretch, stretch + 1].map(|bound| bound * tasks / stretches);
            let next = || taken[stretch].0.fetch_add(1, Ordering::Relaxed);
            for at in std::iter::repeat_with(next).take_while(|&at| at < end - first) {
                work(workspace, task(first, end, at));
            }
        }
    });
}

/// The same for tasks that carry what they write. Each costs a lock, so they should be large.
pub fn share_out<W: Send, T>(
    workspaces: &mut [W],
    tasks: impl Iterator<Item = T> + Send,
    work: impl Fn(&mut W, T) + Sync,
) {
    let threads = workspaces.len().min(tasks.size_hint().1.unwrap_or(usize::MAX));
    let tasks = Mutex::new(tasks);
    together(&mut workspaces[..threads], |_, workspace| {
        while let Some(task) = take(&tasks) {
            work(workspace, task);
        }
    });
}

/// [`share_out`] for work that needs no workspace.
pub fn for_each<T>(threads: usize, tasks: impl Iterator<Item = T> + Send, work: impl Fn(T) + Sync) {
    share_out(&mut vec![(); threads], tasks, |(), task| work(task));
}

/// [`share`] for tasks that carry what they write. Calls that list the same rows in the same order
/// give them to the same threads, which counts most where cores have no cache in common.
pub fn in_stretches<W: Send, T: Send>(
    workspaces: &mut [W],
    tasks: impl IntoIterator<Item = T>,
    work: impl Fn(&mut W, T) + Sync,
) {
    if let [only] = workspaces {
        return tasks.into_iter().for_each(|task| work(only, task));
    }
    let tasks = Vec::from_iter(tasks.into_iter().map(|task| Mutex::new(Some(task).into_iter())));
    share(workspaces, tasks.len(), |workspace, index| {
        take(&tasks[index]).into_iter().for_each(|task| work(workspace, task));
    });
}

/// The same for work that needs no workspace.
pub fn each_in_stretches<T: Send>(
    threads: usize,
    tasks: impl IntoIterator<Item = T>,
    work: impl Fn(T) + Sync,
) {
    in_stretches(&mut vec![(); threads], tasks, |(), task| work(task));
}

/// How many of `threads` are worth waking for `rows` elements of `cost` instructions each.
pub fn worth_waking(threads: usize, rows: usize, cost: usize) -> usize {
    /// About 30 microseconds, which is what waking a thread takes.
    const WORK_PER_THREAD: usize = 250_000;
    /// For one that is awake already, and may have the rows in its cache.
    const WORK_PER_HELPER: usize = 30_000;
    const ROWS_PER_THREAD: usize = 1024;
    let (work, most) = (rows.saturating_mul(cost), (rows / ROWS_PER_THREAD).clamp(1, threads));
    let awake = if most > 1 { 1 + crew::lingering() } else { 1 };
    (work / WORK_PER_THREAD).max(awake.min(work / WORK_PER_HELPER)).clamp(1, most)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_task_runs_once_however_many_threads_are_asked_for() {
        for (threads, tasks) in (1..40).flat_map(|threads| [0, 1, 7, 500].map(|n| (threads, n))) {
            let mut done = vec![Vec::new(); threads];
            share_from(threads % 2 == 0, &mut done, tasks, |done, task| done.push(task));
            share_out(&mut done, tasks..2 * tasks, |done, task| done.push(task));
            in_stretches(&mut done, 2 * tasks..3 * tasks, |done, task| done.push(task));
            let mut done = done.concat();
            done.sort_unstable();
            assert_eq!(done, Vec::from_iter(0..3 * tasks));
        }
    }

    #[test]
    fn a_panic_reaches_the_caller_and_leaves_the_helpers_usable() {
        for fatal in [0, 63] {
            let run = || share(&mut [(); 3], 64, |(), task| assert_ne!(task, fatal));
            assert!(std::panic::catch_unwind(run).is_err());
        }
        let mut sums = [0; 3];
        share(&mut sums, 100, |sum, task| *sum += task);
        assert_eq!(sums.iter().sum::<usize>(), 4950);
    }
}
