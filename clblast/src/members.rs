//! Batches whose members lie anywhere in one buffer.

use std::borrow::Cow;
use std::ops::Range;
use std::ptr;

use kilnblas::{Context, Element};
use num_traits::{One, Zero};
use opencl3::memory::{CL_MEM_COPY_HOST_PTR, CL_MEM_READ_ONLY, create_buffer, release_mem_object};

use crate::call::Call;
use crate::codes::{Outcome, Status};
use crate::kernels::{self, Operation, Spec};
use crate::operand::{Array, Operand, Role};

/// Matrices of one shape and strides.
pub struct Members<'a, T> {
    matrix: Operand<T, 2>,
    offsets: Cow<'a, [usize]>,
}

impl<'a, T: Element> Members<'a, T> {
    /// Checks every member. There is at least one.
    pub fn new(
        context: &Context,
        (mut array, offsets): (Array, &'a [usize]),
        shape: [usize; 2],
        strides: [isize; 2],
    ) -> Outcome<Self> {
        array.offset = offsets[0];
        let mut members =
            Self { matrix: array.strided(context, shape, strides)?, offsets: offsets.into() };
        (0..offsets.len()).try_for_each(|index| members.at(index).view().map(drop))?;
        Ok(members)
    }

    /// Members side by side in a temporary, with the shape and the order of axes of `model`'s.
    pub fn temporary<U: Element>(call: &mut Call, model: &Members<U>) -> Outcome<Self> {
        let ([rows, columns], [fast, slow]) = (model.matrix.shape, model.matrix.axes());
        let count = model.offsets.len();
        let batch = call.temporary::<T, 3>([count, rows, columns], [fast + 1, slow + 1, 0])?;
        let [_, strides @ ..] = batch.strides;
        let offsets = (0..count).map(|index| index * rows * columns).collect();
        Ok(Self { matrix: batch.restrided(call.context, 0, [rows, columns], strides)?, offsets })
    }

    /// Some of the members.
    pub fn part(&self, context: &Context, range: Range<usize>) -> Outcome<Members<'_, T>> {
        let (offsets, Operand { shape, strides, .. }) = (&self.offsets[range], &self.matrix);
        let matrix = self.matrix.restrided(context, offsets[0], *shape, *strides)?;
        Ok(Members { matrix, offsets: offsets.into() })
    }

    pub fn at(&mut self, index: usize) -> &mut Operand<T, 2> {
        self.matrix.offset = self.offsets[index];
        &mut self.matrix
    }

    /// The members as one operand, if they are evenly spaced.
    pub fn strided(&self, context: &Context) -> Option<Operand<T, 3>> {
        let mut gaps = self.offsets.windows(2).map(|pair| pair[1].wrapping_sub(pair[0]) as isize);
        let gap = gaps.next().unwrap_or(0);
        gaps.all(|other| other == gap).then_some(())?;
        let ([rows, columns], [down, across]) = (self.matrix.shape, self.matrix.strides);
        let shape = [self.offsets.len(), rows, columns];
        self.matrix.restrided(context, self.offsets[0], shape, [gap, down, across]).ok()
    }

    /// All from the first member's lowest element to the last one's highest.
    fn span(&self, context: &Context) -> Outcome<Operand<T, 1>> {
        let (least, most) = self
            .offsets
            .iter()
            .fold((usize::MAX, 0), |(least, most), &it| (least.min(it), most.max(it)));
        let reaches =
            [0, 1].map(|axis| (self.matrix.shape[axis] as isize - 1) * self.matrix.strides[axis]);
        let first = least.wrapping_add_signed(reaches.iter().map(|&it| it.min(0)).sum());
        let last = most.wrapping_add_signed(reaches.iter().map(|&it| it.max(0)).sum());
        self.matrix.restrided(context, first, [last - first + 1], [1])
    }

    /// The members as one operand, which is a copy unless they are evenly spaced.
    pub fn gathered(&self, call: &mut Call) -> Outcome<Operand<T, 3>> {
        if let Some(batch) = self.strided(call.context) {
            return Ok(batch);
        }
        let mut copy = Members::<T>::temporary(call, self)?;
        copy.combine(call, self, |_| [T::Scalar::one(), T::Scalar::zero()])?;
        copy.strided(call.context).ok_or(Status::UnexpectedError)
    }

    /// `self[i] = alpha x[i] + beta self[i]`, where `[alpha, beta] = factors(i)`. The two have the
    /// same shape and count, and compute in the same type.
    pub fn combine<X: Element>(
        &mut self,
        call: &mut Call,
        x: &Members<X>,
        factors: impl Fn(usize) -> [T::Scalar; 2],
    ) -> Outcome {
        let (context, count) = (call.context, self.offsets.len());
        let mut table = Vec::new();
        for index in 0..count {
            table
                .extend(bytemuck::bytes_of(&[x.offsets[index] as i64, self.offsets[index] as i64]));
            table.extend(bytemuck::bytes_of(&factors(index)));
        }
        let table = upload(context, &table)?;
        let [across, down] = self.matrix.axes();
        let [rows, columns] = [down, across].map(|axis| self.matrix.shape[axis]);
        let (from, mut to) = (x.span(context)?, self.span(context)?);
        let kernel =
            call.kernel(Spec { operation: Operation::Combine, input: X::TYPE, output: T::TYPE })?;
        let steps =
            [x.matrix.strides, self.matrix.strides].map(|it| [it[down] as i64, it[across] as i64]);
        let groups = Operation::Combine.groups_for(context, count * rows, columns);
        let launch = kernels::launch(context, kernel, groups)
            .array(table.view()?)
            .value(count as i64)
            .value(rows as i64)
            .value(columns as i64)
            .value(steps)
            .view(from.view()?.element(0)?)
            .view_mut(to.view_mut()?.element(0)?);
        // SAFETY: these are the parameters of `combine.cl`, and every member has been checked.
        Ok(unsafe { launch.run() }?)
    }
}

/// A new buffer, since a write would have to wait for the queue.
fn upload(context: &Context, bytes: &[u8]) -> Outcome<Operand<f32, 1>> {
    let (flags, from) = (CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, ptr::from_ref(bytes).cast_mut());
    // SAFETY: the driver copies the bytes before it returns, and the operand retains the buffer.
    unsafe {
        let memory = create_buffer(context.raw_context(), flags, bytes.len(), from.cast())
            .map_err(Status)?;
        let table =
            Array::new(Role::Scalar, memory, 0, 0).dense(context, [bytes.len() / size_of::<f32>()]);
        release_mem_object(memory).map_err(Status)?;
        table
    }
}
