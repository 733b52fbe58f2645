//! Checks in the types that a device may lack.

use std::fmt::Debug;

use kilnblas::{Context, Element, Error, Result, Vector};

/// Runs `check` if the default device has `T`, and otherwise requires that it refuses the type.
pub fn check_or_refusal<T: Element>(check: impl FnOnce()) {
    let context = Context::shared().unwrap();
    match context.device().supports(T::TYPE) {
        true => check(),
        false => refused_for_f64(Vector::<T>::zeros(context, [1]).map(drop)),
    }
}

#[track_caller]
pub fn refused_for_f64<R: Debug>(result: Result<R>) {
    let error = result.unwrap_err();
    assert!(matches!(error, Error::Unsupported { .. }), "{error}");
    assert!(error.to_string().contains("has no f64"), "{error}");
}
