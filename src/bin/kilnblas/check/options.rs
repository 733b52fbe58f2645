//! The command line of `kilnblas check`.

use std::time::Duration;

use kilnblas::ElementType;

use crate::arguments;

#[derive(clap::Args)]
pub struct Options {
    /// Give each routine and family fewer inputs, which also compiles fewer programs
    #[arg(long)]
    pub quick: bool,

    /// Only these of f16, bf16, f32, f64, c32 and c64 [default: all that the device has]
    #[arg(long = "type", value_name = "TYPE", value_delimiter = ',')]
    pub types: Vec<ElementType>,

    /// Only these routines and families, such as trsm or tiled; speed stands for the measurements
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub only: Vec<String>,

    /// The time after which one call, with its compilation, counts as hung
    #[arg(long, value_parser = arguments::duration, default_value = "5m")]
    pub timeout: Duration,

    /// Print the report as one JSON object
    #[arg(long)]
    pub json: bool,

    /// Be the process that calls the driver
    #[arg(long, hide = true)]
    pub worker: bool,
}
