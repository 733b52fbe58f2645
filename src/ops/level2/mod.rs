//! The routines of level 2.

pub mod exports {
    pub use crate::array::structure::{
        BandedView, Compact, Full, SymmetricView, SymmetricViewMut, TriangularView,
        TriangularViewMut,
    };
}
