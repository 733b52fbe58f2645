//! Right-hand sides, and arrays with a number for each matrix.

use crate::array::Vector;
use crate::element::Storable;
use crate::error::{Error, Result};
use crate::layout::Layout;
use crate::ops::call::Call;
use crate::problem::Operand;

/// The matrix and the pivot of a batch's first failure, both counted from 0.
pub(super) fn first_failure(status: &Vector<i32>) -> Result<Option<(usize, usize)>> {
    let statuses = status.to_vec()?.into_iter().enumerate();
    Ok(statuses
        .filter(|&(_, info)| info > 0)
        .map(|(matrix, info)| (matrix, info as usize - 1))
        .next())
}

/// An array with one number for each matrix.
pub(crate) fn one_each<'c, V: Storable>(
    call: &mut Call<'c>,
    numbers: &'c Vector<V>,
) -> Result<Operand> {
    let layout = numbers.layout.lift::<3>().swap_axes(0, 2);
    Ok(Operand { slot: call.slot("a", &numbers.storage)?, layout })
}

/// Right-hand sides for `count` matrices of `axes` axes. With one axis fewer, they are vectors.
pub(crate) fn right_hand_sides<const M: usize>(
    b: Layout<M>,
    axes: usize,
    [count, rows]: [usize; 2],
) -> Result<Layout<3>> {
    let (given, lifted) = (b.shape, b.lift::<3>());
    if M + 1 < axes {
        let reason = format!(
            "its shape is {given:?}, but a has {axes} axes, so it needs at least {}",
            axes - 1
        );
        return Err(Error::invalid("b", reason));
    }
    let b = if M < axes { lifted.swap_axes(0, 1).swap_axes(1, 2) } else { lifted };
    let reason = match b.shape {
        [_, length, _] if length != rows => {
            format!("its shape is {given:?}, but a has {rows} rows")
        }
        [systems, ..] if systems != count && count != 1 => {
            format!("its shape is {given:?}, but a has {count} matrices")
        }
        _ => return Ok(b),
    };
    Err(Error::invalid("b", reason))
}
