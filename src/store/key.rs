//! What identifies an entry, and the file names that follow from it.

use std::fmt::Write as _;

use sha2::{Digest as _, Sha256};

use crate::capabilities::Device;

pub type Digest = [u8; 32];

/// Hexadecimal digits of the digest in a device directory's name.
pub const DEVICE_DIGITS: usize = 16;
/// Hexadecimal digits of the key in an entry's name.
pub const KEY_DIGITS: usize = 64;
const LONGEST_LABEL: usize = 64;

/// The SHA-256 of length-prefixed fields, so that no text can move from one to the next unseen.
pub fn digest(fields: &[&[u8]]) -> Digest {
    let mut hasher = Sha256::new();
    for field in fields {
        hasher.update((field.len() as u64).to_le_bytes());
        hasher.update(field);
    }
    hasher.finalize().into()
}

pub fn hex(digest: &Digest) -> String {
    digest.iter().fold(String::with_capacity(KEY_DIGITS), |mut text, byte| {
        let _ = write!(text, "{byte:02x}");
        text
    })
}

/// The readable part of a file name. It is safe on every file system whatever `name` holds.
fn label(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut label = words.collect::<Vec<_>>().join("_");
    label.truncate(LONGEST_LABEL);
    if label.is_empty() { "unnamed".into() } else { label }
}

/// Splits `<label>-<digits>`. Any other name is someone else's.
pub fn split_name(name: &str, digits: usize) -> Option<(&str, &str)> {
    let (label, digest) = name.split_once('-')?;
    let ours = (1..=LONGEST_LABEL).contains(&label.len())
        && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && digest.len() == digits
        && digest.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    ours.then_some((label, digest))
}

/// The compiler that a binary belongs to: the platform's name and version, the device's name and
/// version, and the driver's version.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identity(pub [String; 5]);

impl Identity {
    pub fn of(device: &Device) -> Self {
        let Device { platform, platform_version, name, version, driver_version, .. } = device;
        Self([platform, platform_version, name, version, driver_version].map(String::clone))
    }

    fn fields(&self) -> [&[u8]; 5] {
        self.0.each_ref().map(String::as_bytes)
    }

    pub fn directory_name(&self) -> String {
        let [_, _, device, _, _] = &self.0;
        format!("{}-{}", label(device), &hex(&digest(&self.fields()))[..DEVICE_DIGITS])
    }

    /// `recipe` holds whatever else decides the binary.
    pub fn key(&self, name: &str, source: &str, options: &str, recipe: &str) -> Key {
        let program = [source, options, recipe].map(str::as_bytes);
        let digest = digest(&[&self.fields()[..], &program].concat());
        Key { stem: format!("{}-{}", label(name), hex(&digest)), digest }
    }
}

/// One program for one device.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Key {
    pub(super) digest: Digest,
    /// The name of its files, less the extension.
    pub(super) stem: String,
}

impl Key {
    /// The readable part of its files' names.
    pub(super) fn label(&self) -> &str {
        self.stem.split('-').next().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn any_name_makes_one_short_path_component() {
        for name in ["a/b", "..", "../../etc", "C:\\gpu", "", "-", "графика", &"x".repeat(1000)]
        {
            let identity = Identity::of(&Device { name: name.into(), ..Device::simulated_cpu() });
            let (directory, key) = (identity.directory_name(), identity.key(name, "", "", ""));
            assert!(split_name(&directory, DEVICE_DIGITS).is_some(), "{directory}");
            assert!(split_name(&key.stem, KEY_DIGITS).is_some(), "{}", key.stem);
            assert!(key.stem.len() < 140 && !directory.contains(['/', '\\', '.', ':']));
        }
    }

    #[test]
    fn one_character_anywhere_changes_the_key() {
        let identity = Identity::of(&Device::simulated_cpu());
        let programs = [["ab", "", ""], ["ac", "", ""], ["a", "b", ""], ["a", "", "b"]];
        let mut keys: HashSet<Digest> =
            programs.iter().map(|[a, b, c]| identity.key("k", a, b, c).digest).collect();
        for field in 0..5 {
            let mut other = identity.clone();
            other.0[field].push('1');
            assert_ne!(other.directory_name(), identity.directory_name());
            keys.insert(other.key("k", "ab", "", "").digest);
        }
        assert_eq!(keys.len(), programs.len() + 5);
    }
}
