//! Rust's operators on expressions, arrays, views and scalars.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Sub};

use num_complex::{Complex32, Complex64};

use super::Expr;
use super::types::{Held, Numeric};
use crate::array::{DeviceArray, View};
use crate::element::BlasElement;

/// Calls a macro for each kind of operand whose values have the type `T`, with its own generics.
macro_rules! for_each_operand {
    ($define:ident $($rest:tt)*) => {
        $define!([] Expr<'a, T>, $($rest)*);
        $define!([] &Expr<'a, T>, $($rest)*);
        $define!([S: Held<Value = T>, const N: usize] View<'a, S, N>, $($rest)*);
        $define!([S: Held<Value = T>, const N: usize] &View<'a, S, N>, $($rest)*);
        $define!([S: Held<Value = T>, const N: usize] &'a DeviceArray<S, N>, $($rest)*);
    };
}

macro_rules! binary {
    ([$($generics:tt)*] $operand:ty, $bound:ident $trait:ident $method:ident $function:literal) => {
        impl<'a, T: $bound, R: Into<Expr<'a, T>>, $($generics)*> $trait<R> for $operand {
            type Output = Expr<'a, T>;

            fn $method(self, other: R) -> Expr<'a, T> {
                let own: Expr<'a, T> = self.into();
                Expr::apply($function, &[&own.tree, &other.into().tree])
            }
        }

        scalar_first!([$($generics)*] $operand, $bound $trait $method f32);
        scalar_first!([$($generics)*] $operand, $bound $trait $method f64);
        scalar_first!([$($generics)*] $operand, $bound $trait $method Complex32);
        scalar_first!([$($generics)*] $operand, $bound $trait $method Complex64);
        scalar_first!([$($generics)*] $operand, $bound $trait $method i32);
    };
}

macro_rules! scalar_first {
    ([$($generics:tt)*] $operand:ty, $bound:ident $trait:ident $method:ident $scalar:ty) => {
        #[doc(hidden)]
        impl<'a, T: $bound, $($generics)*> $trait<$operand> for $scalar
        where
            $scalar: Into<Expr<'a, T>>,
        {
            type Output = Expr<'a, T>;

            fn $method(self, other: $operand) -> Expr<'a, T> {
                let own: Expr<'a, T> = self.into();
                own.$method(other)
            }
        }
    };
}

macro_rules! negation {
    ([$($generics:tt)*] $operand:ty,) => {
        impl<'a, T: Numeric, $($generics)*> Neg for $operand {
            type Output = Expr<'a, T>;

            fn neg(self) -> Expr<'a, T> {
                let own: Expr<'a, T> = self.into();
                Expr::apply("negate", &[&own.tree])
            }
        }
    };
}

for_each_operand!(binary Numeric Add add "add");
for_each_operand!(binary Numeric Sub sub "subtract");
for_each_operand!(binary Numeric Mul mul "multiply");
for_each_operand!(binary BlasElement Div div "divide");
for_each_operand!(negation);

macro_rules! logic {
    ($operand:ty: $($trait:ident $method:ident $function:literal),*) => {
        $(impl<'a, R: Into<Expr<'a, bool>>> $trait<R> for $operand {
            type Output = Expr<'a, bool>;

            fn $method(self, other: R) -> Expr<'a, bool> {
                Expr::apply($function, &[&self.tree, &other.into().tree])
            }
        })*

        impl<'a> Not for $operand {
            type Output = Expr<'a, bool>;

            fn not(self) -> Expr<'a, bool> {
                Expr::apply("not", &[&self.tree])
            }
        }
    };
}

logic!(Expr<'a, bool>: BitAnd bitand "and", BitOr bitor "or", BitXor bitxor "xor");
logic!(&Expr<'a, bool>: BitAnd bitand "and", BitOr bitor "or", BitXor bitxor "xor");
