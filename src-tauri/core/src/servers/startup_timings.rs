//! Times the steps of a server's start.

use std::time::Instant;

use serde::Serialize;
use ts_rs::TS;

use super::types::Step;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TimedStep {
    pub step: Step,
    pub duration_ms: f64,
    /// What it found, such as the program's path or "13 tools, 7 resources, 2 templates, 4 prompts". May be empty.
    pub detail: String,
}

/// The steps of a server's latest start.
#[derive(Default)]
pub(crate) struct StartupTimings {
    pub(crate) steps: Vec<TimedStep>,
    running: Option<(usize, Instant)>,
}

impl StartupTimings {
    /// Starts timing a step. The times of a step that is taken twice add up.
    pub fn begin(&mut self, step: Step) {
        self.end();
        let at = self.steps.iter().position(|taken| taken.step == step).unwrap_or_else(|| {
            self.steps.push(TimedStep { step, duration_ms: 0.0, detail: String::new() });
            self.steps.len() - 1
        });
        self.running = Some((at, Instant::now()));
    }

    pub fn end(&mut self) {
        if let Some((at, since)) = self.running.take() {
            self.steps[at].duration_ms += since.elapsed().as_secs_f64() * 1000.0;
        }
    }

    pub fn describe(&mut self, step: Step, detail: String) {
        if let Some(taken) = self.steps.iter_mut().find(|taken| taken.step == step) {
            taken.detail = detail;
        }
    }
}
