//! Borrows threads from rayon's pool for a moment.
//!
//! A step has dozens of short parallel stretches. A rayon scope would wake a sleeping thread for
//! each, and then sleep until that one has answered, which takes as long as the stretch. So a
//! helper lingers for the next stretch, and nobody waits for a helper that has not begun.
#![allow(unsafe_code)]

use std::any::Any;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// How long an idle helper waits before it goes back to the pool.
const LINGER: Duration = Duration::from_micros(300);

type Work<'a> = &'a (dyn Fn() + Sync);

/// The helpers of one thread.
#[derive(Default)]
struct Crew {
    board: Mutex<Board>,
    /// Counts the jobs. It changes only while the board is locked.
    posted: AtomicUsize,
    /// Helpers inside the job. It rises only while the board is locked and shows the job.
    working: AtomicUsize,
    /// Helpers that have been sent for and have not left. It changes only while the board is locked.
    helpers: AtomicUsize,
}

#[derive(Default)]
struct Board {
    /// The job, and how many more may join it.
    job: Option<(Work<'static>, usize)>,
    panic: Option<Box<dyn Any + Send>>,
}

thread_local! {
    static CREW: Cell<Option<Arc<Crew>>> = const { Cell::new(None) };
}

/// Runs `own` on this thread while up to `helpers` others each run `work` once. None may come, so
/// `own` must be able to do everything.
pub(super) fn with_helpers(helpers: usize, work: Work, own: impl FnOnce()) {
    // Taken, so that a job within a job gets a crew of its own.
    let crew = CREW.take().unwrap_or_default();
    // SAFETY: only the lifetime changes. Before this function returns or unwinds, it takes the job
    // off the board and waits for every helper that has read it there.
    let work = unsafe { std::mem::transmute::<Work, Work<'static>>(work) };
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        crew.post(work, helpers);
        own();
    }));
    crew.board().job = None;
    while crew.working.load(Ordering::Acquire) > 0 {
        pause();
    }
    let panic = crew.board().panic.take();
    CREW.set(Some(crew));
    if let Some(panic) = outcome.err().or(panic) {
        resume_unwind(panic);
    }
}

/// How many helpers would come at once.
pub(super) fn lingering() -> usize {
    let crew = CREW.take();
    let helpers = crew.as_ref().map_or(0, |crew| crew.helpers.load(Ordering::Relaxed));
    CREW.set(crew);
    helpers
}

fn pause() {
    (0..16).for_each(|_| std::hint::spin_loop());
    std::thread::yield_now();
}

impl Crew {
    fn board(&self) -> MutexGuard<'_, Board> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn post(self: &Arc<Self>, work: Work<'static>, helpers: usize) {
        let mut board = self.board();
        board.job = Some((work, helpers));
        self.posted.fetch_add(1, Ordering::Relaxed);
        let missing = helpers.saturating_sub(self.helpers.fetch_max(helpers, Ordering::Relaxed));
        drop(board);
        for _ in 0..missing {
            let crew = self.clone();
            rayon::spawn(move || crew.help());
        }
    }

    fn help(&self) {
        let (mut seen, mut idle_since) = (0, Instant::now());
        loop {
            while self.posted.load(Ordering::Relaxed) == seen && idle_since.elapsed() < LINGER {
                pause();
            }
            let mut board = self.board();
            if std::mem::replace(&mut seen, self.posted.load(Ordering::Relaxed)) == seen {
                self.helpers.fetch_sub(1, Ordering::Relaxed);
                return;
            }
            let Some((work, seats @ 1..)) = board.job else { continue };
            board.job = Some((work, seats - 1));
            self.working.fetch_add(1, Ordering::Relaxed);
            drop(board);
            if let Err(panic) = catch_unwind(AssertUnwindSafe(work)) {
                self.board().panic = Some(panic);
            }
            self.working.fetch_sub(1, Ordering::Release);
            idle_since = Instant::now();
        }
    }
}
