//! What the worker tells its supervisor. The other way go only the numbers of steps.

use std::ffi::OsString;
use std::fmt::{self, Display};
use std::io::{self, Write};
use std::path::PathBuf;

use kilnblas::{ElementType, KernelFamily, Precision};
use serde::{Deserialize, Serialize};

/// Tells a message from what the driver prints on the same stream.
const MARK: &str = "kilnblas check: ";

#[derive(Serialize, Deserialize)]
pub enum Message {
    Ready(Agenda),
    /// The worker cannot start, for this reason.
    Unable(String),
    /// This call is about to be made.
    Calling(Call),
    Finished(Finding),
}

/// The device, and the steps to run on it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Agenda {
    /// As `kilnblas devices` has it, with and without `--json`.
    pub device: serde_json::Value,
    pub device_text: String,
    pub subjects: Vec<Subject>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Call {
    pub input: String,
    /// The family that computes it, where that is known.
    pub family: Option<Subject>,
}

/// What one step checks.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    /// That of a routine or a family.
    pub name: String,
    /// A type, or a lowered precision of f32.
    pub arithmetic: String,
    /// A family with its parameters.
    pub kernel: Option<String>,
    /// Unlike a path, this can be sent if it is not UTF-8.
    pub ban_file: Option<OsString>,
}

impl Subject {
    pub fn routine(name: &str, element: ElementType) -> Self {
        Self { name: name.into(), arithmetic: element.to_string(), kernel: None, ban_file: None }
    }

    pub fn family(family: &KernelFamily) -> Self {
        let kernel = family.to_string();
        Self {
            // The text opens with `{ family = "name"`.
            name: kernel.split('"').nth(1).unwrap_or(&kernel).into(),
            arithmetic: match family.precision {
                Precision::Ieee => family.element.to_string(),
                lowered => lowered.to_string(),
            },
            kernel: Some(kernel),
            ban_file: family.ban_file.clone().map(Into::into),
        }
    }

    pub fn ban_file(&self) -> Option<PathBuf> {
        self.ban_file.clone().map(PathBuf::from)
    }
}

impl Display for Subject {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} in {}", self.kernel.as_ref().unwrap_or(&self.name), self.arithmetic)
    }
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Passed,
    /// A family is past the device's limits for some input, so the library takes another there.
    Refused,
    Failed,
}

/// How a step ended.
#[derive(Default, Serialize, Deserialize)]
pub struct Finding {
    pub status: Status,
    /// The input that failed or was refused, and why.
    pub input: Option<String>,
    pub reason: Option<String>,
    /// The family that was at fault, and is to be banned.
    pub culprit: Option<Subject>,
    pub rate: Option<Rate>,
}

impl Finding {
    /// `call` was under way. Its family is not to blame for a lack of memory, say.
    pub fn failure(call: Option<Call>, reason: String, blames_family: bool) -> Self {
        let (input, family) = call.map(|call| (call.input, call.family)).unzip();
        let culprit = family.flatten().filter(|_| blames_family);
        Self { status: Status::Failed, input, reason: Some(reason), culprit, rate: None }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Rate {
    pub op: String,
    pub shape: String,
    pub rate: f64,
    pub unit: String,
}

impl Message {
    /// It starts a line of its own, whatever the driver has left unfinished.
    pub fn send(&self) -> io::Result<()> {
        let mut out = io::stdout().lock();
        out.write_all(format!("\n{MARK}{}\n", serde_json::to_string(self)?).as_bytes())?;
        out.flush()
    }

    pub fn parse(line: &str) -> Option<Self> {
        serde_json::from_str(line.strip_prefix(MARK)?).ok()
    }
}
