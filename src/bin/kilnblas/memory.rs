//! Large arrays on the host.

use kilnblas::Element;

use crate::outcome::Outcome;

/// Host memory, or an error where `vec!` would end the process.
pub fn zeros<T: Element>(length: usize) -> Outcome<Vec<T>> {
    bytemuck::allocation::try_zeroed_vec(length)
        .map_err(|()| format!("{length} {} elements do not fit in host memory", T::TYPE).into())
}

/// Memory for a result, on huge pages as `gemm_cl` and NumPy have it, so that no library pays for
/// more page faults than another.
pub fn new_result<T: Element>(length: usize) -> Outcome<Vec<T>> {
    let values = zeros::<T>(length)?;
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let range = values.as_ptr_range();
        let start = range.start.addr().next_multiple_of(HUGE_PAGE);
        if let Some(bytes) = range.end.addr().checked_sub(start) {
            // SAFETY: the range is inside the vector, and this advice changes no contents.
            unsafe {
                libc::madvise(start as _, bytes / HUGE_PAGE * HUGE_PAGE, libc::MADV_HUGEPAGE)
            };
        }
    }
    Ok(values)
}
