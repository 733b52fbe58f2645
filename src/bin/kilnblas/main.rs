//! The `kilnblas` command.

fn main() {}
