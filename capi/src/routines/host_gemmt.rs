//! One triangle of a product, from the GEMM of a host that has no `gemmt`.
//!
//! The triangle is halved into two triangles and a rectangle, which is one GEMM. A small triangle
//! is formed as a square on the stack, since another thread may be using the other half.

use std::ffi::{c_int, c_void};
use std::mem::transmute;
use std::ops::Range;
use std::ptr::from_ref;

use kilnblas::{BlasElement, Triangle};

use crate::arrays::{Address, Strided};
use crate::linker::Symbol;
use crate::options::Transpose;
use crate::rewrites::Rewrites;

const SMALLEST_ORDER: usize = 16;

/// A column-major input, as GEMM takes it.
#[derive(Clone, Copy)]
struct Input<T> {
    letter: u8,
    start: *const T,
    leading: c_int,
    /// Between neighbours in a column of `op(input)`, and in a row.
    strides: [usize; 2],
}

pub struct HostGemmt<T> {
    gemm: Symbol,
    depth: c_int,
    alpha: T,
    beta: T,
    inputs: [Input<T>; 2],
}

impl<T: BlasElement> HostGemmt<T> {
    /// Each factor is column-major, and comes with its leading dimension and its position.
    pub fn new(
        gemm: Symbol,
        rewrites: &Rewrites<'_>,
        depth: usize,
        [alpha, beta]: [T; 2],
        factors: [(Transpose, Address<T>, c_int, c_int); 2],
    ) -> Self {
        let inputs = factors.map(|(transpose, address, leading, position)| {
            let letter = match transpose {
                Transpose::ConjugateOnly if rewrites.keeps_conjugate_only => b'R',
                Transpose::No | Transpose::ConjugateOnly => b'N',
                Transpose::Plain => b'T',
                Transpose::Conjugate => b'C',
            };
            let pitch = leading as usize;
            let strides = if transpose.swaps_axes() { [pitch, 1] } else { [1, pitch] };
            Input { letter, start: rewrites.array(position, address.start()), leading, strides }
        });
        // Some libraries read the inputs even for an alpha of zero.
        let depth = if alpha.is_zero() { 0 } else { depth as c_int };
        Self { gemm, depth, alpha, beta, inputs }
    }

    /// `c` is column-major.
    pub fn update(&self, c: Strided<T>, triangle: Triangle) {
        self.update_part(c, triangle, 0..c.shape[0]);
    }

    fn update_part(&self, c: Strided<T>, triangle: Triangle, part: Range<usize>) {
        if part.len() <= SMALLEST_ORDER {
            return self.update_small_part(c, triangle, part);
        }
        let middle = part.start + (part.len() / 2).next_multiple_of(SMALLEST_ORDER);
        let (first, second) = (part.start..middle, middle..part.end);
        let (rows, columns) = match triangle {
            Triangle::Lower => (&second, &first),
            Triangle::Upper => (&first, &second),
        };
        let corner = c.address_of([rows.start, columns.start]);
        self.multiply([rows, columns], corner, c.strides[1] as c_int);
        self.update_part(c, triangle, first);
        self.update_part(c, triangle, second);
    }

    fn update_small_part(&self, c: Strided<T>, triangle: Triangle, part: Range<usize>) {
        let mut square = [[T::zero(); SMALLEST_ORDER]; SMALLEST_ORDER];
        let (n, start) = (part.len(), part.start);
        let rows = |column| if triangle == Triangle::Lower { column..n } else { 0..column + 1 };
        let stored = (0..n).flat_map(|column| rows(column).map(move |row| (row, column)));
        if !self.beta.is_zero() {
            stored.clone().for_each(|(i, j)| square[j][i] = c.get([start + i, start + j]));
        }
        self.multiply([&part, &part], square.as_mut_ptr().cast(), SMALLEST_ORDER as c_int);
        stored.for_each(|(i, j)| c.set([start + i, start + j], square[j][i]));
    }

    /// Updates `block` with these rows and columns of the product.
    fn multiply(&self, [rows, columns]: [&Range<usize>; 2], block: *mut T, leading: c_int) {
        type P = *const c_void;
        type Gemm = unsafe extern "C" fn(P, P, P, P, P, P, P, P, P, P, P, P, P, usize, usize);
        fn by_reference<V>(value: &V) -> P {
            from_ref(value).cast()
        }

        let [a, b] = self.inputs;
        let [m, n] = [rows, columns].map(|range| range.len() as c_int);
        // SAFETY: these are GEMM's arguments, for parts of the caller's arrays.
        unsafe {
            transmute::<Symbol, Gemm>(self.gemm)(
                by_reference(&a.letter),
                by_reference(&b.letter),
                by_reference(&m),
                by_reference(&n),
                by_reference(&self.depth),
                by_reference(&self.alpha),
                a.start.wrapping_add(rows.start * a.strides[0]).cast(),
                by_reference(&a.leading),
                b.start.wrapping_add(columns.start * b.strides[1]).cast(),
                by_reference(&b.leading),
                by_reference(&self.beta),
                block.cast_const().cast(),
                by_reference(&leading),
                1,
                1,
            );
        }
    }
}
