//! The header of a .npy file: a Python dictionary that gives the type, order and shape.
//!
//! The crates npyz and ndarray-npy refuse headers that NumPy reads, such as Python 2's `(2L, 3L)`.

use std::io::{self, Read};

use kilnblas::ElementType;

use crate::outcome::Outcome;

const MAGIC: &[u8] = b"\x93NUMPY";

/// The most that version 1 can hold. Only structured types, which are not numbers, need more.
const MAX_HEADER_BYTES: usize = u16::MAX as usize;

/// Each type with its code in a header and its name in NumPy.
const TYPES: [(ElementType, &str, &str); 5] = [
    (ElementType::F16, "f2", "float16"),
    (ElementType::F32, "f4", "float32"),
    (ElementType::F64, "f8", "float64"),
    (ElementType::C32, "c8", "complex64"),
    (ElementType::C64, "c16", "complex128"),
];

#[derive(Debug, PartialEq)]
pub struct Header {
    pub element: ElementType,
    /// Whether the byte order is not this machine's.
    pub swapped: bool,
    pub fortran_order: bool,
    pub shape: Vec<usize>,
}

impl Header {
    pub fn read(file: &mut impl Read) -> Outcome<Self> {
        let mut opening = Vec::new();
        file.take(8).read_to_end(&mut opening)?;
        let length_bytes = match opening.strip_prefix(MAGIC) {
            Some([1, 0]) => 2,
            Some([2 | 3, 0]) => 4,
            Some([major, minor]) => {
                return Err(format!(
                    "it has .npy version {major}.{minor}; save it as version 1.0, 2.0 or 3.0"
                )
                .into());
            }
            _ if opening.starts_with(b"PK") => {
                return Err(
                    "it is a zip archive, such as .npz; save one array with numpy.save".into()
                );
            }
            _ if opening.is_empty() => return Err("it is empty; write it with numpy.save".into()),
            _ => return Err("it is not a .npy file; write it with numpy.save".into()),
        };
        let mut length = [0; 4];
        fill(file, &mut length[..length_bytes], "header")?;
        let length = u32::from_le_bytes(length) as usize;
        if length > MAX_HEADER_BYTES {
            return Err(damaged(&format!(
                "it claims {length} bytes, over the limit of {MAX_HEADER_BYTES}"
            )));
        }
        let mut text = vec![0; length];
        fill(file, &mut text, "header")?;
        Text(&String::from_utf8_lossy(&text)).dictionary()
    }

    /// Version 1.0, padded so that the data starts at a multiple of 64 bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let order = if cfg!(target_endian = "little") == self.swapped { '>' } else { '<' };
        let fortran_order = if self.fortran_order { "True" } else { "False" };
        let text = format!(
            "{{'descr': '{order}{}', 'fortran_order': {fortran_order}, 'shape': {}, }}",
            self.names().0,
            self.shape_text()
        );
        let before = MAGIC.len() + 4;
        let length = (before + text.len() + 1).next_multiple_of(64) - before;
        let text = format!("{text:0$}\n", length - 1);
        [MAGIC, &[1, 0], &(length as u16).to_le_bytes(), text.as_bytes()].concat()
    }

    /// The type's code, and its name in NumPy.
    pub fn names(&self) -> (&'static str, &'static str) {
        let known = TYPES.iter().find(|(element, ..)| *element == self.element);
        known.map(|&(_, code, name)| (code, name)).expect("headers hold only these types")
    }

    /// The shape as Python writes a tuple.
    pub fn shape_text(&self) -> String {
        let axes: Vec<String> = self.shape.iter().map(usize::to_string).collect();
        format!("({}{})", axes.join(", "), if axes.len() == 1 { "," } else { "" })
    }
}

/// Reads exactly enough for `buffer`, which is for this `part` of the file.
pub fn fill(file: &mut impl Read, buffer: &mut [u8], part: &str) -> Outcome {
    file.read_exact(buffer).map_err(|error| match error.kind() {
        io::ErrorKind::UnexpectedEof => {
            format!("it is truncated inside its {part}; copy or save it again").into()
        }
        _ => error.into(),
    })
}

fn damaged(reason: &str) -> Box<dyn std::error::Error> {
    format!("its header is damaged: {reason}; save it again with numpy.save").into()
}

fn unsupported(what: &str) -> Box<dyn std::error::Error> {
    let names = TYPES.map(|(.., name)| name).join(", ");
    format!("it holds {what}; convert it with astype to one of {names}").into()
}

/// The rest of a header. Nothing in a header of numbers nests, so reading takes linear time.
struct Text<'a>(&'a str);

impl<'a> Text<'a> {
    fn skip(&mut self, token: &str) -> bool {
        self.0.trim_start().strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn require(&mut self, token: &str) -> Outcome {
        if self.skip(token) { Ok(()) } else { Err(damaged(&format!("`{token}` is missing"))) }
    }

    /// Reads items with commas between them, and perhaps after the last, up to `closing`.
    fn items(&mut self, closing: &str, mut item: impl FnMut(&mut Self) -> Outcome) -> Outcome {
        while !self.skip(closing) {
            item(self)?;
            if !self.skip(",") {
                return self.require(closing);
            }
        }
        Ok(())
    }

    fn string(&mut self) -> Outcome<&'a str> {
        // Python 2 marked some strings with u.
        self.skip("u");
        let quote = ["'", "\""].into_iter().find(|quote| self.skip(quote));
        let parts = quote.and_then(|quote| self.0.split_once(quote));
        let (string, rest) = parts.ok_or_else(|| damaged("a quoted string is missing"))?;
        self.0 = rest;
        Ok(string)
    }

    fn dictionary(mut self) -> Outcome<Header> {
        let (mut element, mut fortran_order, mut shape) = (None, None, None);
        self.require("{")?;
        self.items("}", |text| {
            let key = text.string()?;
            text.require(":")?;
            let is_repeated = match key {
                "descr" => element.replace(text.element()?).is_some(),
                "fortran_order" => fortran_order.replace(text.boolean()?).is_some(),
                "shape" => shape.replace(text.shape()?).is_some(),
                _ => return Err(damaged(&format!("the key {} is unknown", quoted(key)))),
            };
            if is_repeated { Err(damaged(&format!("{key} is given twice"))) } else { Ok(()) }
        })?;
        match (element, fortran_order, shape) {
            _ if !self.0.trim().is_empty() => Err(damaged("text follows the dictionary")),
            (Some((element, swapped)), Some(fortran_order), Some(shape)) => {
                Ok(Header { element, swapped, fortran_order, shape })
            }
            _ => Err(damaged("it needs descr, fortran_order and shape")),
        }
    }

    /// The type, and whether its bytes are swapped.
    fn element(&mut self) -> Outcome<(ElementType, bool)> {
        if self.skip("[") {
            return Err(unsupported("a structured type"));
        }
        let description = self.string()?;
        let code = description.strip_prefix(['<', '>', '=', '|']).unwrap_or(description);
        let foreign = if cfg!(target_endian = "little") { '>' } else { '<' };
        match TYPES.iter().find(|&&(_, known, name)| code == known || description == name) {
            Some(&(element, ..)) => Ok((element, description.starts_with(foreign))),
            None => Err(unsupported(&format!("the unsupported type {}", quoted(description)))),
        }
    }

    fn boolean(&mut self) -> Outcome<bool> {
        match self.skip("True") {
            false if !self.skip("False") => Err(damaged("fortran_order is not True or False")),
            value => Ok(value),
        }
    }

    fn shape(&mut self) -> Outcome<Vec<usize>> {
        let mut shape = Vec::new();
        self.require("(")?;
        self.items(")", |text| {
            let rest = text.0.trim_start();
            text.0 = rest.trim_start_matches(|next: char| next.is_ascii_digit());
            let size = rest[..rest.len() - text.0.len()].parse();
            shape.push(size.map_err(|_| damaged("a size in its shape is not a possible length"))?);
            // Python 2 marked long integers with L.
            text.skip("L");
            Ok(())
        })?;
        Ok(shape)
    }
}

/// Text from a file, shortened and with control characters escaped, to show on a terminal.
fn quoted(text: &str) -> String {
    format!("{:?}", text.chars().take(40).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matrix() -> Header {
        Header { element: ElementType::F64, swapped: false, fortran_order: true, shape: vec![2, 3] }
    }

    #[test]
    fn other_writers_spell_the_same_header() {
        for text in [
            r#"{"shape":(2,3,),"fortran_order":True,"descr":"=f8"}"#,
            "{u'descr': u'f8', u'fortran_order': True, u'shape': (2L, 3L), }  \r\n",
            "\t{ 'descr' : 'float64' ,\n 'fortran_order' : True , 'shape' : ( 2 , 3 ) }",
        ] {
            assert_eq!(Text(text).dictionary().unwrap(), matrix(), "{text}");
        }
    }

    #[test]
    fn every_truncation_is_refused_and_no_changed_byte_panics() {
        let bytes = matrix().to_bytes();
        assert_eq!(bytes.len() % 64, 0);
        assert_eq!(Header::read(&mut &bytes[..]).unwrap(), matrix());
        for at in 0..bytes.len() {
            assert!(Header::read(&mut &bytes[..at]).is_err());
            for byte in 0..=u8::MAX {
                let changed = [&bytes[..at], &[byte], &bytes[at + 1..]].concat();
                if let Ok(header) = Header::read(&mut &changed[..]) {
                    assert_eq!(Header::read(&mut &header.to_bytes()[..]).unwrap(), header);
                }
            }
        }
    }
}
