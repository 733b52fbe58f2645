//! Vector routines. None has an illegal argument: a length below 1 is an empty vector.

use std::ffi::c_int;

use kilnblas::{BlasElement, DeviceArray, RealElement};

use crate::arrays::{Address, Strided};
use crate::checks::Checked;
use crate::device::{Device, Result, Staged};
use crate::dispatch::Call;

fn length(n: c_int) -> usize {
    n.max(0) as usize
}

/// Updates `y`, and `x` too if `BOTH`. An output with an increment of 0 is one element that
/// reference BLAS updates over and over, so then the steps are taken one at a time.
pub(super) fn update<T: BlasElement, const BOTH: bool>(
    call: &Call<'_>,
    [x, y]: [Strided<T>; 2],
    step: impl Fn(&Device, &mut Staged<T>, &mut Staged<T>) -> Result<()>,
) -> Checked {
    if x.shape[0] == 0 {
        return Ok(());
    }
    call.run(|device| {
        let once = |x, y| {
            let (mut x, mut y) = (device.load(x)?, device.load(y)?);
            step(device, &mut x, &mut y)?;
            if BOTH {
                device.store(x)?;
            }
            device.store(y)
        };
        if y.strides[0] == 0 || (BOTH && x.strides[0] == 0) {
            return (0..x.shape[0]).try_for_each(|at| once(x.element(at), y.element(at)));
        }
        once(x, y)
    })
}

pub(super) fn pair<T>(
    n: c_int,
    x: Address<T>,
    incx: c_int,
    y: Address<T>,
    incy: c_int,
) -> [Strided<T>; 2] {
    [x.vector(length(n), incx), y.vector(length(n), incy)]
}

pub fn swap<T: BlasElement>(
    call: &Call<'_>,
    n: c_int,
    x: Address<T>,
    incx: c_int,
    y: Address<T>,
    incy: c_int,
) -> Checked {
    update::<T, true>(call, pair(n, x, incx, y, incy), |device, x, y| {
        Ok(device.swap(x.vector_mut()?, y.vector_mut()?)?)
    })
}

pub fn scal<T: BlasElement>(
    call: &Call<'_>,
    n: c_int,
    alpha: T,
    x: Address<T>,
    incx: c_int,
) -> Checked {
    scale(call, n, alpha, T::TYPE.is_complex() && !alpha.is_one(), x, incx)
}

/// Each part is scaled alone.
pub fn scal_by_real<T: BlasElement + From<T::Real>>(
    call: &Call<'_>,
    n: c_int,
    alpha: T::Real,
    x: Address<T>,
    incx: c_int,
) -> Checked {
    scale(call, n, T::from(alpha), false, x, incx)
}

fn scale<T: BlasElement>(
    call: &Call<'_>,
    n: c_int,
    alpha: T,
    mixes_parts: bool,
    x: Address<T>,
    incx: c_int,
) -> Checked {
    if n < 1 {
        return Ok(());
    }
    if incx < 1 {
        return call.leave_to_host(());
    }
    call.run(|device| {
        let mut x = device.load(x.vector(length(n), incx))?;
        match mixes_parts {
            true => device.multiply_in_full(alpha, &mut x)?,
            false => device.scal(alpha, x.vector_mut()?)?,
        }
        device.store(x)
    })
}

pub fn copy<T: BlasElement>(
    call: &Call<'_>,
    n: c_int,
    x: Address<T>,
    incx: c_int,
    y: Address<T>,
    incy: c_int,
) -> Checked {
    let mut vectors = pair(n, x, incx, y, incy);
    if incy == 0 && n > 0 {
        vectors = vectors.map(|vector| vector.element(length(n) - 1));
    }
    update::<T, false>(call, vectors, |device, x, y| Ok(device.copy(x.vector()?, y.vector_mut()?)?))
}

pub fn axpy<T: BlasElement>(
    call: &Call<'_>,
    n: c_int,
    alpha: T,
    x: Address<T>,
    incx: c_int,
    y: Address<T>,
    incy: c_int,
) -> Checked {
    let n = if alpha.is_zero() { 0 } else { n };
    update::<T, false>(call, pair(n, x, incx, y, incy), |device, x, y| {
        let alpha = device.take_in_factor(alpha, x)?;
        Ok(device.axpy(alpha, x.vector()?, y.vector_mut()?)?)
    })
}

pub fn dot<T: BlasElement, const CONJUGATE: bool>(
    call: &Call<'_, T>,
    n: c_int,
    x: Address<T>,
    incx: c_int,
    y: Address<T>,
    incy: c_int,
) -> Checked<T> {
    if n < 1 {
        return Ok(T::zero());
    }
    let [x, y] = pair(n, x, incx, y, incy);
    let x = x.conjugated_if(CONJUGATE);
    call.run(|device| Ok(device.dot(device.load(x)?.vector()?, device.load(y)?.vector()?)?))
}

pub fn dsdot(
    call: &Call<'_, f64>,
    n: c_int,
    x: Address<f32>,
    incx: c_int,
    y: Address<f32>,
    incy: c_int,
) -> Checked<f64> {
    if n < 1 {
        return Ok(0.0);
    }
    let [x, y] = pair(n, x, incx, y, incy);
    call.run(|device| Ok(device.dsdot(device.load(x)?.vector()?, device.load(y)?.vector()?)?))
}

pub fn sdsdot(
    call: &Call<'_, f32>,
    n: c_int,
    addend: f32,
    x: Address<f32>,
    incx: c_int,
    y: Address<f32>,
    incy: c_int,
) -> Checked<f32> {
    if n < 1 {
        return Ok(addend);
    }
    let [x, y] = pair(n, x, incx, y, incy);
    call.run(|device| {
        Ok(device.sdsdot(addend, device.load(x)?.vector()?, device.load(y)?.vector()?)?)
    })
}

pub fn nrm2<T: BlasElement<Real: Default>>(
    call: &Call<'_, T::Real>,
    n: c_int,
    x: Address<T>,
    incx: c_int,
) -> Checked<T::Real> {
    if n < 1 {
        return Ok(T::Real::default());
    }
    call.run(|device| Ok(device.nrm2(device.load(x.vector(length(n), incx))?.vector()?)?))
}

pub fn asum<T: BlasElement<Real: Default>>(
    call: &Call<'_, T::Real>,
    n: c_int,
    x: Address<T>,
    incx: c_int,
) -> Checked<T::Real> {
    if n < 1 {
        return Ok(T::Real::default());
    }
    if incx < 1 {
        return call.leave_to_host(T::Real::default());
    }
    call.run(|device| Ok(device.asum(device.load(x.vector(length(n), incx))?.vector()?)?))
}

/// The index counts from 1.
pub fn iamax<T: BlasElement>(
    call: &Call<'_, c_int>,
    n: c_int,
    x: Address<T>,
    incx: c_int,
) -> Checked<c_int> {
    if n < 1 {
        return Ok(0);
    }
    if incx < 1 {
        return call.leave_to_host(0);
    }
    call.run(|device| {
        let index = device.iamax(device.load(x.vector(length(n), incx))?.vector()?)?;
        Ok(index.map_or(0, |index| index as c_int + 1))
    })
}

pub fn rot<T: BlasElement + From<T::Real>>(
    call: &Call<'_>,
    n: c_int,
    x: Address<T>,
    incx: c_int,
    y: Address<T>,
    incy: c_int,
    c: T::Real,
    s: T::Real,
) -> Checked {
    update::<T, true>(call, pair(n, x, incx, y, incy), |device, x, y| {
        Ok(device.rot(x.vector_mut()?, y.vector_mut()?, c, T::from(s))?)
    })
}

pub fn rotg<T: BlasElement>(
    call: &Call<'_>,
    a: Address<T>,
    b: Address<T>,
    c: Address<T::Real>,
    s: Address<T>,
) -> Checked {
    call.run(|device| {
        let (mut a, mut b) = (device.load(a.scalar())?, device.load(b.scalar())?);
        let (mut c, mut s) = (device.load(c.scalar())?, device.load(s.scalar())?);
        device.rotg(a.scalar_mut()?, b.scalar_mut()?, c.scalar_mut()?, s.scalar_mut()?)?;
        if !T::TYPE.is_complex() {
            device.store(b)?;
        }
        device.store(a)?;
        device.store(c)?;
        device.store(s)
    })
}

pub fn rotm<T: RealElement>(
    call: &Call<'_>,
    n: c_int,
    x: Address<T>,
    incx: c_int,
    y: Address<T>,
    incy: c_int,
    param: Address<T>,
) -> Checked {
    update::<T, true>(call, pair(n, x, incx, y, incy), |device, x, y| {
        Ok(device.rotm(
            x.vector_mut()?,
            y.vector_mut()?,
            device.load(param.vector(5, 1))?.vector()?,
        )?)
    })
}

pub fn rotmg<T: RealElement>(
    call: &Call<'_>,
    d1: Address<T>,
    d2: Address<T>,
    x1: Address<T>,
    y1: T,
    param: Address<T>,
) -> Checked {
    call.run(|device| {
        let (mut d1, mut d2) = (device.load(d1.scalar())?, device.load(d2.scalar())?);
        let (mut x1, mut param) = (device.load(x1.scalar())?, device.load(param.vector(5, 1))?);
        let y1 = DeviceArray::from_slice(device, [], &[y1])?;
        device.rotmg(
            d1.scalar_mut()?,
            d2.scalar_mut()?,
            x1.scalar_mut()?,
            &y1,
            param.vector_mut()?,
        )?;
        [d1, d2, x1, param].into_iter().try_for_each(|output| device.store(output))
    })
}

/// `|re| + |im|` of one complex number. The reference library exports it too.
pub fn cabs1<T: RealElement>(_: &Call<'_, T>, z: Address<T>) -> Checked<T> {
    let add = |sum: T, &part: &T| if part < T::zero() { sum - part } else { sum + part };
    Ok(z.vector(2, 1).view().fold(T::zero(), add))
}
