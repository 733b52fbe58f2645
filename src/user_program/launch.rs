//! Launching a user's kernel on arrays, views and values.

use super::Kernel;
use crate::array::{Storage, View, ViewMut};
use crate::driver::Buffer;
use crate::element::Storable;
use crate::error::{Error, Result};
use crate::layout::Layout;

/// One launch of a [`Kernel`] on a grid with `D` axes. Give the arguments in the order of the
/// kernel's parameters, then [`run`](Self::run) it, which also reports any bad argument.
#[derive(Debug)]
#[must_use = "nothing is queued until `run` is called"]
pub struct Launch<'a, const D: usize> {
    kernel: &'a Kernel,
    grid: [usize; D],
    work_group: Option<[usize; D]>,
    arguments: Vec<Result<Argument<'a>>>,
}

#[derive(Debug)]
enum Argument<'a> {
    Buffer(&'a Buffer),
    Value(Vec<u8>),
    LocalMemory(usize),
}

impl Kernel {
    /// Starts a launch with this many work-items along each of one to three axes.
    pub fn launch<const D: usize>(&self, grid: [usize; D]) -> Launch<'_, D> {
        const { assert!(1 <= D && D <= 3, "a grid has one, two or three axes") };
        let arguments = Vec::with_capacity(self.parameters);
        Launch { kernel: self, grid, work_group: None, arguments }
    }
}

impl<'a, const D: usize> Launch<'a, D> {
    /// The size of a work-group, which must divide the grid. By default the driver chooses. PoCL
    /// compiles again for each size, so a fixed one gains the most from the cache.
    pub fn work_group(mut self, size: [usize; D]) -> Self {
        self.work_group = Some(size);
        self
    }

    /// A `const global T*` to an array's elements, in row-major order. A view that starts
    /// elsewhere or has other strides needs [`view`](Self::view).
    pub fn array<T: Storable, const N: usize>(self, array: impl Into<View<'a, T, N>>) -> Self {
        let View { storage, layout, .. } = array.into();
        self.dense(storage, layout)
    }

    /// Like [`array`](Self::array), for a `global T*` that the kernel writes.
    pub fn array_mut<T: Storable, const N: usize>(
        self,
        array: impl Into<ViewMut<'a, T, N>>,
    ) -> Self {
        let ViewMut { storage, layout, .. } = array.into();
        self.dense(storage, layout)
    }

    /// Fills `2 + N` parameters: a `const global T* p`, a `long offset`, and a `long` stride for
    /// each axis. Element `[i, j]` is `p[offset + i * stride0 + j * stride1]`.
    pub fn view<T: Storable, const N: usize>(self, view: impl Into<View<'a, T, N>>) -> Self {
        let View { storage, layout, .. } = view.into();
        self.strided(storage, layout)
    }

    /// Like [`view`](Self::view), for a `global T*` that the kernel writes.
    pub fn view_mut<T: Storable, const N: usize>(self, view: impl Into<ViewMut<'a, T, N>>) -> Self {
        let ViewMut { storage, layout, .. } = view.into();
        self.strided(storage, layout)
    }

    /// A parameter passed by value: `f32` for `float`, `i64` for `long`, `[u32; 4]` for `uint4`.
    pub fn value<V: bytemuck::Pod>(self, value: V) -> Self {
        self.with(Ok(Argument::Value(bytemuck::bytes_of(&value).to_vec())))
    }

    /// A `local` pointer to this many bytes in each work-group.
    pub fn local_memory(self, bytes: usize) -> Self {
        // OpenCL refuses a size of zero.
        self.with(Ok(Argument::LocalMemory(bytes.max(1))))
    }

    fn with(mut self, argument: Result<Argument<'a>>) -> Self {
        self.arguments.push(argument);
        self
    }

    fn refuse(self, argument: &'static str, reason: &str) -> Self {
        let (index, kernel) = (self.arguments.len(), &self.kernel.name);
        self.with(Err(Error::invalid(argument, format!("parameter {index} of {kernel} {reason}"))))
    }

    fn pointer(self, argument: &'static str, storage: &'a Storage, conjugate: bool) -> Self {
        if conjugate {
            return self.refuse(argument, "is conjugated, which the kernel could not know");
        }
        let buffer = storage.buffer_on(&self.kernel.program.context, argument);
        self.with(buffer.map(Argument::Buffer))
    }

    fn dense<const N: usize>(self, storage: &'a Storage, layout: Layout<N>) -> Self {
        if layout.is_empty() || layout.offset == 0 && layout.is_row_major() {
            return self.pointer("array", storage, layout.conjugate);
        }
        let Layout { offset, strides, .. } = layout;
        let reason = format!("has offset {offset} and strides {strides:?}; pass it as a `view`");
        self.refuse("array", &reason)
    }

    fn strided<const N: usize>(self, storage: &'a Storage, layout: Layout<N>) -> Self {
        let launch = self.pointer("view", storage, layout.conjugate).value(layout.offset as i64);
        layout.strides.iter().fold(launch, |launch, &stride| launch.value(stride as i64))
    }

    /// Queues the kernel after the context's earlier work, and returns. An empty grid does nothing.
    ///
    /// # Safety
    ///
    /// Each argument must have its parameter's type. On this grid, the kernel must stay inside the
    /// arrays and local memory it is given, and write only to arrays that were given as mutable.
    /// On a CPU device it runs in this process, with access to all its memory.
    pub unsafe fn run(self) -> Result<()> {
        let Self { kernel, grid, work_group, arguments } = self;
        let arguments = arguments.into_iter().collect::<Result<Vec<_>>>()?;
        kernel.check_arguments(&arguments)?;
        kernel.check_grid(&grid, work_group.as_ref())?;
        if grid.contains(&0) {
            return Ok(());
        }
        let buffers = arguments.iter().filter_map(|argument| match argument {
            Argument::Buffer(buffer) => Some(*buffer),
            _ => None,
        });
        kernel.program.context.with_readable(&Vec::from_iter(buffers), |buffers| {
            kernel.enqueue(&arguments, buffers, &grid, work_group.as_ref().map(|it| &it[..]))
        })
    }
}

impl Kernel {
    /// `buffers` stand for those among the arguments, in order.
    fn enqueue(
        &self,
        arguments: &[Argument<'_>],
        buffers: &[&Buffer],
        grid: &[usize],
        work_group: Option<&[usize]>,
    ) -> Result<()> {
        let (context, mut buffers) = (&self.program.context, buffers.iter());
        context.cache().launch_kernel(&self.program.entry, self.index, |object| {
            for (index, argument) in arguments.iter().enumerate() {
                match argument {
                    Argument::Buffer(given) => {
                        object.set_buffer(index, buffers.next().unwrap_or(given))
                    }
                    Argument::Value(bytes) => object.set_value(index, bytes),
                    Argument::LocalMemory(bytes) => object.set_local_memory(index, *bytes),
                }
                .map_err(|error| {
                    let reason = format!("parameter {index} of {} refuses it", self.name);
                    Error::invalid("arguments", format!("{reason}; check its type ({error})"))
                })?;
            }
            context.queue().require_room_to_launch(object, grid, work_group)?;
            context.queue().launch(object, grid, work_group)
        })
    }

    fn check_arguments(&self, arguments: &[Argument<'_>]) -> Result<()> {
        // A missing argument would silently keep the value that the last launch gave it.
        let (name, wanted, given) = (&self.name, self.parameters, arguments.len());
        if given != wanted {
            let reason = format!("{name} has {wanted} parameters, but {given} were given");
            return Err(Error::invalid("arguments", reason));
        }
        // PoCL aborts the process when local memory runs out.
        let bytes = arguments.iter().fold(0_usize, |total, argument| match argument {
            Argument::LocalMemory(bytes) => total.saturating_add(*bytes),
            _ => total,
        });
        let limit = self.program.context.device().local_memory;
        if bytes > limit {
            let reason = format!("{bytes} bytes are more than the device's {limit}");
            return Err(Error::invalid("local_memory", reason));
        }
        Ok(())
    }

    fn check_grid<const D: usize>(
        &self,
        grid: &[usize; D],
        work_group: Option<&[usize; D]>,
    ) -> Result<()> {
        let count = |size: &[usize; D]| size.iter().copied().try_fold(1, usize::checked_mul);
        if count(grid).is_none() && !grid.contains(&0) {
            return Err(Error::invalid(
                "grid",
                format!("{grid:?} has too many work-items to count"),
            ));
        }
        let Some(size) = work_group else { return Ok(()) };
        let limit = self.work_group_limit;
        let reason = if count(size).is_none_or(|count| count > limit) {
            format!("{size:?} is more than the {limit} work-items that {} allows", self.name)
        } else if grid.iter().zip(size).any(|(all, &group)| all.checked_rem(group) != Some(0)) {
            format!("{size:?} does not divide the grid {grid:?}")
        } else {
            return Ok(());
        };
        Err(Error::invalid("work_group", reason))
    }
}
