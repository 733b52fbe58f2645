//! Products by one kernel family, so that each can be checked.

use std::fmt::{self, Display};
use std::path::PathBuf;

use super::Gemm;
use crate::array::ViewMut;
use crate::context::Context;
use crate::element::{Element, ElementType, OutputOf};
use crate::error::Result;
use crate::kernels::gemm::{Arithmetic, Choice, Family};
use crate::problem::{GemmProblem, Precision};
use crate::store::BanDirectory;

/// A longer k is cut into runs, so that a check reaches that path too.
const LONGEST_RUN: usize = 512;

/// A family of product kernels with its parameters, for one type: what `kilnblas check` tries one
/// by one. It prints as the tuning file writes it. It is hidden because it serves only the command.
///
/// ```
/// use kilnblas::{Context, ElementType, Gemm, Matrix};
///
/// let ctx = Context::new()?;
/// let a = Matrix::from_slice(&ctx, [2, 2], &[1.0_f32, 2.0, 3.0, 4.0])?;
/// let mut c = Matrix::<f32>::zeros(&ctx, [2, 2])?;
/// let families = ctx.kernel_families();
/// let plain = families.iter().find(|family| {
///     family.element == ElementType::F32 && family.to_string().contains("plain")
/// });
/// assert!(plain.unwrap().run(&ctx, &Gemm::new(&a, &a), &mut c)?);
/// assert_eq!(c.to_vec()?, [7.0, 10.0, 15.0, 22.0]);
/// # Ok::<(), kilnblas::Error>(())
/// ```
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct KernelFamily {
    /// The type of A and B.
    pub element: ElementType,
    /// The precision that it computes in.
    pub precision: Precision,
    /// While this file exists, new contexts on this device and driver do not choose the family for
    /// the type. There is none without a cache directory.
    pub ban_file: Option<PathBuf>,
    family: Family,
}

/// Checking a device.
impl Context {
    /// Every family that products on this device can use, tuned and banned ones included.
    #[doc(hidden)]
    pub fn kernel_families(&self) -> Vec<KernelFamily> {
        let bans = BanDirectory::locate(self.device(), self.settings());
        let mut found = Vec::new();
        for Arithmetic { element, precision } in Arithmetic::all_on(self.device()) {
            let mut families = self.selector().families(Arithmetic { element, precision });
            if precision != Precision::Ieee {
                families.retain(Family::follows_precision);
            }
            families.sort_by_cached_key(Family::to_string);
            found.extend(families.into_iter().map(|family| {
                let ban_file = bans.as_ref().map(|bans| bans.file(family, element));
                KernelFamily { element, precision, ban_file, family }
            }));
        }
        found
    }
}

impl KernelFamily {
    /// Like [`Gemm::run`], but in this family and its precision. It runs even if it is banned, or is
    /// a vendor's and has failed its known product, and a refusal by the driver is an error.
    ///
    /// Returns false, having queued nothing, if the family does not take such a product.
    pub fn run<'c, T: Element, C: OutputOf<T>, const N: usize>(
        &self,
        context: &Context,
        product: &Gemm<'_, T>,
        c: impl Into<ViewMut<'c, C, N>>,
    ) -> Result<bool> {
        if product.is_quantized() {
            return Ok(false);
        }
        let product = product.precision(self.precision);
        let (problems, buffers) = product.problems(context, c.into())?;
        let [problem] = problems[..] else { return Ok(false) };
        let problem = problem.normalised()?;
        if self.family.check(context.device(), Arithmetic::of(&problem)).is_err() {
            return Ok(false);
        }
        let splits = problem.k().div_ceil(LONGEST_RUN).clamp(1, 8);
        let choices =
            [Choice { family: self.family, splits, repack: splits > 1 }, self.family.into()];
        let mut latest = None;
        context.run_within(usize::MAX, &buffers, &mut |mut planner| {
            let problem = GemmProblem { aligned_buffers: planner.aligned, ..problem };
            planner.banned = &[];
            let mut plan = planner.plan(|planner| {
                _ = choices.iter().any(|&choice| planner.product_by(&problem, choice));
            });
            plan.skips_vetting = self.family.is_vendor_specific();
            // Offering a refused plan again ends the call with the driver's reason.
            if plan.main_product.is_some() {
                latest = Some(plan);
            }
            latest.clone().unwrap_or_default()
        })?;
        Ok(latest.is_some())
    }
}

impl Display for KernelFamily {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.family.fmt(formatter)
    }
}
