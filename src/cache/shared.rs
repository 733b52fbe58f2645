//! The programs that contexts on one `cl_context` and device have in common.
//!
//! Nothing here keeps a program alive: it lasts while some context's cache, or a user, holds it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use super::build::Built;
use super::{Entry, Key, lock};
use crate::driver::Queue;
use crate::error::Result;

/// The addresses of a `cl_context` and a device, and whether programs keep their sources.
type Scope = (usize, usize, bool);

static SCOPES: Mutex<Vec<(Scope, Weak<SharedPrograms>)>> = Mutex::new(Vec::new());

/// The thread that holds a key's lock builds it.
#[derive(Default)]
pub struct SharedPrograms(Mutex<HashMap<Key, Arc<Mutex<Weak<Entry>>>>>);

impl SharedPrograms {
    /// Drop the result before `queue`, since the address of a released `cl_context` may be reused.
    pub fn of(queue: &Queue, keep_sources: bool) -> Arc<Self> {
        let scope = (queue.raw_context().addr(), queue.raw_device().addr(), keep_sources);
        let mut scopes = lock(&SCOPES);
        scopes.retain(|(_, programs)| programs.strong_count() > 0);
        let known = scopes.iter().filter(|it| it.0 == scope).find_map(|it| it.1.upgrade());
        known.unwrap_or_else(|| {
            let programs = Arc::default();
            scopes.push((scope, Arc::downgrade(&programs)));
            programs
        })
    }

    /// Calls `obtain` with the program, if it is alive, and offers its result to the others.
    pub fn with(
        &self,
        key: &Key,
        obtain: impl FnOnce(Option<Arc<Entry>>) -> Result<Built>,
    ) -> Result<Built> {
        let turn = {
            let mut programs = lock(&self.0);
            programs.retain(|_, it| Arc::strong_count(it) > 1 || lock(it).strong_count() > 0);
            programs.entry(key.clone()).or_default().clone()
        };
        let mut offered = lock(&turn);
        let built = obtain(offered.upgrade())?;
        // Another context may have it turned off, or need PTX for its own directory.
        if !built.entry.is_machine_code {
            *offered = Arc::downgrade(&built.entry);
        }
        Ok(built)
    }
}
