//! Turns one line of the table in `symbols` into the Fortran and CBLAS symbols of each precision.

use std::ffi::{CStr, c_int};

/// `export!(form function(arguments) -> result: "name" type, ...)`, where `T` stands for each
/// type in turn. The form says how CBLAS differs from Fortran:
///
/// - `ordered`: a layout comes first.
/// - `plain`: only in passing numbers and options by value.
/// - `index`: the result counts from 0.
/// - `stored`: the result goes through a last pointer.
macro_rules! export {
    ($form:ident $function:expr, $arguments:tt: $($name:literal $T:ty),+) => {$(
        const _: () = {
            type T = $T;
            $crate::export::fortran!($name $function, $arguments -> ());
            $crate::export::cblas!($form $name $function, $arguments -> ());
        };
    )+};
    ($form:ident $function:expr, $arguments:tt -> $result:ty: $($name:literal $T:ty),+) => {$(
        const _: () = {
            type T = $T;
            $crate::export::fortran!($name $function, $arguments -> $result);
            $crate::export::subroutine!($name $arguments -> $result);
            $crate::export::cblas!($form $name $function, $arguments -> $result);
        };
    )+};
}

macro_rules! fortran {
    ($name:literal $function:expr, ($($argument:ident: $type:ty),*) -> $result:ty) => {
        #[unsafe(export_name = concat!($name, "_"))]
        unsafe extern "C-unwind" fn fortran($($argument: <$type as Argument>::Fortran),*) -> $result {
            static HOST: HostRoutine = HostRoutine::new(c_string(concat!($name, "_\0")));
            static CONVENTION: Convention = Convention::unknown();
            // gfortran also passes each option's length, and no routine has more than four.
            type Host<R> = unsafe extern "C-unwind" fn(
                $(<$type as Argument>::Fortran,)* usize, usize, usize, usize
            ) -> R;
            type HostWithPointer = unsafe extern "C" fn(*mut $result, $(<$type as Argument>::Fortran),*);
            // SAFETY: the host's routine of this name takes these arguments and ignores the rest,
            // and its way of returning is found first.
            let forward = |host, rewrites: &Rewrites<'_>| unsafe {
                let mut position = 0;
                $(position += 1; let $argument = <$type>::for_fortran_host($argument, position, rewrites);)*
                if !CONVENTION.is_f2c::<$result>(host) {
                    return transmute::<Symbol, Host<$result>>(host)($($argument,)* 1, 1, 1, 1);
                }
                Returned::from_f2c(
                    || transmute::<Symbol, Host<f64>>(host)($($argument,)* 1, 1, 1, 1),
                    |result| transmute::<Symbol, HostWithPointer>(host)(result, $($argument),*),
                )
            };
            let outcome = without_unwinding(|| {
                let call = Call::new(Order::ColumnMajor, &HOST, &forward);
                // SAFETY: BLAS requires of the caller what `Argument` does.
                $function(&call, $(unsafe { <$type>::from_fortran($argument) }),*)
            });
            outcome.unwrap_or_else(|illegal| {
                let first = [$($argument as *const u8),*][0];
                // SAFETY: a first argument that is illegal is a letter or a number.
                if let Some(host) = openblas_letters::taker(&HOST, illegal, || unsafe { *first }) {
                    return forward(host, &Rewrites::FOR_OPENBLAS);
                }
                xerbla::report_fortran($name, illegal);
                Default::default()
            })
        }
    };
}

/// The reference library also has each function as a subroutine, for callers in C.
macro_rules! subroutine {
    ($name:literal ($($argument:ident: $type:ty),*) -> $result:ty) => {
        #[unsafe(export_name = concat!($name, "sub_"))]
        unsafe extern "C" fn subroutine($($argument: <$type as Argument>::Fortran,)* out: *mut $result) {
            // SAFETY: the caller passes the function's arguments, and room for its result.
            unsafe { out.write_unaligned(fortran($($argument),*)) }
        }
    };
}

/// The body of a CBLAS symbol. `$forward` calls `$host`, which has the symbol's own signature.
macro_rules! cblas_call {
    ($symbol:expr, $function:expr, $order:expr, $arguments_before:literal, $host:ident: $Host:ty => $forward:expr,
     $($argument:ident: $type:ty),*) => {{
        static HOST: HostRoutine = HostRoutine::new(c_string(concat!($symbol, "\0")));
        let forward = |host, rewrites: &Rewrites<'_>| {
            let mut position = 0;
            $(position += 1; let $argument = <$type>::for_c_host($argument, position, rewrites);)*
            // SAFETY: the host's routine of this name has this signature.
            let $host = unsafe { transmute::<Symbol, $Host>(host) };
            // SAFETY: these are the caller's own arguments.
            unsafe { $forward }
        };
        let outcome = without_unwinding(|| {
            let call = Call::new(option($order, 0)?, &HOST, &forward);
            // SAFETY: BLAS requires of the caller what `Argument` does.
            $function(&call, $(unsafe { <$type>::from_c($argument) }),*)
        });
        outcome.unwrap_or_else(|illegal| {
            xerbla::report_c(HOST.name, $arguments_before, illegal);
            Default::default()
        })
    }};
}

macro_rules! cblas {
    (ordered $name:literal $function:expr, ($($argument:ident: $type:ty),*) -> $result:ty) => {
        #[unsafe(export_name = concat!("cblas_", $name))]
        unsafe extern "C-unwind" fn cblas(order: c_int, $($argument: <$type as Argument>::C),*) {
            type Host = unsafe extern "C" fn(c_int, $(<$type as Argument>::C),*);
            // SAFETY: no pointer is involved.
            let layout = unsafe { Option::<Order>::from_c(order) };
            $crate::export::cblas_call!(concat!("cblas_", $name), $function, layout, 1,
                host: Host => host(order, $($argument),*), $($argument: $type),*)
        }
    };
    (plain $name:literal $function:expr, ($($argument:ident: $type:ty),*) -> $result:ty) => {
        #[unsafe(export_name = concat!("cblas_", $name))]
        unsafe extern "C-unwind" fn cblas($($argument: <$type as Argument>::C),*) -> $result {
            type Host = unsafe extern "C" fn($(<$type as Argument>::C),*) -> $result;
            $crate::export::cblas_call!(concat!("cblas_", $name), $function, Some(Order::ColumnMajor), 0,
                host: Host => host($($argument),*), $($argument: $type),*)
        }
    };
    (index $name:literal $function:expr, ($($argument:ident: $type:ty),*) -> $result:ty) => {
        #[unsafe(export_name = concat!("cblas_", $name))]
        unsafe extern "C" fn cblas($($argument: <$type as Argument>::C),*) -> usize {
            type Host = unsafe extern "C" fn($(<$type as Argument>::C),*) -> usize;
            $crate::export::index_from_zero($crate::export::cblas_call!(
                concat!("cblas_", $name), $function, Some(Order::ColumnMajor), 0,
                host: Host => host($($argument),*) as c_int + 1, $($argument: $type),*))
        }
    };
    (stored $name:literal $function:expr, ($($argument:ident: $type:ty),*) -> $result:ty) => {
        #[unsafe(export_name = concat!("cblas_", $name, "_sub"))]
        unsafe extern "C" fn cblas($($argument: <$type as Argument>::C,)* out: *mut $result) {
            type Host = unsafe extern "C" fn($(<$type as Argument>::C,)* *mut $result);
            let result = $crate::export::cblas_call!(
                concat!("cblas_", $name, "_sub"), $function, Some(Order::ColumnMajor), 0,
                host: Host => { host($($argument,)* out); out.read_unaligned() },
                $($argument: $type),*);
            // SAFETY: the caller passes room for the result.
            unsafe { out.write_unaligned(result) }
        }
    };
}

pub(crate) use {cblas, cblas_call, export, fortran, subroutine};

/// Fortran counts from 1 and gives 0 for an empty vector. CBLAS gives 0 for both.
pub fn index_from_zero(index: c_int) -> usize {
    (index.max(1) - 1) as usize
}

pub const fn c_string(terminated: &'static str) -> &'static CStr {
    match CStr::from_bytes_with_nul(terminated.as_bytes()) {
        Ok(text) => text,
        Err(_) => panic!("a symbol's name must end in its only NUL"),
    }
}
