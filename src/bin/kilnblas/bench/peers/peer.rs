//! A loaded library, and arrays in its memory.

use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::time::Duration;

use bytemuck::Pod;

use super::symbols::Symbols;
use crate::bench::number::Number;
use crate::memory::new_result;
use crate::outcome::Outcome;
use crate::terminal::word;

/// `CblasRowMajor`, which CLBlast also uses.
pub const ROW_MAJOR: c_int = 101;

/// `CblasNoTrans` or `CblasTrans`, which CLBlast also uses.
pub fn cblas_transpose(transposed: bool) -> c_int {
    111 + c_int::from(transposed)
}

/// A scalar for cuBLAS, whose complex types are aligned to their whole size.
#[repr(align(16))]
pub struct Aligned<T>(pub T);

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Library {
    Kilnblas,
    Openblas,
    Clblast,
    Cublas,
    Cusolver,
    /// cuSOLVER's SVD by Jacobi's method
    CusolverJacobi,
    /// cuSOLVER's SVD by the polar decomposition
    CusolverPolar,
}

impl Library {
    pub fn is_cusolver(self) -> bool {
        matches!(self, Self::Cusolver | Self::CusolverJacobi | Self::CusolverPolar)
    }

    /// Waits until this library's threads no longer take cores from the next one.
    pub fn let_threads_idle(self) {
        // OpenBLAS's threads spin for 2^28 cycles after a call.
        if self == Self::Openblas {
            std::thread::sleep(Duration::from_millis(150));
        }
    }
}

/// A peer's memory and queue. Transfers block, and follow earlier calls.
pub trait Memory {
    fn allocate(&self, bytes: usize) -> Outcome<*mut c_void>;

    /// # Safety
    /// `address` came from `allocate(bytes)`, and is not used again.
    unsafe fn free(&self, address: *mut c_void, bytes: usize);

    /// # Safety
    /// `address` is a live allocation at least as long as `data`.
    unsafe fn write(&self, address: *mut c_void, data: &[u8]) -> Outcome;

    /// # Safety
    /// `address` is a live allocation that covers `data` at this byte offset.
    unsafe fn read(&self, address: *mut c_void, offset: usize, data: &mut [u8]) -> Outcome;

    fn wait(&self) -> Outcome;
}

/// A loaded library. It stays loaded and open until the process ends.
pub struct Peer {
    pub library: Library,
    /// A CUDA library's handle or CLBlast's queue.
    pub handle: *mut c_void,
    /// Another library that works in the same memory.
    pub companion: Option<Box<Peer>>,
    pub(super) description: String,
    pub(super) symbols: Symbols,
    pub(super) memory: Box<dyn Memory>,
}

impl Peer {
    /// # Safety
    /// `F` is the type of a pointer to the function called `name`.
    pub unsafe fn symbol<F: Copy>(&self, name: &str) -> Outcome<F> {
        // SAFETY: the caller vouches for the type.
        unsafe { self.symbols.get(name) }
    }

    /// Calls a function of at most 24 integers and pointers, each widened to a word.
    ///
    /// # Safety
    /// Those are the arguments of the function called `name`, which returns an `int` or nothing.
    pub unsafe fn call(&self, name: &str, words: &[usize]) -> Outcome<c_int> {
        macro_rules! with_words {
            ($($word:ident)*) => {{
                let [$($word),*] = std::array::from_fn(|at| words.get(at).copied().unwrap_or(0));
                // SAFETY: C's calling conventions let a function ignore the words after its own.
                unsafe { self.symbol::<unsafe extern "C" fn($($word: usize),*) -> c_int>(name)?($($word),*) }
            }};
        }
        Ok(with_words!(a b c d e f g h i j k l m n o p q r s t u v w x))
    }

    /// The routine for `T` in this library's spelling: `gemv` is `cblas_sgemv`, `CLBlastSgemv` or
    /// `cublasSgemv_v2` for f32.
    ///
    /// # Safety
    /// `F` is the type of a pointer to that function.
    pub unsafe fn routine<T: Number, F: Copy>(&self, name: &str) -> Outcome<F> {
        let letter = T::LETTER.ok_or_else(|| format!("BLAS has no {name} for {}", T::TYPE))?;
        let capital = letter.to_ascii_uppercase();
        let name = match self.library {
            Library::Clblast => format!("CLBlast{capital}{name}"),
            Library::Openblas | Library::Kilnblas => format!("cblas_{letter}{name}"),
            _ => format!("cublas{capital}{name}_v2"),
        };
        // SAFETY: the caller vouches for the type.
        unsafe { self.symbol(&name) }
    }

    /// Turns the status code of a call into an error.
    pub fn status(&self, code: c_int) -> Outcome {
        match code {
            0 => Ok(()),
            _ => Err(format!("{} failed with status {code}", word(&self.library)).into()),
        }
    }

    pub fn wait(&self) -> Outcome {
        self.memory.wait()
    }

    pub fn upload<T: Pod>(&self, values: &[T]) -> Outcome<Allocation<'_>> {
        let (memory, bytes) = (self.memory.as_ref(), size_of_val(values).max(1));
        let allocation = Allocation { memory, address: memory.allocate(bytes)?, bytes };
        allocation.write(values)?;
        Ok(allocation)
    }
}

/// An array in a peer's memory.
pub struct Allocation<'a> {
    memory: &'a dyn Memory,
    address: *mut c_void,
    bytes: usize,
}

impl Allocation<'_> {
    pub fn address(&self) -> *mut c_void {
        self.address
    }

    pub fn write<T: Pod>(&self, values: &[T]) -> Outcome {
        assert!(size_of_val(values) <= self.bytes);
        // SAFETY: the allocation is live and long enough.
        unsafe { self.memory.write(self.address, bytemuck::cast_slice(values)) }
    }

    pub fn read<T: Number>(&self, range: Range<usize>) -> Outcome<Vec<T>> {
        assert!(range.end * size_of::<T>() <= self.bytes);
        let (mut values, offset) = (new_result(range.len())?, range.start * size_of::<T>());
        // SAFETY: the allocation is live and covers the range.
        unsafe { self.memory.read(self.address, offset, bytemuck::cast_slice_mut(&mut values))? };
        Ok(values)
    }
}

impl Drop for Allocation<'_> {
    fn drop(&mut self) {
        // SAFETY: this value owns the allocation.
        unsafe { self.memory.free(self.address, self.bytes) }
    }
}
