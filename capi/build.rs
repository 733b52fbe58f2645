//! Names the shared library, and keeps it loaded.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        // Its threads and exit handler would outlive a `dlclose`.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libkilnblas_capi.so,-z,nodelete");
    }
}
