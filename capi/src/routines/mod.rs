//! Each routine's checks, quick returns and work on the device, once for all precisions and both
//! interfaces. The numbers in the checks are the arguments' positions in the Fortran routine.

pub mod extensions;
mod host_gemmt;
pub mod level1;
pub mod level2;
pub mod level3;
mod square;
