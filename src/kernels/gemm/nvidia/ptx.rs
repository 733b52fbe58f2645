//! Gives a program Hopper's own instructions, which no OpenCL build option does.

use crate::capabilities::major_and_minor;

/// Hides an instruction from the compiler as a comment.
pub const MARK: &str = "//HOPPER ";

/// Earlier versions of PTX count a tensor map's strides in other units.
const TENSOR_MAP_VERSION: (u32, u32) = (8, 5);

fn version(ptx: &str) -> Option<(u32, u32)> {
    major_and_minor(ptx.split_once(".version ")?.1)
}

/// Changes the target of PTX text from `sm_90` to `sm_90a`, and uncovers the marked instructions.
/// Any other binary is refused, since without them the kernel would compute nothing.
pub fn retarget_for_hopper(binary: &[u8]) -> Option<Vec<u8>> {
    const TARGET: &str = "\n.target sm_90";
    let (before, after) = std::str::from_utf8(binary).ok()?.split_once(TARGET)?;
    let after = after.strip_prefix('a').unwrap_or(after);
    let recognised = after.starts_with([',', ' ', '\r', '\n'])
        && after.contains(MARK)
        && (!after.contains("tensormap.replace") || version(before)? >= TENSOR_MAP_VERSION);
    recognised.then(|| format!("{before}{TARGET}a{}", after.replace(MARK, "")).into_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewritten(target: &str, body: &str) -> Option<String> {
        let ptx = format!(".version 9.0\n.target {target}, texmode_independent\n\t{body}\n\0");
        retarget_for_hopper(ptx.as_bytes()).map(|bytes| String::from_utf8(bytes).unwrap())
    }

    #[test]
    fn the_target_changes_and_the_instructions_appear() {
        let expected = ".version 9.0\n.target sm_90a, texmode_independent\n\twgmma.fence;\n\0";
        for target in ["sm_90", "sm_90a"] {
            assert_eq!(rewritten(target, "//HOPPER wgmma.fence;").as_deref(), Some(expected));
        }
    }

    #[test]
    fn tensor_maps_need_a_recent_version() {
        for (version, is_taken) in [("8.3", false), ("8.4", false), ("8.5", true), ("10.0", true)] {
            let ptx = format!(".version {version}\n.target sm_90\n//HOPPER tensormap.replace;\n");
            assert_eq!(retarget_for_hopper(ptx.as_bytes()).is_some(), is_taken, "{version}");
        }
    }

    #[test]
    fn other_binaries_are_refused() {
        assert_eq!(rewritten("sm_80", "//HOPPER wgmma.fence;"), None);
        assert_eq!(rewritten("sm_900", "//HOPPER wgmma.fence;"), None);
        assert_eq!(rewritten("sm_90", "ret;"), None, "the compiler dropped the comments");
        assert_eq!(retarget_for_hopper(b"\x7fELF\xff\xfe"), None);
    }
}
