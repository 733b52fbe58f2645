//! Names the shared library, and keeps it loaded.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let options = match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        // Its threads and exit handler would outlive a `dlclose`.
        Ok("linux" | "android") => "-soname,libkilnblas_capi.so,-z,nodelete",
        // macOS never unloads a library that has thread-local variables.
        Ok("macos") => "-install_name,@rpath/libkilnblas_capi.dylib",
        _ => return,
    };
    println!("cargo::rustc-cdylib-link-arg=-Wl,{options}");
}
