//! Householder's QR.

use super::common::common_methods;
use super::factored::Factored;
use super::in_place::InPlace;
use super::least_squares::OnDevice;
use crate::array::{DeviceArray, View, ViewMut};
use crate::context::Context;
use crate::element::BlasElement;
use crate::error::{Error, Result};
use crate::kernels::solvers::{Form, Method};
use crate::ops::level3::Side;
use crate::problem::{Precision, Triangle};

/// `A = Q R`, for a matrix or with three axes a batch. Made by [`Context::qr`].
///
/// The storage is LAPACK's. R lies on and above the diagonal. Q is `H₁ H₂ …`, where
/// `H = I - tau v vᴴ`, and each v is a one on the diagonal with the column below it.
#[derive(Debug)]
pub struct Qr<'a, T, const N: usize = 2>(Factored<'a, T, N>);

/// Solvers, QR.
impl Context {
    /// Factors a matrix of any shape and rank in place.
    ///
    /// This does not wait. Solving and inverting wait for the status, and a zero on R's diagonal
    /// is then [`Error::Singular`].
    ///
    /// ```
    /// use kilnblas::{Context, Matrix};
    ///
    /// let ctx = Context::new()?;
    /// let qr = ctx.qr(Matrix::from_slice(&ctx, [3, 1], &[0.0_f32, 0.0, 2.0])?)?;
    /// assert_eq!((qr.q()?.to_vec()?, qr.r()?.to_vec()?), (vec![0.0, 0.0, -1.0], vec![-2.0]));
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    #[doc(alias = "geqrf", alias = "orgqr", alias = "ungqr", alias = "ormqr", alias = "unmqr")]
    pub fn qr<'a, T: BlasElement, const N: usize>(
        &self,
        a: impl Into<InPlace<'a, T, N>>,
    ) -> Result<Qr<'a, T, N>> {
        let mut qr = self.qr_unchecked(a)?;
        qr.0.checks_on_use = true;
        Ok(qr)
    }

    /// [`qr`](Self::qr), except that solving and inverting never wait.
    pub fn qr_unchecked<'a, T: BlasElement, const N: usize>(
        &self,
        a: impl Into<InPlace<'a, T, N>>,
    ) -> Result<Qr<'a, T, N>> {
        Factored::new(self, Method::Qr, a.into(), Triangle::Lower, Precision::Ieee).map(Qr)
    }
}

common_methods!(Qr);

impl<'a, T: BlasElement, const N: usize> Qr<'a, T, N> {
    /// Factors that were computed elsewhere, unchecked, with each matrix's `tau` in turn.
    pub fn from_parts(factors: impl Into<InPlace<'a, T, N>>, tau: &[T]) -> Result<Self> {
        Factored::from_parts(Method::Qr, factors.into(), Triangle::Lower, ("tau", tau)).map(Self)
    }

    /// R as a new array, with as many rows as A's shorter side.
    pub fn r(&self) -> Result<DeviceArray<T, N>> {
        self.0.part(Triangle::Upper, false)
    }

    /// The thin Q as a new array, with as many columns as A's shorter side.
    pub fn q(&self) -> Result<DeviceArray<T, N>> {
        self.0.thin_q()
    }

    /// The first `columns` of the square Q, as a new array.
    pub fn q_columns(&self, columns: usize) -> Result<DeviceArray<T, N>> {
        self.0.q_columns(columns)
    }

    /// `C = Q C` or `C = C Q`, with the square Q. `c` is a matrix or a batch.
    pub fn apply_q<'c, const M: usize>(
        &self,
        side: Side,
        c: impl Into<ViewMut<'c, T, M>>,
    ) -> Result<()> {
        self.apply(Form::PLAIN, side, c.into())
    }

    /// [`apply_q`](Self::apply_q) with the conjugate transpose of Q, which is its inverse.
    pub fn apply_q_h<'c, const M: usize>(
        &self,
        side: Side,
        c: impl Into<ViewMut<'c, T, M>>,
    ) -> Result<()> {
        self.apply(Form::PLAIN.adjoint(), side, c.into())
    }

    /// [`Context::least_squares`] with these factors, if A has at least as many rows as columns.
    pub fn least_squares<'b, const M: usize>(
        &self,
        b: impl Into<View<'b, T, M>>,
    ) -> Result<OnDevice<T, M>> {
        self.0.least_squares(b.into())
    }

    fn apply<const M: usize>(&self, form: Form, side: Side, c: ViewMut<'_, T, M>) -> Result<()> {
        let ([count, order, _], given) = (self.0.a.sizes(), c.shape());
        let (mut call, factors) = self.0.call()?;
        let c = call.operand("c", c)?;
        let (c, form, axis) = match side {
            Side::Left => (c, form, "rows"),
            Side::Right => (c.transposed(), form.transpose(), "columns"),
        };
        let [matrices, length, _] = c.layout.shape;
        if M < 2 || length != order || (count != 1 && count != matrices) {
            let reason = format!(
                "its shape is {given:?}, but Q needs {count} or, if that is 1, any number of matrices with {order} {axis}"
            );
            return Err(Error::invalid("c", reason));
        }
        call.run(|planner| planner.apply_q(&factors.repeated(matrices).stored, form, c))
    }
}

impl<T: BlasElement> Qr<'_, T, 2> {
    /// The scalar factor of each reflector.
    pub fn tau(&self) -> View<'_, T, 1> {
        self.0.record()
    }
}

impl<T: BlasElement> Qr<'_, T, 3> {
    /// The scalar factors of each matrix's reflectors, in a row of their own.
    pub fn tau(&self) -> View<'_, T, 2> {
        self.0.record()
    }
}

impl<T: BlasElement, const N: usize> Factored<'_, T, N> {
    pub fn thin_q(&self) -> Result<DeviceArray<T, N>> {
        let [_, rows, columns] = self.a.sizes();
        self.q_columns(rows.min(columns))
    }

    fn q_columns(&self, columns: usize) -> Result<DeviceArray<T, N>> {
        let rows = self.a.sizes()[1];
        if columns > rows {
            return Err(Error::invalid("columns", format!("it is {columns}, but Q has {rows}")));
        }
        self.derived([rows, columns], |planner, factors, q| planner.form_q(&factors.stored, q))
    }
}
