//! Starting workers, and noticing when one crashes or hangs.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, thread};

use indicatif::ProgressBar;

use super::messages::{Agenda, Finding, Message, Status};
use crate::outcome::Outcome;
use crate::terminal::note;

/// Waiting is counted in these, and not by the clock, so that Ctrl-Z does not look like a hang.
const TICK: Duration = Duration::from_millis(50);
/// Opening a device, or preparing a step, is given this long, however short the timeout for calls.
const LEAST_TIME_TO_START: Duration = Duration::from_secs(60);
const LINES_KEPT: usize = 10;

pub struct Supervisor {
    agenda: Agenda,
    worker: Option<Worker>,
    timeout: Duration,
    bar: ProgressBar,
}

impl Supervisor {
    pub fn start(timeout: Duration, bar: ProgressBar) -> Outcome<Self> {
        let (worker, agenda) = Worker::start(timeout, &bar)?;
        Ok(Self { agenda, worker: Some(worker), timeout, bar })
    }

    pub fn agenda(&self) -> &Agenda {
        &self.agenda
    }

    /// Runs one step of the agenda. An error means that no worker could be started for it.
    pub fn run(&mut self, index: usize) -> Outcome<Finding> {
        let mut worker = match self.worker.take() {
            Some(worker) => worker,
            None => self.restart()?,
        };
        let finding = worker.run(index, self.timeout, &self.bar);
        self.worker = (finding.status != Status::Failed).then_some(worker);
        Ok(finding)
    }

    fn restart(&self) -> Outcome<Worker> {
        let (worker, agenda) = Worker::start(self.timeout, &self.bar)?;
        match (&agenda.device["name"], &agenda.subjects)
            == (&self.agenda.device["name"], &self.agenda.subjects)
        {
            true => Ok(worker),
            false => Err("the device or its tuning results changed during the check".into()),
        }
    }
}

struct Worker {
    process: Child,
    /// Its stdout and stderr.
    lines: Receiver<String>,
    /// The last of them that were no messages, from the present step.
    printed: Vec<String>,
}

/// Why no message came.
enum Silence {
    Ended(ExitStatus),
    Hung(Duration),
}

impl Worker {
    fn start(timeout: Duration, bar: &ProgressBar) -> Outcome<(Self, Agenda)> {
        let (reader, writer) = io::pipe()?;
        let process = Command::new(env::current_exe()?)
            .args(env::args_os().skip(1).filter(|argument| argument != "--"))
            .arg("--worker")
            .stdin(Stdio::piped())
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .spawn()
            .map_err(|error| format!("cannot start a process for the check: {error}"))?;
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            let mut lines = BufReader::new(reader).split(b'\n').map_while(Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).trim_end().into()))
        });
        let mut worker = Self { process, lines, printed: Vec::new() };
        match worker.receive(timeout.max(LEAST_TIME_TO_START), bar) {
            Ok(Message::Ready(agenda)) => Ok((worker, agenda)),
            Ok(Message::Unable(reason)) => Err(reason.into()),
            Ok(_) => Err("the process for the check did not name its device".into()),
            Err(silence) => Err(format!("opening the device: {}", worker.explain(&silence)).into()),
        }
    }

    fn run(&mut self, index: usize, timeout: Duration, bar: &ProgressBar) -> Finding {
        self.printed.clear();
        // If the worker is gone, waiting for its answer finds out how it ended.
        let _ = self.process.stdin.as_mut().map(|stdin| writeln!(stdin, "{index}"));
        let mut call = None;
        loop {
            let timeout = if call.is_some() { timeout } else { timeout.max(LEAST_TIME_TO_START) };
            match self.receive(timeout, bar) {
                Ok(Message::Finished(finding)) => return finding,
                Ok(Message::Calling(next)) => call = Some(next),
                Ok(Message::Ready(_) | Message::Unable(_)) => {}
                Err(silence) => {
                    let reason = self.explain(&silence);
                    return Finding::failure(call, reason, !silence.came_from_outside());
                }
            }
        }
    }

    fn receive(&mut self, timeout: Duration, bar: &ProgressBar) -> Result<Message, Silence> {
        let mut waited = Duration::ZERO;
        while waited < timeout {
            // Asked first, so that all that it printed before its end is read below.
            let end = self.process.try_wait().ok().flatten();
            let tick_ends = Instant::now() + TICK;
            loop {
                let left = tick_ends.saturating_duration_since(Instant::now());
                match self.lines.recv_timeout(left) {
                    Ok(line) => match Message::parse(&line) {
                        Some(message) => return Ok(message),
                        None => self.show(line, bar),
                    },
                    Err(RecvTimeoutError::Timeout) => break,
                    Err(RecvTimeoutError::Disconnected) => break thread::sleep(left),
                }
                // A driver that prints without end has hung as well.
                if left.is_zero() && end.is_none() {
                    break;
                }
            }
            if let Some(status) = end {
                return Err(Silence::Ended(status));
            }
            waited += TICK;
            bar.tick();
        }
        Err(Silence::Hung(timeout))
    }

    fn show(&mut self, line: String, bar: &ProgressBar) {
        if !line.is_empty() {
            bar.suspend(|| note(&line));
            self.printed.push(line);
            self.printed.drain(..self.printed.len().saturating_sub(LINES_KEPT));
        }
    }

    fn explain(&self, silence: &Silence) -> String {
        let what = match silence {
            Silence::Ended(status) if silence.came_from_outside() => {
                format!("the process was ended from outside ({status})")
            }
            Silence::Ended(status) => format!("the process crashed ({status})"),
            Silence::Hung(timeout) => {
                format!(
                    "it hung: no answer in {timeout:?} (a slow device needs a longer --timeout)"
                )
            }
        };
        [&[what], &self.printed[..]].concat().join("\n")
    }
}

impl Silence {
    /// Whether a person, or the system for want of memory, ended the worker.
    fn came_from_outside(&self) -> bool {
        #[cfg(unix)]
        if let Self::Ended(status) = self {
            use libc::{SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM};
            let signal = std::os::unix::process::ExitStatusExt::signal(status);
            return matches!(signal, Some(SIGHUP | SIGINT | SIGKILL | SIGQUIT | SIGTERM));
        }
        false
    }
}

impl Drop for Worker {
    /// Its programs are stored by now. One that is stuck inside the driver may never end, so the
    /// wait for it is bounded.
    fn drop(&mut self) {
        let _ = self.process.kill();
        for _ in 0..100 {
            if !matches!(self.process.try_wait(), Ok(None)) {
                break;
            }
            thread::sleep(TICK);
        }
    }
}
