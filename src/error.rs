//! The one error type.

use std::path::PathBuf;

/// The result of every fallible kilnblas call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The library that opencl3 opens.
const LOADER: &str = if cfg!(windows) {
    "OpenCL.dll"
} else if cfg!(target_os = "macos") {
    "OpenCL.framework"
} else {
    "libOpenCL.so.1"
};

const GET_LOADER: &str = if cfg!(windows) {
    "it comes with your GPU's driver, and with Intel's CPU Runtime for OpenCL; install one"
} else if cfg!(target_os = "macos") {
    "if this macOS lacks it, install PoCL (brew install pocl) and name its loader, \
     libOpenCL.dylib, in that variable"
} else if cfg!(target_os = "android") {
    "set that variable to libOpenCL.so, and in an app list that file as a uses-native-library"
} else {
    "install it with a driver (Debian: apt install ocl-icd-libopencl1 pocl-opencl-icd)"
};

/// Why a call failed. The message names the cause and, where there is one, the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The OpenCL loader library is missing.
    #[error(
        "the OpenCL loader ({LOADER}, or the file in OPENCL_DYLIB_PATH) cannot be loaded; {GET_LOADER}"
    )]
    NoLoader,

    /// There is no OpenCL device, or none matches the request.
    #[error("no OpenCL device: {reason}")]
    #[non_exhaustive]
    NoDevice {
        /// What was looked for, and what to do.
        reason: String,
    },

    /// A setting cannot be read.
    #[error("cannot read {name} value {value:?}: expected {expected}")]
    #[non_exhaustive]
    Setting {
        /// The environment variable or option.
        name: String,
        /// The value as given.
        value: String,
        /// What would have been accepted.
        expected: String,
    },

    /// An argument is unusable. Nothing was written.
    #[error("invalid argument `{argument}`: {reason}")]
    #[non_exhaustive]
    InvalidArgument {
        /// The parameter's name.
        argument: &'static str,
        /// The values at fault, and what is required.
        reason: String,
    },

    /// A matrix has no inverse.
    #[error("matrix {matrix} is singular: its pivot {pivot} is zero (both counted from 0)")]
    #[non_exhaustive]
    Singular {
        /// The first such matrix of the batch, counted from 0.
        matrix: usize,
        /// Its first zero pivot, counted from 0.
        pivot: usize,
    },

    /// A matrix has no Cholesky factor.
    #[error(
        "matrix {matrix} is not positive definite: its pivot {pivot} is not positive (both counted \
         from 0)"
    )]
    #[non_exhaustive]
    NotPositiveDefinite {
        /// The first such matrix of the batch, counted from 0.
        matrix: usize,
        /// Its first pivot that is zero, negative or NaN, counted from 0.
        pivot: usize,
    },

    /// A least-squares problem has no single solution that its precision could tell.
    #[error(
        "matrix {matrix} (counted from 0) does not have full rank, or is not finite; \
         `least_squares_svd` takes any rank"
    )]
    #[non_exhaustive]
    RankDeficient {
        /// The first such matrix of the batch, counted from 0.
        matrix: usize,
    },

    /// A matrix whose eigenvalues or singular values were asked for holds NaN or an infinity.
    #[error("matrix {matrix} (counted from 0) has an element that is NaN or infinite")]
    #[non_exhaustive]
    NotFinite {
        /// The first such matrix of the batch, counted from 0.
        matrix: usize,
    },

    /// The search for a finite matrix's eigenvalues or singular values failed.
    #[error("the decomposition of matrix {matrix} (counted from 0) did not converge")]
    #[non_exhaustive]
    NoConvergence {
        /// The first such matrix of the batch, counted from 0.
        matrix: usize,
    },

    /// The device lacks something that the call needs, such as f64.
    #[error("not supported: {reason}")]
    #[non_exhaustive]
    Unsupported {
        /// What is missing, and what to do.
        reason: String,
    },

    /// An array or workspace does not fit in memory.
    #[error("too large: {reason}")]
    #[non_exhaustive]
    TooLarge {
        /// The size, the limit, and what to do.
        reason: String,
    },

    /// The OpenCL compiler refused a program.
    #[error("the OpenCL compiler could not build {program}:\n{log}")]
    #[non_exhaustive]
    Build {
        /// The program's name.
        program: String,
        /// The compiler's output.
        log: String,
    },

    /// An OpenCL call failed.
    #[error("the OpenCL driver failed in {call}: {name} ({code})")]
    #[non_exhaustive]
    Driver {
        /// The OpenCL function.
        call: &'static str,
        /// Its status code.
        code: i32,
        /// The code's symbolic name.
        name: &'static str,
    },

    /// A call failed after it had begun to write its output.
    #[error("the output is incomplete: {source}")]
    #[non_exhaustive]
    Incomplete {
        /// The failure.
        source: Box<Error>,
    },

    /// A tuning file is invalid.
    #[error("{}, line {line}: {reason}", path.display())]
    #[non_exhaustive]
    TuningFile {
        /// The file.
        path: PathBuf,
        /// The line at fault, counted from 1.
        line: usize,
        /// What is wrong there.
        reason: String,
    },

    /// A file that the caller asked for cannot be read or written.
    #[error("{}: {source}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file or directory.
        path: PathBuf,
        /// The operating system's error.
        source: std::io::Error,
    },
}

impl Error {
    pub(crate) fn invalid(argument: &'static str, reason: impl Into<String>) -> Self {
        let reason = reason.into();
        Self::InvalidArgument { argument, reason }
    }

    pub(crate) fn unsupported(reason: impl Into<String>) -> Self {
        let reason = reason.into();
        Self::Unsupported { reason }
    }

    pub(crate) fn too_large(reason: impl Into<String>) -> Self {
        let reason = reason.into();
        Self::TooLarge { reason }
    }

    pub(crate) fn setting(name: &str, value: &str, expected: &str) -> Self {
        Self::Setting { name: name.into(), value: value.into(), expected: expected.into() }
    }
}
