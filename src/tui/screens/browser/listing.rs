//! The rows of the browser: runs, filtered and sorted, under their directory and their sweep's group.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::report::listing::{Filter, SortKey, find_group_path, group_indices, select_entries};
use crate::store::Entry;

/// One run, or several. They are given by their indices among the entries.
pub struct Row {
    pub directory: PathBuf,
    pub kind: RowKind,
    pub depth: usize,
    pub members: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RowKind {
    Run,
    Folded,
    Unfolded,
}

/// What the runs at one level of the listing are grouped by.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Grouping {
    Directory,
    SweepGroup,
    None,
}

impl Grouping {
    fn get_inner(self) -> Self {
        if self == Self::Directory { Self::SweepGroup } else { Self::None }
    }
}

pub struct Listing {
    pub root: PathBuf,
    /// In the order of their names.
    pub entries: Vec<Entry>,
    pub order: SortKey,
    pub filter: Filter,
    /// The rows that the user has folded or unfolded.
    pub toggled: HashSet<PathBuf>,
    pub rows: Vec<Row>,
}

impl Listing {
    pub fn new(root: PathBuf) -> Self {
        Self {
            root,
            entries: Vec::new(),
            order: SortKey::Newest,
            filter: Filter::default(),
            toggled: HashSet::new(),
            rows: Vec::new(),
        }
    }

    pub fn rebuild_rows(&mut self) {
        self.rows = self.build_rows(
            &select_entries(&self.entries, &self.root, &self.filter, self.order),
            Grouping::Directory,
            0,
        );
    }

    fn build_rows(&self, indices: &[usize], grouping: Grouping, depth: usize) -> Vec<Row> {
        let get_key = |index: usize| {
            let (entry, parent) = (&self.entries[index], self.entries[index].directory.parent()?);
            match grouping {
                Grouping::Directory => Some(parent.to_owned())
                    .filter(|parent| parent.starts_with(&self.root) && *parent != self.root),
                Grouping::SweepGroup => find_group_path(entry).filter(|path| path != parent),
                Grouping::None => None,
            }
        };
        let groups = group_indices(indices, get_key);
        if grouping != Grouping::None && groups.iter().all(|(key, _)| key.is_none()) {
            return self.build_rows(indices, grouping.get_inner(), depth);
        }
        // Groups that match a filter, and a single group, start unfolded.
        let starts_open = groups.len() == 1 || !self.filter.text.is_empty();
        let build_group = |(key, members): (Option<PathBuf>, Vec<usize>)| {
            let Some(directory) = key else {
                return vec![Row {
                    directory: self.entries[members[0]].directory.clone(),
                    kind: RowKind::Run,
                    depth,
                    members,
                }];
            };
            let is_open = self.toggled.contains(&directory) != starts_open;
            let children =
                if is_open { self.build_rows(&members, grouping.get_inner(), depth + 1) } else { Vec::new() };
            [Row {
                directory,
                kind: if is_open { RowKind::Unfolded } else { RowKind::Folded },
                depth,
                members,
            }]
            .into_iter()
            .chain(children)
            .collect()
        };
        groups.into_iter().flat_map(build_group).collect()
    }

    pub fn list_runs<'a>(&'a self, row: &'a Row) -> impl Iterator<Item = &'a Entry> {
        row.members.iter().map(|&index| &self.entries[index])
    }
}

impl Row {
    pub fn is_group(&self) -> bool {
        self.kind != RowKind::Run
    }
}
