//! Finding runs below a directory, and by name.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use walkdir::WalkDir;

use super::entry::{Entry, is_run, read_save_time};
use super::files::CHECKPOINT;
use super::naming::{LAB_DIRECTORY, LATEST};
use crate::validation::{Result, bail, find_similar_name};

/// The runs at or below a directory, with numbers in their names in numerical order. Hidden directories are left out.
pub fn find_run_directories(root: &Path) -> Vec<PathBuf> {
    let mut directories = Vec::new();
    let mut walk = WalkDir::new(root).follow_links(true).into_iter();
    while let Some(entry) = walk.next() {
        let Some(entry) = entry.ok().filter(|entry| entry.file_type().is_dir()) else { continue };
        if entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".") {
            walk.skip_current_dir();
        } else if is_run(entry.path()) {
            // A stray copy of a manifest must not hide the runs below it.
            if entry.path().join(CHECKPOINT).exists() {
                walk.skip_current_dir();
            }
            directories.push(entry.into_path());
        }
    }
    sort_naturally(&mut directories);
    directories
}

/// Numbers in names sort by their values.
pub fn sort_naturally(paths: &mut [PathBuf]) {
    paths.sort_by_cached_key(|path| compute_natural_key(path));
}

fn compute_natural_key(path: &Path) -> Vec<u8> {
    let chunks =
        path.as_os_str().as_encoded_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let count_padding =
        |chunk: &[u8]| if chunk[0].is_ascii_digit() { 20_usize.saturating_sub(chunk.len()) } else { 0 };
    chunks
        .flat_map(|chunk| std::iter::repeat_n(b'0', count_padding(chunk)).chain(chunk.iter().copied()))
        .collect()
}

pub fn list_runs(root: &Path) -> Vec<Entry> {
    find_run_directories(root).par_iter().map(|directory| Entry::read(directory)).collect()
}

/// A path, a name or unique prefix under the runs directory, or `latest`.
pub fn find_run(name: &Path, runs: &Path) -> Result<PathBuf> {
    if let Some(directory) =
        [name.to_owned(), runs.join(name)].into_iter().find(|directory| is_run(directory))
    {
        return Ok(directory);
    }
    let (query, directories) = (name.to_string_lossy(), find_run_directories(runs));
    if query == LATEST {
        let candidates =
            directories.into_iter().filter(|directory| !directory.starts_with(runs.join(LAB_DIRECTORY)));
        let Some(latest) = candidates.max_by_key(|directory| read_save_time(directory)) else {
            bail!("there is no run in {}", runs.display())
        };
        return Ok(latest);
    }
    let names: Vec<_> = directories
        .iter()
        .map(|directory| directory.strip_prefix(runs).unwrap_or(directory).to_string_lossy())
        .collect();
    let is_own_name = |i: &usize| directories[*i].file_name() == Some(name.as_os_str());
    let mut matches: Vec<usize> = (0..directories.len()).filter(|&i| names[i].starts_with(&*query)).collect();
    if matches.is_empty() {
        matches.extend((0..directories.len()).filter(is_own_name));
    }
    match matches[..] {
        [only] => Ok(directories[only].clone()),
        [a, b, ..] => {
            bail!("`{query}` could be any of {} runs, such as {} and {}", matches.len(), names[a], names[b])
        }
        [] if name.is_dir() => bail!("{query} is not a run; `kheplab list {query}` shows the runs below it"),
        [] => match find_similar_name(&query, names.iter().map(|name| &**name)) {
            Some(similar) => {
                bail!("there is no run `{query}` here or in {}; did you mean `{similar}`?", runs.display())
            }
            None => bail!("there is no run `{query}` here or in {}", runs.display()),
        },
    }
}
