//! A thread that always works on the newest thing asked of it, so that the window never waits.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use eframe::egui::Context;
use eframe::egui::mutex::Mutex;

/// The window's end. A question that has not been started is replaced by the next one.
pub struct Background<Question, Answer> {
    slot: Arc<Mutex<Slot<Question>>>,
    answers: Receiver<Answer>,
    thread: Option<JoinHandle<()>>,
}

/// The thread's end.
pub struct Errand<Question, Answer> {
    slot: Arc<Mutex<Slot<Question>>>,
    answers: Sender<Answer>,
    window: Context,
}

struct Slot<Question> {
    waiting: Option<Question>,
    working: bool,
    closed: bool,
}

impl<Question: Send + 'static, Answer: Send + 'static> Background<Question, Answer> {
    pub fn spawn(
        window: &Context,
        mut work: impl FnMut(Question, &Errand<Question, Answer>) + Send + 'static,
    ) -> Self {
        let slot = Arc::new(Mutex::new(Slot { waiting: None, working: false, closed: false }));
        let (sender, answers) = mpsc::channel();
        let errand = Errand { slot: slot.clone(), answers: sender, window: window.clone() };
        let thread = thread::spawn(move || {
            loop {
                let mut slot = errand.slot.lock();
                let (question, closed) = (slot.waiting.take(), slot.closed);
                slot.working = question.is_some();
                drop(slot);
                match question {
                    Some(question) => work(question, &errand),
                    None if closed => break,
                    None => thread::park(),
                }
            }
        });
        Self { slot, answers, thread: Some(thread) }
    }
}

impl<Question, Answer> Background<Question, Answer> {
    pub fn ask(&self, question: Question) {
        self.slot.lock().waiting = Some(question);
        self.thread.iter().for_each(|thread| thread.thread().unpark());
    }

    /// The oldest answer that has not been taken.
    pub fn answer(&self) -> Option<Answer> {
        self.answers.try_recv().ok()
    }

    pub fn is_busy(&self) -> bool {
        let slot = self.slot.lock();
        slot.working || slot.waiting.is_some()
    }

    /// Waits for all that was asked, and ends the thread. Dropping ends it without waiting.
    pub fn finish(&mut self) {
        self.close();
        _ = self.thread.take().map(JoinHandle::join);
    }

    fn close(&self) {
        self.slot.lock().closed = true;
        self.thread.iter().for_each(|thread| thread.thread().unpark());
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
        let slot = self.slot.lock();
        slot.waiting.is_some() || slot.closed
    }
}
