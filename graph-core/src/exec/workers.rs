//! Shares work between threads. How it is divided never affects a result.

use std::sync::atomic::{AtomicUsize, Ordering};

/// Runs `work` once for each task number, on one thread for each workspace, the caller's
/// included. With one workspace it wakes no thread and allocates nothing.
pub fn share<W: Send>(workspaces: &mut [W], tasks: usize, work: impl Fn(&mut W, usize) + Sync) {
    let next = AtomicUsize::new(0);
    let drain = |workspace: &mut W| {
        loop {
            let task = next.fetch_add(1, Ordering::Relaxed);
            if task >= tasks {
                break;
            }
            work(workspace, task);
        }
    };
    let threads = workspaces.len().min(tasks);
    match &mut workspaces[..threads] {
        [] => {}
        [only] => drain(only),
        [first, others @ ..] => rayon::in_place_scope(|scope| {
            for workspace in others {
                scope.spawn(|_| drain(workspace));
            }
            drain(first);
        }),
    }
}

/// Sets each of `words` to what `from` gives for its row, on up to `threads` threads.
pub(crate) fn gather(
    threads: usize,
    words: &mut [u32],
    rows: &[u32],
    from: impl Fn(usize) -> u32 + Sync,
) {
    let fill = |words: &mut [u32], rows: &[u32]| {
        words.iter_mut().zip(rows).for_each(|(word, &row)| *word = from(row as usize));
    };
    if threads == 1 || words.is_empty() {
        return fill(words, rows);
    }
    let piece = words.len().div_ceil(threads);
    let mut pieces = words.chunks_mut(piece).zip(rows.chunks(piece));
    rayon::in_place_scope(|scope| {
        let own = pieces.next();
        pieces.for_each(|(words, rows)| scope.spawn(move |_| fill(words, rows)));
        own.into_iter().for_each(|(words, rows)| fill(words, rows));
    });
}

/// How many of `threads` are worth waking for `rows` elements of `cost` instructions each.
pub fn worth_waking(threads: usize, rows: usize, cost: usize) -> usize {
    /// About 30 microseconds, which is what waking a thread takes.
    const WORK_PER_THREAD: usize = 250_000;
    const ROWS_PER_THREAD: usize = 1024;
    (rows.saturating_mul(cost) / WORK_PER_THREAD).min(rows / ROWS_PER_THREAD).clamp(1, threads)
}
