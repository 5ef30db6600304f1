//! A clock for timeouts that stands still while the person is being asked.

use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, timeout};

/// Measures the time during which no [`Pause`] is held. Its clones share their pauses.
#[derive(Clone, Default)]
pub struct Clock {
    pauses: watch::Sender<usize>,
}

/// Stops a clock until it is dropped.
pub struct Pause(Clock);

impl Clock {
    pub fn pause(&self) -> Pause {
        self.pauses.send_modify(|pauses| *pauses += 1);
        Pause(self.clone())
    }

    /// Returns once the clock has run for `duration`. A pause does not start the count again, or a server that keeps
    /// raising questions would never time out.
    pub async fn sleep(&self, duration: Duration) {
        let mut pauses = self.pauses.subscribe();
        let mut left = duration;
        loop {
            // This cannot fail, since `self` holds the sender.
            let _ = pauses.wait_for(|pauses| *pauses == 0).await;
            let began = Instant::now();
            if timeout(left, pauses.changed()).await.is_err() {
                return;
            }
            left = left.saturating_sub(began.elapsed());
            if left.is_zero() {
                return;
            }
        }
    }

    /// Returns the result of `work`, or `None` if the clock runs for `limit` first.
    pub async fn timeout<T>(&self, limit: Duration, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            done = work => Some(done),
            () = self.sleep(limit) => None,
        }
    }
}

impl Drop for Pause {
    fn drop(&mut self) {
        self.0.pauses.send_modify(|pauses| *pauses -= 1);
    }
}

#[cfg(test)]
mod tests {
    use std::future::pending;

    use tokio::time::sleep;

    use super::*;

    const LIMIT: Duration = Duration::from_millis(20);

    #[tokio::test]
    async fn a_timeout_waits_until_the_last_pause_has_ended() {
        let clock = Clock::default();
        let first = clock.pause();
        let last = clock.pause();
        drop(first);
        assert_eq!(clock.timeout(LIMIT, sleep(LIMIT * 5)).await, Some(()));
        drop(last);
        assert_eq!(clock.timeout(LIMIT, pending::<()>()).await, None);
    }

    #[tokio::test]
    async fn many_short_pauses_do_not_put_a_timeout_off_for_ever() {
        let clock = Clock::default();
        let keep_pausing = async {
            for _ in 0..1000 {
                let pause = clock.pause();
                sleep(LIMIT / 10).await;
                drop(pause);
                sleep(LIMIT / 10).await;
            }
        };
        assert_eq!(clock.timeout(LIMIT, keep_pausing).await, None);
    }
}
