//! `kilnblas explain`.

use std::io::Write;

use indicatif::BinaryBytes;
use kilnblas::{ContextBuilder, ElementType, ExplainedLaunch, Precision};

use crate::arguments::{Shape, Transpose};
use crate::outcome::Outcome;

#[derive(clap::Args)]
pub struct Options {
    /// MxNxK, MxN for a GEMV, N for a square, or COUNT@MxNxK for a batch
    shape: Shape,

    /// A routine other than the product, such as trsm, lu or gemm-i8; it reads the sizes as bench does
    #[arg(long, value_name = "NAME")]
    op: Option<String>,

    /// f16, bf16, f32, f64, c32 or c64
    #[arg(long = "type", value_name = "TYPE", default_value = "f32")]
    element: ElementType,

    /// Which of the row-major A and B are transposed: nn, nt, tn or tt
    #[arg(long, value_name = "AB", default_value = "nn")]
    transpose: Transpose,

    /// How products are computed: ieee, tf32, split or emulated [default: KILNBLAS_PRECISION, else ieee]
    #[arg(long, value_name = "MODE")]
    precision: Option<Precision>,

    /// Also print each kernel's OpenCL C
    #[arg(long)]
    source: bool,
}

/// Launches that differ only in where they work are shown once.
fn alike(left: &ExplainedLaunch, right: &ExplainedLaunch) -> bool {
    left.work_groups == right.work_groups && left.source == right.source
}

pub fn run(options: &Options, builder: ContextBuilder, out: &mut dyn Write) -> Outcome {
    let context = builder.build()?;
    let Options { shape, element, transpose, precision, .. } = *options;
    let workload = match &options.op {
        Some(name) => shape.routine(name, element, transpose, precision)?,
        None => shape.workload(element, transpose, precision),
    };
    let plan = context.explain(&workload)?;
    let is_product = workload == shape.workload(element, transpose, precision);
    writeln!(out, "{}   {workload}", if is_product { "product" } else { "routine" })?;
    writeln!(out, "device    {}", context.device().name)?;
    if let Some(product) = plan.product {
        if !is_product {
            writeln!(out, "product   {product}, the largest in the plan")?;
        }
        writeln!(out, "kernel    {}", plan.kernel)?;
        writeln!(
            out,
            "chosen    {}",
            if plan.tuned { "by a tuning result" } else { "by default" }
        )?;
    }
    if plan.splits > 1 {
        writeln!(out, "k         split into up to {} runs", plan.splits)?;
    }
    writeln!(out, "scratch   {}", BinaryBytes(plan.scratch_bytes as u64))?;
    for repeats in plan.launches.chunk_by(alike) {
        let ExplainedLaunch { name, work_groups, work_group_size, .. } = &repeats[0];
        let times =
            if repeats.len() > 1 { format!(", {} times", repeats.len()) } else { String::new() };
        writeln!(out, "launch    {name}: {work_groups} work-groups of {work_group_size}{times}")?;
    }
    if options.source {
        let mut shown = Vec::new();
        for ExplainedLaunch { name, source, options, .. } in &plan.launches {
            if !shown.contains(&source) {
                shown.push(source);
                writeln!(out, "\n// {name}, built with the options {options:?}\n{source}")?;
            }
        }
    }
    Ok(())
}
