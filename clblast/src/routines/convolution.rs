//! Images, their patches, and convolutions. `cl/window.cl` has the layouts.

use kilnblas::{Element, Gemm};

use crate::call::{Call, PART_BYTES};
use crate::codes::{KernelMode, Outcome, Status, require_positive};
use crate::kernels::{self, Operation};
use crate::operand::{Array, Operand};

/// Channels, and then the height and the width of: the image, the window, the padding, the stride
/// and the dilation.
type Geometry = [usize; 11];

/// As in `cl/window.cl`.
#[derive(Clone, Copy)]
struct Axis {
    size: usize,
    taps: usize,
    padding: usize,
    stride: usize,
    dilation: usize,
    positions: usize,
}

impl Axis {
    fn new(numbers @ [size, taps, padding, stride, dilation]: [usize; 5]) -> Outcome<Self> {
        require_positive([size, taps, stride])?;
        // The kernels add a few of these in 32 bits.
        let span = (taps - 1).saturating_mul(dilation);
        if numbers.into_iter().chain([span]).any(|number| number >= 1 << 28) {
            return Err(Status::InvalidDimension);
        }
        // A window that is larger than the padded image still has one position.
        let positions = (size + 2 * padding).saturating_sub(span + 1) / stride + 1;
        Ok(Self { size, taps, padding, stride, dilation, positions })
    }

    fn for_kernel(self) -> [i32; 8] {
        let Self { size, taps, padding, stride, dilation, positions } = self;
        [size, taps, padding, stride, dilation, positions, 0, 0].map(|number| number as i32)
    }
}

struct Window {
    channels: usize,
    down: Axis,
    across: Axis,
    mode: KernelMode,
}

impl Window {
    fn new(mode: KernelMode, [channels, pairs @ ..]: Geometry) -> Outcome<Self> {
        require_positive([channels])?;
        let axis = |which: usize| Axis::new(std::array::from_fn(|index| pairs[2 * index + which]));
        Ok(Self { channels, down: axis(0)?, across: axis(1)?, mode })
    }

    /// The shape of `count` images, with a row for each channel.
    fn images(&self, count: usize) -> [usize; 3] {
        [count, self.channels, self.down.size.saturating_mul(self.across.size)]
    }

    /// The shape of their patches, with a row for each tap of each channel.
    fn patches(&self, count: usize) -> [usize; 3] {
        let taps = self.channels.saturating_mul(self.down.taps).saturating_mul(self.across.taps);
        [count, taps, self.down.positions.saturating_mul(self.across.positions)]
    }

    /// Whether an image is its own patches.
    fn is_pointwise(&self) -> bool {
        [self.down, self.across]
            .iter()
            .all(|axis| (axis.taps, axis.padding, axis.stride) == (1, 0, 1))
    }

    /// Runs `Im2col` or `Col2im` on dense operands that have the two shapes above.
    fn slide<T: Element>(
        &self,
        call: &mut Call,
        operation: Operation,
        from: &Operand<T, 3>,
        to: &mut Operand<T, 3>,
    ) -> Outcome {
        let (context, channels) = (call.context, from.shape[0] * self.channels);
        let [rows, columns] = [self.down, self.across].map(|axis| match operation {
            Operation::Im2col => axis.positions,
            _ => axis.size,
        });
        let groups = operation.groups_for(context, channels * rows, columns);
        let launch = kernels::launch(context, call.kernel(operation.of(T::TYPE))?, groups)
            .value(channels as i64)
            .value(self.down.for_kernel())
            .value(self.across.for_kernel())
            .value(i32::from(self.mode == KernelMode::Convolution))
            .view(from.view()?.matrix(0)?.row(0)?.element(0)?)
            .view_mut(to.view_mut()?.matrix(0)?.row(0)?.element(0)?);
        // SAFETY: these are the parameters of both kernels, and the views were checked whole.
        Ok(unsafe { launch.run() }?)
    }
}

pub fn im2col<T: Element>(
    call: &mut Call,
    mode: KernelMode,
    geometry: Geometry,
    image: Array,
    patches: Array,
) -> Outcome {
    let window = Window::new(mode, geometry)?;
    let image = image.dense::<T, 3>(call.context, window.images(1))?;
    let mut patches = patches.dense(call.context, window.patches(1))?;
    window.slide(call, Operation::Im2col, &image, &mut patches)
}

pub fn col2im<T: Element>(
    call: &mut Call,
    mode: KernelMode,
    geometry: Geometry,
    patches: Array,
    image: Array,
) -> Outcome {
    let window = Window::new(mode, geometry)?;
    let mut image = image.dense::<T, 3>(call.context, window.images(1))?;
    let patches = patches.dense(call.context, window.patches(1))?;
    window.slide(call, Operation::Col2im, &patches, &mut image)
}

/// Each result is the filters, as rows, times an image's patches.
pub fn convgemm<T: Element>(
    call: &mut Call,
    mode: KernelMode,
    geometry: Geometry,
    filter_count: usize,
    count: usize,
    images: Array,
    filters: Array,
    results: Array,
) -> Outcome {
    if count == 0 {
        return Err(Status::InvalidBatchCount);
    }
    require_positive([filter_count])?;
    let (context, window) = (call.context, Window::new(mode, geometry)?);
    let [_, taps, positions] = window.patches(1);
    let filters = filters.dense::<T, 2>(context, [filter_count, taps])?;
    let mut images = images.dense::<T, 3>(context, window.images(count))?;
    let mut results = results.dense::<T, 3>(context, [count, filter_count, positions])?;
    let multiply = |patches: &Operand<T, 3>, results: &mut Operand<T, 3>| -> Outcome {
        Ok(Gemm::new(filters.view()?, patches.view()?).run(context, results.view_mut()?)?)
    };
    if window.is_pointwise() {
        return multiply(&images, &mut results);
    }
    let step = (PART_BYTES / size_of::<T>() / taps / positions).clamp(1, count);
    let mut patches = call.temporary(window.patches(step), [2, 1, 0])?;
    for start in (0..count).step_by(step) {
        for operand in [&mut images, &mut patches, &mut results] {
            operand.shape[0] = step.min(count - start);
        }
        window.slide(call, Operation::Im2col, &images, &mut patches)?;
        multiply(&patches, &mut results)?;
        for operand in [&mut images, &mut results] {
            operand.offset += step * operand.strides[0] as usize;
        }
    }
    Ok(())
}
