//! The bytes of an entry, as `cache-format.md` specifies them.

use std::io::{self, Read, Seek};

use sha2::{Digest as _, Sha256};

use super::key::{Digest, Identity};

const MAGIC: &[u8; 8] = b"KILNBLAS";
const VERSION: u32 = 1;
/// Far more than any program takes, and little enough to read into memory.
const MOST_BYTES: u64 = 1 << 30;

/// What an entry's payload is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// A program's binary.
    Binary = 1,
    /// One byte: whether the program passed its check.
    Verdict = 2,
    /// NVIDIA's machine code for the binary of the same key, or nothing if it can have none.
    MachineCode = 3,
}

impl Kind {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Binary => "bin",
            Self::Verdict => "verdict",
            Self::MachineCode => "cubin",
        }
    }
}

/// The contents of one entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record<'a> {
    pub kind: Kind,
    pub key: Digest,
    pub identity: Identity,
    pub payload: &'a [u8],
}

/// What is wrong with an entry.
pub type Damage = &'static str;

pub const SHORT: Damage = "it is shorter than its lengths say";
const LONG: Damage = "it is longer than its lengths say";
const FOREIGN: Damage = "it does not begin as an entry does";

/// Checks that a file of `length` bytes is as long as it says, without reading its fields.
pub fn check_length(mut file: impl Read + Seek, length: u64) -> io::Result<Result<(), Damage>> {
    let mut header = [0; MAGIC.len() + 2 * size_of::<u32>() + size_of::<Digest>()];
    file.read_exact(&mut header)?;
    if !header.starts_with(MAGIC) {
        return Ok(Err(FOREIGN));
    }
    let mut declared = (header.len() + size_of::<Digest>()) as u64;
    // The five of the identity, and the payload.
    for _ in 0..6 {
        let mut field = [0; size_of::<u64>()];
        file.read_exact(&mut field)?;
        let field = u64::from_le_bytes(field);
        declared = declared.saturating_add(field).saturating_add(size_of::<u64>() as u64);
        if declared > length {
            return Ok(Err(SHORT));
        }
        file.seek_relative(field as i64)?;
    }
    Ok(match length {
        _ if declared < length => Err(LONG),
        ..=MOST_BYTES => Ok(()),
        _ => Err("it is larger than 1 GiB"),
    })
}

impl<'a> Record<'a> {
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = MAGIC.to_vec();
        bytes.extend(VERSION.to_le_bytes());
        bytes.extend((self.kind as u32).to_le_bytes());
        bytes.extend(self.key);
        for field in self.identity.0.iter().map(String::as_bytes).chain([self.payload]) {
            bytes.extend((field.len() as u64).to_le_bytes());
            bytes.extend(field);
        }
        bytes.extend(Sha256::digest(&bytes));
        bytes
    }

    pub fn decode(bytes: &'a [u8]) -> Result<Self, Damage> {
        let mut rest = Cursor(bytes);
        if rest.array()? != *MAGIC || u32::from_le_bytes(rest.array()?) != VERSION {
            return Err(FOREIGN);
        }
        let kind = match u32::from_le_bytes(rest.array()?) {
            1 => Kind::Binary,
            2 => Kind::Verdict,
            3 => Kind::MachineCode,
            _ => return Err("its kind is unknown"),
        };
        let key = rest.array()?;
        let names = [rest.field()?, rest.field()?, rest.field()?, rest.field()?, rest.field()?];
        let payload = rest.field()?;
        let checksum: Digest = rest.array()?;
        if !rest.0.is_empty() {
            return Err(LONG);
        }
        if Sha256::digest(&bytes[..bytes.len() - checksum.len()])[..] != checksum {
            return Err("its checksum does not match");
        }
        if !matches!(
            (kind, payload),
            (Kind::Binary, [_, ..]) | (Kind::Verdict, [0 | 1]) | (Kind::MachineCode, _)
        ) {
            return Err("its payload does not suit its kind");
        }
        let mut identity = Identity(Default::default());
        for (text, name) in identity.0.iter_mut().zip(names) {
            text.push_str(str::from_utf8(name).map_err(|_| "its device's identity is not UTF-8")?);
        }
        Ok(Self { kind, key, identity, payload })
    }
}

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn array<const N: usize>(&mut self) -> Result<[u8; N], Damage> {
        let (array, rest) = self.0.split_first_chunk().ok_or(SHORT)?;
        self.0 = rest;
        Ok(*array)
    }

    fn field(&mut self) -> Result<&'a [u8], Damage> {
        let length = usize::try_from(u64::from_le_bytes(self.array()?));
        self.0.split_off(..length.unwrap_or(usize::MAX)).ok_or(SHORT)
    }
}
