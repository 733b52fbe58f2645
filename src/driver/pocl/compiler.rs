//! When PoCL compiles, and whether it has the memory to.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::hint::black_box;

use crate::error::{Error, Result};

/// PoCL has other code for grids at least this wide.
const WIDE_GRID: usize = 65535;
const MOST_SHAPES: usize = 1024;

/// What PoCL makes a kernel's machine code for, at the first such launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    /// The work-group, or else the grid from which PoCL chooses one.
    size: Result<[usize; 3], [usize; 3]>,
    is_wide: bool,
}

/// The shapes in which a kernel has been launched.
#[derive(Debug, Default)]
pub struct CompiledShapes {
    last: Cell<Option<Shape>>,
    all: RefCell<HashSet<Shape>>,
}

/// A size along three axes.
pub fn padded(size: &[usize]) -> [usize; 3] {
    std::array::from_fn(|axis| size.get(axis).copied().unwrap_or(1))
}

impl CompiledShapes {
    /// The shape of a launch, if it is new.
    pub fn missing(&self, global: &[usize], local: Option<&[usize]>) -> Option<Shape> {
        let is_wide = global.iter().any(|&width| width >= WIDE_GRID);
        let shape = Shape { size: local.map(padded).ok_or_else(|| padded(global)), is_wide };
        (self.last.get() != Some(shape) && !self.all.borrow().contains(&shape)).then_some(shape)
    }

    pub fn insert(&self, shape: Shape) {
        let mut all = self.all.borrow_mut();
        if all.len() == MOST_SHAPES {
            all.clear();
        }
        all.insert(shape);
        self.last.set(Some(shape));
    }
}

/// Work of the compiler's.
#[derive(Clone, Copy)]
pub enum Stage {
    Source,
    MachineCode,
    BinaryQuery,
}

impl Stage {
    /// The MiB that must be free for it, on the PoCL whose platform has this version.
    pub fn mebibytes(self, platform_version: &str) -> usize {
        let is_recent = || {
            let major = platform_version.split("PoCL ").nth(1)?.split('.').next()?;
            major.parse::<u32>().ok().filter(|&major| major > 5)
        };
        match self {
            // The first build loads the built-in functions, which take 130 MiB in 3.1 and 330 in 7.1.
            Self::Source if is_recent().is_some() => 384,
            Self::Source => 160,
            Self::MachineCode => 48,
            // PoCL makes machine code, and then writes to 256 MiB without checking that it got them.
            Self::BinaryQuery => 304,
        }
    }
}

/// LLVM ends the process when an allocation fails, or throws through PoCL, whose locks then stay
/// held. Neither can be caught, so the memory is asked for first.
pub fn require_headroom(mebibytes: usize) -> Result<()> {
    // The program's own allocator might keep what it is given back.
    let is_free = Layout::array::<u8>(mebibytes << 20).is_ok_and(|layout| {
        // SAFETY: the size is not zero, and the block is freed as it was allocated.
        unsafe {
            let block = black_box(System.alloc(layout));
            (!block.is_null()).then(|| System.dealloc(block, layout)).is_some()
        }
    });
    is_free.then_some(()).ok_or_else(|| {
        let limit =
            if cfg!(windows) { "paging file's size" } else { "process's limit (ulimit -v)" };
        Error::too_large(format!(
            "PoCL's compiler needs {mebibytes} MiB of free memory; free some arrays, or raise the \
             {limit}"
        ))
    })
}
