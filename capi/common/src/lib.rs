//! What kilnblas's two C libraries have in common. It is no interface for other programs.

pub mod boundary;
pub mod messages;
pub mod statistics;

/// An environment variable's value, unless it is blank.
pub fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name)?.to_string_lossy().trim().to_owned();
    (!value.is_empty()).then_some(value)
}

/// Has the system call an `extern "C" fn()` when it loads the library.
#[macro_export]
macro_rules! on_load {
    ($function:ident) => {
        #[used]
        #[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
        #[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
        #[cfg_attr(
            not(any(windows, target_vendor = "apple")),
            unsafe(link_section = ".init_array")
        )]
        static ON_LOAD: extern "C" fn() = $function;
    };
}
