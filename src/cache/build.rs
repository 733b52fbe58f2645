//! From source to an entry, through the disk or the compiler, and from there back to the disk.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::entry::{Entry, OVERHEAD};
use super::lull;
use crate::driver::{Program, Queue, is_shortage};
use crate::error::{Error, Result};
use crate::kernels::Source;
use crate::settings::Settings;
use crate::store::{self, Kind, Store};

/// Variables through which PoCL, Oclgrind and AMD's driver add options to every build.
const OPTION_VARIABLES: [&str; 4] = [
    "POCL_EXTRA_BUILD_FLAGS",
    "OCLGRIND_BUILD_OPTIONS",
    "AMD_OCL_BUILD_OPTIONS",
    "AMD_OCL_BUILD_OPTIONS_APPEND",
];

/// Everything that goes into a program.
pub struct Recipe<'a> {
    pub name: &'a str,
    pub text: &'a str,
    pub options: &'a str,
    /// The one kernel that is wanted. Without it, all are.
    pub entry_point: Option<&'a str>,
    pub rewrite: Option<Rewrite<'a>>,
}

/// As in [`Source`].
type Rewrite<'a> = &'a dyn Fn(&[u8]) -> Option<Vec<u8>>;

impl<'a> From<&'a Source> for Recipe<'a> {
    fn from(source: &'a Source) -> Self {
        let Source { name, text, options, rewrite, .. } = source;
        let rewrite = rewrite.as_ref().map(|rewrite| rewrite as _);
        Self { name, text, options, entry_point: Some(name), rewrite }
    }
}

pub struct Built {
    pub entry: Arc<Entry>,
    pub weight: u64,
    pub unfetched: Option<Unfetched>,
}

/// A program built from source, whose binary has not been asked for yet.
pub struct Unfetched {
    program: Program,
    options: String,
    source_bytes: u64,
    key: Option<store::Key>,
}

pub struct Builder {
    pub queue: Arc<Queue>,
    pub store: Option<Store>,
    keep_sources: bool,
    pub disk_hits: AtomicU64,
    pub source_builds: AtomicU64,
}

impl Builder {
    pub fn new(queue: Arc<Queue>, settings: &Settings) -> Self {
        Self {
            store: Store::new(queue.device(), settings),
            queue,
            keep_sources: settings.keep_sources,
            disk_hits: AtomicU64::new(0),
            source_builds: AtomicU64::new(0),
        }
    }

    /// Where a program belongs on disk, if there is a disk cache.
    pub fn place(&self, recipe: &Recipe<'_>) -> Option<(&Store, store::Key)> {
        let store = self.store.as_ref()?;
        let mut extra = String::new();
        if recipe.rewrite.is_some() {
            // The rewrite is code and cannot be hashed, so the version stands for it.
            extra += concat!("rewrite=", env!("CARGO_PKG_VERSION"), "\0");
        }
        for name in OPTION_VARIABLES {
            if let Some(value) = std::env::var_os(name).filter(|value| !value.is_empty()) {
                extra += &format!("{name}={}\0", value.to_string_lossy());
            }
        }
        Some((store, store.key(recipe.name, recipe.text, recipe.options, &extra)))
    }

    pub fn build(&self, recipe: &Recipe<'_>) -> Result<Built> {
        let place = self.place(recipe);
        if let Some((store, key)) = &place {
            if self.keep_sources {
                store.keep_source(key, "cl", recipe.text.as_bytes());
            } else if let Some(binary) = store.load(key, Kind::Binary) {
                match self.load(recipe, &binary) {
                    Ok(built) => {
                        self.disk_hits.fetch_add(1, Relaxed);
                        return Ok(built);
                    }
                    // The entry is not at fault, and the compiler would need more memory still.
                    Err(error @ Error::TooLarge { .. }) => return Err(error),
                    Err(error) if is_shortage(&error) => {}
                    Err(error) => store.reject(key, &error),
                }
            }
        }
        // Drivers refuse a program with all sorts of codes, and in all sorts of calls.
        self.compile(recipe, place.map(|(_, key)| key)).map_err(|error| match error {
            Error::Driver { .. } if !is_shortage(&error) => {
                Error::Build { program: recipe.name.into(), log: error.to_string() }
            }
            other => other,
        })
    }

    fn load(&self, recipe: &Recipe<'_>, binary: &[u8]) -> Result<Built> {
        let program = self.queue.build_binary(recipe.name, binary, recipe.options)?;
        let entry = Arc::new(Entry::new(recipe.name, &program, recipe.entry_point)?);
        Ok(Built { entry, weight: OVERHEAD + binary.len() as u64, unfetched: None })
    }

    fn compile(&self, recipe: &Recipe<'_>, key: Option<store::Key>) -> Result<Built> {
        let Recipe { name, text, options, .. } = *recipe;
        log::debug!("compiling {name}");
        self.source_builds.fetch_add(1, Relaxed);
        let program = self.queue.build_source(name, text, options)?;
        if let Some(rewrite) = recipe.rewrite {
            let binary = program.binary()?.and_then(|binary| rewrite(&binary));
            let binary = binary.ok_or_else(|| Error::Build {
                program: name.into(),
                log: "the driver's binary is not in the form that kilnblas can rewrite".into(),
            })?;
            self.keep_ptx(key.as_ref(), &binary);
            let built = self.load(recipe, &binary)?;
            self.save(key.as_ref(), &binary);
            return Ok(built);
        }
        let mut entry = Entry::new(name, &program, recipe.entry_point)?;
        (entry.has_source, entry.awaits_launch) = (true.into(), true.into());
        let source_bytes = text.len() as u64;
        let unfetched = Some(Unfetched { program, options: options.into(), source_bytes, key });
        Ok(Built { entry: Arc::new(entry), weight: OVERHEAD + source_bytes, unfetched })
    }

    /// Fetches the binary and stores it. With `replace`, the entry then runs from that binary and
    /// sheds its source. Returns the entry's new weight.
    pub fn fetch(&self, entry: &Entry, unfetched: Unfetched, replace: bool) -> u64 {
        let Unfetched { program, options, source_bytes, key } = unfetched;
        let name = &entry.name;
        let binary = match self.queue.device().is_pocl() {
            true => lull::during(|| program.binary()),
            false => program.binary(),
        };
        let Ok(Some(binary)) = binary else {
            log::warn!("the driver offers no binary of {name}, so it cannot be stored");
            self.count_unstored();
            return OVERHEAD + source_bytes;
        };
        let reloaded = (replace && !self.keep_sources).then(|| {
            let program = self.queue.build_binary(name, &binary, &options)?;
            entry.replace(&program)
        });
        if let Some(error) = reloaded.and_then(Result::err).filter(|error| !is_shortage(error)) {
            log::warn!("the driver rejects its own binary of {name}, so it is not stored: {error}");
            self.count_unstored();
        } else {
            // NVIDIA's binaries are PTX, which opens with a comment.
            if binary.starts_with(b"//") {
                self.keep_ptx(key.as_ref(), &binary);
            }
            self.save(key.as_ref(), &binary);
        }
        let source_bytes = if entry.has_source.load(Relaxed) { source_bytes } else { 0 };
        OVERHEAD + binary.len() as u64 + source_bytes
    }

    fn count_unstored(&self) {
        if let Some(store) = &self.store {
            store.counts.failed_writes.fetch_add(1, Relaxed);
        }
    }

    fn save(&self, key: Option<&store::Key>, binary: &[u8]) {
        if let Some((store, key)) = self.store.as_ref().zip(key) {
            store.save(key, Kind::Binary, binary);
        }
    }

    fn keep_ptx(&self, key: Option<&store::Key>, ptx: &[u8]) {
        if let Some((store, key)) = self.store.as_ref().zip(key).filter(|_| self.keep_sources) {
            store.keep_source(key, "ptx", ptx.strip_suffix(b"\0").unwrap_or(ptx));
        }
    }
}
