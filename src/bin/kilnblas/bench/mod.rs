//! `kilnblas bench`: kilnblas beside other libraries, in one run, with every answer checked.

pub mod case;
pub mod check;
pub mod contestant;
pub mod data;
pub mod named;
pub mod narrow;
pub mod number;
pub mod peers;
pub mod product;
pub mod race;
mod report;
pub mod routine;
pub mod routines;
pub mod solvers;
mod suite;
mod table;

pub use case::Options;

use std::io::Write;
use std::time::Duration;

use kilnblas::{Complex32, Complex64, Context, ContextBuilder, DeviceKind, ElementType, bf16, f16};

use crate::outcome::Outcome;
use crate::terminal;
use case::{Case, Op};
use contestant::Copies;
use data::Pool;
use number::Number;
use peers::{Library, Peer};
use race::Budget;
use report::Report;
use routine::Build;

pub fn run(options: &Options, builder: ContextBuilder, out: &mut dyn Write) -> Outcome {
    // The options state the precision, whatever the environment says.
    let context = builder.precision(options.context_precision()).build()?;
    let device = context.device().clone();
    let cases = options.cases(&device)?;
    let kinds = [false, true].map(|wanted| cases.iter().any(|it| it.is_solver() == wanted));
    let peers = peers::load(&options.libraries, &device, options.host, kinds);
    let libraries = peers.iter().map(|peer| peer.library).collect();
    let time = Duration::from_millis(if device.kind == DeviceKind::Gpu { 100 } else { 500 });
    let mut bench = Bench {
        context,
        peers: &peers,
        host: options.host,
        budget: Budget { time: options.time.unwrap_or(time), rounds: options.rounds },
        report: Report::start(out, options, &device, libraries, &cases)?,
        max_bytes: if options.host { u64::MAX } else { device.max_allocation },
        started: 0,
        total: cases.len(),
    };
    for cases in cases.chunk_by(|left, right| left.element == right.element) {
        match cases[0].element {
            ElementType::F16 => bench.measure::<f16>(cases, product::build),
            ElementType::Bf16 => bench.measure::<bf16>(cases, product::build),
            ElementType::F32 => bench.measure::<f32>(cases, routines::build),
            ElementType::F64 => bench.measure::<f64>(cases, routines::build),
            ElementType::C32 => bench.measure::<Complex32>(cases, routines::build),
            ElementType::C64 => bench.measure::<Complex64>(cases, routines::build),
            other => Err(format!("there is no benchmark for {other}").into()),
        }?;
    }
    bench.report.finish()
}

struct Bench<'a> {
    context: Context,
    peers: &'a [Peer],
    host: bool,
    budget: Budget,
    report: Report<'a>,
    max_bytes: u64,
    started: usize,
    total: usize,
}

impl Bench<'_> {
    /// Runs cases of one type. Those that fail are reported, and the rest still run.
    fn measure<T: Number>(&mut self, cases: &[Case], build: Build<T>) -> Outcome {
        let mut pool = Pool::new(self.max_bytes);
        let mut our_copies = Copies::new();
        let mut peer_copies: Vec<_> = self.peers.iter().map(|_| Copies::new()).collect();
        for case in cases {
            self.started += 1;
            let label = format!("[{}/{}] {}", self.started, self.total, report::label(case));
            let progress = terminal::spinner(label);
            if let Op::Narrow(narrow) = case.op {
                let raced = narrow::Product::new(narrow, case, self.max_bytes)
                    .map(|it| (it.work(), it.race(&self.context, self.peers, self.budget)));
                drop(progress);
                match raced {
                    Ok((work, results)) => self.report.add(case, work, &results)?,
                    Err(error) => self.report.fail(case, error.as_ref()),
                }
                continue;
            }
            let routine = match build(case, &mut pool) {
                Ok(Some(routine)) => routine,
                Ok(None) => continue,
                Err(error) => {
                    drop(progress);
                    self.report.fail(case, error.as_ref());
                    continue;
                }
            };
            let routine = routine.as_ref();
            let ours = contestant::kilnblas(&self.context, routine, &mut our_copies, self.host);
            let mut entries = vec![(Library::Kilnblas, ours)];
            for (peer, copies) in self.peers.iter().zip(&mut peer_copies) {
                if peer.library.is_cusolver() && !case.is_solver() {
                    continue;
                }
                let entry = contestant::peer(peer, routine, copies, self.host).transpose();
                entries.extend(entry.map(|entry| (peer.library, entry)));
            }
            let results = race::race(entries, routine, self.budget);
            drop(progress);
            self.report.add(case, routine.work(), &results)?;
        }
        Ok(())
    }
}
