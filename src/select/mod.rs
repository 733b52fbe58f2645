//! Chooses how a product is computed on a device.

mod cost;
mod favourites;
mod narrow;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{PoisonError, RwLock, RwLockWriteGuard};

use crate::capabilities::Device;
use crate::element::ElementType;
use crate::error::{Error, Result};
use crate::kernels::Selection;
use crate::kernels::gemm::{Arithmetic, Choice, Family, Int8Kernel, gemv};
use crate::problem::{GemmProblem, Precision};
use crate::settings::Settings;
use crate::tuning::{Candidate, ShapeClass, Table, TuningFile};
use favourites::Favourites;

/// A device's candidates and tuning results.
pub struct Selector {
    device: Device,
    vendor_kernels: bool,
    knowledge: RwLock<Knowledge>,
    favourites: Favourites,
    tuning_revision: AtomicU64,
}

struct Knowledge {
    /// The shipped kernels that fit the device.
    candidates: Vec<(Arithmetic, Candidate)>,
    tuned: HashMap<ShapeClass, Choice>,
}

impl Selector {
    pub fn new(device: &Device, settings: &Settings) -> Result<Self> {
        let selector =
            Self::with_table(device, &Table::for_device(device), settings.vendor_kernels);
        let records = match TuningFile::locate(settings).map(|file| file.read(device)) {
            // A cache directory that cannot be read must not stop a computation.
            Some(Err(error @ Error::Io { .. })) if settings.tuning_file.is_none() => {
                log::debug!("no tuning results: {error}");
                Vec::new()
            }
            // Nor must a later release that shares the file.
            Some(Err(error @ Error::Unsupported { .. })) => {
                log::warn!("ignoring the tuning results: {error}");
                Vec::new()
            }
            other => other.transpose()?.unwrap_or_default(),
        };
        let mut own = records.iter().filter(|record| record.device == device.name).peekable();
        if settings.tuning_file.is_some() && !records.is_empty() && own.peek().is_none() {
            log::warn!("the tuning file has no result for the device {:?}", device.name);
        }
        for record in own {
            selector.set_tuned(record.class()?, Some(record.choice()));
        }
        Ok(selector)
    }

    pub fn with_table(device: &Device, table: &Table, vendor_kernels: bool) -> Self {
        let mut candidates = Vec::new();
        for candidate in &table.candidates {
            let allowed = vendor_kernels || !candidate.kernel.is_vendor_specific();
            let fitting = |&&arithmetic: &&Arithmetic| {
                allowed && candidate.kernel.check(device, arithmetic).is_ok()
            };
            candidates.extend(
                candidate
                    .types
                    .iter()
                    .filter(fitting)
                    .map(|&arithmetic| (arithmetic, candidate.clone())),
            );
        }
        let knowledge = Knowledge { candidates, tuned: HashMap::new() };
        Self {
            device: device.clone(),
            vendor_kernels,
            knowledge: RwLock::new(knowledge),
            favourites: Favourites::default(),
            tuning_revision: AtomicU64::new(0),
        }
    }

    fn read<R>(&self, look: impl FnOnce(&Knowledge) -> R) -> R {
        look(&self.knowledge.read().unwrap_or_else(PoisonError::into_inner))
    }

    fn write(&self) -> RwLockWriteGuard<'_, Knowledge> {
        self.knowledge.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// The tuning result for a problem's class, if there is one.
    pub fn tuned(&self, problem: &GemmProblem) -> Option<Choice> {
        self.read(|knowledge| match knowledge.tuned.is_empty() {
            true => None,
            false => knowledge.tuned.get(&ShapeClass::of(problem)).copied(),
        })
    }

    /// The shipped kernels that could be the fastest on a problem, the likeliest first.
    pub fn contenders(&self, problem: &GemmProblem) -> Vec<Choice> {
        let ranked = self.read(|knowledge| knowledge.ranked(&self.device, problem));
        let close = ranked.iter().take_while(|(time, _)| *time <= 2.5 * ranked[0].0);
        close.map(|&(_, choice)| choice).collect()
    }

    /// Like [`Selection::offer`], as if there were no tuning results.
    pub fn offer_defaults(
        &self,
        problem: &GemmProblem,
        accept: &mut dyn FnMut(Choice) -> bool,
    ) -> bool {
        let ranked =
            || self.read(|knowledge| knowledge.defaults(&self.device, problem)).into_iter();
        let mut offer = |choice| offer_or_simplify(choice, accept);
        self.favourites.get(problem, || ranked().next()).is_some_and(&mut offer)
            || ranked().skip(1).any(offer)
    }

    /// Every family that may be chosen for a kind of arithmetic.
    pub fn families(&self, arithmetic: Arithmetic) -> Vec<Family> {
        self.read(|knowledge| {
            let shipped = knowledge.candidates_for(arithmetic).map(|candidate| candidate.kernel);
            let tuned = knowledge.tuned.iter().filter(|(class, _)| class.arithmetic == arithmetic);
            let mut families = Vec::new();
            for family in shipped
                .chain(tuned.map(|(_, choice)| choice.family))
                .chain([Family::GEMV, Family::PLAIN])
            {
                if !families.contains(&family) {
                    families.push(family);
                }
            }
            families
        })
    }

    /// Every family that may be chosen to emulate a type.
    pub fn emulating_families(&self, element: ElementType) -> Vec<Family> {
        let all = self.read(|it| narrow::emulators(&self.device, &it.candidates, element, [1; 3]));
        all.into_iter().map(|(_, family)| family).collect()
    }

    /// Records a tuning result, or with `None` returns a class to the default.
    pub fn set_tuned(&self, class: ShapeClass, choice: Option<Choice>) {
        match choice.filter(|choice| self.vendor_kernels || !choice.family.is_vendor_specific()) {
            Some(choice) => self.write().tuned.insert(class, choice),
            None => self.write().tuned.remove(&class),
        };
        self.tuning_revision.fetch_add(1, Ordering::Release);
    }

    /// A number that changes with the tuning results.
    pub fn tuning_revision(&self) -> u64 {
        self.tuning_revision.load(Ordering::Acquire)
    }
}

impl Selection for Selector {
    fn offer(&self, problem: &GemmProblem, accept: &mut dyn FnMut(Choice) -> bool) -> bool {
        self.tuned(problem).is_some_and(|choice| offer_or_simplify(choice, accept))
            || self.offer_defaults(problem, accept)
    }

    fn int8_kernels(&self, product: &GemmProblem) -> Vec<Int8Kernel> {
        if !self.vendor_kernels || self.device.is_cpu() {
            return Vec::new();
        }
        self.read(|knowledge| narrow::int8_kernels(&self.device, &knowledge.candidates, product))
    }

    fn emulators(&self, problem: &GemmProblem, block: [usize; 3]) -> Vec<Family> {
        self.read(|knowledge| {
            let ordinary =
                || knowledge.ranked(&self.device, problem).first().map_or(0.0, |it| it.0);
            narrow::faster_emulators(&self.device, &knowledge.candidates, problem, block, ordinary)
        })
    }
}

/// Splitting and repacking only add speed, so they give way when scratch is short.
fn offer_or_simplify(choice: Choice, accept: &mut dyn FnMut(Choice) -> bool) -> bool {
    let simple = Choice::from(choice.family);
    accept(choice) || (simple != choice && accept(simple))
}

impl Knowledge {
    /// The choices in the order in which they are offered.
    fn defaults(&self, device: &Device, problem: &GemmProblem) -> Vec<Choice> {
        let mut choices = Vec::from_iter(self.ranked(device, problem).into_iter().map(|it| it.1));
        if problem.n() == 1 {
            let rival = choices.iter().find(|it| matches!(it.family, Family::MmaDirect(_)));
            let rival = rival.copied().filter(|_| gemv::yields_to_joining(device, problem));
            let vector = Choice { splits: gemv::splits(device, problem), ..Family::GEMV.into() };
            choices.splice(0..0, rival.into_iter().chain([vector]));
        }
        choices
    }

    /// The candidates with their predicted times, fastest first.
    fn ranked(&self, device: &Device, problem: &GemmProblem) -> Vec<(f64, Choice)> {
        let candidates = self
            .candidates_for(Arithmetic::of(problem))
            .filter(|it| !(problem.is_mixed() && it.kernel.is_vendor_specific()));
        let mut ranked: Vec<_> =
            candidates.map(|candidate| cost::estimate(device, problem, candidate)).collect();
        ranked.sort_by(|first, second| first.0.total_cmp(&second.0));
        ranked
    }

    /// A lowered precision is a permission, so the IEEE kernels compete too.
    fn candidates_for(&self, wanted: Arithmetic) -> impl Iterator<Item = &Candidate> {
        let ieee = Arithmetic { precision: Precision::Ieee, ..wanted };
        // `mma` multiplies in whatever precision the product permits.
        let stays_ieee = |candidate: &Candidate| !matches!(candidate.kernel, Family::Mma(_));
        self.candidates
            .iter()
            .filter(move |(offered, by)| *offered == wanted || *offered == ieee && stays_ieee(by))
            .map(|(_, candidate)| candidate)
    }
}
