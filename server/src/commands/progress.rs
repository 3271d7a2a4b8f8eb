//! Shows long work as a bar on a terminal, and nowhere else.

use std::sync::Arc;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use testledger_store::{Options, Progress};

pub fn bar(task: &str, total: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {bar:30} {pos}/{len}").expect("a valid template");
    ProgressBar::new(total as u64).with_style(style).with_message(task.to_owned()).with_finish(ProgressFinish::AndClear)
}

/// The store's options, with a bar for whatever takes it long.
pub fn shown(options: Options) -> Options {
    let bar = bar("", 0);
    let show = move |Progress { task, done, total }: Progress| {
        if bar.is_finished() {
            bar.reset();
        }
        bar.set_message(task.to_owned());
        bar.set_length(total as u64);
        bar.set_position(done as u64);
        if done == total {
            bar.finish_and_clear();
        }
    };
    Options { progress: Arc::new(show), ..options }
}
