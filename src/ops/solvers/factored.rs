//! What the three factorizations share: their storage, their status, solves and inverses.

use std::sync::OnceLock;

use super::arguments::{first_failure, one_each, right_hand_sides};
use super::in_place::InPlace;
use crate::array::{DeviceArray, Matrix, Storage, Vector, View, ViewMut};
use crate::context::Context;
use crate::element::{BlasElement, Storable};
use crate::error::{Error, Result};
use crate::kernels::Planner;
use crate::kernels::solvers::{Factors, Form, Method, Panel, Parts};
use crate::layout::Layout;
use crate::ops::call::Call;
use crate::problem::{Operand, Precision, Triangle};

#[derive(Debug)]
pub(crate) struct Factored<'a, T, const N: usize> {
    pub(crate) method: Method,
    pub(crate) a: InPlace<'a, T, N>,
    /// Cholesky's factor in the upper triangle is the lower one of the transpose, `conj(A)`.
    pub(super) triangle: Triangle,
    /// The pivots or the scalar factors, a row for each matrix.
    record: Storage,
    pub(super) status: Vector<i32>,
    failure: OnceLock<Option<(usize, usize)>>,
    /// Whether whatever needs A⁻¹ first waits for the status.
    pub(crate) checks_on_use: bool,
}

impl<'a, T: BlasElement, const N: usize> Factored<'a, T, N> {
    /// Queues the factorization.
    pub fn new(
        context: &Context,
        method: Method,
        a: InPlace<'a, T, N>,
        triangle: Triangle,
        precision: Precision,
    ) -> Result<Self> {
        let factored = Self::allocate(context, method, a, triangle)?;
        let (call, factors) = factored.call()?;
        call.run(|planner| {
            planner.precision = precision;
            planner.factor(&factors);
        })?;
        Ok(factored)
    }

    /// Takes factors that were computed elsewhere. `record` is the argument called `name`.
    pub fn from_parts<V: Storable>(
        method: Method,
        a: InPlace<'a, T, N>,
        triangle: Triangle,
        (name, record): (&'static str, &[V]),
    ) -> Result<Self> {
        let context = a.storage().context.clone();
        let factored = Self::allocate(&context, method, a, triangle)?;
        let needed = factored.record_layout().len();
        if method != Method::Cholesky && record.len() != needed {
            let reason = format!("it has {} elements, but the factors need {needed}", record.len());
            return Err(Error::invalid(name, reason));
        }
        context.queue().write(&factored.record.buffer, 0, bytemuck::cast_slice(record))?;
        let (call, Factors { stored, .. }) = factored.call()?;
        call.run(|planner| planner.find_zero_pivots(T::TYPE, stored.a, stored.status))?;
        Ok(factored)
    }

    fn allocate(
        context: &Context,
        method: Method,
        a: InPlace<'a, T, N>,
        triangle: Triangle,
    ) -> Result<Self> {
        a.storage().buffer_on(context, "a")?;
        a.check()?;
        let [count, rows, columns] = a.sizes();
        let shape = [count, rows.min(columns)];
        let record = match method {
            Method::Lu => Matrix::<i32>::unfilled(context, shape)?.storage,
            Method::Qr => Matrix::<T>::unfilled(context, shape)?.storage,
            Method::Cholesky => {
                a.order().and_then(|_| Vector::<i32>::unfilled(context, [0]))?.storage
            }
        };
        let status = if shape[1] == 0 {
            Vector::zeros(context, [count])
        } else {
            Vector::unfilled(context, [count])
        }?;
        Ok(Self {
            method,
            a,
            triangle,
            record,
            status,
            failure: OnceLock::new(),
            checks_on_use: false,
        })
    }

    pub fn context(&self) -> &Context {
        self.status.context()
    }

    fn record_layout(&self) -> Layout<3> {
        let [count, rows, columns] = self.a.sizes();
        let length = rows.min(columns);
        Layout {
            offset: 0,
            shape: [count, 1, length],
            strides: [length as isize, 0, 1],
            conjugate: false,
        }
    }

    /// The record with the last `M` of the axes matrix and step.
    pub(super) fn record<V: Storable, const M: usize>(&self) -> View<'_, V, M> {
        let Layout { shape: [count, _, length], strides: [pitch, ..], .. } = self.record_layout();
        let shape = std::array::from_fn(|axis| [count, length][2 - M + axis]);
        let strides = std::array::from_fn(|axis| [pitch, 1][2 - M + axis]);
        View::new(&self.record, Layout { offset: 0, shape, strides, conjugate: false })
    }

    pub fn stored(&self) -> View<'_, T, N> {
        View::new(self.a.storage(), self.a.layout)
    }

    /// A call that has the factors as its first arguments.
    pub(super) fn call(&self) -> Result<(Call<'_>, Factors)> {
        let mut call = Call::new(self.context());
        let a = call.operand("a", self.stored())?;
        let a = if self.triangle == Triangle::Upper { a.transposed() } else { a };
        let record = Operand { slot: call.slot("a", &self.record)?, layout: self.record_layout() };
        let status = one_each(&mut call, &self.status)?;
        let stored = Panel { element: T::TYPE, a, record, status, first: 0 };
        Ok((call, Factors { method: self.method, stored }))
    }

    /// The form of the factors that stands for this form of A.
    pub(super) fn of_factors(&self, form: Form) -> Form {
        if self.triangle == Triangle::Upper { form.transpose() } else { form }
    }

    pub fn check(&self) -> Result<()> {
        let failure = match self.failure.get() {
            Some(&known) => known,
            None => first_failure(&self.status).map(|found| *self.failure.get_or_init(|| found))?,
        };
        match (failure, self.method) {
            (None, _) => Ok(()),
            (Some((matrix, pivot)), Method::Cholesky) => {
                Err(Error::NotPositiveDefinite { matrix, pivot })
            }
            (Some((matrix, pivot)), _) => Err(Error::Singular { matrix, pivot }),
        }
    }

    fn check_on_use(&self) -> Result<()> {
        if self.checks_on_use { self.check() } else { Ok(()) }
    }

    /// `B = A⁻¹ B`, for that form of A.
    pub fn solve<const M: usize>(&self, form: Form, b: ViewMut<'_, T, M>) -> Result<()> {
        let layout = right_hand_sides(b.layout, N, [self.a.sizes()[0], self.a.order()?])?;
        let (mut call, factors) = self.call()?;
        let b = Operand { slot: call.slot("b", b.storage)?, layout };
        let (factors, form) =
            (factors.repeated(layout.shape[0]), self.of_factors(Form { inverted: true, ..form }));
        self.check_on_use()?;
        call.run(|planner| planner.apply_factors(&factors, form, b))
    }

    /// A new array for each matrix, of these rows and columns, that `fill` writes.
    pub(super) fn derived(
        &self,
        [rows, columns]: [usize; 2],
        fill: impl Fn(&mut Planner, &Factors, Operand),
    ) -> Result<DeviceArray<T, N>> {
        let mut shape = self.a.layout.shape;
        shape[N - 2..].copy_from_slice(&[rows, columns]);
        let result = DeviceArray::unfilled(self.context(), shape)?;
        let (mut call, factors) = self.call()?;
        let x = call.operand("a", result.view())?;
        call.run(|planner| fill(planner, &factors, x))?;
        Ok(result)
    }

    pub fn inverse(&self) -> Result<DeviceArray<T, N>> {
        let order = self.a.order()?;
        self.check_on_use()?;
        self.derived([order; 2], |planner, factors, x| {
            planner.inverse(
                factors,
                if self.triangle == Triangle::Upper { x.transposed() } else { x },
            );
        })
    }

    /// One triangle of the stored matrix, as far as its last row or column on the diagonal.
    pub fn part(&self, triangle: Triangle, unit_diagonal: bool) -> Result<DeviceArray<T, N>> {
        let [_, rows, columns] = self.a.sizes();
        let steps = rows.min(columns);
        let shape = if triangle == Triangle::Lower { [rows, steps] } else { [steps, columns] };
        self.derived(shape, |planner, factors, x| {
            let a = Operand { layout: self.a.layout.lift(), ..factors.stored.a };
            let parts = Parts::triangle(triangle);
            planner.copy_parts(
                T::TYPE,
                if unit_diagonal { parts.with_unit_diagonal() } else { parts },
                a,
                x,
            );
        })
    }
}
