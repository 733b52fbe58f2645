//! The methods that every factor object has.

/// Implements them for a struct whose first field is a `Factored`.
macro_rules! common_methods {
    ($name:ident) => {
        impl<T: BlasElement, const N: usize> $name<'_, T, N> {
            /// The factors as they are stored.
            pub fn factors(&self) -> View<'_, T, N> {
                self.0.stored()
            }

            /// One number for each matrix: 0, or its first bad pivot counted from 1, as LAPACK's
            /// `info` is.
            pub fn status(&self) -> View<'_, i32, 1> {
                self.0.status.view()
            }

            /// Waits for the status, and returns the first failure as an error.
            pub fn check(&self) -> Result<()> {
                self.0.check()
            }

            /// Solves `A X = B` for a square A, and replaces B with X.
            ///
            /// With one axis fewer than A, `b` is a vector, or for a batch has one in each row.
            /// A single A serves every matrix of a batch `b`.
            pub fn solve<'b, const M: usize>(&self, b: impl Into<ViewMut<'b, T, M>>) -> Result<()> {
                self.0.solve(Form::PLAIN, b.into())
            }

            /// [`solve`](Self::solve) with the transpose of A.
            pub fn solve_t<'b, const M: usize>(
                &self,
                b: impl Into<ViewMut<'b, T, M>>,
            ) -> Result<()> {
                self.0.solve(Form::PLAIN.transpose(), b.into())
            }

            /// [`solve`](Self::solve) with the conjugate transpose of A.
            pub fn solve_h<'b, const M: usize>(
                &self,
                b: impl Into<ViewMut<'b, T, M>>,
            ) -> Result<()> {
                self.0.solve(Form::PLAIN.adjoint(), b.into())
            }

            /// `A⁻¹`, as a new array. Solving is faster and more accurate than multiplying by it.
            pub fn inverse(&self) -> Result<DeviceArray<T, N>> {
                self.0.inverse()
            }
        }

        impl<T: BlasElement> $name<'_, T, 2> {
            /// Waits for the determinant. It overflows only if the result is out of range.
            pub fn det(&self) -> Result<T> {
                Ok(self.0.determinants()?[0].value())
            }

            /// Waits for the determinant's sign, or complex phase, and the natural logarithm of
            /// its size. A zero determinant gives `(0, -inf)`.
            pub fn log_det(&self) -> Result<(T, T::Real)> {
                Ok(self.0.determinants()?[0].sign_and_log())
            }

            /// Waits for an estimate of `1 / (‖A‖₁ ‖A⁻¹‖₁)`, which takes time in the square of the
            /// order. It errs upwards, rarely by more than a factor of 3. It is 0 if A is singular
            /// or not finite.
            pub fn rcond(&self) -> Result<T::Real> {
                Ok(self.0.rconds(Form::PLAIN, None)?[0])
            }
        }

        impl<T: BlasElement> $name<'_, T, 3> {
            /// Waits for each matrix's determinant.
            pub fn det(&self) -> Result<Vec<T>> {
                Ok(self.0.determinants()?.into_iter().map(|it| it.value()).collect())
            }

            /// Waits for the sign of each matrix's determinant, and the logarithm of its size.
            pub fn log_det(&self) -> Result<Vec<(T, T::Real)>> {
                Ok(self.0.determinants()?.into_iter().map(|it| it.sign_and_log()).collect())
            }

            /// Waits for an estimate of each matrix's reciprocal condition number.
            pub fn rcond(&self) -> Result<Vec<T::Real>> {
                self.0.rconds(Form::PLAIN, None)
            }
        }
    };
}
pub(super) use common_methods;
