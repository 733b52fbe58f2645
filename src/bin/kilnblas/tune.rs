//! `kilnblas tune`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use fs2::FileExt;
use kilnblas::{ContextBuilder, ElementType, Precision, TuneOptions, TuneResult};

use crate::arguments::{self, Shape, Transpose};
use crate::outcome::Outcome;
use crate::{interruption, terminal};

#[derive(clap::Args)]
pub struct Options {
    /// The time for everything, such as 90s or 5m
    #[arg(long, default_value = "60s", value_parser = arguments::duration)]
    budget: Duration,

    /// f16, bf16, f32, f64, c32 or c64
    #[arg(long = "type", value_name = "TYPE", value_delimiter = ',', default_value = "f32")]
    elements: Vec<ElementType>,

    /// MxNxK, MxN for a GEMV, N for a square, or COUNT@MxNxK for a batch [default: common shapes]
    #[arg(long = "shape", value_name = "SHAPE", value_delimiter = ',')]
    shapes: Vec<Shape>,

    /// Which of the row-major A and B are transposed in those shapes: nn, nt, tn or tt
    #[arg(
        long = "transpose",
        value_name = "AB",
        value_delimiter = ',',
        default_value = "nn",
        requires = "shapes"
    )]
    transposes: Vec<Transpose>,

    /// How products of f32 are computed: ieee, tf32 or split [default: KILNBLAS_PRECISION, else ieee]
    #[arg(long, value_name = "MODE")]
    precision: Option<Precision>,
}

impl Options {
    fn for_library(&self) -> TuneOptions {
        let mut options = TuneOptions::default().budget(self.budget);
        for &element in &self.elements {
            if self.shapes.is_empty() {
                options = options.element(element);
            }
            for shape in &self.shapes {
                for &transpose in &self.transposes {
                    options = options.workload(shape.workload(element, transpose, self.precision));
                }
            }
        }
        options
    }
}

pub fn run(options: &Options, builder: ContextBuilder, out: &mut dyn Write) -> Outcome {
    let context = options.precision.into_iter().fold(builder, ContextBuilder::precision).build()?;
    if let Some(file) = context.tuning_file() {
        interruption::tidy_first(move || exclude_writers(&file))?;
    }
    terminal::note(format_args!(
        "Tuning {} for about {}. Results are saved as they come, so it is safe to interrupt.",
        context.device().name,
        terminal::seconds(options.budget.as_secs_f64())
    ));
    let (spinner, mut total) = (terminal::spinner(String::new()), 0);
    let results = context.tune(&options.for_library(), |progress| {
        total = progress.total;
        let stage = format!("[{}/{total}] {}", progress.done + 1, progress.workload);
        if spinner.is_hidden() && progress.candidates == 0 {
            terminal::note(&stage);
        }
        spinner.set_message(format!("{stage}: {} candidates tried", progress.candidates));
    })?;
    drop(spinner);
    if results.is_empty() {
        return Err(
            "the budget ran out before anything was measured; give a larger --budget".into()
        );
    }

    writeln!(out, "{}", context.device().name)?;
    write_table(&results, out)?;
    if results.len() < total {
        let left = total - results.len();
        writeln!(
            out,
            "The budget did not reach {left} of the {total} products; give a larger --budget."
        )?;
    }
    match context.tuning_file() {
        Some(file) if results.iter().any(|result| result.tuned_time.is_some()) => {
            writeln!(out, "The results are in {}", file.display())?;
        }
        _ => writeln!(out, "Nothing clearly beat the defaults, so they stay.")?,
    }
    Ok(())
}

/// Takes the lock that `cache-format.md` gives a tuning file. Only its holder has a temporary file.
fn exclude_writers(file: &Path) -> io::Result<File> {
    let target = fs::canonicalize(file).unwrap_or_else(|_| file.to_owned());
    let lock = File::options().write(true).open(target.with_extension("lock"))?;
    FileExt::lock_exclusive(&lock)?;
    Ok(lock)
}

fn write_table(results: &[TuneResult], out: &mut dyn Write) -> Outcome {
    let width = results.iter().map(|result| result.workload.to_string().len()).max().unwrap_or(0);
    writeln!(out, "{:width$}  tried   default     tuned  gain  kernel", "product")?;
    for TuneResult { workload, candidates, default_time, tuned_time, kernel, .. } in results {
        let show = |time: &Duration| terminal::seconds(time.as_secs_f64());
        let (tuned, gain) = match tuned_time {
            Some(time) => (show(time), format!("{:.2}", default_time.div_duration_f64(*time))),
            None => ("-".into(), "-".into()),
        };
        let default = show(default_time);
        writeln!(
            out,
            "{workload:width$}  {candidates:>5} {default:>9} {tuned:>9} {gain:>5}  {kernel}"
        )?;
    }
    Ok(())
}
