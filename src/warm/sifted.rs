//! Warming that leaves some plans out: one process's share, or all that would compile.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};

use super::WarmProgress;
use crate::cache::{CacheStats, Recipe};
use crate::context::Context;
use crate::element::ElementType;
use crate::error::{Error, Result};
use crate::kernels::{KernelSpec, Plan};
use crate::settings::{DiskCacheMode, Settings};
use crate::user_program::ProgramSource;

impl Context {
    /// Does share number `share` of [`warm`](Self::warm)'s work, out of `shares`, and returns the
    /// counts of that alone. A driver may compile only one program at a time in a process, so this
    /// is how several cores are used.
    ///
    /// When all the shares are done, call `warm` too: it compiles what stands in for any kernel that
    /// the device refused.
    #[doc(hidden)]
    pub fn warm_share(
        &self,
        routines: &[&str],
        types: &[ElementType],
        [share, shares]: [usize; 2],
        progress: impl FnMut(WarmProgress),
    ) -> Result<CacheStats> {
        if share >= shares {
            return Err(Error::invalid("share", format!("{share} is not one of {shares}, from 0")));
        }
        // Every process meets the same plans in the same order, and takes the new ones in turn.
        let met = Mutex::new((HashSet::new(), 0));
        let sieve = move |_: &Context, plan: &Plan| {
            let (specs, turns) = &mut *met.lock().unwrap_or_else(PoisonError::into_inner);
            let is_new =
                plan.launches.iter().filter(|launch| specs.insert(launch.spec.clone())).count() > 0;
            *turns += usize::from(is_new);
            Ok(is_new && (*turns - 1) % shares == share)
        };
        let context = self.sifting(self.settings().clone(), Box::new(sieve))?;
        context.warm(routines, types, progress)?;
        Ok(context.cache().stats())
    }

    /// The names of the programs that [`warm`](Self::warm) would compile, and of those `own` programs
    /// that the disk lacks. Programs may share a name. This compiles and writes nothing.
    ///
    /// ```
    /// use kilnblas::{Context, DiskCacheMode, ElementType};
    ///
    /// let ctx = Context::builder().disk_cache(DiskCacheMode::Off).build()?;
    /// assert!(!ctx.missing_programs(&["axpy"], &[ElementType::F32], &[])?.is_empty());
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    pub fn missing_programs(
        &self,
        routines: &[&str],
        types: &[ElementType],
        own: &[ProgramSource],
    ) -> Result<Vec<String>> {
        // Each program that has been met, with its name if it is missing.
        let met = Arc::new(Mutex::new(HashMap::<KernelSpec, Option<String>>::new()));
        let survey = met.clone();
        // A plan that has all its programs runs, since the device may refuse one and need another.
        let sieve = move |context: &Context, plan: &Plan| {
            let mut met = survey.lock().unwrap_or_else(PoisonError::into_inner);
            for launch in &plan.launches {
                if let Entry::Vacant(place) = met.entry(launch.spec.clone()) {
                    let source = launch.spec.generate();
                    let (cache, recipe) = (context.cache(), Recipe::from(&source));
                    let is_there = cache.has_failed(&recipe) || cache.has_stored(&recipe)?;
                    place.insert((!is_there).then(|| source.name.clone()));
                }
            }
            Ok(plan.launches.iter().all(|launch| met[&launch.spec].is_none()))
        };
        let disk_cache = match self.settings().disk_cache {
            DiskCacheMode::Off => DiskCacheMode::Off,
            _ => DiskCacheMode::ReadOnly,
        };
        let settings = Settings { disk_cache, keep_sources: false, ..self.settings().clone() };
        let context = self.sifting(settings, Box::new(sieve))?;
        context.warm(routines, types, |_| {})?;

        let met = met.lock().unwrap_or_else(PoisonError::into_inner);
        let mut missing = Vec::from_iter(met.values().flatten().cloned());
        for recipe in own.iter().map(ProgramSource::recipe) {
            missing.extend((!context.cache().has_stored(&recipe)?).then(|| recipe.name.into()));
        }
        missing.sort();
        Ok(missing)
    }
}
