//! The C and C++ interfaces of CLBlast 1.7, on kilnblas.
//!
//! A call enters at one of the `symbols`, which are generated from `interface.txt`. `call` finds
//! what is kept for its queue among the `sessions`. A function of `routines` then checks every
//! array, and only then queues kilnblas's routines, or one of the few `kernels` that are here.

#![allow(clippy::too_many_arguments, reason = "CLBlast fixes the signatures")]

mod call;
mod codes;
mod entry;
mod kernels;
mod members;
mod number;
mod operand;
mod routines;
mod sessions;
mod statistics;
mod symbols;
mod table;
