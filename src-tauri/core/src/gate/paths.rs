//! Resolves a path on the disk. This is the only part of matching a rule that reads the disk.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;
use wicket_base::paths::{canonical, walk};
use wicket_base::places::System;
use wicket_policy::paths::Readings;

use crate::servers::Connection;

/// Resolves a path from a call to this server.
pub(super) fn resolve_for(live: &Connection, text: &str) -> Option<Readings> {
    if is_off_limits(live, text.as_ref()) { None } else { resolve(text) }
}

/// Whether a path from a call must not even be looked at. Windows sends the person's login to any network share that
/// is opened, so only the shares on which the server works are.
pub(super) fn is_off_limits(live: &Connection, path: &Path) -> bool {
    let system = System::THIS;
    let Some(share) = system.share_of(path) else {
        // A path with no usual spelling may lead to a share or a device as well.
        return system == System::Windows && path.to_str().and_then(|text| system.usual_spelling(text)).is_none();
    };
    let place = live.place();
    let offered = live.run.entry.launch.offered_folders().into_iter().map(PathBuf::from);
    let given = place.folders.iter().chain(&place.working_folder).chain(place.project.as_ref().map(|it| &it.path));
    let is_on_share = |folder: &Path| system.share_of(folder).as_ref() == Some(&share);
    // A drive letter can stand for a share.
    !given
        .cloned()
        .chain(offered)
        .any(|folder| is_on_share(&folder) || canonical(&folder).is_ok_and(|it| is_on_share(&it)))
}

/// Returns `None` if the path is relative, is oddly written, or passes through a dangling link.
pub(crate) fn resolve(text: &str) -> Option<Readings> {
    // Servers strip spaces and quotes from the ends, which can uncover a `..`.
    let is_odd =
        text.trim().trim_matches(['"', '\'']) != text || text.contains('\0') || (cfg!(unix) && text.contains('\\'));
    let usual = System::THIS.usual_spelling(text).filter(|_| !is_odd)?;
    let path = Path::new(&*usual);
    let written = walk(path, |_| Some(()))?;
    let real = walk(path, follow_link)?;
    Some(Readings { is_folder: real.is_dir(), real, tidied: walk(&written, follow_link)?, written })
}

/// Resolves the last component if it is a link. A name that does not exist yet stays below its resolved parent.
fn follow_link(here: &mut PathBuf) -> Option<()> {
    // Paths in these folders resolve differently for the server than for Wicket.
    if here.starts_with("/proc") || here.starts_with("/dev") {
        return None;
    }
    match here.symlink_metadata() {
        Ok(found) if found.is_symlink() => *here = walk(&canonical(&here).ok()?, |_| Some(()))?,
        // On a disk that ignores case, this gives the name as it is stored.
        Ok(_) if !cfg!(target_os = "linux") => *here = canonical(&here).ok()?,
        Ok(_) => {}
        Err(cause) if cause.kind() == ErrorKind::NotFound && !has_equivalent(here) => {}
        Err(_) => return None,
    }
    (!here.starts_with("/proc")).then_some(())
}

/// Whether the folder of this missing file holds its name in another Unicode form. Some servers then open that one.
fn has_equivalent(missing: &Path) -> bool {
    let name = missing.file_name().and_then(|name| name.to_str()).filter(|name| !name.is_ascii());
    let (Some(name), Some(folder)) = (name, missing.parent()) else { return false };
    let mut entries = folder.read_dir().into_iter().flatten().flatten();
    entries.any(|entry| entry.file_name().to_str().is_some_and(|other| other.nfc().eq(name.nfc())))
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::symlink;

    use proptest::prelude::*;
    use wicket_policy::conditions::{Truth, path_inside};
    use wicket_policy::tools::Risk;

    use super::*;

    /// `in` holds a folder, a link to the outside, a link within, and a link to an outside file that does not exist.
    fn maze() -> (tempfile::TempDir, PathBuf) {
        let dir = tempfile::tempdir().unwrap();
        let top = canonical(dir.path()).unwrap().join("a/b/c/d/e/f/g");
        for folder in ["in/sub/deep", "in-too", "out/sub"] {
            std::fs::create_dir_all(top.join(folder)).unwrap();
        }
        for (link, target) in
            [("in/away", "out/sub"), ("in/near", "in/sub/deep"), ("in/dangling", "out/new"), ("out/back", "in/sub")]
        {
            symlink(top.join(target), top.join(link)).unwrap();
        }
        (dir, top)
    }

    #[test]
    fn inside_means_inside() {
        let (_dir, top) = maze();
        let truth = |path: &str| {
            path_inside(
                &format!("{}/{path}", top.display()),
                &top.join("in").to_string_lossy(),
                Risk::ReadOnly,
                &resolve,
                System::THIS,
            )
        };
        for path in ["in", "in/new/deeper.txt", "in/sub/../x", "in/near/x", "out/back/x"] {
            assert_eq!(truth(path), Truth::Yes, "{path}");
        }
        for path in ["in-too/x", "in/../out/x", "in/new/../../out"] {
            assert_eq!(truth(path), Truth::No, "{path}");
        }
        for path in ["in/away/x", "in/away/../x", "in/near/../../x", "in/dangling", "in/.. "] {
            assert_eq!(truth(path), Truth::Unknown, "{path}");
        }
        assert_eq!(resolve("in/x").or(resolve("~/x")).or(resolve("/proc/self/cwd/x")), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(6), cases: 500, ..ProptestConfig::default() })]

        /// The file is really written, and the test checks where the OS put it.
        #[test]
        fn a_file_lands_where_the_rule_said(
            steps in prop::collection::vec(prop::sample::select(&["..", ".", "in", "in-too", "out", "sub", "away", "near", "back"][..]), 0..6),
            last in prop::sample::select(&["file", "dangling"][..]),
        ) {
            let (_dir, top) = maze();
            let path = top.join("in").join(steps.join("/")).join(last);
            let truth = path_inside(&path.to_string_lossy(), &top.join("in").to_string_lossy(), Risk::ReadOnly, &resolve, System::THIS);
            if std::fs::write(&path, "").is_ok() {
                let is_inside = canonical(path).unwrap().starts_with(top.join("in"));
                prop_assert_ne!(truth, if is_inside { Truth::No } else { Truth::Yes });
            }
        }
    }
}
