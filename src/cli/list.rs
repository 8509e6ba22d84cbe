//! `list`: one line per run.

use std::io::IsTerminal;
use std::path::PathBuf;

use clap::Args;

use super::console::{Console, print_notice};
use crate::report::listing::{
    Filter, HEADINGS, RowFormatter, SortKey, find_group_path, group_indices, select_entries,
};
use crate::report::{Format, Table, records};
use crate::store::list_runs;
use crate::validation::{Error, Result};

const CURVE_WIDTH: usize = 10;
/// The columns that are dropped on a narrow terminal, in order: the settings, the curve and the note.
const OPTIONAL_COLUMNS: [usize; 3] = [2, 6, 7];

#[derive(Args)]
pub struct List {
    /// [default: the runs directory]
    dir: Option<PathBuf>,
    /// Only the runs that meet all these words and comparisons, such as 'elman fresh>4'
    #[arg(long, value_name = "TERMS")]
    filter: Option<Filter>,
    /// What to sort by
    #[arg(long, value_name = "KEY", ignore_case = true, default_value = "name")]
    sort: SortKey,
    /// One line for each group of a sweep, with the means over its seeds
    #[arg(long, conflicts_with = "json")]
    group: bool,
}

impl List {
    pub fn execute(self, console: &mut Console) -> Result<()> {
        let find_directory = |dir: PathBuf| {
            console
                .find_directory(&dir)
                .ok_or_else(|| Error::Input(format!("there is no directory {}", dir.display())))
        };
        let root = self.dir.map_or(Ok(console.runs.clone()), find_directory)?;
        let entries = list_runs(&root);
        let indices = select_entries(&entries, &root, &self.filter.unwrap_or_default(), self.sort);
        if console.json {
            return console.print_json(
                &indices.iter().map(|&index| records::describe_run(&entries[index])).collect::<Vec<_>>(),
            );
        }
        if indices.is_empty() {
            print_notice(if entries.is_empty() {
                format!("There is no run in {}. `kheplab run maze` makes one.", root.display())
            } else {
                "No run passes the filter.".into()
            });
            return Ok(());
        }
        let (formatter, mut table) =
            (RowFormatter::new(&entries, CURVE_WIDTH, console.glyphs), Table::new(HEADINGS));
        for (group, members) in
            group_indices(&indices, |index| find_group_path(&entries[index]).filter(|_| self.group))
        {
            let members: Vec<_> = members.into_iter().map(|index| &entries[index]).collect();
            let row = match group {
                Some(path) => formatter.format_group(
                    &members,
                    path.strip_prefix(&root)
                        .ok()
                        .filter(|name| name.file_name().is_some())
                        .unwrap_or(&path)
                        .display()
                        .to_string(),
                ),
                None => formatter.format_run(members[0], members[0].format_relative_name(&root)),
            };
            table.push(row.list_cells());
        }
        if let Some((width, _)) = crossterm::terminal::size()
            .ok()
            .filter(|(width, _)| *width > 0 && std::io::stdout().is_terminal())
        {
            table.fit_to_width(width.into(), &OPTIONAL_COLUMNS);
        }
        console.write_bytes(table.render(Format::Text).as_bytes())
    }
}
