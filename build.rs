//! Embeds the OpenCL C in `cl/` and the tables in `tuning/` as string constants.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("pieces.rs"), constants(Path::new("cl"), "cl")?)?;
    fs::write(out.join("tables.rs"), constants(Path::new("tuning"), "toml")?)
}

/// One constant for each file: `cl/gemm/tiled.cl` becomes `GEMM_TILED`.
fn constants(root: &Path, extension: &str) -> io::Result<String> {
    println!("cargo::rerun-if-changed={}", root.display());
    let mut code = String::new();
    for path in files(root, extension)? {
        let stem = path.strip_prefix(root).unwrap_or(&path).with_extension("");
        let name = stem.to_string_lossy().replace(['/', '\\', '-'], "_");
        // Source is part of the cache key, which must not depend on how git wrote line ends.
        let text = fs::read_to_string(&path)?.replace("\r\n", "\n");
        let _ = writeln!(code, "pub const {}: &str = {text:?};", name.to_uppercase());
    }
    Ok(code)
}

fn files(directory: &Path, extension: &str) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(directory)? {
        let path = entry?.path();
        if path.is_dir() {
            found.extend(files(&path, extension)?);
        } else if path.extension().is_some_and(|actual| actual == extension) {
            found.push(path);
        }
    }
    found.sort();
    Ok(found)
}
