//! Remembering whether a kernel gave the right answer on this device and driver.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::{KernelCache, Key, Recipe, lock};
use crate::error::Result;
use crate::kernels::KernelSpec;
use crate::store::{self, Kind, Store};

/// The thread that holds a spec's lock checks it while the others wait.
pub(super) type Verdicts = Mutex<HashMap<Key, Arc<Mutex<Option<bool>>>, ::lru::DefaultHasher>>;

impl KernelCache {
    /// Whether a kernel passes its check on this device and driver. `check` runs only if no
    /// verdict is remembered; an error from it is no verdict. It may use the cache in any way,
    /// except to ask for the same verdict.
    pub(crate) fn verdict(
        &self,
        spec: &KernelSpec,
        check: impl FnOnce() -> Result<bool>,
    ) -> Result<bool> {
        let place = || self.builder.place(&Recipe::from(&spec.generate()));
        self.recall_or_check(Key::Generated(spec.clone()), place, check)
    }

    /// Whether the disk says that a kernel has failed its check.
    pub(crate) fn has_failed(&self, recipe: &Recipe<'_>) -> bool {
        let stored =
            self.builder.place(recipe).and_then(|(store, key)| store.load(&key, Kind::Verdict));
        stored.is_some_and(|verdict| verdict != [1])
    }

    pub(super) fn recall_or_check<'a>(
        &self,
        key: Key,
        place: impl FnOnce() -> Option<(&'a Store, store::Key)>,
        check: impl FnOnce() -> Result<bool>,
    ) -> Result<bool> {
        let turn = lock(&self.verdicts).entry(key).or_default().clone();
        let mut known = lock(&turn);
        if let Some(passed) = *known {
            return Ok(passed);
        }
        let place = place();
        let stored = place.as_ref().and_then(|(store, key)| store.load(key, Kind::Verdict));
        if let Some(stored) = stored {
            return Ok(*known.insert(stored == [1]));
        }
        let passed = check()?;
        if let Some((store, key)) = &place {
            store.save(key, Kind::Verdict, &[passed.into()]);
        }
        Ok(*known.insert(passed))
    }
}
