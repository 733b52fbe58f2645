//! `kilnblas check`: every routine, type and kernel family against arithmetic on the host.
//!
//! This process never calls the driver. A worker process runs the steps, and is replaced after each
//! failure, since a kernel can crash or hang it, or leave its context unusable.

mod ban;
mod messages;
mod options;
mod report;
mod steps;
mod supervisor;
mod worker;

pub use options::Options;

use std::io::Write;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use kilnblas::ContextBuilder;

use crate::outcome::Outcome;
use crate::terminal::note;
use messages::Status;
use report::{Entry, Report};
use supervisor::Supervisor;

pub fn run(options: &Options, builder: ContextBuilder, out: &mut dyn Write) -> Outcome {
    if options.worker {
        return worker::serve(options, builder);
    }
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}")?;
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let mut supervisor = Supervisor::start(options.timeout, bar.clone())?;
    let mut report = Report::new(supervisor.agenda().clone(), options.quick);
    bar.set_length(report.agenda.subjects.len() as u64);
    for (index, subject) in report.agenda.subjects.iter().enumerate() {
        bar.set_message(subject.to_string());
        let finding = match supervisor.run(index) {
            Ok(finding) => finding,
            Err(error) => {
                report.stopped_by = Some(error.to_string());
                break;
            }
        };
        let mut entry = Entry { subject: subject.clone(), finding, ban_error: None };
        if entry.finding.status == Status::Failed {
            // Shown at once, in case a later kernel takes the machine down.
            bar.suspend(|| note(format_args!("failed: {entry}")));
        }
        if let Some(culprit) = &entry.finding.culprit {
            entry.ban_error = ban::write(culprit, &entry).err().map(|error| error.to_string());
        }
        report.entries.push(entry);
        bar.inc(1);
    }
    drop((supervisor, bar));
    let written = if options.json { report.write_json(out) } else { report.write_text(out) };
    // A reader that left early must not turn a failure into a success.
    match report.is_right() {
        true => written,
        false => Err(format!("the check failed: {}", report.summary()).into()),
    }
}
