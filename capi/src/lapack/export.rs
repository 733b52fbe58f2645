//! Turns one line of the table in `symbols` into the symbol of each precision.

/// `export!(function, (arguments): "name" type, ...)`, where `T` stands for each type in turn.
/// `info` follows the arguments. With `(arguments) => (values)`, the function takes those values.
macro_rules! export {
    ($function:expr, ($($argument:ident: $type:ty),*): $($names:tt)+) => {
        export!($function, ($($argument: $type),*) => ($($argument),*): $($names)+);
    };
    ($function:expr, $arguments:tt => $values:tt: $($name:literal $T:ty),+) => {$(
        const _: () = {
            type T = $T;
            export!(@symbol $name $function, $arguments => $values);
        };
    )+};
    (@symbol $name:literal $function:expr, ($($argument:ident: $type:ty),*) => ($($value:expr),*)) => {
        #[unsafe(export_name = concat!($name, "_"))]
        unsafe extern "C-unwind" fn fortran($($argument: <$type as Argument>::Fortran,)* info: *mut c_int) {
            static HOST: HostRoutine = HostRoutine::of_lapack(c_string(concat!($name, "_\0")));
            // gfortran also passes each option's length, and no routine has more than three.
            type Host = unsafe extern "C-unwind" fn($(<$type as Argument>::Fortran,)* *mut c_int, usize, usize, usize);
            let forward = |host, _: &Rewrites<'_>| {
                let mut outcome = 0;
                // SAFETY: the host's routine of this name takes these arguments and ignores the rest.
                unsafe { transmute::<Symbol, Host>(host)($($argument,)* &mut outcome, 1, 1, 1) };
                outcome
            };
            let checked = without_unwinding(|| {
                let call = Call::new(Order::ColumnMajor, &HOST, &forward);
                // SAFETY: LAPACK requires of the caller what `Argument` does.
                let ($($argument,)*) = unsafe { ($(<$type>::from_fortran($argument),)*) };
                $function(&call, $($value),*)
            });
            let checked = checked.or_else(|illegal| {
                let first = [$($argument as *const u8),*][0];
                // SAFETY: a first argument that is illegal is a letter or a number.
                let host = openblas_letters::taker(&HOST, illegal, || unsafe { *first });
                Ok(forward(host.ok_or(illegal)?, &Rewrites::FOR_OPENBLAS))
            });
            // SAFETY: the caller passes room for `info`. It is set first, as a handler may not return.
            unsafe { info.write_unaligned(checked.unwrap_or_else(|Illegal(position)| -position)) };
            if let Err(illegal) = checked {
                xerbla::report_fortran($name, illegal);
            }
        }
    };
}
pub(super) use export;
