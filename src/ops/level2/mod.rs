//! The routines of level 2.

mod products;
mod triangular;
mod updates;
mod warm;

pub(crate) use updates::require_real;

use super::call::Call;
use crate::array::structure::Stored;
use crate::error::Result;
use crate::kernels::level2::StoredMatrix;

impl<'a> Call<'a> {
    /// The structured argument `a`.
    fn stored_matrix(&mut self, a: Stored<'a>) -> Result<StoredMatrix> {
        Ok(StoredMatrix::new(self.slot("a", a.storage)?, a.structure))
    }
}
