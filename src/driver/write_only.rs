//! What is known of a buffer that kernels may not read: which of its elements views have named.

use std::ops::Range;
use std::sync::Mutex;

use super::{Buffer, lock};
use crate::element::ElementType;
use crate::layout::Layout;

#[derive(Debug, Default)]
pub(super) struct WriteOnly(Mutex<Viewed>);

#[derive(Clone, Debug, Default)]
pub struct Viewed {
    /// These cover every view that may be alive.
    pub bytes: Range<usize>,
    /// The latest view, if it is one to write. No other can be alive beside that.
    pub output: Option<(ElementType, Vec<Layout<3>>)>,
}

impl Buffer {
    #[inline]
    pub fn is_write_only(&self) -> bool {
        self.write_only.is_some()
    }

    pub fn viewed(&self) -> Viewed {
        self.write_only.as_ref().map(|it| lock(&it.0).clone()).unwrap_or_default()
    }

    /// Follows making a view of a buffer that may be write-only.
    pub fn note_view<const N: usize>(
        &self,
        element: ElementType,
        layout: Layout<N>,
        is_output: bool,
    ) {
        let Some(write_only) = &self.write_only else { return };
        let (mut viewed, span) = (lock(&write_only.0), layout.span());
        let mut bytes = span.start * element.size()..span.end * element.size();
        if !is_output && !viewed.bytes.is_empty() {
            bytes = bytes.start.min(viewed.bytes.start)..bytes.end.max(viewed.bytes.end);
        }
        *viewed =
            Viewed { bytes, output: is_output.then(|| (element, layout.batches().collect())) };
    }
}
