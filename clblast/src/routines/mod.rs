//! The functions that `interface.txt` names. Each checks its arguments in CLBlast's order, and all of
//! them before it writes anything.

pub mod batched;
pub mod convolution;
pub mod level1;
pub mod level2;
pub mod level3;
pub mod management;
pub mod reductions;
pub mod updates;
