//! Where the `kilnblas` command is.

use std::path::PathBuf;

/// It is looked for beside the test first, so that the two can be copied to another machine.
pub fn kilnblas() -> PathBuf {
    let name = format!("kilnblas{}", std::env::consts::EXE_SUFFIX);
    let beside = std::env::current_exe().unwrap().with_file_name(name);
    if beside.is_file() { beside } else { env!("CARGO_BIN_EXE_kilnblas").into() }
}
