//! Compiling programs ahead of their use.

mod routines;
mod sifted;

use std::collections::BTreeSet;

use crate::context::Context;
use crate::element::ElementType;
use crate::error::{Error, Result};
use routines::Group;

/// How far [`Context::warm`] has come.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WarmProgress {
    /// The group of routines that is being compiled, such as `gemm` or `level1`.
    pub group: &'static str,
    /// The type that it is being compiled for.
    pub element: ElementType,
    /// The part of all the work that is done, from 0 to 1.
    pub fraction: f64,
}

/// Compiling ahead of use.
impl Context {
    /// Compiles `routines` for `types` and stores them, so that no later call of them compiles,
    /// whatever its shapes and layouts. That holds for contexts with the same device, driver and
    /// tuning. Emulated products are compiled only by a context whose precision is `Emulated`.
    ///
    /// A routine has its BLAS name, such as `gemv` or `trsm`, and brings the others that share its
    /// kernels. A name with a type, such as `dgemm`, is compiled for that type alone. There are
    /// also groups: `level1`, `level2`, `level3`, `extras` (the routines beyond BLAS),
    /// `solvers`, `spectra` (eigenvalues and the SVD), `fused` (products with a bias or an activation,
    /// of mixed types, or of int8) and `all`. Programs of your own that the context has built are stored too.
    ///
    /// ```no_run
    /// use kilnblas::{Context, ElementType};
    ///
    /// let ctx = Context::new()?;
    /// ctx.warm(&["gemm", "axpy"], &[ElementType::F32], |done| println!("{:.2}", done.fraction))?;
    /// assert_eq!(ctx.cache().stats().failed_disk_writes, 0);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    pub fn warm(
        &self,
        routines: &[&str],
        types: &[ElementType],
        mut progress: impl FnMut(WarmProgress),
    ) -> Result<()> {
        let stages = stages(routines, types)?;
        stages.iter().try_for_each(|&(element, _)| self.device().require(element))?;
        for (stage, &(element, group)) in stages.iter().enumerate() {
            let report = &mut |done: usize, steps: usize| {
                let fraction =
                    (stage as f64 + done as f64 / steps.max(1) as f64) / stages.len() as f64;
                progress(WarmProgress { group: group.name(), element, fraction });
            };
            report(0, 1);
            match group {
                Group::Products => self.warm_products(element, false, report),
                Group::Fused => self.warm_products(element, true, report),
                Group::Level1 => self.warm_level1(element, report),
                Group::Level2 => self.warm_level2(element, report),
                Group::Level3 => self.warm_level3(element, report),
                Group::Extras => self.warm_extras(element, report),
                Group::Solvers => self.warm_solvers(element, report),
                Group::Spectra => self.warm_spectra(element, report),
            }?;
            self.cache().store_all()?;
            report(1, 1);
        }
        self.cache().store_all()?;
        self.cache().store_machine_code();
        Ok(())
    }
}

fn stages(routines: &[&str], types: &[ElementType]) -> Result<BTreeSet<(ElementType, Group)>> {
    let mut stages = BTreeSet::new();
    for name in routines {
        let (groups, named) = routines::parse(name)?;
        let types = if named.is_some() { named.as_slice() } else { types };
        let all = types.iter().flat_map(|&element| groups.iter().map(move |&it| (element, it)));
        let existing: Vec<_> = all.filter(|&(element, group)| group.has(element)).collect();
        if existing.is_empty() {
            let reason = format!("{name} exists for none of {types:?}; add f32, f64, c32 or c64");
            return Err(Error::invalid("types", reason));
        }
        stages.extend(existing);
    }
    Ok(stages)
}
