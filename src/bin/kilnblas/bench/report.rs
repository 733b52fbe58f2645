//! The table, its summary and the JSON lines.

use std::collections::HashSet;
use std::io::Write;

use kilnblas::{Device, Precision};
use serde_json::json;

use super::case::{Case, Options};
use super::data::Distribution;
use super::peers::Library;
use super::race::Measurement;
use super::routine::Work;
use crate::outcome::Outcome;
use crate::terminal::{self, note, word};

/// Prints each case as it ends, so that an interrupted run keeps what it measured.
pub struct Report<'a> {
    out: &'a mut dyn Write,
    options: &'a Options,
    device: &'a Device,
    peers: Vec<Library>,
    widths: [usize; 2],
    /// A peer's time over that of kilnblas.
    ratios: Vec<(Case, Library, f64)>,
    /// The rate of kilnblas in each case so far.
    rates: Vec<(Case, f64)>,
    /// What has been said of the peers, so that it is said once.
    remarks: HashSet<String>,
    failures: usize,
}

/// The routine and type, with whatever else is not the default.
fn group(case: &Case) -> String {
    let mut label = format!("{} {}", word(&case.op), case.type_name());
    if case.precision != Precision::Ieee {
        label += &format!(" {}", case.precision);
    }
    if case.data != Distribution::Normal {
        label += &format!(" {}", word(&case.data));
    }
    label
}

fn sizes(case: &Case) -> String {
    let letters = if case.shape.k.is_some() { 2 } else { 1 };
    format!("{} {:.letters$}", case.shape, case.transpose)
}

pub fn label(case: &Case) -> String {
    format!("{} {}", group(case), sizes(case))
}

/// Billions a second, with the unit.
fn rate(work: Work, seconds: f64) -> (f64, &'static str) {
    match work {
        Work::Flops(flops) => (flops / seconds / 1e9, "GFLOP/s"),
        Work::Bytes(bytes) => (bytes / seconds / 1e9, "GB/s"),
    }
}

fn cell(work: Work, measurement: &Measurement) -> String {
    let (rate, _) = rate(work, measurement.seconds);
    let decimals = if rate < 1000.0 { 1 + usize::from(rate < 10.0) } else { 0 };
    let error = match measurement.verdict.fault {
        Some(_) => "WRONG".to_owned(),
        None => format!("{:.1e}", measurement.verdict.error),
    };
    format!("{rate:>9.decimals$} {error:>7}")
}

impl<'a> Report<'a> {
    pub fn start(
        out: &'a mut dyn Write,
        options: &'a Options,
        device: &'a Device,
        peers: Vec<Library>,
        cases: &[Case],
    ) -> Outcome<Self> {
        let widths = [group, sizes]
            .map(|text| cases.iter().map(|case| text(case).len()).fold(5, usize::max));
        let mut report = Self {
            out,
            options,
            device,
            peers,
            widths,
            ratios: Vec::new(),
            rates: Vec::new(),
            remarks: HashSet::new(),
            failures: 0,
        };
        let place = if options.host { "from host arrays" } else { "data on the device" };
        report
            .line(&format!("{}, {place}; a ratio above 1 means kilnblas is faster", device.name))?;
        let mut header = report.opening("op", "shape", "time", "unit");
        header += &format!("{:>9} {:>7}", "kilnblas", "error");
        for peer in &report.peers {
            header += &format!(" |{:>9} {:>7} {:>6}", word(peer), "error", "ratio");
        }
        report.line(&header)?;
        Ok(report)
    }

    fn opening(&self, group: &str, sizes: &str, time: &str, unit: &str) -> String {
        let [first, second] = self.widths;
        format!("{group:first$}  {sizes:>second$} {time:>9} {unit:>7}")
    }

    fn line(&mut self, text: &str) -> Outcome {
        if self.options.json {
            note(text);
            return Ok(());
        }
        Ok(writeln!(self.out, "{text}")?)
    }

    /// Reports a case that could not be set up.
    pub fn fail(&mut self, case: &Case, error: &dyn std::error::Error) {
        note(format_args!("error: {}: {error}", label(case)));
        self.failures += 1;
    }

    pub fn add(
        &mut self,
        case: &Case,
        work: Work,
        results: &[(Library, Outcome<Measurement>)],
    ) -> Outcome {
        let measured = |wanted: Library| {
            results.iter().find(|(library, _)| *library == wanted)?.1.as_ref().ok()
        };
        let ours = measured(Library::Kilnblas);
        let time = ours.map_or("-".into(), |ours| terminal::seconds(ours.seconds));
        let mut row = self.opening(&group(case), &sizes(case), &time, rate(work, 1.0).1);
        let cell = |measured: Option<&Measurement>| {
            measured.map_or(format!("{:>9} {:>7}", "-", "-"), |measured| cell(work, measured))
        };
        row += &cell(ours);
        for &peer in &self.peers {
            let theirs = measured(peer);
            let ratio = ours.zip(theirs).map(|(ours, theirs)| theirs.seconds / ours.seconds);
            let shown = ratio.map_or("-".into(), |ratio| format!("{ratio:.2}"));
            row += &format!(" |{} {shown:>6}", cell(theirs));
            self.ratios.extend(ratio.map(|ratio| (*case, peer, ratio)));
        }
        self.rates.extend(ours.map(|ours| (*case, rate(work, ours.seconds).0)));
        if let Some(share) = self.share_of_gemm(case) {
            row += &format!(" | {share:.2} of gemm");
        }
        self.line(&row)?;
        self.remark_on_peers(case, results);

        for library in [Library::Kilnblas].into_iter().chain(self.peers.clone()) {
            if let Some(measurement) = measured(library) {
                self.record(case, work, library, measurement)?;
            }
        }
        for (library, result) in results {
            match result {
                Err(error) if *library == Library::Kilnblas => self.fail(case, error.as_ref()),
                Err(error) => note(format_args!("warning: {}: {error}", label(case))),
                Ok(_) => {}
            }
        }
        Ok(())
    }

    /// Says which peers lack a case's routine, and which have no batches of it.
    fn remark_on_peers(&mut self, case: &Case, results: &[(Library, Outcome<Measurement>)]) {
        let kind = match case.shape.count {
            _ if case.is_solver() && case.transpose.a => "row-major ",
            1 => "",
            _ => "batched ",
        };
        for &peer in &self.peers {
            let remedy = match results.iter().any(|(library, _)| *library == peer) {
                false => "is left out",
                true if case.is_looped_by(peer) => "runs a loop of calls",
                true => continue,
            };
            let (name, op) = (word(&peer), word(&case.op));
            let remark =
                format!("{name} has no {kind}{op} in {}, so it {remedy}", case.type_name());
            if self.remarks.insert(remark.clone()) {
                note(remark);
            }
        }
    }

    /// The rate of kilnblas over that of its own GEMM of the same sizes.
    fn share_of_gemm(&self, case: &Case) -> Option<f64> {
        let rate =
            |wanted| self.rates.iter().find(|(case, _)| *case == wanted).map(|found| found.1);
        Some(rate(*case)? / rate(case.baseline()?)?)
    }

    fn record(
        &mut self,
        case: &Case,
        work: Work,
        library: Library,
        result: &Measurement,
    ) -> Outcome {
        if let Some(fault) = &result.verdict.fault {
            note(format_args!("error: {}: {} is wrong: {fault}", label(case), word(&library)));
            self.failures += 1;
        }
        if !self.options.json {
            return Ok(());
        }
        let (rate, unit) = rate(work, result.seconds);
        let mut object = json!({
            "device": self.device.name,
            "op": word(&case.op),
            "type": case.type_name(),
            "batch": case.shape.count,
            "m": case.shape.m,
            "n": case.shape.n,
            "k": case.shape.k.unwrap_or(1),
            "transpose": case.transpose.to_string(),
            "precision": case.precision.to_string(),
            "data": word(&case.data),
            "host": self.options.host,
            "library": word(&library),
            "seconds": result.seconds,
            "rate": rate,
            "unit": unit,
            "error": result.verdict.error,
            "correct": result.verdict.fault.is_none(),
        });
        if let Some(share) = self.share_of_gemm(case).filter(|_| library == Library::Kilnblas) {
            object["share_of_gemm"] = share.into();
        }
        Ok(writeln!(self.out, "{object}")?)
    }

    /// Summarises each routine and type beside each peer, and fails if any case did.
    pub fn finish(mut self) -> Outcome {
        let mut rest = std::mem::take(&mut self.ratios);
        let mut lines = Vec::new();
        while let Some(&(first, peer, _)) = rest.first() {
            let alike: Vec<_>;
            // A loop of calls is a weaker rival, and would flatter the mean of the others.
            let looped = first.is_looped_by(peer);
            (alike, rest) = rest.into_iter().partition(|(case, library, _)| {
                *library == peer
                    && group(case) == group(&first)
                    && case.is_looped_by(peer) == looped
            });
            let count = alike.len();
            let mean =
                (alike.iter().map(|(.., ratio)| ratio.ln()).sum::<f64>() / count as f64).exp();
            let worst = alike.iter().min_by(|left, right| left.2.total_cmp(&right.2));
            if let Some((case, _, ratio)) = worst.filter(|_| count > 1) {
                lines.push(format!(
                    "{} beside {}{}: geometric mean {mean:.2} over {count} cases, worst {ratio:.2} at {}",
                    group(&first),
                    word(&peer),
                    if looped { " in a loop" } else { "" },
                    sizes(case)
                ));
            }
        }
        if !lines.is_empty() {
            self.line(&format!("\n{}\n{}", self.device.name, lines.join("\n")))?;
        }
        match self.failures {
            0 => Ok(()),
            count => {
                Err(format!("{count} of the measurements failed or gave a wrong answer").into())
            }
        }
    }
}
