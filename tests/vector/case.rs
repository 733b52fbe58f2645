//! Seeded operands that exist twice: as Fortran arrays, and scattered among guards on the device.

use std::marker::PhantomData;

use fastrand::Rng;
use kilnblas::{Complex64, Context, Vector, View, ViewMut};

use crate::reference::Number;

/// Surrounds outputs. It is finite, as NaN would hide an addition.
pub const GUARD: f64 = 777.0;

/// Calls the reference BLAS. Arguments are `&` or `&mut` references to Fortran's types.
macro_rules! blas {
    ($name:expr; $($argument:expr),+) => {
        // SAFETY: each use passes the routine's own arguments, with arrays made for its sizes.
        // This is one expression, so that temporaries among them outlive the call.
        unsafe { $crate::reference::call(&$name, &[$($crate::case::Argument::pointer($argument)),+]) }
    };
}
pub(crate) use blas;

pub trait Argument {
    fn pointer(self) -> *const std::ffi::c_void;
}

impl<V: ?Sized> Argument for &V {
    fn pointer(self) -> *const std::ffi::c_void {
        crate::reference::input(self)
    }
}

impl<V: ?Sized> Argument for &mut V {
    fn pointer(self) -> *const std::ffi::c_void {
        crate::reference::output(self)
    }
}

pub fn real<T: Number>(value: f64) -> T {
    T::from_wide(value.into())
}

pub fn conj<T: Number>(value: T) -> T {
    T::from_wide(value.to_wide().conj())
}

/// The routine's name for `T`, from its real and its complex stem.
pub fn name<T: Number>(real: &str, complex: &str) -> String {
    format!("{}{}", T::PREFIX, if T::TYPE.is_complex() { complex } else { real })
}

/// Draws the data and the placement of each operand.
pub struct Draw<T> {
    pub context: Context,
    pub rng: Rng,
    /// Whether operands are aligned and contiguous, as the widest accesses need.
    pub tidy: bool,
    element: PhantomData<T>,
}

impl<T: Number> Draw<T> {
    pub fn new(context: &Context) -> Self {
        let rng = Rng::with_seed(T::PREFIX as u64);
        Self { context: context.clone(), rng, tidy: false, element: PhantomData }
    }

    pub fn pick<V: Copy>(&mut self, choices: &[V]) -> V {
        choices[self.rng.usize(..choices.len())]
    }

    pub fn number(&mut self) -> T {
        let mut part = || f64::from(self.rng.i8(-3..=3));
        T::from_wide(Complex64::new(part(), part()))
    }

    /// An alpha or beta.
    pub fn factor(&mut self) -> T {
        let general = T::from_wide(Complex64::new(-2.0, 1.0));
        self.pick(&[T::zero(), T::one(), real(3.0), general, general, general])
    }

    /// A Fortran vector of `n` numbers.
    pub fn vector(&mut self, n: usize, role: Role) -> Strided<T> {
        let increment = if self.tidy { 1 } else { self.pick(&[1, 1, -1, 2, -3]) };
        let step = i32::unsigned_abs(increment) as usize;
        let host = (0..(n * step).max(1))
            .map(|at| if at % step == 0 && n > 0 { self.number() } else { role.filler() })
            .collect();
        Strided { array: self.array(host, role), n, increment }
    }

    /// Puts a Fortran array on the device. An input may be stored conjugated, and read back so.
    pub fn array(&mut self, host: Vec<T>, role: Role) -> Array<T> {
        let (margin, spread) = if self.tidy {
            (8, 1)
        } else {
            (self.pick(&[1, 7, 8]), self.pick(&[1, 1, 1, 1, -1, 2]))
        };
        let conjugated = role == Role::Input && self.rng.bool();
        let placement = Placement { margin, spread, length: host.len(), role, conjugated };
        let image = placement.image(&host);
        let device = Vector::from_slice(&self.context, [image.len()], &image).unwrap();
        Array { host, device, placement }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Input,
    Output,
}

impl Role {
    /// What stands wherever the routine has no business.
    pub fn filler<T: Number>(self) -> T {
        let part = if self == Self::Input { f64::NAN } else { GUARD };
        T::from_wide(Complex64::new(part, part))
    }
}

#[derive(Clone, Copy, Debug)]
struct Placement {
    margin: usize,
    /// The distance on the device between neighbours of the Fortran array.
    spread: isize,
    length: usize,
    role: Role,
    conjugated: bool,
}

impl Placement {
    fn position(&self, index: usize) -> usize {
        let index = if self.spread < 0 { self.length - 1 - index } else { index };
        self.margin + index * self.spread.unsigned_abs()
    }

    fn image<T: Number>(&self, host: &[T]) -> Vec<T> {
        let length = 2 * self.margin + self.length * self.spread.unsigned_abs();
        let mut image = vec![self.role.filler(); length];
        for (index, &value) in host.iter().enumerate() {
            image[self.position(index)] = if self.conjugated { conj(value) } else { value };
        }
        image
    }
}

pub struct Array<T> {
    pub host: Vec<T>,
    device: Vector<T>,
    placement: Placement,
}

impl<T: Number> Array<T> {
    /// A view, in terms of the Fortran array.
    pub fn view<const N: usize>(
        &self,
        start: usize,
        shape: [usize; N],
        strides: [isize; N],
    ) -> View<'_, T, N> {
        let strides = strides.map(|stride| stride * self.placement.spread);
        let view = self.device.strided(self.placement.position(start), shape, strides).unwrap();
        if self.placement.conjugated { view.conj() } else { view }
    }

    pub fn view_mut<const N: usize>(
        &mut self,
        start: usize,
        shape: [usize; N],
        strides: [isize; N],
    ) -> ViewMut<'_, T, N> {
        let strides = strides.map(|stride| stride * self.placement.spread);
        self.device.strided_mut(self.placement.position(start), shape, strides).unwrap()
    }

    /// Replaces the device's numbers with NaN, for a routine that must not read them.
    pub fn poison(&mut self) {
        let guard = Role::Output.filler();
        let poisoned = |&value: &T| if value == guard { guard } else { Role::Input.filler() };
        let image = self.placement.image(&self.host.iter().map(poisoned).collect::<Vec<_>>());
        self.device.copy_from_slice(&image).unwrap();
    }

    /// Checks that the device's copy equals the host's, and that its guards stand.
    pub fn check(&self, case: &str) {
        let (actual, expected) = (self.device.to_vec().unwrap(), self.placement.image(&self.host));
        if let Some(at) = actual.iter().zip(&expected).position(|(ours, theirs)| ours != theirs) {
            let (ours, theirs, placement) = (actual[at], expected[at], self.placement);
            panic!("{case}: element {at} is {ours:?}, not {theirs:?}; {placement:?}");
        }
    }
}

pub struct Strided<T> {
    pub array: Array<T>,
    pub n: usize,
    pub increment: i32,
}

impl<T: Number> Strided<T> {
    /// Where element `i` is in the Fortran array.
    pub fn index(&self, i: usize) -> usize {
        let i = if self.increment < 0 { self.n.saturating_sub(1 + i) } else { i };
        i * self.increment.unsigned_abs() as usize
    }

    pub fn values(&self) -> Vec<T> {
        (0..self.n).map(|i| self.array.host[self.index(i)]).collect()
    }

    pub fn view(&self) -> View<'_, T, 1> {
        self.array.view(self.index(0), [self.n], [self.increment as isize])
    }

    pub fn view_mut(&mut self) -> ViewMut<'_, T, 1> {
        self.array.view_mut(self.index(0), [self.n], [self.increment as isize])
    }

    pub fn host(&self) -> &[T] {
        &self.array.host
    }

    pub fn host_mut(&mut self) -> &mut [T] {
        &mut self.array.host
    }

    pub fn check(&self, case: &str) {
        self.array.check(&format!("{case}, increment {}", self.increment));
    }
}
