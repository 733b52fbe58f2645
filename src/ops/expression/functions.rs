//! Functions of each element, comparison and selection.

use super::Expr;
use super::types::{Numeric, Ordered};
use crate::element::{BlasElement, RealElement};
use crate::problem::Activation;

macro_rules! functions {
    ($($method:ident $function:literal $doc:literal,)*) => {$(
        #[doc = $doc]
        pub fn $method(&self) -> Self {
            Self::apply($function, &[&self.tree])
        }
    )*};
}

impl<'a> Expr<'a, bool> {
    /// `yes` where this is true, and `no` elsewhere. Both are computed, but a NaN in the one that
    /// is not chosen does no harm.
    pub fn select<T: Numeric>(
        &self,
        yes: impl Into<Expr<'a, T>>,
        no: impl Into<Expr<'a, T>>,
    ) -> Expr<'a, T> {
        Expr::apply("select", &[&self.tree, &yes.into().tree, &no.into().tree])
    }
}

/// For all numbers. Arithmetic in `i32` wraps.
impl<'a, T: Numeric> Expr<'a, T> {
    /// `x x`.
    pub fn square(&self) -> Self {
        self * self
    }

    /// `x == other`.
    pub fn equal(&self, other: impl Into<Self>) -> Expr<'a, bool> {
        Expr::apply("equal", &[&self.tree, &other.into().tree])
    }

    /// `x != other`.
    pub fn not_equal(&self, other: impl Into<Self>) -> Expr<'a, bool> {
        !self.equal(other)
    }
}

/// For real numbers and integers. Every comparison with NaN is false.
impl<'a, T: Ordered> Expr<'a, T> {
    /// `x < other`.
    pub fn less(&self, other: impl Into<Self>) -> Expr<'a, bool> {
        Expr::apply("less", &[&self.tree, &other.into().tree])
    }

    /// `x <= other`.
    pub fn less_or_equal(&self, other: impl Into<Self>) -> Expr<'a, bool> {
        Expr::apply("less_or_equal", &[&self.tree, &other.into().tree])
    }

    /// `x > other`.
    pub fn greater(&self, other: impl Into<Self>) -> Expr<'a, bool> {
        other.into().less(self)
    }

    /// `x >= other`.
    pub fn greater_or_equal(&self, other: impl Into<Self>) -> Expr<'a, bool> {
        other.into().less_or_equal(self)
    }

    /// The smaller of each pair, or NaN if either is.
    pub fn minimum(&self, other: impl Into<Self>) -> Self {
        Self::apply("minimum", &[&self.tree, &other.into().tree])
    }

    /// The larger of each pair, or NaN if either is.
    pub fn maximum(&self, other: impl Into<Self>) -> Self {
        Self::apply("maximum", &[&self.tree, &other.into().tree])
    }

    /// `x.maximum(low).minimum(high)`.
    pub fn clamp(&self, low: impl Into<Self>, high: impl Into<Self>) -> Self {
        self.maximum(low).minimum(high)
    }
}

/// For real and complex numbers. Complex functions take their principal values.
impl<'a, T: BlasElement> Expr<'a, T> {
    functions! {
        recip "recip" "`1 / x`.",
        sqrt "sqrt" "The square root.",
        exp "exp" "`eˣ`.",
        ln "log" "The natural logarithm.",
    }

    /// `|x|`.
    pub fn abs(&self) -> Expr<'a, T::Real> {
        Expr::apply("abs", &[&self.tree])
    }

    /// The complex conjugate. For real types it changes nothing.
    pub fn conj(&self) -> Self {
        if T::TYPE.is_complex() { Self::apply("conj", &[&self.tree]) } else { self.clone() }
    }

    /// The real part.
    pub fn re(&self) -> Expr<'a, T::Real> {
        if T::TYPE.is_complex() { Expr::apply("re", &[&self.tree]) } else { self.cast() }
    }

    /// The imaginary part, which for a real type is 0.
    pub fn im(&self) -> Expr<'a, T::Real> {
        Expr::apply("im", &[&self.tree])
    }

    /// Whether `x`, or a part of it, is NaN.
    pub fn is_nan(&self) -> Expr<'a, bool> {
        Expr::apply("is_nan", &[&self.tree])
    }
}

/// For real numbers, to the accuracy of the device's OpenCL functions.
impl<T: RealElement> Expr<'_, T> {
    functions! {
        exp_m1 "expm1" "`eˣ - 1`, also near 0.",
        ln_1p "log1p" "`ln(1 + x)`, also near 0.",
        log2 "log2" "The logarithm to base 2.",
        log10 "log10" "The logarithm to base 10.",
        sin "sin" "The sine.",
        cos "cos" "The cosine.",
        tan "tan" "The tangent.",
        asin "asin" "The inverse sine.",
        acos "acos" "The inverse cosine.",
        atan "atan" "The inverse tangent.",
        sinh "sinh" "The hyperbolic sine.",
        cosh "cosh" "The hyperbolic cosine.",
        tanh "tanh" "The hyperbolic tangent.",
        erf "erf" "The error function.",
        sigmoid "sigmoid" "`1 / (1 + exp(-x))`.",
        floor "floor" "The nearest integer below, or `x` itself.",
        ceil "ceil" "The nearest integer above, or `x` itself.",
        round "round" "The nearest integer; halves go away from 0.",
    }

    /// `x` to the power of `exponent`.
    pub fn powf(&self, exponent: impl Into<Self>) -> Self {
        Self::apply("pow", &[&self.tree, &exponent.into().tree])
    }

    /// The angle of the point `(x, self)`.
    pub fn atan2(&self, x: impl Into<Self>) -> Self {
        Self::apply("atan2", &[&self.tree, &x.into().tree])
    }

    /// The same function that [`Gemm::activation`](crate::Gemm::activation) applies.
    pub fn activation(&self, activation: Activation) -> Self {
        let function = match activation {
            Activation::Relu => "relu",
            Activation::Gelu => "gelu",
            Activation::Silu => "silu",
            Activation::GeluTanh => "gelu_tanh",
        };
        Self::apply(function, &[&self.tree])
    }
}
