//! A product of `i8` with its exact result, by which a vendor's kernel is checked.

use super::epilogue::{Epilogue, Int8Sums};
use super::moduli::MODULI;
use super::vendor::Sample;
use crate::element::sealed::Widen;
use crate::element::with_element;
use crate::kernels::Launch;
use crate::layout::Layout;
use crate::problem::{Finish, Int8Problem, Operand, Slot};

const BATCH: usize = 2;

/// Of these m, n and k, where n and k are multiples of 16.
pub fn int8_sample(
    epilogue: Epilogue,
    [m, n, k]: [usize; 3],
    launch: impl FnOnce(&Int8Problem) -> Option<Launch>,
) -> Option<Sample> {
    let mut product = epilogue.sample([BATCH, m, n, k], [false, true])?;
    let mut state = 1_u32;
    let mut draw = |_| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 24) as u8
    };
    let [a, b] = [m, n].map(|lines| Vec::from_iter((0..BATCH * lines * k).map(&mut draw)));
    // Powers of two round nothing, and these keep the results within f16's range.
    let scales = Vec::from_iter((0..m + n).map(|at| 1.0 / f32::from(16_u8 << (at % 3))));
    let along = |offset, strides| Operand {
        slot: Slot::Operand(3),
        layout: Layout { offset, strides, ..product.c.layout },
    };
    let finish = match epilogue.int8? {
        Int8Sums::Stored => Finish::Sums,
        Int8Sums::Scaled => Finish::Scaled([along(0, [0, 1, 0]), along(m, [0, 0, 1])]),
        Int8Sums::Residues => {
            product.c.layout.strides = [m * n / 4, n / 4, 1].map(|stride| stride as isize);
            Finish::Residues
        }
    };

    let mut after = Vec::new();
    for (matrix, row, column) in ndarray::indices([BATCH, m, n]) {
        let pairs = a[(matrix * m + row) * k..][..k].iter().zip(&b[(matrix * n + column) * k..]);
        let sum: i32 = pairs.map(|(&x, &y)| i32::from(x as i8) * i32::from(y as i8)).sum();
        match finish {
            Finish::Sums => after.extend(sum.to_ne_bytes()),
            Finish::Residues => after.push(sum.rem_euclid(MODULI[matrix] as i32) as u8),
            Finish::Scaled(_) => {
                let value = f64::from(sum) * f64::from(scales[row] * scales[m + column]);
                with_element!(epilogue.output, C => {
                    after.extend(bytemuck::bytes_of(&C::narrow(value.into())))
                })
            }
        }
    }
    let unwritten = after.iter().map(|byte| !byte).collect();
    let before = [a, b, unwritten, bytemuck::cast_slice(&scales).to_vec()];
    Some(Sample::Bytes { before, after, launch: launch(&Int8Problem { product, finish })? })
}
