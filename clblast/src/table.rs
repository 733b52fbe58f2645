//! What a kernel needs to know of each member of a batch.

use std::ptr;

use bytemuck::Pod;
use kilnblas::Context;
use opencl3::memory::{CL_MEM_COPY_HOST_PTR, CL_MEM_READ_ONLY, create_buffer, release_mem_object};

use crate::codes::{Outcome, Status};
use crate::operand::{Array, Operand, Role};

/// For each member, a structure of its two factors and then a `long` from each list of offsets.
pub fn table<S: Pod, const N: usize>(
    context: &Context,
    factors: impl Fn(usize) -> [S; 2],
    offsets: [&[usize]; N],
) -> Outcome<Operand<f32, 1>> {
    let row_bytes = (size_of::<[S; 2]>() + size_of::<[u64; N]>()).next_multiple_of(size_of::<S>());
    let mut bytes = vec![0; offsets[0].len() * row_bytes];
    for (index, row) in bytes.chunks_exact_mut(row_bytes).enumerate() {
        let (first, rest) = row.split_at_mut(size_of::<[S; 2]>());
        first.copy_from_slice(bytemuck::cast_slice(&factors(index)));
        for (place, list) in rest.as_chunks_mut().0.iter_mut().zip(offsets) {
            *place = (list[index] as u64).to_ne_bytes();
        }
    }
    upload(context, &bytes)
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
