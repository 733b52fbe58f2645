//! Chooses how a problem is computed on a device.

use crate::capabilities::Device;
use crate::error::Result;
use crate::settings::Settings;

pub struct Selector;

impl Selector {
    pub fn new(_device: &Device, _settings: &Settings) -> Result<Self> {
        Ok(Self)
    }
}
