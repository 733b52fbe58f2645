//! Letting a device that shares the host's memory work on host arrays where they lie.

use std::ops::Range;
use std::ptr;

use ndarray::{ArrayRef3, ArrayView3, ArrayViewMut3};
use opencl3::command_queue as cl;
use opencl3::memory::{CL_MAP_READ, CL_MEM_READ_ONLY, CL_MEM_READ_WRITE, CL_MEM_USE_HOST_PTR};

use super::{Buffer, Queue};
use crate::capabilities::{Architecture, Device};
use crate::element::Element;
use crate::error::Result;
use crate::layout::Layout;

/// The layout of a host array, counted from its lowest element.
pub fn host_layout<T>(array: &ArrayRef3<T>) -> Result<Layout<3>> {
    let shape: [usize; 3] = array.dim().into();
    let strides: [isize; 3] = std::array::from_fn(|axis| array.strides()[axis]);
    let below = |axis: usize| shape[axis].saturating_sub(1) * strides[axis].min(0).unsigned_abs();
    Layout::checked((0..3).map(below).sum(), shape, strides, usize::MAX)
}

/// Where a host array lies.
struct Region {
    /// From its lowest byte to its highest.
    addresses: Range<usize>,
    layout: Layout<3>,
    element_size: usize,
}

impl Region {
    fn of<T>(array: &ArrayRef3<T>) -> Result<Self> {
        let (layout, element_size) = (host_layout(array)?, size_of::<T>());
        let start = array.as_ptr().expose_provenance() - layout.offset * element_size;
        let addresses = start..start + layout.span().len() * element_size;
        Ok(Self { addresses, layout, element_size })
    }
}

/// Buffers over two inputs and an output. Dropping it waits until the device has finished.
pub struct Loan<'a> {
    queue: &'a Queue,
    buffers: Vec<Buffer>,
    /// For each array, its index in `buffers` and its layout there.
    places: [(usize, Layout<3>); 3],
    returned: bool,
}

impl Queue {
    /// Calls `work` with buffers over the arrays themselves, or returns `None` where the device
    /// cannot use them in place or they span more than `limit` bytes. `c` must not be empty.
    pub fn lend<T: Element, C: Element, R>(
        &self,
        [a, b]: [ArrayView3<'_, T>; 2],
        c: ArrayViewMut3<'_, C>,
        limit: usize,
        work: impl FnOnce(&mut Loan<'_>) -> R,
    ) -> Result<Option<R>> {
        let loan = self.loan([Region::of(&a)?, Region::of(&b)?, Region::of(&c)?], limit)?;
        // The loan ends here, on every path, while the arrays are still borrowed.
        Ok(loan.map(|mut loan| work(&mut loan)))
    }

    fn loan(&self, mut regions: [Region; 3], limit: usize) -> Result<Option<Loan<'_>>> {
        let output = regions[2].addresses.clone();
        // An empty input is never read, but needs some buffer.
        for region in regions.iter_mut().filter(|region| region.layout.is_empty()) {
            region.addresses = output.clone();
        }
        let spans = merged(regions.each_ref().map(|region| region.addresses.clone()));
        let span_of = |address: usize| spans.iter().take_while(|span| span.end <= address).count();
        let places = regions.each_ref().map(|region| {
            let index = span_of(region.addresses.start);
            let skipped = (region.addresses.start - spans[index].start) / region.element_size;
            (index, Layout { offset: region.layout.offset + skipped, ..region.layout })
        });
        // Rust aligns a complex number as one of its parts, and OpenCL as the pair.
        let aligned = regions.iter().zip(&places).all(|(region, &(index, _))| {
            (region.addresses.start | spans[index].start).is_multiple_of(region.element_size)
        });
        // A driver may work on a copy and write all of it back, over whatever lies in the gaps.
        let output_bytes = regions[2].layout.len() * regions[2].element_size;
        let keeps_gaps = self.works_in_place() || spans[places[2].0].len() == output_bytes;
        let fits = spans.iter().all(|span| span.len() as u64 <= self.device().max_allocation)
            && spans.iter().map(Range::len).sum::<usize>() <= limit;
        let is_shared = spans.iter().all(|span| is_used_without_a_copy(self.device(), span));
        if !(is_shared && aligned && keeps_gaps && fits) {
            return Ok(None);
        }

        let buffers = spans.iter().enumerate().map(|(index, span)| {
            let access = if index == places[2].0 { CL_MEM_READ_WRITE } else { CL_MEM_READ_ONLY };
            let start = ptr::with_exposed_provenance_mut(span.start);
            // SAFETY: spans that overlap lie in one allocation, which `lend` borrows until the
            // loan has waited for the device. Kernels write only the output's elements.
            unsafe { self.create_buffer(access | CL_MEM_USE_HOST_PTR, span.len(), start) }
        });
        let buffers = buffers.collect::<Result<_>>()?;
        Ok(Some(Loan { queue: self, buffers, places, returned: false }))
    }
}

fn is_used_without_a_copy(device: &Device, span: &Range<usize>) -> bool {
    // Intel's GPU driver silently copies memory that is not whole cache lines.
    let unit = match device.architecture {
        Architecture::IntelXe | Architecture::IntelXe2 => 64,
        _ => 1,
    };
    device.shares_host_memory && span.start.is_multiple_of(unit) && span.end.is_multiple_of(unit)
}

/// The ranges in order, with those that overlap joined: OpenCL forbids overlapping buffers.
fn merged(mut ranges: [Range<usize>; 3]) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    let mut joined: Vec<Range<usize>> = Vec::with_capacity(3);
    for range in ranges {
        match joined.last_mut() {
            Some(last) if range.start < last.end => last.end = last.end.max(range.end),
            _ => joined.push(range),
        }
    }
    joined
}

impl Loan<'_> {
    pub fn buffers(&self) -> [&Buffer; 3] {
        self.places.map(|(index, _)| &self.buffers[index])
    }

    pub fn layouts(&self) -> [Layout<3>; 3] {
        self.places.map(|(_, layout)| layout)
    }

    /// Waits for the work queued so far, and makes the output visible to the host.
    pub fn collect(&mut self) -> Result<()> {
        if self.queue.works_in_place() {
            self.queue.marker()?.wait()?;
        } else {
            let output = self.buffers()[2];
            self.queue.queue.unmap(output, self.queue.map(output, CL_MAP_READ)?)?.wait()?;
        }
        self.returned = true;
        Ok(())
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        if !self.returned {
            let _ = cl::finish(self.queue.queue.0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intels_gpus_are_lent_only_whole_cache_lines() {
        let lent = |device: Device| {
            [4160..8192, 4112..8192, 4160..8196].map(|span| is_used_without_a_copy(&device, &span))
        };
        for intel in [Device::simulated_intel_xe(), Device::simulated_intel_xe2()] {
            assert_eq!(lent(intel.clone()), [false; 3]);
            assert_eq!(lent(Device { shares_host_memory: true, ..intel }), [true, false, false]);
        }
        assert_eq!(lent(Device::simulated_cpu()), [true; 3]);
        assert_eq!(lent(Device::simulated_apple()), [true; 3]);
    }
}
