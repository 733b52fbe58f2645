//! An application's own OpenCL programs, through both caches.

mod includes;
mod launch;

pub use launch::Launch;

use std::fmt::{self, Debug};
use std::sync::Arc;

use crate::cache::{Entry, Recipe};
use crate::context::Context;
use crate::driver::allow_division_by_zero_in_kernels;
use crate::error::{Error, Result};
use crate::store::{Digest, digest};

/// The text and compiler options of an OpenCL C program.
///
/// They are checked and hashed once, here, so keep this value to make later requests for the
/// program cheap. It belongs to no context.
///
/// The caches see only this text, and would miss a change to any other file. So `#include` is
/// refused, even where a condition disables it, and so are options that read files. Join headers to
/// the text instead: `concat!(include_str!("common.h"), include_str!("blur.cl"))`.
#[derive(Clone, Debug)]
pub struct ProgramSource {
    name: String,
    text: String,
    options: String,
    digest: Digest,
}

impl ProgramSource {
    /// `name` labels the program in errors, reports and file names. `options` are those of
    /// `clBuildProgram`, such as `-D RADIUS=3`.
    pub fn new(name: &str, text: &str, options: &str) -> Result<Self> {
        // Some editors add a byte order mark, and only some compilers skip it.
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        for (argument, value) in [("text", text), ("options", options)] {
            if value.contains('\0') {
                return Err(Error::invalid(argument, "it contains a NUL character; is it UTF-16?"));
            }
        }
        includes::refuse(text, options)?;
        let digest = digest(&[name, text, options].map(str::as_bytes));
        Ok(Self { name: name.into(), text: text.into(), options: options.into(), digest })
    }

    pub(crate) fn recipe(&self) -> Recipe<'_> {
        let Self { name, text, options, .. } = self;
        Recipe { name, text, options, entry_point: None, rewrite: None }
    }
}

/// A program of your own, built for one context. Eviction from the cache does not affect it.
///
/// ```
/// use kilnblas::{Context, ProgramSource, Vector};
///
/// let text = "kernel void shift(global float* x, float by) { x[get_global_id(0)] += by; }";
/// let source = ProgramSource::new("shift", text, "")?;
///
/// let ctx = Context::new()?;
/// let shift = ctx.program(&source)?.kernel("shift")?;
/// let mut x = Vector::from_slice(&ctx, [3], &[1.0_f32, 2.0, 3.0])?;
/// // SAFETY: the arguments match the parameters, and there is one work-item for each element.
/// unsafe { shift.launch([3]).array_mut(&mut x).value(0.5_f32).run()? };
/// assert_eq!(x.to_vec()?, [1.5, 2.5, 3.5]);
/// # Ok::<(), kilnblas::Error>(())
/// ```
#[derive(Clone)]
pub struct Program {
    entry: Arc<Entry>,
    context: Context,
}

/// One kernel of a [`Program`]. Any number of threads may launch it at once.
#[derive(Clone, Debug)]
pub struct Kernel {
    program: Program,
    name: String,
    index: usize,
    parameters: usize,
    work_group_limit: usize,
}

/// An application's own programs.
impl Context {
    /// Finds a program of your own in memory or on disk, or else compiles it. If that fails,
    /// [`Error::Build`] holds the compiler's log.
    pub fn program(&self, source: &ProgramSource) -> Result<Program> {
        if self.device().is_cpu() {
            allow_division_by_zero_in_kernels();
        }
        let entry = self.cache().get_user(source.digest, &source.recipe())?;
        Ok(Program { entry, context: self.clone() })
    }
}

impl Program {
    /// The names of its kernels.
    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        self.entry.kernel_names()
    }

    /// The kernel called `name`.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let index = self.kernel_names().position(|known| known == name).ok_or_else(|| {
            let (program, known) = (self.entry.name(), Vec::from_iter(self.kernel_names()));
            Error::invalid("name", format!("{program} has no kernel {name:?}, only {known:?}"))
        })?;
        self.entry.with_kernel(index, |kernel| {
            Ok(Kernel {
                program: self.clone(),
                name: name.into(),
                index,
                parameters: kernel.parameter_count()?,
                work_group_limit: self.context.queue().work_group_limit(kernel)?,
            })
        })
    }
}

impl Kernel {
    /// The most work-items that one of its work-groups may have.
    pub fn max_work_group(&self) -> usize {
        self.work_group_limit
    }
}

impl Debug for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.entry.name();
        formatter.debug_struct("Program").field("name", &name).finish_non_exhaustive()
    }
}
