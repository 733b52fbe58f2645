//! The text of the tuning file and of its extra file.

use std::fmt::Display;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

use super::record::{Fault, Record};
use crate::capabilities::Device;

pub const VERSION: i64 = 1;
pub const LARGEST_FILE: u64 = 4 << 20;

/// A record of the extra file that this version cannot use, and that a later one may.
pub struct Unusable {
    /// The record as TOML, to be written back.
    pub text: String,
    pub is_for_this_device: bool,
    pub fault: Fault,
}

pub fn file_text(records: impl IntoIterator<Item = impl Display>) -> String {
    let mut text = format!(
        "# Tuning results of kilnblas. Its cache-format.md describes them.\nversion = {VERSION}\n"
    );
    text.extend(records.into_iter().map(|record| format!("\n{record}")));
    text
}

/// The records of the tuning file, or `None` for a later version.
pub fn parse(bytes: &[u8], device: &Device) -> Result<Option<Vec<Record>>, Fault> {
    let Some(records) = products::<Record>(bytes)? else { return Ok(None) };
    records.iter().try_for_each(|record| record.get_ref().check(device, record.span().start))?;
    Ok(Some(records.into_iter().map(Spanned::into_inner).collect()))
}

/// The same for the extra file, where a record that cannot be used spoils only itself.
pub fn parse_extra(
    bytes: &[u8],
    device: &Device,
) -> Result<Option<Vec<Result<Record, Unusable>>>, Fault> {
    let alone = |product: Spanned<toml::Table>| {
        let start = product.span().start;
        let name = product.get_ref().get("device").and_then(toml::Value::as_str);
        let is_for_this_device = name == Some(&device.name);
        let products = toml::Value::from(vec![product.into_inner()]);
        let text = toml::Table::from_iter([("product".to_owned(), products)]).to_string();
        match parse(file_text([&text]).as_bytes(), device) {
            Ok(records) => Ok(records.into_iter().flatten().next().expect("it has one record")),
            Err((_, reason)) => Err(Unusable { text, is_for_this_device, fault: (start, reason) }),
        }
    };
    Ok(products(bytes)?.map(|products| products.into_iter().map(alone).collect()))
}

fn products<T: DeserializeOwned>(bytes: &[u8]) -> Result<Option<Vec<Spanned<T>>>, Fault> {
    #[derive(Deserialize)]
    struct Header {
        version: Spanned<i64>,
    }
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Contents<T> {
        #[serde(rename = "version")]
        _version: i64,
        #[serde(default = "Vec::new")]
        product: Vec<Spanned<T>>,
    }

    if bytes.len() as u64 > LARGEST_FILE {
        return Err((0, format!("the file is over the limit of {} MiB", LARGEST_FILE >> 20)));
    }
    let text = std::str::from_utf8(bytes).map_err(|error| {
        (error.valid_up_to(), "the file must be saved as UTF-8, and is not".to_owned())
    })?;
    if text.trim_start_matches('\u{feff}').trim().is_empty() {
        return Ok(Some(Vec::new()));
    }
    let located = |error: toml::de::Error| {
        (error.span().map_or(0, |span| span.start), error.message().to_owned())
    };
    let version = toml::from_str::<Header>(text).map_err(located)?.version;
    match *version.get_ref() {
        VERSION => {}
        later if later > VERSION => return Ok(None),
        _ => return Err((version.span().start, format!("version must be {VERSION}"))),
    }
    Ok(Some(toml::from_str::<Contents<T>>(text).map_err(located)?.product))
}
