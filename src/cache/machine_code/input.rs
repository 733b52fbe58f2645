//! Which programs the assembler treats as OpenCL would.

/// How the options begin that have had all their effect once there is PTX.
const FRONT_END_OPTIONS: [&str; 15] = [
    "-D",
    "-U",
    "-w",
    "-W",
    "-cl-std=",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-denorms-are-zero",
    "-cl-finite-math-only",
    "-cl-fast-relaxed-math",
    "-cl-unsafe-math-optimizations",
    "-cl-single-precision-constant",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-strict-aliasing",
    "-cl-nv-verbose",
];

/// `printf` and images, which OpenCL's run-time library has a part in.
const UNCHECKED_DIRECTIVES: [&str; 4] = [".extern", ".texref", ".surfref", ".samplerref"];

/// NVIDIA's binaries are PTX, which opens with a comment.
pub fn is_ptx(binary: &[u8]) -> bool {
    binary.starts_with(b"//")
}

/// What goes into machine code besides the PTX.
#[derive(Default)]
pub struct Input {
    pub options: String,
    pub registers: Option<u32>,
}

impl Input {
    /// There is none for a program that is to stay PTX.
    pub fn of(binary: &[u8], options: &str) -> Option<Self> {
        let ptx = String::from_utf8_lossy(is_ptx(binary).then_some(binary)?);
        let mut input = Self { options: options.into(), registers: None };
        for option in options.split_whitespace().filter(|word| word.starts_with('-')) {
            match option.strip_prefix("-cl-nv-maxrregcount=") {
                Some(count) => input.registers = Some(count.parse().ok()?),
                None => FRONT_END_OPTIONS.iter().find(|it| option.starts_with(*it)).map(drop)?,
            }
        }
        UNCHECKED_DIRECTIVES.iter().all(|directive| !ptx.contains(directive)).then_some(input)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_assembler_can_be_told_is_assembled() {
        let registers =
            |ptx: &str, options| Input::of(ptx.as_bytes(), options).map(|it| it.registers);
        assert_eq!(registers("//\n.entry k()", "-w -D N=3 -cl-mad-enable"), Some(None));
        assert_eq!(registers("//\n.entry k()", "-w -cl-nv-maxrregcount=128"), Some(Some(128)));
        for options in ["-cl-opt-disable", "-cl-nv-opt-level=1", "-cl-nv-maxrregcount 64", "-g"] {
            assert_eq!(registers("//\n.entry k()", options), None, "{options}");
        }
        for binary in ["//\n.extern .func vprintf", "//\n.param .texref image", "poclbin"] {
            assert_eq!(registers(binary, ""), None, "{binary}");
        }
    }
}
