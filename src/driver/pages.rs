//! Advice to the operating system about large results, whose first touch of each page can cost
//! as much as computing them. It changes no contents, and may be ignored.

use std::ops::Range;

/// The size of a huge page on most systems, and a multiple of every ordinary page size.
pub const HUGE_PAGE: usize = 2 << 20;

/// The addresses of a slice.
pub fn addresses<T>(memory: &[T]) -> Range<usize> {
    let Range { start, end } = memory.as_ptr_range();
    start.addr()..end.addr()
}

/// Asks for huge pages, which take one fault where ordinary ones take 512.
pub fn prefer_huge(_addresses: Range<usize>) {
    #[cfg(target_os = "linux")]
    advise(_addresses, libc::MADV_HUGEPAGE);
}

/// Takes now the faults that writing would take later.
pub fn populate(_addresses: Range<usize>) {
    #[cfg(target_os = "linux")]
    advise(_addresses, libc::MADV_POPULATE_WRITE);
}

#[cfg(target_os = "linux")]
fn advise(addresses: Range<usize>, advice: i32) {
    let start = addresses.start.next_multiple_of(HUGE_PAGE);
    let bytes = addresses.end.saturating_sub(start) / HUGE_PAGE * HUGE_PAGE;
    if bytes > 0 {
        // SAFETY: neither piece of advice changes any contents, and the kernel checks the range.
        unsafe { libc::madvise(std::ptr::without_provenance_mut(start), bytes, advice) };
    }
}
