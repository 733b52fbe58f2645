//! Tuning a list of workloads within a time budget.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::search::search;
use crate::capabilities::Device;
use crate::context::Context;
use crate::element::ElementType;
use crate::error::{Error, Result};
use crate::kernels::gemm::{Arithmetic, Choice};
use crate::tuning::{Record, ShapeClass, TuningFile};
use crate::workload::Workload;

/// What [`Context::tune`] measures, and for how long.
#[derive(Clone, Debug)]
#[must_use]
pub struct TuneOptions {
    budget: Duration,
    elements: Vec<ElementType>,
    workloads: Vec<Workload>,
}

impl Default for TuneOptions {
    /// A minute, on a range of common shapes in `f32`.
    fn default() -> Self {
        Self { budget: Duration::from_secs(60), elements: Vec::new(), workloads: Vec::new() }
    }
}

impl TuneOptions {
    /// The time for everything. A compilation or measurement under way is allowed to finish.
    pub fn budget(self, budget: Duration) -> Self {
        Self { budget, ..self }
    }

    /// Adds the common shapes in one type, in place of the default list.
    pub fn element(mut self, element: ElementType) -> Self {
        self.elements.push(element);
        self
    }

    /// Adds one workload, in place of the default list.
    pub fn workload(mut self, workload: Workload) -> Self {
        self.workloads.push(workload);
        self
    }

    fn all_workloads(&self, device: &Device) -> Vec<Workload> {
        let large = if device.is_cpu() { 1 } else { 2 };
        let squares = [512 * large, 1024 * large, 2048 * large, 256 * large, 128 * large]
            .map(|side| [side; 3]);
        let others = [
            [512, 3072, 768],
            [197, 768, 3072],
            [8, 3200, 3200],
            [4096, 16, 4096],
            [64, 64, 262_144],
        ];
        let unasked = self.elements.is_empty() && self.workloads.is_empty();
        let elements = if unasked { &[ElementType::F32][..] } else { &self.elements };
        let in_each_type = |[m, n, k]: [usize; 3]| {
            elements.iter().map(move |&element| Workload::gemm(element, m, n, k))
        };
        self.workloads
            .iter()
            .copied()
            .chain(squares.into_iter().chain(others).flat_map(in_each_type))
            .collect()
    }
}

/// Where a run of [`Context::tune`] stands.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TuneProgress {
    /// What is being measured.
    pub workload: Workload,
    /// The workloads before it.
    pub done: usize,
    /// All the workloads.
    pub total: usize,
    /// The candidates tried on this one so far.
    pub candidates: usize,
}

/// What [`Context::tune`] found for one workload.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TuneResult {
    /// What was measured.
    pub workload: Workload,
    /// The candidates tried, the default among them.
    pub candidates: usize,
    /// The time of one call without tuning.
    pub default_time: Duration,
    /// The time of one call from now on, if something clearly beat the default.
    pub tuned_time: Option<Duration>,
    /// The kernel that serves the workload from now on, as the tuning file writes it.
    pub kernel: String,
}

/// Tuning.
impl Context {
    /// The file that tuning results are read from and written to, if there is a place for one.
    pub fn tuning_file(&self) -> Option<PathBuf> {
        TuningFile::locate(self.settings()).map(|file| file.path)
    }

    /// Looks for kernels that beat the defaults, for this context and all later ones.
    ///
    /// Every candidate's answer is checked before it is timed. A winner serves products of the
    /// same type and layout whose sizes are within about a fifth of the workload's. The tuning
    /// file is replaced atomically after each workload, so the process may be ended at any time.
    /// Workloads that the budget does not reach have no result. Keep the device otherwise idle.
    ///
    /// ```no_run
    /// use kilnblas::{Context, ElementType, TuneOptions, Workload};
    ///
    /// let options = TuneOptions::default().workload(Workload::gemm(ElementType::F32, 197, 768, 3072));
    /// for result in Context::new()?.tune(&options, |_| {})? {
    ///     println!("{}: {:?} -> {:?}", result.workload, result.default_time, result.tuned_time);
    /// }
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    pub fn tune(
        &self,
        options: &TuneOptions,
        mut progress: impl FnMut(&TuneProgress),
    ) -> Result<Vec<TuneResult>> {
        let start = Instant::now();
        let file = TuningFile::locate(self.settings()).ok_or_else(|| {
            Error::unsupported(
                "there is no home directory for the results; set KILNBLAS_TUNING_FILE",
            )
        })?;
        let workloads = options.all_workloads(self.device());
        let problems =
            workloads.iter().map(|workload| workload.problem(self)).collect::<Result<Vec<_>>>()?;
        if let Some(empty) = workloads.iter().find(|workload| workload.sizes.contains(&0)) {
            return Err(Error::invalid(
                "workload",
                format!("{empty} is empty, so there is nothing to time"),
            ));
        }
        file.check_writable(self.device())?;

        let (mut results, total) = (Vec::new(), workloads.len());
        for (done, (&workload, problem)) in workloads.iter().zip(&problems).enumerate() {
            let Some(left) = options.budget.checked_sub(start.elapsed()) else { break };
            let share = (left / (total - done) as u32).min(Duration::from_secs(1 << 30));
            let mut tried =
                |candidates| progress(&TuneProgress { workload, done, total, candidates });
            tried(0);
            let deadline = Instant::now() + share;
            let outcome = search(self, problem, deadline, &mut tried)?;

            let class = ShapeClass::of(&problem.normalised()?);
            let winner = outcome.winning_time.map(|_| outcome.choice);
            file.update(
                self.device(),
                class,
                winner.map(|choice| self.record(&workload, class.arithmetic, choice)),
            )?;
            self.selector().set_tuned(class, winner);
            results.push(TuneResult {
                workload,
                candidates: outcome.candidates,
                default_time: outcome.default_time,
                tuned_time: outcome.winning_time,
                kernel: outcome.choice.family.to_string(),
            });
        }
        Ok(results)
    }

    fn record(&self, workload: &Workload, arithmetic: Arithmetic, choice: Choice) -> Record {
        let ([batch, m, n, k], [transpose_a, transpose_b]) = (workload.sizes, workload.transposed);
        let Choice { family, splits, repack } = choice;
        let kernel = toml::Spanned::new(0..0, family);
        let device = self.device().name.clone();
        Record {
            device,
            arithmetic,
            batch,
            m,
            n,
            k,
            transpose_a,
            transpose_b,
            kernel,
            splits,
            repack,
        }
    }
}
