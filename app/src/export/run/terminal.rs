//! Results, messages, progress bars and signals.

use std::collections::BTreeSet;
use std::ffi::c_int;
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::{Failure, Result};

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static DEFERRED: AtomicBool = AtomicBool::new(false);

/// Writes a line of results. A reader that has had enough, such as `head`, is no failure.
pub fn print(line: impl Display) -> Result {
    match writeln!(io::stdout().lock(), "{line}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::new(format!("cannot write the results: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn warn(message: impl Display) {
    tell("warning", &message);
}

/// For what each of a command's several runs of a graph would say again.
pub(super) fn warn_once(message: impl Display) {
    static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if SAID.lock().is_ok_and(|mut said| said.insert(message.to_string())) {
        warn(message);
    }
}

/// Shows a failure that does not stop the command, or one that has stopped it.
pub fn report(failure: &Failure) {
    tell("error", failure);
}

fn tell(kind: &str, message: &dyn Display) {
    for line in message.to_string().lines() {
        let kind = if line.starts_with(' ') { String::new() } else { format!("{kind}: ") };
        // There is nowhere left to say that standard error cannot be written.
        let _ = writeln!(io::stderr(), "{kind}{line}");
    }
}

/// A bar on standard error, if that is a terminal. It clears itself when dropped.
pub fn progress(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}  {eta} left  {msg}");
    ProgressBar::new(length)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_finish(ProgressFinish::AndClear)
}

/// Lets Ctrl-C, `kill` or a closed terminal stop a command at its next step, to clear up first.
pub fn catch_interrupt() {
    // Without a handler the signal still ends the program, and files are still whole.
    end_at_second_interrupt();
    for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up()) {
        _ = flag::register(signal, interruption());
    }
}

/// Ends a command that is slow to stop. It waits a moment, in which a file can take its name.
#[cfg(unix)]
fn end_at_second_interrupt() {
    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT]) else { return };
    _ = std::thread::Builder::new().spawn(move || {
        signals.forever().nth(1);
        std::thread::sleep(std::time::Duration::from_secs(1));
        std::process::exit(130);
    });
}

#[cfg(not(unix))]
fn end_at_second_interrupt() {
    _ = flag::register_conditional_shutdown(SIGINT, 130, interruption());
}

/// The signal of a closed terminal, unless `nohup` has asked for it to be ignored.
#[cfg(unix)]
#[allow(unsafe_code)]
fn hang_up() -> Option<c_int> {
    // SAFETY: zeroes are a valid `sigaction`, and with no new action the call only fills it in.
    let action = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action);
        action
    };
    (action.sa_sigaction != libc::SIG_IGN).then_some(libc::SIGHUP)
}

#[cfg(not(unix))]
fn hang_up() -> Option<c_int> {
    None
}

pub fn interrupted() -> bool {
    is_asked_to_stop() && !DEFERRED.load(Ordering::Relaxed)
}

/// While it is deferred, work goes on until whoever watches [`is_asked_to_stop`] ends it.
pub(super) fn defer_interrupt(is_deferred: bool) {
    DEFERRED.store(is_deferred, Ordering::Relaxed);
}

pub(super) fn is_asked_to_stop() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// The flag behind [`interrupted`].
pub fn interruption() -> Arc<AtomicBool> {
    INTERRUPTED.clone()
}
