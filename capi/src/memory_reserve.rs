//! Memory set aside for small allocations, whose failure ends a Rust program.
//!
//! Arrays are allocated fallibly, but one that just fits leaves nothing for the plan or the error
//! message that follows it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

/// Address space only: the pages are never touched. glibc grows a heap by up to 1 MiB at a time.
const RESERVE_BYTES: usize = 4 << 20;
const LARGEST_SMALL_BYTES: usize = 64 << 10;

static RESERVE: AtomicPtr<c_void> = AtomicPtr::new(null_mut());

/// Sets the reserve aside unless it is already, and says whether there was room.
pub fn replenish() -> bool {
    if !RESERVE.load(Acquire).is_null() {
        return true;
    }
    map().map(replace_reserve).is_some()
}

#[cfg(unix)]
fn map() -> Option<*mut c_void> {
    let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANON);
    // SAFETY: a new anonymous mapping affects no other.
    let mapping = unsafe { libc::mmap(null_mut(), RESERVE_BYTES, access, kind, -1, 0) };
    (mapping != libc::MAP_FAILED).then_some(mapping)
}

/// Windows' heap gives a block this large a mapping of its own.
#[cfg(windows)]
fn map() -> Option<*mut c_void> {
    // SAFETY: any size may be asked for.
    Some(unsafe { libc::malloc(RESERVE_BYTES) }).filter(|block| !block.is_null())
}

fn replace_reserve(new: *mut c_void) {
    let old = RESERVE.swap(new, AcqRel);
    if !old.is_null() {
        // SAFETY: the swap made this thread the mapping's only owner, and nothing points into it.
        unsafe {
            #[cfg(unix)]
            libc::munmap(old, RESERVE_BYTES);
            #[cfg(windows)]
            libc::free(old);
        }
    }
}

fn retrying(bytes: usize, allocate: impl Fn() -> *mut u8) -> *mut u8 {
    let memory = allocate();
    if !memory.is_null() || bytes > LARGEST_SMALL_BYTES {
        return memory;
    }
    replace_reserve(null_mut());
    allocate()
}

struct WithReserve;

#[global_allocator]
static ALLOCATOR: WithReserve = WithReserve;

// SAFETY: every call goes to the system's allocator, where a failed one changes nothing.
unsafe impl GlobalAlloc for WithReserve {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        retrying(layout.size(), || unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        retrying(layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, old: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: the caller's promise.
        retrying(bytes, || unsafe { System.realloc(old, layout, bytes) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(memory, layout) }
    }
}
