//! What the benchmark needs to know of each element type.

use kilnblas::{Complex32, Complex64, Element, bf16, f16};

pub trait Number: Element {
    /// The gap between 1 and the next stored number.
    const SPACING: f64;
    /// The same for the type that sums are kept in.
    const SUM_SPACING: f64;
    /// The letter that opens this type's BLAS routines, where BLAS has the type.
    const LETTER: Option<char>;

    fn to_wide(self) -> Complex64;

    /// Rounds to this type. A real type drops the imaginary part.
    fn from_wide(value: Complex64) -> Self;
}

macro_rules! number {
    ($type:ty, $spacing:expr, $sum:ty, $letter:expr, |$x:ident| $widen:expr, |$z:ident| $narrow:expr) => {
        impl Number for $type {
            const SPACING: f64 = $spacing as f64;
            const SUM_SPACING: f64 = <$sum>::EPSILON as f64;
            const LETTER: Option<char> = $letter;

            #[inline]
            fn to_wide(self) -> Complex64 {
                let $x = self;
                $widen
            }

            #[inline]
            fn from_wide($z: Complex64) -> Self {
                $narrow
            }
        }
    };
}

number!(f16, f16::EPSILON.to_f32_const(), f32, None, |x| x.to_f64().into(), |z| f16::from_f64(
    z.re
));
number!(bf16, bf16::EPSILON.to_f32_const(), f32, None, |x| x.to_f64().into(), |z| bf16::from_f64(
    z.re
));
number!(f32, f32::EPSILON, f32, Some('s'), |x| f64::from(x).into(), |z| z.re as f32);
number!(f64, f64::EPSILON, f64, Some('d'), |x| x.into(), |z| z.re);
number!(
    Complex32,
    f32::EPSILON,
    f32,
    Some('c'),
    |x| Complex64::new(x.re.into(), x.im.into()),
    |z| Complex32::new(z.re as f32, z.im as f32)
);
number!(Complex64, f64::EPSILON, f64, Some('z'), |x| x, |z| z);
