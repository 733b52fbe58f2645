//! Keeping later processes from a family that has failed.

use std::fs::{DirBuilder, File};
use std::io::Write;

use super::messages::Subject;
use super::report::Entry;
use crate::outcome::{Outcome, about};

/// Creates the family's ban file. That needs no device, which may not answer any more.
pub fn write(family: &Subject, failure: &Entry) -> Outcome {
    let path = family.ban_file().ok_or("there is no home directory; set KILNBLAS_CACHE_DIR")?;
    about(&path, || {
        let mut directories = DirBuilder::new();
        // One of them may be the cache's own, which must be private.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut directories, 0o700);
        directories.recursive(true).create(path.parent().unwrap_or(&path))?;
        let mut file = File::create(&path)?;
        writeln!(file, "kilnblas does not choose {family} while this file exists.\n\n{failure}")?;
        // The next kernel may take the machine down.
        Ok(file.sync_all()?)
    })
}
