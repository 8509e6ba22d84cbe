//! `config`: the built-in files.

use clap::Args;
use serde_json::json;

use super::console::Console;
use crate::experiment::{BuiltIn, yaml};
use crate::report::{Format, Table};
use crate::validation::{Result, unknown_name_error};

#[derive(Args)]
pub struct Config {
    /// An experiment, arena, action network or controller
    name: Option<String>,
}

impl Config {
    pub fn execute(self, console: &mut Console) -> Result<()> {
        if let Some(name) = &self.name {
            let file = BuiltIn::find(name).ok_or_else(|| {
                unknown_name_error("built-in", name, BuiltIn::list().iter().map(|file| file.name))
            })?;
            return if console.json {
                console.print_json(&yaml::parse(file.text)?)
            } else {
                console.print_line(file.text)
            };
        }
        if console.json {
            let describe_file = |file: &BuiltIn| json!({"name": file.name, "kind": file.kind, "summary": file.get_description()});
            return console.print_json(&BuiltIn::list().iter().map(describe_file).collect::<Vec<_>>());
        }
        let mut table = Table::new(["name", "kind", "about"]);
        BuiltIn::list()
            .iter()
            .for_each(|file| table.push([file.name, file.kind.get_noun(), file.get_description()]));
        console.print_line(table.render(Format::Text))
    }
}
