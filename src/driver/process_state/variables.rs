//! Mends the lists in the environment that Khronos's loader splits in place.
//!
//! It writes a NUL over each separator, so the program and its children would see only the first
//! driver or layer.

use std::ffi::{CStr, c_char};

const LISTS: [&CStr; 2] = [c"OCL_ICD_FILENAMES", c"OPENCL_LAYERS"];

/// Dropping it puts the separators back.
pub struct Lists(Vec<(&'static CStr, *mut c_char, Vec<u8>)>);

impl Lists {
    pub fn save() -> Self {
        // SAFETY: the loader reads the environment at this point too, so nobody may be changing it.
        let save = |name: &'static CStr| unsafe {
            let value = libc::getenv(name.as_ptr());
            (!value.is_null()).then(|| (name, value, CStr::from_ptr(value).to_bytes().to_vec()))
        };
        Self(LISTS.into_iter().filter_map(save).collect())
    }
}

impl Drop for Lists {
    fn drop(&mut self) {
        for (name, value, before) in &self.0 {
            // SAFETY: the environment still has this string, and only bytes that the loader has
            // written are written. `setenv` could free the environment under another thread.
            unsafe {
                if libc::getenv(name.as_ptr()) != *value {
                    continue;
                }
                // From the end, so that a reader sees the first entry or all of them.
                for at in (0..before.len()).rev().filter(|&at| before[at] == b':') {
                    if value.add(at).read() == 0 {
                        value.add(at).write(b':' as c_char);
                    }
                }
            }
        }
    }
}
