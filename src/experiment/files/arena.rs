//! Reading an arena from any of its file formats.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::builtin::Kind;
use super::source::{MAX_DATA_SIZE, Source};
use super::yaml::{from_tree, to_tree};
use crate::sim::{Arena, ArenaFile, ImageOptions, RosMap, read_image, read_world};
use crate::validation::{Context, Result, ensure, unknown_name_error};

/// A built-in arena, or a file.
pub fn load_arena_by_name(name: &str) -> Result<Arena> {
    load_arena(&Source::find(Kind::Arena, name)?)
}

pub fn load_arena(source: &Source) -> Result<Arena> {
    read_arena(source, None::<fn(&mut Value) -> Result<()>>, &mut Vec::new())
}

/// `edit` changes the arena's keys. The files that are read are added to `paths`.
pub fn read_arena(
    source: &Source,
    edit: Option<impl Fn(&mut Value) -> Result<()>>,
    paths: &mut Vec<PathBuf>,
) -> Result<Arena> {
    paths.extend(source.get_path().map(Path::to_owned));
    let read = || {
        ensure!(
            !source.has_extension(&["png", "pgm", "pbm"]),
            "an image needs a scale; name it in an arena file, with `image: FILE` and `mm_per_pixel: 5`"
        );
        let tree = match source.has_extension(&["world"]) {
            true => to_tree(
                &read_world(&source.read_world_text()?)?
                    .with_edit(|arena| arena.name = Some(source.get_stem()))?,
            ),
            false => source.read_named_tree(Kind::Arena)?,
        };
        build_arena(tree, source.get_directory(), edit, paths)
    };
    read().context(source)
}

/// `directory` is what the path of an image is relative to.
pub fn build_arena(
    mut tree: Value,
    directory: Option<&Path>,
    edit: Option<impl Fn(&mut Value) -> Result<()>>,
    paths: &mut Vec<PathBuf>,
) -> Result<Arena> {
    if let Some(edit) = edit {
        // The options of a generator or an image are edited before they are expanded, and anything else after.
        if tree["generator"].is_null() && tree["mm_per_pixel"].is_null() {
            tree = to_tree(&expand_arena(tree, directory, paths)?);
        }
        edit(&mut tree)?;
    }
    expand_arena(tree, directory, paths)
}

fn expand_arena(mut tree: Value, directory: Option<&Path>, paths: &mut Vec<PathBuf>) -> Result<Arena> {
    if tree["image"].is_null() {
        ensure!(tree["mm_per_pixel"].is_null(), "there is an `mm_per_pixel` but no `image`");
        return from_tree(&tree);
    }
    let is_ros_map = !tree["resolution"].is_null();
    let own_keys: &[&str] = if is_ros_map { &RosMap::KEYS } else { &["image", "mm_per_pixel"] };
    let options: Value =
        own_keys.iter().filter_map(|&key| Some((key, tree.as_object_mut()?.shift_remove(key)?))).collect();
    if let Some(key) =
        tree.as_object().and_then(|rest| rest.keys().find(|key| RosMap::KEYS.contains(&key.as_str())))
    {
        return Err(unknown_name_error("key", key, []).with_context("a ROS map needs `resolution`"));
    }
    let mut file: ArenaFile = from_tree(&tree)?;
    let mut read_bytes = |image: &Path| {
        let path = directory.unwrap_or(Path::new("")).join(image);
        paths.push(path.clone());
        Source::File(path).read_bytes(MAX_DATA_SIZE)
    };
    if is_ros_map {
        let map: RosMap = from_tree(&options)?;
        read_bytes(&map.image)
            .and_then(|bytes| map.read_image(&bytes, &mut file))
            .context(format_args!("image {}", map.image.display()))?;
    } else {
        let options: ImageOptions = from_tree(&options)?;
        read_bytes(&options.image)
            .and_then(|bytes| read_image(&bytes, &options, &mut file))
            .context(format_args!("image {}", options.image.display()))?;
    }
    file.try_into()
}
