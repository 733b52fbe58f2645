//! One call on a queue, with the kernels and temporaries that are kept between calls.

use std::collections::HashMap;
use std::sync::MutexGuard;

use kilnblas::{Context, Element, Kernel, Vector};

use crate::codes::{Outcome, Status};
use crate::kernels::Spec;
use crate::operand::{Array, Operand, Role, dense_strides};

/// The size of one temporary, for a routine that can take its batch in parts.
pub const PART_BYTES: usize = 32 << 20;
const MOST_KEPT_BYTES: usize = 4 * PART_BYTES;

#[derive(Default)]
pub struct Kept {
    kernels: HashMap<Spec, Kernel>,
    /// A queue runs our commands in order, so a call may use those of the one before at once.
    temporaries: Vec<Vector<f32>>,
}

pub struct Call<'a> {
    pub context: &'a Context,
    kept: MutexGuard<'a, Kept>,
    temporaries_in_use: usize,
}

impl<'a> Call<'a> {
    pub fn new(context: &'a Context, kept: MutexGuard<'a, Kept>) -> Self {
        Self { context, kept, temporaries_in_use: 0 }
    }

    pub fn kernel(&mut self, spec: Spec) -> Outcome<&Kernel> {
        if !self.kept.kernels.contains_key(&spec) {
            self.kept.kernels.insert(spec, spec.build(self.context)?);
        }
        Ok(&self.kept.kernels[&spec])
    }

    /// Elements with unspecified values, side by side. `axes` lists the fastest first.
    pub fn temporary<T: Element, const N: usize>(
        &mut self,
        shape: [usize; N],
        axes: [usize; N],
    ) -> Outcome<Operand<T, N>> {
        let bytes = shape.into_iter().try_fold(size_of::<T>(), usize::checked_mul);
        let words = bytes.ok_or(Status::TempBufferAllocFailure)?.div_ceil(size_of::<f32>());
        let (temporaries, index) = (&mut self.kept.temporaries, self.temporaries_in_use);
        if temporaries.get(index).is_none_or(|kept| kept.shape()[0] < words) {
            temporaries.truncate(index);
            temporaries.push(Vector::zeros(self.context, [words])?);
        }
        self.temporaries_in_use += 1;
        // SAFETY: the buffer is live.
        let array = unsafe { Array::new(Role::Scalar, temporaries[index].raw_buffer(), 0, 0) };
        array.strided(self.context, shape, dense_strides(shape, axes))
    }

    /// Says that the temporaries so far have served.
    pub fn reuse_temporaries(&mut self) {
        self.temporaries_in_use = 0;
    }
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        let mut bytes = 0;
        self.kept.temporaries.retain(|kept| {
            bytes += kept.shape()[0] * size_of::<f32>();
            bytes <= MOST_KEPT_BYTES
        });
    }
}
