//! Reserved names and paths, which no new run or export may use.

use std::path::Path;

use super::entry::is_run;
use super::files::{DATA_FILES, LOCK};
use crate::validation::{Result, ensure, sanitize_text};

/// The lab keeps its runs here, under the runs directory.
pub const LAB_DIRECTORY: &str = "lab";
/// An alias for the run that was saved last.
pub const LATEST: &str = "latest";

/// Refuses a name that would hide the run, or other runs.
pub fn check_run_name(name: &str) -> Result<()> {
    const MAX_LENGTH: usize = 200;
    let is_plain = |part| matches!(part, std::path::Component::Normal(part) if !part.as_encoded_bytes().starts_with(b"."));
    let path = Path::new(name);
    ensure!(
        !name.trim().is_empty()
            && name.len() <= MAX_LENGTH
            && sanitize_text(name) == name
            && path.components().all(is_plain),
        "give a plain name, with no control character or leading dot"
    );
    ensure!(
        path != Path::new(LAB_DIRECTORY) && !path.starts_with(LATEST),
        "`{name}` is a reserved name; choose another"
    );
    Ok(())
}

/// Refuses the runs directory itself and its reserved names, where a run would hide other runs.
pub fn check_run_directory(directory: &Path, runs: &Path) -> Result<()> {
    let resolve = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    let (directory_path, reserved) =
        (resolve(directory), [runs.into(), runs.join(LAB_DIRECTORY), runs.join(LATEST)]);
    ensure!(
        reserved.iter().all(|path| resolve(path) != directory_path),
        "{} is reserved, and a run there would hide other runs; choose another directory",
        directory.display()
    );
    Ok(())
}

/// Whether writing this file would damage a run.
pub fn is_run_file(file: &Path) -> bool {
    let file = file.canonicalize().unwrap_or_else(|_| file.into());
    DATA_FILES.iter().chain(&[LOCK]).any(|name| file.ends_with(name)) && file.parent().is_some_and(is_run)
}
