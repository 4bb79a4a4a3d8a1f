//! Standard error: messages, and under them a progress bar if it is a terminal.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::io::Write;
use std::sync::{LazyLock, Once};
use std::time::Duration;

const STEPS: u64 = 100_000;

/// Work that is over sooner than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(500);

static BAR: LazyLock<ProgressBar> = LazyLock::new(ProgressBar::hidden);

pub(crate) fn report(kind: &str, message: impl std::fmt::Display) {
    // A file's name must not get to break the line or steer a terminal.
    let line = format!("{kind}: {message}").replace(char::is_control, "\u{FFFD}");
    // With standard error closed there is nobody left to tell.
    BAR.suspend(|| _ = writeln!(std::io::stderr(), "{line}"));
}

/// Says that at least this share of the work is done.
pub(crate) fn advance(share: f64) {
    static SHOWN: Once = Once::new();
    BAR.set_position(BAR.position().max((share * STEPS as f64) as u64));
    if BAR.elapsed() > PATIENCE {
        SHOWN.call_once(|| {
            let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%  {eta} left");
            BAR.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
            BAR.set_length(STEPS);
            BAR.set_draw_target(ProgressDrawTarget::stderr());
        });
    }
}

pub(crate) fn finish() {
    BAR.finish_and_clear();
}
