//! The product of `i8` as a routine: repacking and a kernel, in blocks small enough for the
//! scratch bound.

use super::dots;
use super::family::Family;
use super::int8_repack::{self, is_ready};
use super::main_loop::runs;
use crate::element::ElementType;
use crate::kernels::Planner;
use crate::problem::{GemmProblem, Int8Problem};

/// No side of a block is cut below this, nor a product into more blocks than `MOST_BLOCKS`.
const SMALLEST_SIDE: usize = 32;
const MOST_BLOCKS: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Int8Kernel {
    /// A family's matrix units, with the tiles that it has for f16.
    Units(Family),
    /// Dot products, by the device's instruction for them or by portable arithmetic.
    Dots { is_native: bool },
}

impl Int8Kernel {
    pub const PORTABLE: Self = Self::Dots { is_native: false };

    /// Whether matrix units would mostly wait for memory, which dot products read faster.
    pub fn suits_dots(product: &GemmProblem) -> bool {
        dots::is_thin(product)
    }
}

impl Planner<'_> {
    /// A checked product of `i8`, by the fastest kernel that takes it.
    pub fn int8_product(&mut self, problem: &Int8Problem) {
        let mut problem = problem.rearranged();
        problem.product.aligned_buffers = self.aligned;
        if problem.product.c.layout.is_empty() {
            return;
        }
        let faster = self.selection.int8_kernels(&problem.product);
        let mut kernels = faster.into_iter().chain([Int8Kernel::PORTABLE]);
        if !kernels.any(|kernel| self.int8_product_by(&problem, kernel)) {
            self.push(dots::launch(self, &problem, false));
        }
    }

    /// A rearranged product by one kernel. Returns false, having appended nothing, if the kernel,
    /// the scratch bound, a ban or the device rules that out.
    pub fn int8_product_by(&mut self, problem: &Int8Problem, kernel: Int8Kernel) -> bool {
        let product = &problem.product;
        if matches!(kernel, Int8Kernel::Units(it) if self.banned.contains(&(it, ElementType::F16)))
        {
            return false;
        }
        self.attempt(|planner| {
            let [matrices, rows, columns] = block_shape(product, planner.scratch_left())?;
            for matrices in runs(product.batch(), matrices) {
                for rows in runs(product.m(), rows) {
                    for columns in runs(product.n(), columns) {
                        let block = problem.block(matrices.clone(), rows.clone(), columns);
                        planner.scoped(|planner| append_block(planner, block, kernel))?;
                    }
                }
            }
            Some(())
        })
    }
}

fn needs_copies(product: &GemmProblem) -> [bool; 2] {
    product.factors().map(|factor| product.k() > 0 && !is_ready(product, &factor))
}

/// Halves the batch, then the longest side that is copied, until a block's copies fit.
fn block_shape(product: &GemmProblem, limit: usize) -> Option<[usize; 3]> {
    let (whole, is_copied) = (product.c.layout.shape, needs_copies(product));
    let mut shape = whole;
    loop {
        let factors = product.block(0..shape[0], 0..shape[1], 0..shape[2]).factors();
        let copied = (0..2).filter(|&factor| is_copied[factor]);
        if copied.clone().map(|at| int8_repack::bytes(&factors[at])).sum::<usize>() <= limit {
            return Some(shape);
        }
        let counts = whole.iter().zip(shape).map(|(size, step)| size.div_ceil(step));
        if counts.fold(2, usize::saturating_mul) > MOST_BLOCKS {
            return None;
        }
        if shape[0] > 1 {
            shape[0] = shape[0].div_ceil(2);
            continue;
        }
        let cuttable = copied.map(|factor| factor + 1).filter(|&axis| shape[axis] > SMALLEST_SIDE);
        let axis = cuttable.max_by_key(|&axis| shape[axis])?;
        shape[axis] = shape[axis].div_ceil(2).next_multiple_of(SMALLEST_SIDE);
    }
}

fn append_block(planner: &mut Planner, mut block: Int8Problem, kernel: Int8Kernel) -> Option<()> {
    let mut factors = block.product.factors();
    for (factor, is_copied) in factors.iter_mut().zip(needs_copies(&block.product)) {
        if is_copied {
            *factor = int8_repack::append(planner, &block.product, factor)?;
        }
    }
    (block.product.a, block.product.b) = (factors[0], factors[1].transposed());
    let launch = match kernel {
        Int8Kernel::Units(family) => family.main_loop().launch_int8(planner.device, &block)?,
        Int8Kernel::Dots { is_native } => dots::launch(planner, &block, is_native),
    };
    planner.push(launch);
    Some(())
}
