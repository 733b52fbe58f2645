//! One call of level 3, made on the device and of the reference.

use fastrand::Rng;
use kilnblas::{Complex64, Context, Side, Triangle, View, ViewMut};

use crate::operand::{Dense, Placed, same, uniform};
use crate::reference::{Number, call, input, output};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Routine {
    Symm,
    Hemm,
    Syrk,
    Herk,
    Syr2k,
    Her2k,
    Trmm,
    Trsm,
    Gemmt,
}
use Routine::*;

/// The arguments as Fortran has them. A routine ignores the options that it lacks.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub routine: Routine,
    pub side: Side,
    pub triangle: Triangle,
    /// `N`, `T` or `C`, for A and B.
    pub transpose: [u8; 2],
    pub unit_diagonal: bool,
    /// The order of the square matrix.
    pub order: usize,
    /// The other size: k, or the length of B that A does not fix.
    pub other: usize,
    pub alpha: Complex64,
    pub beta: Complex64,
}

impl Case {
    /// Every combination of the routine's options, with `alpha = 1`, `beta = 0` and no size.
    pub fn all_options(routine: Routine) -> Vec<Self> {
        let (sides, transposes, diagonals): (&[Side], &[&[u8; 2]], &[bool]) = match routine {
            Symm | Hemm => (&[Side::Left, Side::Right], &[b"NN"], &[false]),
            Syrk | Syr2k => (&[Side::Left], &[b"NN", b"TT"], &[false]),
            Herk | Her2k => (&[Side::Left], &[b"NN", b"CC"], &[false]),
            Trmm | Trsm => (&[Side::Left, Side::Right], &[b"NN", b"TN", b"CN"], &[false, true]),
            Gemmt => (
                &[Side::Left],
                &[b"NN", b"NT", b"NC", b"TN", b"TT", b"TC", b"CN", b"CT", b"CC"],
                &[false],
            ),
        };
        let mut cases = Vec::new();
        for triangle in [Triangle::Lower, Triangle::Upper] {
            for (&side, &&transpose) in pairs(sides, transposes) {
                cases.extend(diagonals.iter().map(|&unit_diagonal| Self {
                    routine,
                    side,
                    triangle,
                    transpose,
                    unit_diagonal,
                    order: 0,
                    other: 0,
                    alpha: Complex64::ONE,
                    beta: Complex64::ZERO,
                }));
            }
        }
        cases
    }

    fn is_hermitian(&self) -> bool {
        matches!(self.routine, Hemm | Herk | Her2k)
    }

    fn is_triangular(&self) -> bool {
        matches!(self.routine, Trmm | Trsm)
    }

    /// Whether C is the square matrix, rather than A.
    fn is_update(&self) -> bool {
        !matches!(self.routine, Symm | Hemm | Trmm | Trsm)
    }

    pub fn is_stored(&self, row: usize, column: usize) -> bool {
        row == column || (row > column) == (self.triangle == Triangle::Lower)
    }

    /// The shapes of A, B and the output, as they are stored.
    pub fn shapes(&self) -> [[usize; 2]; 3] {
        let square = [self.order; 2];
        let shape = |tall| if tall { [self.order, self.other] } else { [self.other, self.order] };
        if !self.is_update() {
            return [square, shape(self.side == Side::Left), shape(self.side == Side::Left)];
        }
        let [a_plain, b_plain] = self.transpose.map(|letter| letter == b'N');
        [shape(a_plain), shape(b_plain != (self.routine == Gemmt)), square]
    }

    /// The square matrix with `poison` wherever the routine must ignore it.
    fn poisoned<T: Number>(&self, square: &Dense<T>, poison: Complex64) -> Dense<T> {
        square.map(|row, column, value| match row == column {
            true if self.unit_diagonal => poison,
            true if self.is_hermitian() => Complex64::new(value.re, poison.im),
            _ if self.is_stored(row, column) => value,
            _ => poison,
        })
    }

    /// Runs the case on random data in random layouts, and compares with the reference.
    pub fn check<T: Number>(&self, context: &Context, rng: &mut Rng) {
        self.check_batch::<T>(context, rng, [1; 3], |a, b, c| self.run(context, a, b, c));
    }

    /// The same for `run`, on that many matrices each of A, B and the output.
    pub fn check_batch<T: Number>(
        &self,
        context: &Context,
        rng: &mut Rng,
        counts: [usize; 3],
        run: impl Fn(View<'_, T, 3>, View<'_, T, 3>, ViewMut<'_, T, 3>) -> kilnblas::Result<()>,
    ) {
        let each = |matrices: &[Dense<T>], change: &dyn Fn(&Dense<T>) -> Dense<T>| -> Vec<_> {
            matrices.iter().map(change).collect()
        };
        let [mut a, b, mut c] = [0, 1, 2].map(|operand| -> Vec<_> {
            let draw = |_| Dense::<T>::from_fn(self.shapes()[operand], |_, _| uniform(rng));
            (0..counts[operand]).map(draw).collect()
        });
        if self.is_triangular() {
            // This keeps the triangle well conditioned.
            let small = 0.5 / (self.order as f64).sqrt();
            a = each(&a, &|a| {
                a.map(|row, column, x| if row == column { x + x.re.signum() } else { x * small })
            });
        }
        if self.is_update() && self.is_hermitian() {
            c = each(&c, &|c| c.map(|row, column, x| if row == column { x.re.into() } else { x }));
        }
        let mut expected = c.clone();
        for (index, expected) in expected.iter_mut().enumerate() {
            self.run_reference(&a[index % a.len()], &b[index % b.len()], expected);
        }

        // NaN shows a stray read, and a number shows a stray update.
        let nan = Complex64::new(f64::NAN, f64::NAN);
        let guard = if rng.bool() { nan } else { Complex64::new(-77.0, 55.0) };
        let unread = |matrices: Vec<Dense<T>>, factor| match factor == Complex64::ZERO {
            true => each(&matrices, &|matrix| matrix.map(|_, _, _| nan)),
            false => matrices,
        };
        let mut c = unread(c, if self.is_triangular() { self.alpha } else { self.beta });
        match self.is_update() {
            true => c = each(&c, &|c| self.poisoned(c, guard)),
            false => a = each(&a, &|a| self.poisoned(a, nan)),
        }
        let [a, b] = [a, b].map(|input| Placed::new(context, &unread(input, self.alpha), nan, rng));
        let mut result = Placed::new(context, &c, guard, rng);
        run(a.view(), b.view(), result.view_mut()).unwrap();
        let strides = [a.view(), b.view(), result.view()].map(|view| view.strides());
        for (index, after) in result.read().iter().enumerate() {
            if let Some(fault) = self.first_fault(&c[index], after, &expected[index]) {
                panic!(
                    "{fault} in matrix {index} of {counts:?}, {} {self:?} with strides {strides:?}",
                    T::TYPE
                );
            }
        }
    }

    fn first_fault<T: Number>(
        &self,
        before: &Dense<T>,
        after: &Dense<T>,
        expected: &Dense<T>,
    ) -> Option<String> {
        let largest = expected.values.iter().map(|x| x.to_wide().l1_norm()).fold(1.0, f64::max);
        let terms = if self.is_update() { self.other } else { self.order };
        let tolerance = 8.0 * T::EPSILON * (terms as f64 + 4.0).sqrt() * largest;
        let adds_nothing = self.alpha == Complex64::ZERO || self.other == 0;
        let idle = adds_nothing && self.beta == Complex64::ONE;
        let [rows, columns] = after.shape;
        (0..rows * columns).map(|at| (at % rows, at / rows)).find_map(|(row, column)| {
            let [old, new, wanted] = [before, after, expected].map(|c| c.at(row, column));
            let real = self.is_update() && self.is_hermitian() && row == column;
            let right = match self.is_update() && (idle || !self.is_stored(row, column)) {
                true => same(new, old),
                false => (new - wanted).l1_norm() <= tolerance && (!real || new.im == 0.0),
            };
            (!right).then(|| format!("[{row}, {column}] was {old}, is {new}, should be {wanted}"))
        })
    }

    /// The routine on the first matrix of each. trmm and trsm work on `c` in place, and ignore `b`.
    pub fn run<T: Number>(
        &self,
        context: &Context,
        a: View<'_, T, 3>,
        b: View<'_, T, 3>,
        c: ViewMut<'_, T, 3>,
    ) -> kilnblas::Result<()> {
        let (a, b, c) = (a.matrix(0)?, b.matrix(0)?, c.matrix(0)?);
        let Self { side, triangle, .. } = *self;
        let [alpha, beta] = [self.alpha, self.beta].map(T::from_wide);
        let [real_alpha, real_beta] = [self.alpha, self.beta].map(|z| T::from_wide(z.re.into()));
        let triangular = || -> kilnblas::Result<_> {
            let plain = a.triangular(triangle)?;
            let plain = if self.unit_diagonal { plain.unit_diagonal() } else { plain };
            Ok(pick(self.transpose[0], [plain, plain.t(), plain.t().conj()]))
        };
        let op_a = pick(self.transpose[0], [a, a.t(), a.t().conj()]);
        let op_b = pick(self.transpose[1], [b, b.t(), b.t().conj()]);
        match self.routine {
            Symm => context.symm(side, alpha, a.symmetric(triangle)?, b, beta, c),
            Hemm => context.symm(side, alpha, a.hermitian(triangle)?, b, beta, c),
            Syrk => context.syrk(alpha, op_a, beta, c.symmetric(triangle)?),
            Herk => context.syrk(real_alpha, op_a, real_beta, c.hermitian(triangle)?),
            Syr2k => context.syr2k(alpha, op_a, op_b, beta, c.symmetric(triangle)?),
            Her2k => context.syr2k(alpha, op_a, op_b, real_beta, c.hermitian(triangle)?),
            Trmm => context.trmm(side, alpha, triangular()?, c),
            Trsm => context.trsm(side, alpha, triangular()?, c),
            Gemmt => context.gemmt(alpha, op_a, op_b, beta, c.triangular(triangle)?),
        }
    }

    /// gemmt is recent, so the reference computes the whole product in its place.
    pub fn run_reference<T: Number>(&self, a: &Dense<T>, b: &Dense<T>, c: &mut Dense<T>) {
        let mut name = format!("{:?}", self.routine).to_lowercase().replace("gemmt", "gemm");
        if !T::TYPE.is_complex() {
            name = name.replace("he", "sy");
        }
        let letters = [
            if self.side == Side::Left { b'L' } else { b'R' },
            if self.triangle == Triangle::Lower { b'L' } else { b'U' },
            self.transpose[0],
            self.transpose[1],
            if self.unit_diagonal { b'U' } else { b'N' },
        ];
        let [side, uplo, trans, trans_b, diag] = letters.each_ref().map(input);
        let sizes = [c.shape[0], c.shape[1], self.other].map(|size| size as i32);
        let [m, n, k] = sizes.each_ref().map(input);
        let dimensions = [a, b, c].map(Dense::leading_dimension);
        let [lda, ldb, ldc] = dimensions.each_ref().map(input);
        // Where a scalar is real, the routine reads the first part of this one.
        let scalars = [self.alpha, self.beta].map(T::from_wide);
        let [alpha, beta] = scalars.each_ref().map(input);
        let (a, b, c) = (input(&a.values[..]), input(&b.values[..]), output(&mut c.values[..]));
        let arguments: &[_] = match self.routine {
            Symm | Hemm => &[side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc],
            Syrk | Herk => &[uplo, trans, n, k, alpha, a, lda, beta, c, ldc],
            Syr2k | Her2k => &[uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc],
            Trmm | Trsm => &[side, uplo, trans, diag, m, n, alpha, a, lda, c, ldc],
            Gemmt => &[trans, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc],
        };
        // SAFETY: these are the routines' parameters, and the matrices have the shapes given.
        unsafe { call(&format!("{}{name}", T::PREFIX), arguments) }
    }
}

fn pairs<'a, A, B>(first: &'a [A], second: &'a [B]) -> impl Iterator<Item = (&'a A, &'a B)> {
    first.iter().flat_map(move |a| second.iter().map(move |b| (a, b)))
}

pub fn pick<V>(letter: u8, [plain, transposed, adjoint]: [V; 3]) -> V {
    match letter {
        b'N' => plain,
        b'T' => transposed,
        _ => adjoint,
    }
}
