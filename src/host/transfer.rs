//! Moving host arrays to and from device buffers through a ring of pinned chunks. While the
//! device copies one chunk, the host fills or empties the next.

use std::cmp::Reverse;
use std::ops::Range;

use ndarray::{ArrayView3, ArrayViewMut3, Axis, Ix3, ShapeBuilder, Slice, StrideShape};

use super::copy::copy;
use crate::array::gather;
use crate::context::Context;
use crate::driver::{Buffer, Pinned, Queue};
use crate::element::Storable;
use crate::error::{Error, Result};
use crate::layout::Layout;

/// Chunks in the ring.
const CHUNKS: usize = 4;
/// The most pinned memory that a call takes.
pub const PINNED_BYTES: usize = 64 << 20;
/// The least worth a command of its own.
const SMALL_CHUNK_BYTES: usize = 1 << 20;
/// The ring moves the gaps too, but about this many times as fast as other copies.
const MOST_SPAN_PER_ELEMENT: usize = 4;

/// Ranges of indices along each axis.
pub type Block = [Range<usize>; 3];

/// Copies `from` to `layout` in `to`, after the work queued so far. The layout's gaps are lost.
pub fn upload<T: Storable>(
    context: &Context,
    from: ArrayView3<'_, T>,
    to: &Buffer,
    layout: Layout<3>,
) -> Result<()> {
    let queue = context.queue();
    match from.as_slice() {
        Some(elements) if is_plain(queue, layout, size_of::<T>()) => {
            queue.write(to, layout.offset * size_of::<T>(), bytemuck::cast_slice(elements))
        }
        _ => queue.with_workspace(|workspace| {
            let mut ring = Ring::new(queue, &mut workspace.pinned, PINNED_BYTES);
            ring.upload::<T, T>(from, to, layout)
        }),
    }
}

/// Waits for the work queued so far, and copies `layout` in `from` to `to`.
pub fn download<T: Storable>(
    context: &Context,
    from: &Buffer,
    layout: Layout<3>,
    mut to: ArrayViewMut3<'_, T>,
) -> Result<()> {
    if to.is_empty() {
        return context.finish();
    }
    context.blocking(|queue| match to.as_slice_mut() {
        Some(elements) if is_plain(queue, layout, size_of::<T>()) => {
            queue.read(from, layout.offset * size_of::<T>(), bytemuck::cast_slice_mut(elements))
        }
        _ if is_sparse(layout) => {
            let (elements, packed) = gather::<T, 3>(queue, from, layout)?;
            // ndarray takes a negative stride in two's complement.
            let shape = packed.shape.strides(packed.strides.map(isize::cast_unsigned));
            copy(ArrayView3::from_shape(shape, &elements).map_err(misfit)?, to.view_mut());
            Ok(())
        }
        _ => queue.with_workspace(|workspace| {
            let mut ring = Ring::new(queue, &mut workspace.pinned, PINNED_BYTES);
            let result = ring.download::<T, T>(from, layout, to.view_mut());
            ring.outcome(result)
        }),
    })?;
    if layout.conjugate {
        to.map_inplace(|value| *value = value.conjugated());
    }
    Ok(())
}

/// Whether the driver's own copy of a dense host array is as fast as the ring.
fn is_plain(queue: &Queue, layout: Layout<3>, element_size: usize) -> bool {
    layout.is_row_major()
        && (queue.device().shares_host_memory || layout.len() * element_size <= SMALL_CHUNK_BYTES)
}

fn is_sparse(layout: Layout<3>) -> bool {
    let stepped = (0..3).filter(|&axis| layout.strides[axis] != 0);
    let elements: usize = stepped.map(|axis| layout.shape[axis]).product();
    layout.span().len() / MOST_SPAN_PER_ELEMENT > elements
}

/// Marks a failure that came after the first write to a caller's output.
pub fn incomplete(error: Error) -> Error {
    Error::Incomplete { source: Box::new(error) }
}

/// Pinned chunks that are used in turn, and the queue that copies them.
pub struct Ring<'a> {
    queue: &'a Queue,
    chunks: &'a mut Vec<Pinned>,
    chunk_limit: usize,
    turn: usize,
    has_written: bool,
}

impl<'a> Ring<'a> {
    /// A ring of at most `limit` bytes, or of the least that holds one element in each chunk.
    pub fn new(queue: &'a Queue, chunks: &'a mut Vec<Pinned>, limit: usize) -> Self {
        let chunk_limit = (limit / CHUNKS).max(16);
        chunks.retain(|chunk| chunk.bytes() <= chunk_limit);
        Self { queue, chunks, chunk_limit, turn: 0, has_written: false }
    }

    /// Queues copying `from` to `layout` in `to`, whose elements have type `D`. On return `from`
    /// has been read. The layout's gaps are overwritten.
    pub fn upload<T: Storable, D: Storable>(
        &mut self,
        from: ArrayView3<'_, T>,
        to: &Buffer,
        layout: Layout<3>,
    ) -> Result<()> {
        let order = memory_order(layout.strides);
        let (from, layout) = (from.permuted_axes(order), permuted(layout, order));
        let queue = self.queue;
        for block in self.blocks(layout, size_of::<D>()) {
            let (shape, bytes) = extent::<D>(layout, &block);
            let chunk = self.chunk(self.turn, bytes.len())?;
            let staged = bytemuck::cast_slice_mut::<u8, D>(chunk.contents(bytes.len())?);
            let staged = ArrayViewMut3::from_shape(shape, staged).map_err(misfit)?;
            copy(cut(from, &block), staged);
            chunk.send(queue, bytes.len(), to, bytes.start)?;
            self.turn += 1;
        }
        Ok(())
    }

    /// Copies `layout` in `from`, whose elements have type `S`, to `to`.
    pub fn download<S: Storable, T: Storable>(
        &mut self,
        from: &Buffer,
        mut layout: Layout<3>,
        mut to: ArrayViewMut3<'_, T>,
    ) -> Result<()> {
        for axis in 0..3 {
            if layout.strides[axis] < 0 {
                layout = layout.step(axis, -1)?;
                to.invert_axis(Axis(axis));
            }
        }
        let order = memory_order(layout.strides);
        let (mut to, layout) = (to.permuted_axes(order), permuted(layout, order));
        let (blocks, queue, first) = (self.blocks(layout, size_of::<S>()), self.queue, self.turn);
        self.turn += blocks.len();
        let mut requested = 0;
        for (index, block) in blocks.iter().enumerate() {
            while requested < blocks.len().min(index + CHUNKS) {
                let (_, bytes) = extent::<S>(layout, &blocks[requested]);
                let chunk = self.chunk(first + requested, bytes.len())?;
                chunk.fetch(queue, bytes.len(), from, bytes.start)?;
                requested += 1;
            }
            let (shape, bytes) = extent::<S>(layout, block);
            let staged = self.chunks[(first + index) % CHUNKS].contents(bytes.len())?;
            let staged = bytemuck::cast_slice::<u8, S>(staged);
            let staged = ArrayView3::from_shape(shape, staged).map_err(misfit)?;
            copy(staged, cut(to.view_mut(), block));
            self.has_written = true;
        }
        Ok(())
    }

    /// Waits until every upload has reached the device.
    pub fn drain(&mut self) -> Result<()> {
        self.chunks.iter_mut().try_for_each(Pinned::wait)
    }

    /// `result`, marked as incomplete if a download has written to the host.
    pub fn outcome(&self, result: Result<()>) -> Result<()> {
        result.map_err(|error| {
            // A tile that is half written on the device is no harm to the host.
            let cause = if let Error::Incomplete { source } = error { *source } else { error };
            if self.has_written { incomplete(cause) } else { cause }
        })
    }

    /// The chunk of a turn, grown to hold `bytes`. Turns are first taken in order.
    fn chunk(&mut self, turn: usize, bytes: usize) -> Result<&mut Pinned> {
        let index = turn % CHUNKS;
        if self.chunks.get(index).is_some_and(|chunk| chunk.bytes() >= bytes) {
            return Ok(&mut self.chunks[index]);
        }
        if index < self.chunks.len() {
            self.chunks.remove(index);
        }
        let size = bytes.next_power_of_two().max(64 << 10).min(self.chunk_limit);
        self.chunks.insert(index, self.queue.allocate_pinned(size)?);
        Ok(&mut self.chunks[index])
    }

    /// Cuts a layout with no negative stride into blocks that each span at most a chunk.
    fn blocks(&self, layout: Layout<3>, element_size: usize) -> Vec<Block> {
        // Even a small array needs several chunks for the two copies to overlap.
        let share = layout.span().len() * element_size / CHUNKS;
        let limit = share.max(SMALL_CHUNK_BYTES).min(self.chunk_limit) / element_size;
        let (mut blocks, mut pending) = (Vec::new(), vec![layout.shape.map(|length| 0..length)]);
        while let Some(block) = pending.pop().filter(|_| !layout.is_empty()) {
            let reach = |axis: usize| (block[axis].len() - 1) * layout.strides[axis].unsigned_abs();
            if (0..3).map(reach).sum::<usize>() < limit {
                blocks.push(block);
                continue;
            }
            let axis = (0..3).find(|&axis| reach(axis) > 0).unwrap_or(2);
            let middle = block[axis].start + block[axis].len() / 2;
            let (mut before, mut after) = (block.clone(), block);
            (before[axis].end, after[axis].start) = (middle, middle);
            pending.extend([after, before]);
        }
        blocks
    }
}

/// The axes from the longest step to the shortest. Those that are never stepped along come first.
pub fn memory_order(strides: [isize; 3]) -> [usize; 3] {
    let mut order = [0, 1, 2];
    order.sort_by_key(|&axis| Reverse(strides[axis].unsigned_abs().wrapping_sub(1)));
    order
}

fn permuted(layout: Layout<3>, order: [usize; 3]) -> Layout<3> {
    let (shape, strides) = (order.map(|at| layout.shape[at]), order.map(|at| layout.strides[at]));
    Layout { shape, strides, ..layout }
}

/// The part of a host view that a block names.
pub fn cut<S: ndarray::RawData>(
    mut view: ndarray::ArrayBase<S, Ix3>,
    block: &Block,
) -> ndarray::ArrayBase<S, Ix3> {
    view.slice_each_axis_inplace(|axis| Slice::from(block[axis.axis.index()].clone()));
    view
}

/// A block's shape within a chunk, and the bytes of the device buffer that the chunk mirrors.
fn extent<T>(layout: Layout<3>, block: &Block) -> (StrideShape<Ix3>, Range<usize>) {
    let part = (0..3).fold(layout, |part, axis| part.narrow(axis, block[axis].clone()));
    let span = part.span();
    let shape = part.shape.strides(part.strides.map(isize::unsigned_abs));
    (shape, span.start * size_of::<T>()..span.end * size_of::<T>())
}

fn misfit(error: ndarray::ShapeError) -> Error {
    Error::invalid("strides", format!("they cannot be staged: {error}"))
}
