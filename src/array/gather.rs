//! Reading a view's elements without the gaps between them.

use crate::driver::{Buffer, Queue, Rectangle};
use crate::element::{Storable, zeroed_vec};
use crate::error::Result;
use crate::layout::Layout;

/// A span this short is read whole: its gaps cost less than another command.
const SHORT_SPAN_BYTES: usize = 16 << 10;

/// Waits for the work queued so far, and returns the elements of `layout` with their layout in the
/// result. That has at most twice as many, unless it is short.
pub fn gather<T: Storable, const N: usize>(
    queue: &Queue,
    from: &Buffer,
    layout: Layout<N>,
) -> Result<(Vec<T>, Layout<N>)> {
    let (span, size) = (layout.span(), size_of::<T>());
    let step = |axis: usize| layout.strides[axis].unsigned_abs();
    let mut axes: [usize; N] = std::array::from_fn(|axis| axis);
    axes.sort_by_key(|&axis| step(axis));

    // The axes with the shortest steps make up runs, which are read with their gaps. The runs are
    // laid side by side along the other axes, each in the direction in which it lies on the device.
    let (mut packed, mut outer) = (Layout { offset: 0, ..layout }, Vec::new());
    let (mut run, mut in_run, mut length) = (1, 1_usize, usize::from(!layout.is_empty()));
    for axis in axes.into_iter().filter(|&axis| step(axis) > 0 && !layout.is_empty()) {
        let steps = layout.shape[axis] - 1;
        let longer = run + steps * step(axis);
        let is_dense = longer.div_ceil(2) <= in_run * layout.shape[axis];
        if outer.is_empty() && (is_dense || span.len() * size <= SHORT_SPAN_BYTES) {
            (run, length, in_run) = (longer, longer, in_run * layout.shape[axis]);
        } else if steps > 0 {
            packed.strides[axis] = length as isize * layout.strides[axis].signum();
            length = length.saturating_mul(layout.shape[axis]);
            outer.push(axis);
        }
    }
    let mut elements = zeroed_vec::<T>(length)?;
    let behind =
        |axis: usize| (packed.shape[axis].max(1) - 1) * packed.strides[axis].min(0).unsigned_abs();
    packed.offset = if layout.is_empty() { 0 } else { (0..N).map(behind).sum() };

    let bytes = bytemuck::cast_slice_mut(&mut elements);
    let Some(&longest) = outer.iter().max_by_key(|&&axis| layout.shape[axis]) else {
        queue.read_staged(from, span.start * size, bytes)?;
        return Ok((elements, packed));
    };
    // One command reads all the runs along the longest axis.
    let corners = |offset, strides: [isize; N]| {
        let repeats = |axis| axis != longest && outer.contains(&axis);
        let shape = std::array::from_fn(|axis| if repeats(axis) { layout.shape[axis] } else { 1 });
        Layout { offset, shape, strides: strides.map(isize::wrapping_abs), ..layout }.positions()
    };
    let rectangle = Rectangle {
        width: run * size,
        rows: layout.shape[longest],
        device_pitch: step(longest) * size,
        host_pitch: packed.strides[longest].unsigned_abs() * size,
    };
    let corners = corners(span.start, layout.strides).zip(corners(0, packed.strides));
    let corners = corners.map(|(device, host)| [device * size, host * size]);
    queue.read_rectangles(from, rectangle, corners, bytes)?;
    Ok((elements, packed))
}
