//! Finding the file that the user named, on disk or among the built-ins, and reading it.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::builtin::{BuiltIn, Kind};
use super::yaml::parse;
use crate::validation::{Error, Result, bail, ensure, unknown_name_error};

/// Enough for an arena of `MAX_WALLS` walls.
const MAX_YAML_SIZE: u64 = 4 << 20;
/// For images, controllers and rule tables.
pub const MAX_DATA_SIZE: u64 = 64 << 20;

/// For files that the program wrote itself.
pub const UNLIMITED_SIZE: u64 = u64::MAX;

#[derive(Clone, Debug)]
pub enum Source {
    BuiltIn(&'static BuiltIn),
    File(PathBuf),
}

impl std::fmt::Display for Source {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::BuiltIn(file) => file.name.fmt(out),
            Self::File(path) => path.display().fmt(out),
        }
    }
}

impl Source {
    /// A name that the user gave on the command line or in a dialog.
    pub fn find(kind: Kind, name: impl AsRef<Path>) -> Result<Self> {
        Self::find_in(kind, name, Some(Path::new("")))
    }

    /// A file in `directory` takes precedence over a built-in of the same name. Without a directory, only built-ins are found.
    pub fn find_in(kind: Kind, name: impl AsRef<Path>, directory: Option<&Path>) -> Result<Self> {
        let (path, name) = (directory.unwrap_or(Path::new("")).join(&name), name.as_ref().to_string_lossy());
        let (expected, path_text) = (kind.describe(), path.display());
        match BuiltIn::find(&name) {
            _ if directory.is_some() && path.exists() && !path.is_dir() => Ok(Self::File(path)),
            Some(file) if file.kind == kind => Ok(Self::BuiltIn(file)),
            _ if kind == Kind::Controller && path.join("champion.json").is_file() => {
                bail!("{path_text} is a run, not {expected}; its network is in its champion.json")
            }
            _ if path.join("experiment.yaml").is_file() => {
                bail!("{path_text} is a run, not {expected}; its settings are in its experiment.yaml")
            }
            Some(file) => bail!("`{name}` is {}, not {expected}", file.kind.describe()),
            None if path.is_dir() => bail!("{path_text} is a directory, not {expected}"),
            None if name.contains(['/', '.']) => bail!("no such {} file: {path_text}", kind.get_noun()),
            None => Err(unknown_name_error(kind.get_noun(), &name, kind.list_names())),
        }
    }

    /// The working directory's YAML files of this kind, each with its description or opening comment.
    pub fn list_local_files(kind: Kind) -> Vec<(String, String)> {
        const MAX_LISTED_SIZE: u64 = 64 << 10;
        let paths = std::fs::read_dir(".")
            .into_iter()
            .flatten()
            .flatten()
            .map(|file| PathBuf::from(file.file_name()));
        let sources = paths
            .filter(|path| path.is_file())
            .map(Self::File)
            .filter(|source| source.has_extension(&["yaml", "yml"]));
        let describe = |source: Self| {
            let text = source.read_text(MAX_LISTED_SIZE).ok()?;
            let tree = source.read_tree(kind).ok().filter(|tree| find_kind(tree).is_some())?;
            Some((
                source.to_string(),
                tree["task"]["description"]
                    .as_str()
                    .or_else(|| text.lines().next()?.strip_prefix("# "))
                    .unwrap_or_default()
                    .to_owned(),
            ))
        };
        let mut files: Vec<_> = sources.filter_map(describe).collect();
        files.sort();
        files
    }

    pub fn get_path(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    /// What the paths inside the file are relative to.
    pub fn get_directory(&self) -> Option<&Path> {
        self.get_path().and_then(Path::parent)
    }

    pub fn get_stem(&self) -> String {
        match self {
            Self::BuiltIn(file) => file.name.into(),
            Self::File(path) => path.file_stem().unwrap_or_default().to_string_lossy().into(),
        }
    }

    pub fn has_extension(&self, extensions: &[&str]) -> bool {
        self.get_path()
            .and_then(Path::extension)
            .is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
    }

    pub fn read_bytes(&self, max_size: u64) -> Result<Vec<u8>> {
        let path = match self {
            Self::BuiltIn(file) => return Ok(file.text.into()),
            Self::File(path) => path,
        };
        let mut bytes = Vec::new();
        let read =
            File::open(path).and_then(|file| file.take(max_size.saturating_add(1)).read_to_end(&mut bytes));
        read.map_err(|error| Error::Input(format!("cannot read it: {error}")))?;
        ensure!(bytes.len() as u64 <= max_size, "it is larger than the limit of {} MB", max_size >> 20);
        Ok(bytes)
    }

    pub fn read_text(&self, max_size: u64) -> Result<String> {
        Ok(encoding_rs::UTF_8.decode(&self.read_bytes(max_size)?).0.into())
    }

    pub fn read_world_text(&self) -> Result<String> {
        self.read_text(MAX_YAML_SIZE)
    }

    /// The file's keys, if they are those of this kind of file.
    pub fn read_tree(&self, kind: Kind) -> Result<Value> {
        ensure!(!self.has_extension(&["world"]), "this is an arena, not {}", kind.describe());
        // A run's own settings can hold several arenas and large controllers.
        let is_from_run = self.get_path().is_some_and(|path| {
            path.ends_with("experiment.yaml") && path.with_file_name("run.json").is_file()
        });
        let tree = parse(&self.read_text(if is_from_run { MAX_DATA_SIZE } else { MAX_YAML_SIZE })?)?;
        ensure!(!tree.is_null(), "it is empty; `kheplab config` lists files to start from");
        ensure!(tree.is_object(), "{} is a list of `key: value` lines", kind.describe());
        let actual = find_kind(&tree).unwrap_or(kind);
        ensure!(actual == kind, "this is {}, not {}", actual.describe(), kind.describe());
        Ok(tree)
    }

    pub fn is_experiment_file(&self) -> bool {
        let tree = self.read_text(MAX_YAML_SIZE).and_then(|text| parse(&text));
        tree.is_ok_and(|tree| find_kind(&tree) == Some(Kind::Experiment))
    }

    /// As [`Self::read_tree`], and named after the file unless it names itself.
    pub fn read_named_tree(&self, kind: Kind) -> Result<Value> {
        let mut tree = self.read_tree(kind)?;
        if tree["name"].is_null() {
            tree["name"] = self.get_stem().into();
        }
        Ok(tree)
    }
}

fn find_kind(tree: &Value) -> Option<Kind> {
    let signatures: [(Kind, &[&str]); 4] = [
        (Kind::Experiment, &["task"]),
        (Kind::Arena, &["size", "map", "walls", "image", "generator"]),
        (Kind::Actions, &["goals"]),
        (Kind::Controller, &["wheel_bias", "inputs"]),
    ];
    signatures.iter().find(|(_, keys)| keys.iter().any(|key| tree.get(key).is_some())).map(|(kind, _)| *kind)
}
