//! From source to an entry, through the disk or the compiler, and from there back to the disk.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::machine_code::{MachineCode, is_ptx};
use super::{Entry, lock};
use crate::driver::{Program, Queue, is_shortage};
use crate::error::{Error, Result};
use crate::kernels::Source;
use crate::settings::Settings;
use crate::store::{self, Kind, Store, Unusable};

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
    pub unstored: Option<Unstored>,
}

/// What is needed to store a program once its binary can be asked for.
pub struct Unstored {
    options: String,
    key: Option<store::Key>,
    /// Whether it came from memory, so that the disk has not been looked at.
    is_shared: bool,
}

impl Unstored {
    pub fn has_place(&self) -> bool {
        self.key.is_some()
    }
}

pub struct Builder {
    pub queue: Arc<Queue>,
    pub store: Option<Arc<Store>>,
    pub machine_code: Option<MachineCode>,
    keep_sources: bool,
    pub disk_hits: AtomicU64,
    pub source_builds: AtomicU64,
}

impl Builder {
    pub fn new(queue: Arc<Queue>, settings: &Settings) -> Self {
        let store = Store::new(queue.device(), settings).map(Arc::new);
        let wants_machine_code = settings.vendor_kernels && !settings.keep_sources;
        let for_machine_code = store.as_ref().filter(|_| wants_machine_code);
        Self {
            machine_code: for_machine_code.and_then(|store| MachineCode::new(&queue, store)),
            store,
            queue,
            keep_sources: settings.keep_sources,
            disk_hits: AtomicU64::new(0),
            source_builds: AtomicU64::new(0),
        }
    }

    /// Where a program belongs on disk, if there is a disk cache.
    pub fn place(&self, recipe: &Recipe<'_>) -> Option<(&Store, store::Key)> {
        let store = self.store.as_deref()?;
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

    /// Builds a program, unless it is `shared`: still alive elsewhere.
    pub fn obtain(&self, recipe: &Recipe<'_>, shared: Option<Arc<Entry>>) -> Result<Built> {
        let Some(entry) = shared else { return self.build(recipe) };
        let place = self.place(recipe);
        if let Some((store, key)) = place.as_ref().filter(|_| self.keep_sources) {
            store.keep_source(key, "cl", recipe.text.as_bytes());
        }
        let key = place.filter(|(store, _)| store.is_writable()).map(|(_, key)| key);
        let is_unfinished = key.is_some() || entry.has_source();
        let unstored = Unstored { options: recipe.options.into(), key, is_shared: true };
        Ok(Built { entry, unstored: is_unfinished.then_some(unstored) })
    }

    fn build(&self, recipe: &Recipe<'_>) -> Result<Built> {
        let place = self.place(recipe);
        if let Some((store, key)) = &place {
            if self.keep_sources {
                store.keep_source(key, "cl", recipe.text.as_bytes());
            } else {
                match self.load_stored(store, key, recipe)? {
                    Ok(built) => return Ok(built),
                    Err(miss) => store.explain(key, miss),
                }
            }
        }
        // Drivers refuse a program with all sorts of codes, and in all sorts of calls.
        self.compile(recipe, place.map(|(_, key)| key)).map_err(|error| match error {
            Error::Driver { .. } => {
                Error::Build { program: recipe.name.into(), log: error.to_string() }
            }
            other => other,
        })
    }

    fn load_stored(
        &self,
        store: &Store,
        key: &store::Key,
        recipe: &Recipe<'_>,
    ) -> Result<Result<Built, store::Miss>> {
        let loaded = store.load_binary(key, |binary| {
            let load_elf = |elf: &[u8]| self.load(recipe, elf, true);
            let assembled =
                self.machine_code.as_ref().and_then(|it| it.load(key, recipe, binary, load_elf));
            assembled.map_or_else(|| self.load(recipe, binary, false), Ok).map_err(|error| {
                match error {
                    // The entry is not at fault, and the compiler would need more memory still.
                    Error::TooLarge { .. } => Unusable::Fatal(error),
                    _ if is_shortage(&error) => Unusable::ForNow,
                    _ => Unusable::Rejected(error.to_string()),
                }
            })
        })?;
        self.disk_hits.fetch_add(loaded.is_ok().into(), Relaxed);
        Ok(loaded)
    }

    /// Whether the disk has a binary of the program that the driver takes, and lacks no machine code.
    pub fn has_stored(&self, recipe: &Recipe<'_>) -> Result<bool> {
        let Some((store, key)) = self.place(recipe) else { return Ok(false) };
        let lacks = |it: &MachineCode| it.is_missing(&key, recipe.options);
        Ok(!self.machine_code.as_ref().is_some_and(lacks)
            && self.load_stored(store, &key, recipe)?.is_ok())
    }

    fn load(&self, recipe: &Recipe<'_>, binary: &[u8], is_machine_code: bool) -> Result<Built> {
        let program = self.queue.build_binary(recipe.name, binary, recipe.options)?;
        let mut entry = Entry::new(recipe.name, program, recipe.entry_point)?;
        entry.binary_bytes = (binary.len() as u64).into();
        entry.is_machine_code = is_machine_code;
        Ok(Built { entry: Arc::new(entry), unstored: None })
    }

    fn compile(&self, recipe: &Recipe<'_>, key: Option<store::Key>) -> Result<Built> {
        let Recipe { name, text, options, .. } = *recipe;
        log::debug!("compiling {name}");
        self.source_builds.fetch_add(1, Relaxed);
        let program = self.queue.build_source(name, text, options)?;
        if let Some(rewrite) = recipe.rewrite {
            let binary = self.queue.binary(&program)?.and_then(|binary| rewrite(&binary));
            let binary = binary.ok_or_else(|| Error::Build {
                program: name.into(),
                log: "the driver's binary is not in the form that kilnblas can rewrite".into(),
            })?;
            self.keep_ptx(key.as_ref(), &binary);
            let built = self.load(recipe, &binary, false)?;
            self.save(key.as_ref(), name, options, &binary);
            return Ok(built);
        }
        let mut entry = Entry::new(name, program, recipe.entry_point)?;
        entry.source_bytes = (text.len().max(1) as u64).into();
        entry.await_launches();
        let unstored = Some(Unstored { options: options.into(), key, is_shared: false });
        Ok(Built { entry: Arc::new(entry), unstored })
    }

    /// Fetches the binary and stores it. With `replace`, returns a program made from that binary,
    /// with which the entry can shed its source.
    pub fn fetch(&self, entry: &Entry, unstored: Unstored, replace: bool) -> Option<Program> {
        let Unstored { options, mut key, is_shared } = unstored;
        let (name, program) = (&entry.name, lock(&entry.program));
        let replace = replace && !self.keep_sources && entry.has_source();
        if let Some(store) = self.store.as_ref().filter(|_| is_shared && !self.keep_sources) {
            key = key.filter(|key| store.load(key, Kind::Binary).is_none());
        }
        if is_shared && key.is_none() && !replace {
            return None;
        }
        let binary = match self.queue.binary(&program) {
            Ok(Some(binary)) => binary,
            failure => {
                let cause = failure.err().map(|error| format!(": {error}")).unwrap_or_default();
                log::warn!("the driver offers no binary of {name}, so it cannot be stored{cause}");
                self.count_unstored();
                return None;
            }
        };
        entry.binary_bytes.store(binary.len() as u64, Relaxed);
        let reloaded = replace.then(|| {
            let reloaded = self.queue.build_binary(name, &binary, &options)?;
            entry
                .kernel_names()
                .try_for_each(|name| reloaded.kernel(name).map(drop))
                .map(|()| reloaded)
        });
        if let Some(Err(error)) = &reloaded
            && !is_shortage(error)
        {
            log::warn!("the driver rejects its own binary of {name}, so it is not stored: {error}");
            self.count_unstored();
            return None;
        }
        if is_ptx(&binary) {
            self.keep_ptx(key.as_ref(), &binary);
        }
        self.save(key.as_ref(), name, &options, &binary);
        reloaded?.ok()
    }

    fn count_unstored(&self) {
        if let Some(store) = &self.store {
            store.counts.failed_writes.fetch_add(1, Relaxed);
        }
    }

    fn save(&self, key: Option<&store::Key>, name: &str, options: &str, binary: &[u8]) {
        if let Some((store, key)) = self.store.as_ref().zip(key)
            && store.save(key, Kind::Binary, binary)
            && let Some(machine_code) = &self.machine_code
        {
            machine_code.make_later(key, name, options, binary);
        }
    }

    fn keep_ptx(&self, key: Option<&store::Key>, ptx: &[u8]) {
        if let Some((store, key)) = self.store.as_ref().zip(key).filter(|_| self.keep_sources) {
            store.keep_source(key, "ptx", ptx.strip_suffix(b"\0").unwrap_or(ptx));
        }
    }
}
