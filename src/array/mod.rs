//! Arrays in device memory, and views of them.

mod display;
mod gather;
mod owned;
mod reshape;
mod shortcuts;
pub mod structure;
pub mod structured_batch;
mod view;

pub(crate) use gather::gather;
pub use owned::DeviceArray;
pub use view::{View, ViewMut};

use crate::context::Context;
use crate::driver::Buffer;
use crate::error::{Error, Result};

/// A vector in device memory.
pub type Vector<T> = DeviceArray<T, 1>;
/// A row-major matrix in device memory.
pub type Matrix<T> = DeviceArray<T, 2>;
/// Row-major matrices of one shape in device memory. The first axis counts them.
pub type Batch<T> = DeviceArray<T, 3>;

/// A buffer and the context it belongs to.
#[derive(Debug)]
pub(crate) struct Storage {
    pub buffer: Buffer,
    pub context: Context,
}

impl Storage {
    /// The buffer of the argument called `name`, if it may be used on `context`.
    pub fn buffer_on(&self, context: &Context, name: &'static str) -> Result<&Buffer> {
        if self.context.is(context) {
            return Ok(&self.buffer);
        }
        Err(Error::invalid(name, "it belongs to another context; copy it over through the host"))
    }
}
