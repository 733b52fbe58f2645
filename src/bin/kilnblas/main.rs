//! The `kilnblas` command.

mod arguments;
mod bench;
mod cache;
mod cache_verify;
mod cache_warm;
mod check;
mod devices;
mod explain;
mod gemm;
mod interruption;
mod memory;
mod npy;
mod outcome;
mod solve;
mod terminal;
mod tune;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use kilnblas::Context;

use outcome::Outcome;

/// A BLAS and linear solvers for any OpenCL device.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// An index from `kilnblas devices`, gpu, cpu, or part of a name [default: KILNBLAS_DEVICE,
    /// else the best GPU, else a CPU]
    #[arg(long, global = true, help_heading = "Global options")]
    device: Option<String>,

    /// Also show the library's informational messages; twice for debugging messages
    #[arg(short, long, global = true, action = clap::ArgAction::Count, help_heading = "Global options")]
    verbose: u8,

    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// List the OpenCL devices, what each supports, and which is the default
    Devices(devices::Options),
    /// Check every routine, type and kernel family on a device, and ban the families that fail
    Check(check::Options),
    /// Multiply two NumPy .npy files
    Gemm(gemm::Options),
    /// Solve A X = B for two NumPy .npy files
    Solve(solve::Options),
    /// Time kilnblas beside OpenBLAS, CLBlast, cuBLAS and cuSOLVER, and check every answer
    Bench(bench::Options),
    /// Look for kernels that beat the defaults on this device, and keep them for later processes
    Tune(tune::Options),
    /// Show the kernels that a routine would run
    Explain(explain::Options),
    /// Inspect, trim or fill the disk cache of compiled programs
    Cache(cache::Options),
}

fn run(arguments: Arguments, out: &mut dyn Write) -> Outcome {
    let builder = match arguments.device {
        Some(device) => Context::builder().device(device),
        None => Context::builder(),
    };
    match arguments.command {
        Command::Devices(options) => devices::run(&options, builder, out),
        Command::Check(options) => check::run(&options, builder, out),
        Command::Gemm(options) => gemm::run(&options, builder),
        Command::Solve(options) => solve::run(&options, builder, out),
        Command::Bench(options) => bench::run(&options, builder, out),
        Command::Tune(options) => tune::run(&options, builder, out),
        Command::Explain(options) => explain::run(&options, builder, out),
        Command::Cache(options) => cache::run(&options, builder, out),
    }?;
    Ok(out.flush()?)
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    terminal::start_logging(arguments.verbose);
    let Err(error) = run(arguments, &mut io::stdout()) else {
        return ExitCode::SUCCESS;
    };
    // A reader such as `head` has seen all that it wants.
    if error.downcast_ref().is_some_and(|io: &io::Error| io.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    terminal::note(format_args!("error: {error}"));
    ExitCode::FAILURE
}
