//! Constructing rotations, and applying modified ones.

use kilnblas::{BlasElement, Complex64, Context, DeviceArray, RealElement, Vector};

use super::tester::{Tester, compare, compare_sums};
use crate::bench::check::Sample;
use crate::bench::number::Number;
use crate::outcome::Outcome;

fn number<T: Number>(context: &Context, value: impl Into<Complex64>) -> Outcome<DeviceArray<T, 0>> {
    Ok(DeviceArray::from_slice(context, [], &[T::from_wide(value.into())])?)
}

/// A few divisions and a root lie between the input and each result, and OpenCL allows each of
/// them three units in the last place.
fn compare_closely<T: Number>(found: &[T], right: &[Complex64]) -> Outcome {
    let sample = |(index, &value): (usize, &Complex64)| Sample {
        index,
        value,
        tolerance: 32.0 * T::SPACING * value.norm(),
    };
    compare(found, &right.iter().enumerate().map(sample).collect::<Vec<_>>())
}

pub fn rotg<T: Number + BlasElement<Real: Number>>(tester: &mut Tester) -> Outcome {
    let context = tester.context;
    for pair in [[(4.0, 1.0), (-3.0, 2.0)], [(0.5, -2.0), (-7.0, 0.25)]] {
        let [f, g] = pair.map(|(re, im)| T::from_wide(Complex64::new(re, im)).to_wide());
        let (mut a, mut b) = (number::<T>(context, f)?, number::<T>(context, g)?);
        let (mut c, mut s) = (number::<T::Real>(context, 9.0)?, number::<T>(context, 9.0)?);
        tester.announce(format_args!("a = {f}, b = {g}; the elements are r, c and s"))?;
        context.rotg(&mut a, &mut b, &mut c, &mut s)?;
        let leader = if T::TYPE.is_complex() || f.norm() > g.norm() { f } else { g };
        let r = leader / leader.norm() * f.norm().hypot(g.norm());
        let found = [a.to_vec()?[0], T::from_wide(c.to_vec()?[0].to_wide()), s.to_vec()?[0]];
        compare_closely(&found, &[r, f / r, (g / r).conj()])?;
    }
    Ok(())
}

pub fn rotmg<T: Number + RealElement>(tester: &mut Tester) -> Outcome {
    const UNWRITTEN: f64 = 9.0;
    let context = tester.context;
    for [d1, d2, x1, y1] in [[2.0, 0.5, 3.0, -1.5], [0.5, 3.0, 1.25, 2.0_f64]] {
        let (mut first, mut second) = (number::<T>(context, d1)?, number::<T>(context, d2)?);
        let (mut x, y) = (number::<T>(context, x1)?, number::<T>(context, y1)?);
        let mut param = Vector::from_slice(context, [5], &[T::from_wide(UNWRITTEN.into()); 5])?;
        tester.announce(format_args!(
            "d1 = {d1}, d2 = {d2}, x1 = {x1}, y1 = {y1}; the elements are d1, d2, x1 and param"
        ))?;
        context.rotmg(&mut first, &mut second, &mut x, &y, &mut param)?;
        let ratio = d2 * y1 * y1 / (d1 * x1 * x1);
        let right = if ratio < 1.0 {
            let u = 1.0 + ratio;
            [d1 / u, d2 / u, x1 * u, 0.0, UNWRITTEN, -y1 / x1, d2 * y1 / (d1 * x1), UNWRITTEN]
        } else {
            let u = 1.0 + 1.0 / ratio;
            [d2 / u, d1 / u, y1 * u, 1.0, d1 * x1 / (d2 * y1), UNWRITTEN, UNWRITTEN, x1 / y1]
        };
        let found = [first.to_vec()?, second.to_vec()?, x.to_vec()?, param.to_vec()?].concat();
        compare_closely(&found, &right.map(Complex64::from))?;
    }
    Ok(())
}

pub fn rotm<T: Number + RealElement>(tester: &mut Tester) -> Outcome {
    const LENGTH: usize = 1003;
    let stored @ [h11, h21, h12, h22] = [0.5, -1.25, 2.0, 0.75];
    for (form, h) in [
        (-1.0, [[h11, h12], [h21, h22]]),
        (0.0, [[1.0, h12], [h21, 1.0]]),
        (1.0, [[h11, 1.0], [-1.0, h22]]),
        (-2.0, [[1.0, 0.0], [0.0, 1.0]]),
    ] {
        let param = [form].into_iter().chain(stored).map(|value: f64| T::from_wide(value.into()));
        let param = Vector::from_slice(tester.context, [5], &param.collect::<Vec<_>>())?;
        let (mut x, old_x) = tester.random::<T, 1>(0, [LENGTH])?;
        let (mut y, old_y) = tester.random::<T, 1>(1, [LENGTH])?;
        tester.announce(format_args!("{LENGTH} elements, form {form}"))?;
        tester.context.rotm(&mut x, &mut y, &param)?;
        for (found, [of_x, of_y]) in [x, y].iter().zip(h) {
            compare_sums(&found.to_vec()?, |at| [of_x * old_x[at], of_y * old_y[at]])?;
        }
    }
    Ok(())
}
