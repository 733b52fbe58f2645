//! Routines' names as people type them, and the groups that are compiled together.

use crate::element::ElementType;
use crate::error::{Error, Result};

/// Routines that share their kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Products,
    Fused,
    Level1,
    Level2,
    Level3,
    Extras,
    Solvers,
    Spectra,
}

/// Each group's own name comes first. GEMV is of level 2, and GEMM of level 3.
const NAMES: [(Group, &str); 8] = [
    (Group::Products, "gemm gemv gemmcl gemvcl level2 level3"),
    (Group::Fused, "fused gemmi8 gemmmixed gemvmixed"),
    (
        Group::Level1,
        "level1 swap scal copy axpy dot dotc dotu dsdot sdsdot nrm2 asum iamax rot rotg rotm rotmg",
    ),
    (
        Group::Level2,
        "level2 gbmv symv hemv sbmv hbmv spmv hpmv trmv tbmv tpmv trsv tbsv tpsv ger geru gerc syr \
         her spr hpr syr2 her2 spr2 hpr2",
    ),
    (Group::Level3, "level3 symm hemm syrk herk syr2k her2k trmm trsm gemmt gemmtr"),
    (
        Group::Extras,
        "extras scaledcopy transpose axpby add hadamard convert rowsums columnsums sum min max",
    ),
    (
        Group::Solvers,
        "solvers lu cholesky qr inverse solve leastsquares det getrf getrs gesv getri gecon potrf \
         potrs posv potri pocon trtri geqrf orgqr ungqr ormqr unmqr gels",
    ),
    (
        Group::Spectra,
        "spectra eigh eigvalsh svd singularvalues pinv syevd heevd syevr heevr gesdd gesvd gelsd",
    ),
];

/// `sc` and `dz` give a real result from complex data, and `cs` and `zd` take a real factor.
const PREFIXES: [(ElementType, &str); 4] = [
    (ElementType::F32, "s"),
    (ElementType::F64, "d"),
    (ElementType::C32, "c sc cs"),
    (ElementType::C64, "z dz zd"),
];

impl Group {
    pub fn name(self) -> &'static str {
        NAMES[self as usize].1.split(' ').next().unwrap_or_default()
    }

    /// Levels 2 and 3 and the solvers have no half types.
    pub fn has(self, element: ElementType) -> bool {
        element.scalar() == element
            || !matches!(self, Self::Level2 | Self::Level3 | Self::Solvers | Self::Spectra)
    }
}

fn groups_of(name: &str) -> Vec<Group> {
    let lists = |names: &str| name == "all" || names.split(' ').any(|listed| listed == name);
    NAMES.iter().filter(|(_, names)| lists(names)).map(|&(group, _)| group).collect()
}

/// The groups that a name stands for, and the type if it names one, as `dgemm` does.
pub fn parse(text: &str) -> Result<(Vec<Group>, Option<ElementType>)> {
    let name = text.trim().to_ascii_lowercase().replace(['_', '-', ' '], "");
    let name = name.strip_prefix("cblas").unwrap_or(&name);
    // In `isamax` the type comes second.
    let name = match name.strip_prefix('i').and_then(|rest| rest.strip_suffix("amax")) {
        Some(prefix) => &format!("{prefix}iamax"),
        None => name,
    };
    let typed = PREFIXES.iter().flat_map(|&(element, prefixes)| {
        prefixes.split(' ').filter_map(move |it| Some((name.strip_prefix(it)?, Some(element))))
    });
    let readings = [(name, None)].into_iter().chain(typed.filter(|(rest, _)| *rest != "all"));
    let mut readings = readings.map(|(name, element)| (groups_of(name), element));
    readings.find(|(groups, _)| !groups.is_empty()).ok_or_else(|| {
        let reason = format!(
            "no routine is called {text:?}; give a name such as gemm, dgemv, axpy or trsm, or one \
             of fused, level1, level2, level3, extras, solvers, spectra and all"
        );
        Error::invalid("routines", reason)
    })
}

#[cfg(test)]
mod tests {
    use super::ElementType::*;
    use super::Group::*;
    use super::*;

    #[test]
    fn names_are_read_as_blas_users_write_them() {
        for (text, group, element) in [
            (" GEMV", Products, None),
            ("dgemm_", Products, Some(F64)),
            ("cblas_zherk", Level3, Some(C64)),
            ("scal", Level1, None),
            ("sscal", Level1, Some(F32)),
            ("csscal", Level1, Some(C32)),
            ("dznrm2", Level1, Some(C64)),
            ("iamax", Level1, None),
            ("idamax", Level1, Some(F64)),
            ("Level-1", Level1, None),
            ("gemm-i8", Fused, None),
            ("spr", Level2, None),
            ("row_sums", Extras, None),
            ("solve", Solvers, None),
            ("zgesv_", Solvers, Some(C64)),
        ] {
            assert_eq!(parse(text).unwrap(), (vec![group], element), "{text}");
        }
        assert_eq!(parse("level3").unwrap().0, [Products, Level3]);
        let all: Vec<_> = parse("all").unwrap().0.into_iter().map(Group::name).collect();
        assert_eq!(
            all,
            ["gemm", "fused", "level1", "level2", "level3", "extras", "solvers", "spectra"]
        );
        for text in ["", "s", "gem", "xgemm", "call"] {
            assert!(parse(text).unwrap_err().to_string().contains("level1"), "{text}");
        }
    }
}
