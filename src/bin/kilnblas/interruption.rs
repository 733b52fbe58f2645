//! Ctrl-C, and the other signals that ask the command to end.

use std::thread;
use std::time::Duration;

use crate::outcome::Outcome;

/// Makes such a signal call `tidy` on another thread before it ends the process. What `tidy` returns
/// is never dropped, so a lock that it takes keeps the other threads from starting a new file.
pub fn tidy_first<G>(tidy: impl Fn() -> G + Send + 'static) -> Outcome {
    /// Tidying may wait for another process, or for a disk that is gone.
    const PATIENCE: Duration = Duration::from_secs(3);
    on_signal(move |signal| {
        thread::spawn(move || {
            thread::sleep(PATIENCE);
            signal.end_process();
        });
        let _held = tidy();
        signal.end_process();
    })
}

/// The number of a signal, or on Windows the exit status that stands for it.
#[derive(Clone, Copy)]
struct Signal(i32);

#[cfg(unix)]
fn on_signal(handle: impl Fn(Signal) + Send + 'static) -> Outcome {
    use libc::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ};

    // What `nohup` or a shell's `&` made the command ignore must stay ignored.
    // SAFETY: zeros are a valid action, and the call only reads the present one into it.
    let is_heeded = |&number: &i32| unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(number, std::ptr::null(), &mut action);
        action.sa_sigaction != libc::SIG_IGN
    };
    let numbers =
        [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ].into_iter().filter(is_heeded);
    let mut signals = signal_hook::iterator::Signals::new(numbers)?;
    thread::spawn(move || signals.forever().map(Signal).for_each(handle));
    Ok(())
}

#[cfg(windows)]
fn on_signal(handle: impl Fn(Signal) + Send + 'static) -> Outcome {
    const STATUS_CONTROL_C_EXIT: u32 = 0xC000_013A;
    Ok(ctrlc::set_handler(move || handle(Signal(STATUS_CONTROL_C_EXIT as i32)))?)
}

impl Signal {
    /// Ends the process as if the signal had not been caught, so that a shell's loop stops too.
    fn end_process(self) {
        #[cfg(unix)]
        let _ = signal_hook::low_level::emulate_default_handler(self.0);
        std::process::exit(self.0)
    }
}
