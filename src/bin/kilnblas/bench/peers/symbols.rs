//! Finding a shared library, and its functions.

use std::path::PathBuf;

use crate::outcome::Outcome;

/// A shared library that is never unloaded, because its threads outlive our calls.
pub struct Symbols {
    library: &'static libloading::Library,
    pub path: PathBuf,
}

impl Symbols {
    /// The first of `names` that loads, from the system's search path and then from `folders`.
    pub fn load(names: &[&str], folders: &[PathBuf], remedy: &str) -> Outcome<Self> {
        for folder in [PathBuf::new()].iter().chain(folders) {
            for path in names.iter().map(|name| folder.join(name)) {
                // SAFETY: these libraries' initialisers have no preconditions.
                if let Ok(library) = unsafe { libloading::Library::new(&path) } {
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
