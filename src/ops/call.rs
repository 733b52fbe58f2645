//! Collects the arguments of one routine, checks them, and queues its plan.

use crate::array::structured_batch::StoredBatch;
use crate::array::{DeviceArray, Storage, View, ViewMut};
use crate::context::Context;
use crate::driver::Buffer;
use crate::element::Element;
use crate::error::{Error, Result};
use crate::kernels::Planner;
use crate::layout::Layout;
use crate::problem::{Operand, Slot};

pub(crate) struct Call<'a> {
    context: &'a Context,
    buffers: Vec<&'a Buffer>,
    /// The name and shape of the first argument given to [`alike`](Self::alike).
    model: Option<(&'static str, [usize; 3])>,
}

impl<'a> Call<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self { context, buffers: Vec::with_capacity(8), model: None }
    }

    pub fn buffer(&mut self, buffer: &'a Buffer) -> Slot {
        self.buffers.push(buffer);
        Slot::Operand(self.buffers.len() - 1)
    }

    pub fn slot(&mut self, name: &'static str, storage: &'a Storage) -> Result<Slot> {
        Ok(self.buffer(storage.buffer_on(self.context, name)?))
    }

    /// An argument of any shape.
    pub fn operand<const N: usize>(
        &mut self,
        name: &'static str,
        array: impl Placed<'a, N>,
    ) -> Result<Operand> {
        let (storage, layout) = array.place();
        Ok(Operand { slot: self.slot(name, storage)?, layout: layout.lift() })
    }

    /// An input of one matrix or of `batch`, as `batch` matrices.
    pub fn batch<const N: usize>(
        &mut self,
        name: &'static str,
        array: impl Placed<'a, N>,
        batch: usize,
    ) -> Result<Operand> {
        if N < 2 {
            return Err(Error::invalid(name, "it must be a matrix or a batch of them"));
        }
        let operand = self.operand(name, array)?;
        operand.check_batch(name, batch)?;
        Ok(operand.repeated(batch))
    }

    /// An argument that must have the shape of the others added this way.
    pub fn alike<const N: usize>(
        &mut self,
        name: &'static str,
        array: impl Placed<'a, N>,
    ) -> Result<Operand> {
        let operand = self.operand(name, array)?;
        let (model, needed) = *self.model.get_or_insert((name, operand.layout.shape));
        if operand.layout.shape == needed {
            return Ok(operand);
        }
        let (given, needed) = (&operand.layout.shape[3 - N..], &needed[3 - N..]);
        Err(Error::invalid(name, format!("its shape is {given:?}, but {model}'s is {needed:?}")))
    }

    /// A vector with an element for each index along one `axis` of the matrix `a`.
    pub fn along(
        &mut self,
        name: &'static str,
        vector: impl Placed<'a, 1>,
        matrix: [usize; 2],
        axis: usize,
    ) -> Result<Operand> {
        let operand = self.operand(name, vector)?;
        let ([rows, columns], given, needed) = (matrix, operand.layout.shape[2], matrix[axis]);
        if given == needed {
            return Ok(operand);
        }
        let reason = format!("a is {rows}x{columns}, so it needs {needed} elements, not {given}");
        Err(Error::invalid(name, reason))
    }

    /// Queues what `routine` plans.
    pub fn run(self, routine: impl FnMut(&mut Planner)) -> Result<()> {
        self.context.run(&self.buffers, routine)
    }

    /// The same, with products at the context's precision, as level 3 has them.
    pub fn run_lowered(self, routine: impl Fn(&mut Planner)) -> Result<()> {
        let precision = self.context.settings().precision;
        self.run(|planner| {
            planner.precision = precision;
            routine(planner);
        })
    }
}

/// Any view of strided elements.
pub(crate) trait Placed<'a, const N: usize> {
    fn place(self) -> (&'a Storage, Layout<N>);
}

impl<'a, T, const N: usize> Placed<'a, N> for View<'a, T, N> {
    fn place(self) -> (&'a Storage, Layout<N>) {
        (self.storage, self.layout)
    }
}

impl<'a, T, const N: usize> Placed<'a, N> for ViewMut<'a, T, N> {
    fn place(self) -> (&'a Storage, Layout<N>) {
        (self.storage, self.layout)
    }
}

impl<'a> Placed<'a, 3> for StoredBatch<'a> {
    fn place(self) -> (&'a Storage, Layout<3>) {
        self.squares()
    }
}

impl Context {
    /// Waits for the number that `queue` leaves on the device.
    pub(crate) fn fetched<T: Element>(
        &self,
        queue: impl FnOnce(ViewMut<T, 0>) -> Result<()>,
    ) -> Result<T> {
        let mut result = DeviceArray::unfilled(self, [])?;
        queue(result.view_mut())?;
        Ok(result.to_vec()?[0])
    }
}
