//! Copies between host arrays of any strides, on several threads.

use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use ndarray::{ArrayView3, ArrayViewMut3, Axis, Zip};

use super::copy_threads;
use crate::element::Storable;

/// What a thread copies at a time: small enough to share evenly, and to transpose in its cache.
const PIECE_BYTES: usize = 32 << 10;

type Piece<'a, S, D> = (ArrayView3<'a, S>, ArrayViewMut3<'a, D>);

/// Copies between arrays of one shape, rounding if their types differ.
pub fn copy<'a, S: Storable, D: Storable>(from: ArrayView3<'a, S>, to: ArrayViewMut3<'a, D>) {
    let mut pieces = Vec::new();
    split((from, to), &mut pieces);
    // One lock for them all would put threads to sleep.
    let pieces: Vec<_> = pieces.into_iter().map(|piece| Mutex::new(Some(piece))).collect();
    let taken = AtomicUsize::new(0);
    let next = || pieces.get(taken.fetch_add(1, Relaxed))?.lock().ok()?.take();
    copy_threads::share(pieces.len() - 1, &|| std::iter::from_fn(next).for_each(copy_piece));
}

fn split<'a, S, D>((from, to): Piece<'a, S, D>, pieces: &mut Vec<Piece<'a, S, D>>) {
    if to.len() * size_of::<D>() <= PIECE_BYTES {
        return pieces.push((from, to));
    }
    // The axis with the longest steps on both sides keeps runs whole. In a transposition there is
    // none, and halving the longest axis makes squares.
    let cost = |axis: &Axis| {
        let step = from.stride_of(*axis).unsigned_abs().min(to.stride_of(*axis).unsigned_abs());
        step.max(1).saturating_mul(to.len_of(*axis) - 1)
    };
    let axis = (0..3).map(Axis).max_by_key(cost).unwrap_or(Axis(0));
    let middle = to.len_of(axis) / 2;
    let (from, to) = (from.split_at(axis, middle), to.split_at(axis, middle));
    split((from.0, to.0), pieces);
    split((from.1, to.1), pieces);
}

fn copy_piece<S: Storable, D: Storable>((from, mut to): Piece<'_, S, D>) {
    if S::NUMBER != D::NUMBER {
        return Zip::from(to).and(from).for_each(|to, from| *to = D::narrow(from.widen()));
    }
    if let (Some(from), Some(to)) = (from.as_slice(), to.as_slice_mut()) {
        return to.copy_from_slice(bytemuck::cast_slice(from));
    }
    if from.strides()[2] != 1 || to.strides()[2] != 1 {
        return Zip::from(to).and(from).for_each(|to, &from| *to = bytemuck::cast(from));
    }
    Zip::from(to.rows_mut()).and(from.rows()).for_each(|mut to, from| {
        if let (Some(from), Some(to)) = (from.as_slice(), to.as_slice_mut()) {
            to.copy_from_slice(bytemuck::cast_slice(from));
        }
    });
}
