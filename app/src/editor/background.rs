//! A thread that always works on the newest thing asked of it, so that the window never waits.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use eframe::egui::Context;

/// The window's end. A question that has not been started is replaced by the next one.
pub struct Background<Question, Answer> {
    shared: Arc<Shared<Question>>,
    answers: Receiver<Answer>,
    thread: Option<JoinHandle<()>>,
}

/// The thread's end.
pub struct Errand<Question, Answer> {
    shared: Arc<Shared<Question>>,
    answers: Sender<Answer>,
    window: Context,
}

struct Shared<Question> {
    slot: Mutex<Slot<Question>>,
    changed: Condvar,
}

struct Slot<Question> {
    waiting: Option<Question>,
    working: bool,
    closed: bool,
}

impl<Question> Shared<Question> {
    fn lock(&self) -> MutexGuard<'_, Slot<Question>> {
        self.slot.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Blocks until there is a question, or there will be no more.
    fn next(&self) -> Option<Question> {
        let idle = |slot: &mut Slot<Question>| slot.waiting.is_none() && !slot.closed;
        let slot = self.changed.wait_while(self.lock(), idle);
        let mut slot = slot.unwrap_or_else(PoisonError::into_inner);
        slot.working = true;
        slot.waiting.take()
    }
}

impl<Question: Send + 'static, Answer: Send + 'static> Background<Question, Answer> {
    pub fn spawn(
        window: &Context,
        mut work: impl FnMut(Question, &Errand<Question, Answer>) + Send + 'static,
    ) -> Self {
        let slot = Mutex::new(Slot { waiting: None, working: false, closed: false });
        let shared = Arc::new(Shared { slot, changed: Condvar::new() });
        let (sender, answers) = mpsc::channel();
        let errand = Errand { shared: shared.clone(), answers: sender, window: window.clone() };
        let thread = thread::spawn(move || {
            while let Some(question) = errand.shared.next() {
                work(question, &errand);
                errand.shared.lock().working = false;
            }
        });
        Self { shared, answers, thread: Some(thread) }
    }
}

impl<Question, Answer> Background<Question, Answer> {
    pub fn ask(&self, question: Question) {
        self.shared.lock().waiting = Some(question);
        self.shared.changed.notify_one();
    }

    /// The oldest answer that has not been taken.
    pub fn answer(&self) -> Option<Answer> {
        self.answers.try_recv().ok()
    }

    pub fn is_busy(&self) -> bool {
        let slot = self.shared.lock();
        slot.working || slot.waiting.is_some()
    }

    /// Waits for all that was asked, and ends the thread. Dropping ends it without waiting.
    pub fn finish(&mut self) {
        self.close();
        if let Some(thread) = self.thread.take() {
            _ = thread.join();
        }
    }

    fn close(&self) {
        self.shared.lock().closed = true;
        self.shared.changed.notify_one();
    }
}

impl<Question, Answer> Drop for Background<Question, Answer> {
    fn drop(&mut self) {
        self.close();
    }
}

impl<Question, Answer> Errand<Question, Answer> {
    /// Answers, and wakes the window.
    pub fn tell(&self, answer: Answer) {
        _ = self.answers.send(answer);
        self.window.request_repaint();
    }

    /// Whether the question in hand is no longer wanted.
    pub fn is_superseded(&self) -> bool {
        let slot = self.shared.lock();
        slot.waiting.is_some() || slot.closed
    }
}
