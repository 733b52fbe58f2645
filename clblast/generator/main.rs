//! Makes the exported symbols and the headers from `interface.txt`, and names the shared library.

mod exports;
mod headers;
mod mangling;
mod parameters;
mod table;
mod types;

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=interface.txt");
    let target = |key: &str| env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    let interface = table::parse(include_str!("../interface.txt"));
    // Other systems' C++ libraries spell their types in other ways.
    let has_cpp = target("OS") == "linux" && target("POINTER_WIDTH") == "64";

    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    fs::write(out.join("enumerations.rs"), exports::enumerations(&interface))?;
    fs::write(out.join("symbols.rs"), exports::symbols(&interface, has_cpp))?;
    fs::write(out.join("clblast_c.h"), headers::c(&interface))?;
    fs::write(out.join("clblast.h"), headers::cpp(&interface))?;

    let options = match target("OS").as_str() {
        // Under CLBlast's own name, a preloaded copy would hide the helpers that its testers link.
        "linux" | "android" => "-soname,libkilnblas_clblast.so,-z,nodelete",
        "macos" => "-install_name,@rpath/libkilnblas_clblast.dylib",
        _ => return Ok(()),
    };
    println!("cargo::rustc-cdylib-link-arg=-Wl,{options}");
    Ok(())
}
