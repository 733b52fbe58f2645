//! The caches, seen from outside: real processes, real files, and faults injected at the driver.

#[path = "../support/mod.rs"]
mod support;

#[cfg(feature = "cli")]
mod command;
mod damage;
mod directories;
mod faults;
mod jobs;
mod lifetimes;
#[cfg(target_os = "linux")]
mod machine_code;
mod memory;
mod own_programs;
#[cfg(unix)]
mod permissions;
#[cfg(target_os = "linux")]
mod process_state;
mod processes;
#[cfg(feature = "cli")]
#[path = "../support/program.rs"]
mod program;
mod sharing;
mod shipping;
mod side_by_side;
mod unattended;
mod warming;
