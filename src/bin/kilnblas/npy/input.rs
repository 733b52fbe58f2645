//! Reading an array from a .npy file.

use std::error::Error;
use std::fs::File;
use std::io::Seek;
use std::path::Path;

use kilnblas::Element;
use ndarray::{ArrayD, IxDyn, ShapeBuilder};

use super::file_kind::{is_regular, open};
use super::header::{Header, fill};
use crate::memory::zeros;
use crate::outcome::{Outcome, about};

/// A file whose header has been read and checked.
pub struct Input<'a> {
    pub path: &'a Path,
    pub header: Header,
    file: File,
    bytes: usize,
}

impl<'a> Input<'a> {
    pub fn open(path: &'a Path) -> Outcome<Self> {
        about(path, || {
            let mut file = open(path, File::options().read(true))?;
            let header = Header::read(&mut file)?;
            let axes = header.shape.len();
            if !(1..=3).contains(&axes) {
                let reason = "a vector, a matrix or a batch of matrices has 1, 2 or 3; reshape it";
                return Err(format!("it has {axes} axes, but {reason}").into());
            }
            let size = header.element.size();
            let bytes = header.shape.iter().try_fold(size, |bytes, &axis| bytes.checked_mul(axis));
            let shape = header.shape_text();
            let bytes =
                bytes.ok_or_else(|| format!("its shape {shape} is too large to address"))?;
            // A pipe has no length; it is found to be short when it is read.
            if is_regular(&file)? {
                let present = file.metadata()?.len().saturating_sub(file.stream_position()?);
                if present < bytes as u64 {
                    return Err(format!(
                        "it is truncated: shape {shape} needs {bytes} bytes of data, but there \
                         are {present}; copy or save it again"
                    )
                    .into());
                }
                if present > bytes as u64 {
                    log::warn!("{}: ignoring what follows its first array", path.display());
                }
            }
            Ok(Self { path, header, file, bytes })
        })
    }

    pub fn check_same_type(&self, other: &Self) -> Outcome {
        if self.header.element == other.header.element {
            return Ok(());
        }
        let [a, b] = [self, other]
            .map(|input| format!("{} holds {}", input.path.display(), input.header.names().1));
        Err(format!("the types differ: {a}, but {b}; convert one with astype").into())
    }

    /// The error for two shapes that do not go together.
    pub fn mismatch(&self, other: &Self, reason: &str) -> Box<dyn Error> {
        let [a, b] = [self, other].map(|input| {
            format!("{} has shape {}", input.path.display(), input.header.shape_text())
        });
        format!("the shapes do not match: {a} and {b}; {reason}").into()
    }

    /// Reads the data. `T` must be the header's type.
    pub fn read<T: Element>(mut self) -> Outcome<ArrayD<T>> {
        about(self.path, || {
            let mut values = zeros::<T>(self.bytes / size_of::<T>())?;
            let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut values);
            fill(&mut self.file, bytes, "data")?;
            if self.header.swapped {
                let part = size_of::<T>() / if T::TYPE.is_complex() { 2 } else { 1 };
                bytes.chunks_exact_mut(part).for_each(<[u8]>::reverse);
            }
            let shape = IxDyn(&self.header.shape).set_f(self.header.fortran_order);
            ArrayD::from_shape_vec(shape, values).map_err(|_| {
                format!("its shape {} is too large to address", self.header.shape_text()).into()
            })
        })
    }
}
