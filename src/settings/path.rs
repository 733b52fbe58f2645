//! Paths as people type them. Environment files, service units and scripts saved on Windows pass on
//! what a shell would have removed or expanded.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// A path, and the variable or setter that gave it.
pub struct Named {
    pub path: PathBuf,
    pub source: &'static str,
    /// A program's own path is never altered.
    pub may_correct: bool,
}

impl Named {
    /// The absolute path to use, after a warning if it looks mistyped.
    pub fn resolve(&self) -> PathBuf {
        let text = self.path.to_string_lossy();
        let (causes, meant) = diagnose(&text, dirs::home_dir);
        // A name that exists is in use, however odd it looks.
        let is_correctable =
            || self.may_correct && self.path.to_str().is_some() && !self.path.exists();
        let path = meant.filter(|_| is_correctable()).unwrap_or_else(|| self.path.clone());
        // A later change of working directory must not move the files.
        let path = std::path::absolute(&path).unwrap_or(path);
        if !causes.is_empty() && is_first_warning("mistyped", &path) {
            log::warn!("{} {text:?} {}; using {path:?}", self.source, causes.join(", and "));
        }
        path
    }

    /// The same for the tuning file, which need not exist, but is mostly named because it does.
    pub fn resolve_tuning_file(&self) -> PathBuf {
        let path = self.resolve();
        let is_missing = |path: &Path| path.try_exists().is_ok_and(|exists| !exists);
        if is_missing(&path) && is_first_warning("missing", &path) {
            let directory = path.parent().is_some_and(is_missing);
            log::warn!(
                "{} {path:?} does not exist{}; check the name, as the default kernels run until \
                 tuning writes that file",
                self.source,
                if directory { ", nor does its directory" } else { "" }
            );
        }
        path
    }
}

/// The settings are read for every context, and one warning of each kind about a path is enough.
fn is_first_warning(kind: &'static str, path: &Path) -> bool {
    static GIVEN: Mutex<BTreeSet<(&str, PathBuf)>> = Mutex::new(BTreeSet::new());
    log::log_enabled!(log::Level::Warn)
        && GIVEN.lock().unwrap_or_else(PoisonError::into_inner).insert((kind, path.to_owned()))
}

/// What looks wrong with `text`, and the path that was meant if that is another.
fn diagnose(
    text: &str,
    home: impl FnOnce() -> Option<PathBuf>,
) -> (Vec<&'static str>, Option<PathBuf>) {
    let mut causes = Vec::new();
    let trimmed = text.trim();
    if text[text.trim_end().len()..].contains('\r') {
        causes.push("ends in a carriage return (CR), as lines of a file saved on Windows do");
    } else if trimmed != text {
        causes.push("starts or ends with white space");
    }
    let pairs = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];
    let inside =
        pairs.iter().find_map(|&(open, close)| trimmed.strip_prefix(open)?.strip_suffix(close));
    let bare = inside.filter(|inside| !inside.is_empty()).unwrap_or(trimmed);
    if pairs.iter().any(|&(open, close)| trimmed.starts_with(open) || trimmed.ends_with(close)) {
        causes.push("has quotes that no shell removed");
    }
    if bare.starts_with('~') {
        causes.push("starts with a tilde (~) that no shell expanded");
    } else if bare.starts_with(['$', '%']) || bare.contains("${") {
        causes.push("has a variable that no shell expanded");
    }
    let in_home = Path::new(bare).strip_prefix("~").ok().and_then(|rest| Some(home()?.join(rest)));
    (causes, in_home.or_else(|| (bare != text).then(|| bare.into())))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn diagnosed(text: &str) -> (String, Option<PathBuf>) {
        let (causes, meant) = diagnose(text, || Some("/home/me".into()));
        (causes.join(", "), meant)
    }

    #[test]
    fn each_slip_is_named_and_undone_where_its_meaning_is_plain() {
        for (text, cause, meant) in [
            ("/a b\r", "carriage return", Some("/a b")),
            ("/a \r\n", "carriage return", Some("/a")),
            (" /a", "white space", Some("/a")),
            ("/a\u{a0}", "white space", Some("/a")),
            ("\"/a b\"", "quotes", Some("/a b")),
            ("“/a”", "quotes", Some("/a")),
            ("/a\"", "quotes", None),
            ("''", "quotes", None),
            ("~", "tilde", Some("/home/me")),
            ("~//a", "tilde", Some("/home/me/a")),
            ("'~/a'\r", "tilde", Some("/home/me/a")),
            ("~you/a", "tilde", None),
            ("$HOME/a", "variable", None),
            ("/tmp/${USER}", "variable", None),
            ("%TEMP%\\a", "variable", None),
        ] {
            let found = diagnosed(text);
            assert!(found.0.contains(cause), "{text:?}: {found:?}");
            assert_eq!(found.1, meant.map(PathBuf::from), "{text:?}");
        }
    }

    #[test]
    fn ordinary_paths_pass() {
        for text in ["/a b/größe", "./~", "a~", "/it's/50%/c$", "C:\\PROGRA~1", "."] {
            assert_eq!(diagnosed(text), (String::new(), None), "{text}");
        }
    }
}
