//! Batches whose members lie anywhere in one buffer.

use std::borrow::Cow;
use std::ops::Range;

use kilnblas::{Context, Element};
use num_traits::{One, Zero};

use crate::call::Call;
use crate::codes::{Outcome, Status, Transpose};
use crate::kernels::{self, Operation, SQUARE, SQUARE_GROUP, Spec};
use crate::operand::{Array, Operand};
use crate::table::table;

/// Matrices of one shape and strides.
pub struct Members<'a, T> {
    matrix: Operand<T, 2>,
    offsets: Cow<'a, [usize]>,
    /// The least offset and the greatest.
    extremes: [usize; 2],
}

impl<'a, T: Element> Members<'a, T> {
    /// Checks every member. There is at least one.
    pub fn new(
        context: &Context,
        (mut array, offsets): (Array, &'a [usize]),
        shape: [usize; 2],
        strides: [isize; 2],
    ) -> Outcome<Self> {
        let extremes = extremes(offsets);
        array.offset = extremes[0];
        let mut matrix = array.strided(context, shape, strides)?;
        matrix.offset = extremes[1];
        matrix.view().map(drop)?;
        Ok(Self { matrix, offsets: offsets.into(), extremes })
    }

    /// Members side by side in a temporary, with the shape and the order of axes of `model`'s.
    pub fn temporary<U: Element>(call: &mut Call, model: &Members<U>) -> Outcome<Self> {
        let ([rows, columns], [fast, slow]) = (model.matrix.shape, model.matrix.axes());
        let count = model.offsets.len();
        let batch = call.temporary::<T, 3>([count, rows, columns], [fast + 1, slow + 1, 0])?;
        let [_, strides @ ..] = batch.strides;
        let offsets = (0..count).map(|index| index * rows * columns).collect();
        let matrix = batch.restrided(call.context, 0, [rows, columns], strides)?;
        Ok(Self { matrix, offsets, extremes: [0, (count - 1) * rows * columns] })
    }

    /// Some of the members.
    pub fn part(&self, context: &Context, range: Range<usize>) -> Outcome<Members<'_, T>> {
        let (offsets, Operand { shape, strides, .. }) = (&self.offsets[range], &self.matrix);
        let matrix = self.matrix.restrided(context, offsets[0], *shape, *strides)?;
        Ok(Members { matrix, offsets: offsets.into(), extremes: extremes(offsets) })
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
        let [least, most] = self.extremes;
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
        let table = table(context, factors, [&x.offsets, &self.offsets])?;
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

    /// `self[i] = alpha op(a[i]) op(b[i]) + beta self[i]` in one launch, for a GPU and sizes that fit
    /// 32 bits. Returns false, having done nothing, if the device does not allow the kernel's groups.
    pub fn try_products(
        &mut self,
        call: &mut Call,
        [a, b]: [(Transpose, &Self); 2],
        factors: impl Fn(usize) -> [T::Scalar; 2],
    ) -> Outcome<bool> {
        let (context, kernel) = (call.context, call.kernel(Operation::Products.of(T::TYPE))?);
        if kernel.max_work_group() < SQUARE_GROUP {
            return Ok(false);
        }
        // The steps to the next row of op(A) or column of op(B), and to the next term.
        let steps = |(transpose, members): (Transpose, &Self), axes| {
            transpose.shape(axes).map(|axis| members.matrix.strides[axis] as i64)
        };
        let mut sides = [(a, steps(a, [0, 1])), (b, steps(b, [1, 0]))];
        let (axes, k) = (self.matrix.axes(), a.0.shape(a.1.matrix.shape)[1]);
        // The kernel stores along rows, so a C by columns is made as its transpose.
        if axes[0] == 0 {
            sides.reverse();
        }
        let [(a, a_steps), (b, b_steps)] = sides;
        let [m, n] = [axes[1], axes[0]].map(|axis| self.matrix.shape[axis]);
        let c_steps = [axes[1], axes[0]].map(|axis| self.matrix.strides[axis] as i64);
        let conjugates = [a, b].map(|(transpose, _)| i32::from(transpose == Transpose::Conjugate));

        let table = table(context, factors, [&a.1.offsets, &b.1.offsets, &self.offsets])?;
        let (a, b, mut c) = (a.1.span(context)?, b.1.span(context)?, self.span(context)?);
        let groups = self.offsets.len() * m.div_ceil(SQUARE) * n.div_ceil(SQUARE);
        let launch = kernel
            .launch([groups * SQUARE_GROUP])
            .work_group([SQUARE_GROUP])
            .array(table.view()?)
            .value([m, n, k, 0].map(|size| size as i32))
            .value(a_steps)
            .value(b_steps)
            .value(c_steps)
            .value(conjugates[0] | conjugates[1] << 1)
            .view(a.view()?.element(0)?)
            .view(b.view()?.element(0)?)
            .view_mut(c.view_mut()?.element(0)?);
        // SAFETY: these are the parameters of `products.cl`, and every member has been checked.
        unsafe { launch.run() }?;
        Ok(true)
    }
}

fn extremes(offsets: &[usize]) -> [usize; 2] {
    offsets.iter().fold([usize::MAX, 0], |[least, most], &it| [least.min(it), most.max(it)])
}
