//! The bytes of an entry, as `cache-format.md` specifies them.

use sha2::{Digest as _, Sha256};

use super::key::{Digest, Identity};

const MAGIC: &[u8; 8] = b"KILNBLAS";
const VERSION: u32 = 1;

/// What an entry's payload is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// A program's binary.
    Binary = 1,
    /// One byte: whether the program passed its check.
    Verdict = 2,
}

impl Kind {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Binary => "bin",
            Self::Verdict => "verdict",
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

    /// The lengths are checked first, so that a huge file is refused without being read.
    pub fn decode(bytes: &'a [u8]) -> Result<Self, Damage> {
        let mut rest = Cursor(bytes);
        if rest.array()? != *MAGIC || u32::from_le_bytes(rest.array()?) != VERSION {
            return Err("it does not begin as an entry does");
        }
        let kind = match u32::from_le_bytes(rest.array()?) {
            1 => Kind::Binary,
            2 => Kind::Verdict,
            _ => return Err("its kind is unknown"),
        };
        let key = rest.array()?;
        let names = [rest.field()?, rest.field()?, rest.field()?, rest.field()?, rest.field()?];
        let payload = rest.field()?;
        let checksum: Digest = rest.array()?;
        if !rest.0.is_empty() {
            return Err("it is longer than its lengths say");
        }
        if Sha256::digest(&bytes[..bytes.len() - checksum.len()])[..] != checksum {
            return Err("its checksum does not match");
        }
        if !matches!((kind, payload), (Kind::Binary, [_, ..]) | (Kind::Verdict, [0 | 1])) {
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
    const SHORT: Damage = "it is shorter than its lengths say";

    fn array<const N: usize>(&mut self) -> Result<[u8; N], Damage> {
        let (array, rest) = self.0.split_first_chunk().ok_or(Self::SHORT)?;
        self.0 = rest;
        Ok(*array)
    }

    fn field(&mut self) -> Result<&'a [u8], Damage> {
        let length = usize::try_from(u64::from_le_bytes(self.array()?));
        self.0.split_off(..length.unwrap_or(usize::MAX)).ok_or(Self::SHORT)
    }
}
