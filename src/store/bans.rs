//! Which kernel families have failed `kilnblas check` on a device and driver.

use std::collections::HashSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::key::{DEVICE_DIGITS, Identity, digest, hex};
use crate::capabilities::Device;
use crate::element::ElementType;
use crate::kernels::gemm::Family;
use crate::settings::Settings;

/// It lies outside the directory of any version of the format, which is all that eviction sees.
const DIRECTORY: &str = "banned";

/// One device's bans. Each is a file whose name says everything, so none can be damaged.
pub struct BanDirectory(PathBuf);

impl BanDirectory {
    /// `None` when there is no cache directory.
    pub fn locate(device: &Device, settings: &Settings) -> Option<Self> {
        let all_devices = settings.cache_dir.as_ref()?.join(DIRECTORY);
        Some(Self(all_devices.join(Identity::of(device).directory_name())))
    }

    /// The file that bans a family for a type, if it exists.
    pub fn file(&self, family: Family, element: ElementType) -> PathBuf {
        let digits = hex(&digest(&[family.to_string().as_bytes()]));
        self.0.join(format!("{element}-{}.txt", &digits[..DEVICE_DIGITS]))
    }

    /// Those of `families` that are banned. They are not looked at on a device without bans.
    pub fn banned_among(
        &self,
        families: impl Iterator<Item = (Family, ElementType)>,
    ) -> Vec<(Family, ElementType)> {
        let files: HashSet<PathBuf> = match fs::read_dir(&self.0) {
            Ok(listing) => listing.flatten().map(|file| file.path()).collect(),
            Err(error) => {
                if error.kind() != ErrorKind::NotFound && self.0.parent().is_some_and(Path::exists)
                {
                    log::warn!("cannot read the banned kernels in {}: {error}", self.0.display());
                }
                return Vec::new();
            }
        };
        families.filter(|&(family, element)| files.contains(&self.file(family, element))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A name that changed would lift the bans that users have.
    #[test]
    fn names_are_those_of_the_specification() {
        let packed = "family = 'packed'\nrows = 6\nvectors = 2\nblock_k = 512\nblock_kib = 256";
        let file =
            BanDirectory(PathBuf::new()).file(toml::from_str(packed).unwrap(), ElementType::F32);
        assert_eq!(file, Path::new("f32-f41b1e255d7a444f.txt"));
    }
}
