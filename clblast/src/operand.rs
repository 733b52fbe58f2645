//! The caller's arrays, checked as CLBlast checks them.

use std::ffi::c_void;

use kilnblas::{Context, Element, ExternalBuffer, View, ViewMut};

use crate::codes::{Layout, Outcome, Status};

/// Which of CLBlast's statuses speak of an array.
#[derive(Clone, Copy)]
pub enum Role {
    A,
    B,
    C,
    X,
    Y,
    Z,
    Scalar,
}

impl Role {
    /// For a buffer that cannot be used, a bad step, and a buffer that is too short.
    fn statuses(self) -> [Status; 3] {
        use Status as S;
        match self {
            Self::A => [S::InvalidMatrixA, S::InvalidLeadDimA, S::InsufficientMemoryA],
            Self::B => [S::InvalidMatrixB, S::InvalidLeadDimB, S::InsufficientMemoryB],
            Self::C => [S::InvalidMatrixC, S::InvalidLeadDimC, S::InsufficientMemoryC],
            Self::X => [S::InvalidVectorX, S::InvalidIncrementX, S::InsufficientMemoryX],
            Self::Y => [S::InvalidVectorY, S::InvalidIncrementY, S::InsufficientMemoryY],
            Self::Z => [S::InvalidVectorZ, S::InvalidIncrementZ, S::InsufficientMemoryZ],
            Self::Scalar => {
                [S::InvalidVectorScalar, S::InvalidVectorScalar, S::InsufficientMemoryScalar]
            }
        }
    }
}

/// An array as the caller names it.
#[derive(Clone, Copy)]
pub struct Array {
    role: Role,
    memory: *mut c_void,
    pub offset: usize,
    /// A matrix's leading dimension, or a vector's increment.
    pub step: usize,
}

impl Array {
    /// # Safety
    /// `memory` is null, or a `cl_mem` that is live for as long as this value.
    pub unsafe fn new(role: Role, memory: *mut c_void, offset: usize, step: usize) -> Self {
        Self { role, memory, offset, step }
    }

    pub fn strided<T: Element, const N: usize>(
        self,
        context: &Context,
        shape: [usize; N],
        strides: [isize; N],
    ) -> Outcome<Operand<T, N>> {
        let Self { role, memory, offset, .. } = self;
        // SAFETY: `new` was promised a live buffer.
        let buffer =
            unsafe { ExternalBuffer::new(context, memory) }.map_err(|_| role.statuses()[0])?;
        let operand = Operand { role, memory, buffer, offset, shape, strides };
        operand.view().map(drop)?;
        Ok(operand)
    }

    pub fn scalar<T: Element>(self, context: &Context) -> Outcome<Operand<T, 0>> {
        self.strided(context, [], [])
    }

    /// Elements side by side, the last axis fastest.
    pub fn dense<T: Element, const N: usize>(
        self,
        context: &Context,
        shape: [usize; N],
    ) -> Outcome<Operand<T, N>> {
        self.strided(context, shape, dense_strides(shape, std::array::from_fn(|axis| N - 1 - axis)))
    }

    pub fn vector<T: Element>(self, context: &Context, length: usize) -> Outcome<Operand<T, 1>> {
        self.require_step(1)?.strided(context, [length], [self.step as isize])
    }

    pub fn matrix<T: Element>(
        self,
        context: &Context,
        layout: Layout,
        shape: [usize; 2],
    ) -> Outcome<Operand<T, 2>> {
        let line = shape[usize::from(layout == Layout::RowMajor)];
        self.require_step(line)?.strided(context, shape, self.matrix_strides(layout))
    }

    /// One triangle of a matrix of this order.
    pub fn packed<T: Element>(self, context: &Context, order: usize) -> Outcome<Operand<T, 1>> {
        self.dense(context, [order.saturating_mul(order.saturating_add(1)) / 2])
    }

    pub fn matrix_strides(self, layout: Layout) -> [isize; 2] {
        match layout {
            Layout::RowMajor => [self.step as isize, 1],
            Layout::ColMajor => [1, self.step as isize],
        }
    }

    pub fn require_step(self, least: usize) -> Outcome<Self> {
        if self.step < least { Err(self.role.statuses()[1]) } else { Ok(self) }
    }
}

/// The strides of elements side by side. `axes` lists the fastest first.
pub fn dense_strides<const N: usize>(shape: [usize; N], axes: [usize; N]) -> [isize; N] {
    let (mut strides, mut count) = ([0; N], 1_usize);
    for axis in axes {
        strides[axis] = count as isize;
        count = count.saturating_mul(shape[axis]);
    }
    strides
}

/// Elements of a buffer. Each view is checked anew, so the fields may be changed.
pub struct Operand<T, const N: usize> {
    role: Role,
    /// The handle that `buffer` retains.
    memory: *mut c_void,
    buffer: ExternalBuffer<T>,
    pub offset: usize,
    pub shape: [usize; N],
    pub strides: [isize; N],
}

impl<T: Element, const N: usize> Operand<T, N> {
    pub fn view(&self) -> Outcome<View<'_, T, N>> {
        self.buffer
            .strided(self.offset, self.shape, self.strides)
            .map_err(|_| self.role.statuses()[2])
    }

    /// This refuses a read-only buffer, and elements that overlap.
    pub fn view_mut(&mut self) -> Outcome<ViewMut<'_, T, N>> {
        let unusable = self.role.statuses()[0];
        self.buffer.strided_mut(self.offset, self.shape, self.strides).map_err(|_| unusable)
    }

    /// Other elements of the same buffer.
    pub fn restrided<const M: usize>(
        &self,
        context: &Context,
        offset: usize,
        shape: [usize; M],
        strides: [isize; M],
    ) -> Outcome<Operand<T, M>> {
        Array { role: self.role, memory: self.memory, offset, step: 0 }
            .strided(context, shape, strides)
    }

    /// The axes from the fastest to the slowest.
    pub fn axes(&self) -> [usize; N] {
        let mut axes = std::array::from_fn(|axis| axis);
        axes.sort_by_key(|&axis| (self.shape[axis] == 1, self.strides[axis].unsigned_abs()));
        axes
    }
}
