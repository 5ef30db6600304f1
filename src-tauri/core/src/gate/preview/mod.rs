//! Works out what a call that waits for approval will do, and keeps that current while its question is open.

mod files;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use wicket_policy::preview::{Preview, Subject, preview};

use self::files::Files;
use super::ResolvedCall;
use crate::inbox::types::QuestionKind;

/// A disk that does not answer in this time, such as a lost network mount, leaves the question without a preview.
const READING_LIMIT: Duration = Duration::from_secs(10);
/// The files are read again at most this often, and for at most a tenth of the time.
const SHORTEST_PAUSE: Duration = Duration::from_millis(400);
const PAUSE_FACTOR: u32 = 9;

const MASKS_AS_TEXT: &str = "A mask such as [secret NAME] is written as text, and takes the place of any secret there.";
const CHANGED: &str = "The files changed while you were being asked. This shows them as they are now.";
const NOT_FOLLOWED: &str = "This shows the files as they were when the app gave up.";

pub(super) struct Previewer {
    pub call: Arc<ResolvedCall>,
    pub masks_are_text: bool,
}

impl Previewer {
    pub async fn read(&self) -> Option<Preview> {
        let call = self.call.clone();
        call.gate.deps.secrets.learn_if_stale().await;
        let reading = tokio::task::spawn_blocking(move || {
            let subject = Subject {
                server: &call.server,
                tool: &call.tool.summary.name,
                risk: call.hints().risk,
                signature: call.tool.signature(),
                arguments: &call.arguments,
            };
            preview(&subject, &Files::of(&call))
        });
        let mut preview = tokio::time::timeout(READING_LIMIT, reading).await.ok()?.ok()??;
        preview.notes.extend(self.masks_are_text.then(|| MASKS_AS_TEXT.to_owned()));
        Some(preview)
    }

    /// Returns the preview for a call that its app has given up, which does not follow the files.
    pub async fn read_once(&self) -> Option<Preview> {
        let mut preview = self.read().await?;
        if preview.depends_on_files() {
            preview.notes.push(NOT_FOLLOWED.to_owned());
        }
        Some(preview)
    }

    /// Revises the question whenever its preview would differ from `shown`.
    ///
    /// It reads the files again and again, since a watcher would miss a change to a link on the way to them.
    pub async fn follow(&self, question: u64, mut shown: Option<Preview>) -> Infallible {
        let inbox = &self.call.gate.deps.inbox;
        let mut pause = SHORTEST_PAUSE;
        while shown.as_ref().is_some_and(Preview::depends_on_files) {
            tokio::time::sleep(pause).await;
            let began = Instant::now();
            let current = self.read().await;
            pause = SHORTEST_PAUSE.max(began.elapsed() * PAUSE_FACTOR);
            if current != shown
                && let Ok((QuestionKind::Approval(mut approval), _)) = inbox.question(question)
            {
                approval.preview = current.clone().map(Box::new);
                approval.preview.iter_mut().for_each(|preview| preview.notes.insert(0, CHANGED.to_owned()));
                // The question may have been answered in the meantime.
                let _ = inbox.revise(question, QuestionKind::Approval(approval));
                shown = current;
            }
        }
        std::future::pending().await
    }
}
