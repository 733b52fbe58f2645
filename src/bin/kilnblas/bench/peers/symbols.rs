//! Finding a shared library, and its functions.

use std::path::{Path, PathBuf};

use super::locations::Location;
use crate::outcome::Outcome;

/// A shared library that is never unloaded, because its threads outlive our calls.
pub struct Symbols {
    library: &'static libloading::Library,
    pub path: PathBuf,
}

fn open(path: &Path) -> Result<libloading::Library, libloading::Error> {
    // Windows would not look beside a library for those that it needs, as cuBLAS needs cuBLASLt.
    #[cfg(windows)]
    if path.is_absolute() {
        use libloading::os::windows::{LOAD_WITH_ALTERED_SEARCH_PATH, Library};
        // SAFETY: as below.
        let library = unsafe { Library::load_with_flags(path, LOAD_WITH_ALTERED_SEARCH_PATH) };
        return library.map(Into::into);
    }
    // SAFETY: these libraries' initialisers have no preconditions.
    unsafe { libloading::Library::new(path) }
}

impl Symbols {
    /// The first of the names that loads, from the system's search path and then from the folders.
    pub fn load(Location { names, folders, remedy }: Location) -> Outcome<Self> {
        for folder in [PathBuf::new()].into_iter().chain(folders) {
            for path in names.iter().map(|name| folder.join(name)) {
                if let Ok(library) = open(&path) {
                    return Ok(Self { library: Box::leak(Box::new(library)), path });
                }
            }
        }
        Err(format!("{} was not found or cannot be loaded; {remedy}", names[0]).into())
    }

    /// # Safety
    /// `F` is the type of a pointer to the function called `name`.
    pub unsafe fn get<F: Copy>(&self, name: &str) -> Outcome<F> {
        // SAFETY: the caller vouches for the type, and the library is never unloaded.
        let symbol = unsafe { self.library.get::<F>(name) };
        Ok(*symbol.map_err(|_| format!("{} has no {name}", self.path.display()))?)
    }
}
