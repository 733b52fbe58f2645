//! The report, for people and as JSON.

use std::collections::BTreeMap;
use std::env;
use std::fmt::{self, Display};
use std::io::Write;

use serde_json::json;

use super::messages::{Agenda, Finding, Rate, Status, Subject};
use crate::outcome::Outcome;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// One step that has run.
pub struct Entry {
    pub subject: Subject,
    pub finding: Finding,
    /// Why a family that failed could not be banned.
    pub ban_error: Option<String>,
}

impl Entry {
    /// The family that it checked or found at fault, if there is one.
    fn family(&self) -> &Subject {
        self.finding.culprit.as_ref().unwrap_or(&self.subject)
    }

    /// The file that bans its family, from this check or an earlier one.
    fn ban(&self) -> Option<String> {
        let file = self.family().ban_file().filter(|file| file.exists());
        file.map(|file| file.display().to_string())
    }

    fn as_json(&self) -> serde_json::Value {
        json!({
            "name": self.subject.name,
            "type": self.subject.arithmetic,
            "kernel": self.family().kernel,
            "status": self.finding.status,
            "input": self.finding.input,
            "reason": self.finding.reason,
            "ban_file": self.ban(),
            "ban_error": self.ban_error,
        })
    }
}

impl Display for Entry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.subject)?;
        let Finding { input, reason, .. } = &self.finding;
        for (label, text) in [("input", input), ("reason", reason), ("no ban", &self.ban_error)] {
            if let Some(text) = text {
                let text = text.trim_end().replace('\n', "\n             ");
                write!(formatter, "\n   {label:<10}{text}")?;
            }
        }
        Ok(())
    }
}

pub struct Report {
    pub agenda: Agenda,
    quick: bool,
    pub entries: Vec<Entry>,
    /// Why the other steps were not run.
    pub stopped_by: Option<String>,
}

fn system() -> String {
    format!("{} {}", env::consts::OS, env::consts::ARCH)
}

/// The library's variables that are set, since they change what runs.
fn settings() -> BTreeMap<String, String> {
    let all =
        env::vars_os().map(|pair| <[_; 2]>::from(pair).map(|it| it.to_string_lossy().into_owned()));
    all.filter(|[name, _]| name.starts_with("KILNBLAS_")).map(Into::into).collect()
}

impl Report {
    pub fn new(agenda: Agenda, quick: bool) -> Self {
        Self { agenda, quick, entries: Vec::new(), stopped_by: None }
    }

    fn with(&self, status: Status) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| entry.finding.status == status)
    }

    fn not_run(&self) -> usize {
        self.agenda.subjects.len() - self.entries.len()
    }

    fn rates(&self) -> impl Iterator<Item = (&str, &Rate)> {
        let entries = self.entries.iter();
        entries.filter_map(|it| Some((it.subject.arithmetic.as_str(), it.finding.rate.as_ref()?)))
    }

    /// A check in which the device refused everything has shown nothing.
    pub fn is_right(&self) -> bool {
        self.with(Status::Failed).count() + self.not_run() == 0
            && self.with(Status::Passed).count() > 0
    }

    pub fn summary(&self) -> String {
        let [passed, refused, failed] =
            [Status::Passed, Status::Refused, Status::Failed].map(|it| self.with(it).count());
        let others = [(refused, "refused"), (self.not_run(), "not run")];
        let others = others.iter().filter(|(count, _)| *count > 0);
        let others: String = others.map(|(count, word)| format!(", {count} {word}")).collect();
        format!("{passed} passed, {failed} failed{others}")
    }

    pub fn write_text(&self, out: &mut dyn Write) -> Outcome {
        let mode = if self.quick { "quick" } else { "full" };
        writeln!(out, "kilnblas {VERSION} on {}, {mode} check", system())?;
        for (name, value) in settings() {
            writeln!(out, "{name}={value}")?;
        }
        write!(out, "\nDevice {}", self.agenda.device_text)?;
        for (arithmetic, Rate { op, shape, rate, unit }) in self.rates() {
            writeln!(out, "   {op:<10}{rate:.1} {unit} in {arithmetic}, at {shape}")?;
        }
        for (label, status) in
            [("Refused by the device", Status::Refused), ("FAILED", Status::Failed)]
        {
            self.with(status).try_for_each(|entry| writeln!(out, "\n{label}: {entry}"))?;
        }
        let bans: BTreeMap<_, _> =
            self.entries.iter().filter_map(|it| Some((it.ban()?, it))).collect();
        if !bans.is_empty() {
            writeln!(out, "\nBanned on this device and driver. To undo a ban, delete its file.")?;
        }
        for (file, entry) in bans {
            let remark =
                if entry.finding.status == Status::Passed { " (passed this time)" } else { "" };
            writeln!(out, "   {}{remark}\n      {file}", entry.family())?;
        }
        if let Some(reason) = &self.stopped_by {
            writeln!(out, "\nStopped early: {reason}")?;
        }
        Ok(writeln!(out, "\n{}", self.summary())?)
    }

    pub fn write_json(&self, out: &mut dyn Write) -> Outcome {
        let speed = |(arithmetic, Rate { op, shape, rate, unit }): (&str, &Rate)| json!({ "op": op, "type": arithmetic, "shape": shape, "rate": rate, "unit": unit });
        let report = json!({
            "version": VERSION,
            "system": system(),
            "settings": settings(),
            "quick": self.quick,
            "device": self.agenda.device,
            "correct": self.is_right(),
            "checks": self.entries.iter().map(Entry::as_json).collect::<Vec<_>>(),
            "speeds": self.rates().map(speed).collect::<Vec<_>>(),
            "not_run": self.not_run(),
            "stopped_by": self.stopped_by,
        });
        Ok(writeln!(out, "{report}")?)
    }
}
