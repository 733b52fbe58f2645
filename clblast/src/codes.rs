//! CLBlast's statuses and options.

use std::ffi::c_int;

use kilnblas::{Element, Error, Side, Triangle, TriangularView};
use kilnblas_capi_common::messages::say;

/// One of CLBlast's codes, or of OpenCL's.
#[derive(Clone, Copy, Debug)]
pub struct Status(pub c_int);

pub type Outcome<T = ()> = Result<T, Status>;

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    RowMajor,
    ColMajor,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Transpose {
    No,
    Yes,
    Conjugate,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Diagonal {
    NonUnit,
    Unit,
}

#[derive(Clone, Copy, PartialEq)]
pub enum KernelMode {
    CrossCorrelation,
    Convolution,
}

pub trait Coded: Sized {
    fn from_code(code: c_int) -> Option<Self>;
}

include!(concat!(env!("OUT_DIR"), "/enumerations.rs"));

pub trait Decode {
    fn decode<T: Coded>(self) -> Outcome<T>;
}

impl Decode for c_int {
    fn decode<T: Coded>(self) -> Outcome<T> {
        T::from_code(self).ok_or(Status::InvalidValue)
    }
}

/// A code alone would not say what failed, so this prints the error too.
impl From<Error> for Status {
    #[cold]
    fn from(error: Error) -> Self {
        say(&error);
        Self::of(&error)
    }
}

impl Status {
    fn of(error: &Error) -> Self {
        match error {
            Error::Driver { code, .. } => Self(*code),
            Error::Incomplete { source, .. } => Self::of(source),
            Error::TooLarge { .. } => Self::TempBufferAllocFailure,
            Error::Build { .. } => Self::OpenCLBuildProgramFailure,
            Error::InvalidArgument { argument: "queue", .. } => Self::InvalidCommandQueue,
            _ => Self::UnknownError,
        }
    }
}

/// CLBlast refuses a dimension of zero, where BLAS would do nothing.
pub fn require_positive<const N: usize>(dimensions: [usize; N]) -> Outcome {
    if dimensions.contains(&0) { Err(Status::InvalidDimension) } else { Ok(()) }
}

impl Transpose {
    /// The shape of a matrix from that of its `op`, or the reverse.
    pub fn shape(self, [rows, columns]: [usize; 2]) -> [usize; 2] {
        if self == Self::No { [rows, columns] } else { [columns, rows] }
    }
}

/// `op(A)` of any kind of view.
macro_rules! op {
    ($transpose:expr, $view:expr) => {
        match ($transpose, $view) {
            ($crate::codes::Transpose::No, view) => view,
            ($crate::codes::Transpose::Yes, view) => view.t(),
            ($crate::codes::Transpose::Conjugate, view) => view.t().conj(),
        }
    };
}
pub(crate) use op;

impl Diagonal {
    pub fn of<T: Element, S>(self, a: TriangularView<'_, T, S>) -> TriangularView<'_, T, S> {
        if self == Self::Unit { a.unit_diagonal() } else { a }
    }
}
