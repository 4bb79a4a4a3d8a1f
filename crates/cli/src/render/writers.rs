//! Threads that encode and write what has been drawn while the next thing is.

use crate::output::{Outputs, Replacements};
use crate::progress::report;
use anyhow::Result;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread::Scope;
use std::time::Instant;

type Task<'a> = Box<dyn FnOnce() + Send + 'a>;

pub(super) struct Writers<'scope, 'env> {
    scope: &'scope Scope<'scope, 'env>,
    /// It has no room, so no more pictures wait in memory than there are threads.
    tasks: mpsc::SyncSender<Task<'scope>>,
    replacements: &'env Replacements,
    has_failed: &'env AtomicBool,
}

/// How the writing for one model is going.
#[derive(Clone)]
pub(super) struct Account {
    /// Each task sends the seconds that it took.
    seconds: mpsc::Sender<f64>,
    has_failed: Arc<AtomicBool>,
}

impl Account {
    /// It comes with what gives the seconds of each task, and ends when all are done.
    pub(super) fn open() -> (Self, mpsc::Receiver<f64>) {
        let (seconds, receiver) = mpsc::channel();
        (Self { seconds, has_failed: Arc::default() }, receiver)
    }

    pub(super) fn has_failed(&self) -> bool {
        self.has_failed.load(Relaxed)
    }
}

impl<'scope, 'env> Writers<'scope, 'env> {
    pub(super) fn new(
        scope: &'scope Scope<'scope, 'env>,
        replacements: &'env Replacements,
        has_failed: &'env AtomicBool,
    ) -> Self {
        let (tasks, receiver) = mpsc::sync_channel::<Task>(0);
        let receiver = Arc::new(Mutex::new(receiver));
        for receiver in std::iter::repeat_n(receiver, rayon::current_num_threads().div_ceil(2)) {
            let next = move || receiver.lock().unwrap_or_else(PoisonError::into_inner).recv().ok();
            scope.spawn(move || std::iter::from_fn(next).for_each(|task| task()));
        }
        Self { scope, tasks, replacements, has_failed }
    }

    /// Has files written, which then appear together. It waits until a thread is free.
    pub(super) fn send(
        &self,
        account: &Account,
        write: impl FnOnce(&mut Outputs) -> Result<()> + Send + 'scope,
    ) {
        // The threads end only when this sender does.
        _ = self.tasks.send(self.task(account, write));
    }

    /// Likewise on a thread of its own, for a file that is fed frame by frame.
    pub(super) fn start(
        &self,
        account: &Account,
        write: impl FnOnce(&mut Outputs) -> Result<()> + Send + 'scope,
    ) {
        self.scope.spawn(self.task(account, write));
    }

    fn task(
        &self,
        account: &Account,
        write: impl FnOnce(&mut Outputs) -> Result<()> + Send + 'scope,
    ) -> Task<'scope> {
        let (account, replacements, any_failed) =
            (account.clone(), self.replacements, self.has_failed);
        Box::new(move || {
            let (start, mut outputs) = (Instant::now(), Outputs::default());
            if let Err(error) = write(&mut outputs).and_then(|()| replacements.finish(outputs)) {
                any_failed.store(true, Relaxed);
                if !account.has_failed.swap(true, Relaxed) {
                    report("error", format_args!("{error:#}"));
                }
            }
            _ = account.seconds.send(start.elapsed().as_secs_f64());
        })
    }
}
