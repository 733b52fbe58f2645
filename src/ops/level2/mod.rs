//! The routines of level 2.

mod products;
mod triangular;
mod updates;
mod warm;

pub(crate) use updates::require_real;

use super::level1::Call;
use crate::array::structure::Stored;
use crate::error::Result;
use crate::kernels::level2::Lines;

impl<'a> Call<'a> {
    /// The structured argument `a`.
    fn lines(&mut self, a: Stored<'a>) -> Result<Lines> {
        Ok(Lines::new(self.slot("a", a.storage)?, a.structure))
    }
}
