//! Tables for a terminal, a spreadsheet or a paper. Each format escapes its special characters.

use unicode_width::UnicodeWidthStr;

use crate::validation::{choice, sanitize_text};

choice!(
    /// How to write a table.
    Format as "format" {
        Text = "text",
        Json = "json",
        Csv = "csv",
        Markdown = "markdown",
        Latex = "latex",
    }
);

#[derive(Clone, Debug, Default)]
pub struct Table {
    /// The headings come first.
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(headings: impl IntoIterator<Item = impl ToString>) -> Self {
        let mut table = Self::default();
        table.push(headings);
        table
    }

    pub fn push(&mut self, cells: impl IntoIterator<Item = impl ToString>) {
        self.rows.push(cells.into_iter().map(|cell| sanitize_text(&cell.to_string())).collect());
    }

    pub fn is_empty(&self) -> bool {
        self.rows.len() == 1
    }

    /// Removes `optional_columns`, the first of them first, until the text form is no wider than `width`.
    pub fn fit_to_width(&mut self, width: usize, optional_columns: &[usize]) {
        let complete = self.rows.clone();
        for count in 1..=optional_columns.len() {
            if self.format_lines().iter().any(|line| line.width() > width) {
                let keep_cells = |row: &Vec<String>| {
                    (0..)
                        .zip(row)
                        .filter(|(column, _)| !optional_columns[..count].contains(column))
                        .map(|(_, cell)| cell.clone())
                        .collect()
                };
                self.rows = complete.iter().map(keep_cells).collect();
            }
        }
    }

    /// JSON is made from the data, not from a table, so it gives text here.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Text | Format::Json => self.format_lines().into_iter().map(|line| line + "\n").collect(),
            Format::Csv => self.render_csv(),
            Format::Markdown => self.render_markdown(),
            Format::Latex => self.render_latex(),
        }
    }

    fn is_numeric(&self, column: usize) -> bool {
        let is_number = |cell: &str| cell == "-" || cell.trim_end_matches('%').parse::<f64>().is_ok();
        !self.is_empty()
            && self.rows[1..].iter().all(|row| row.get(column).is_none_or(|cell| is_number(cell)))
    }

    /// Aligned, with the headings first.
    pub fn format_lines(&self) -> Vec<String> {
        let measure_column =
            |column: usize| self.rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.width()).max();
        let columns: Vec<_> =
            (0..self.rows[0].len()).map(|i| (measure_column(i).unwrap_or(0), self.is_numeric(i))).collect();
        let pad_cell = |(cell, &(width, is_right_aligned)): (&String, &(usize, bool))| {
            let padding = " ".repeat(width - cell.width());
            if is_right_aligned { padding + cell } else { format!("{cell}{padding}") }
        };
        let format_row = |row: &Vec<String>| {
            row.iter().zip(&columns).map(pad_cell).collect::<Vec<_>>().join("  ").trim_end().to_owned()
        };
        self.rows.iter().map(format_row).collect()
    }

    fn render_csv(&self) -> String {
        // A spreadsheet would run a cell that starts like a formula.
        let escape_cell = |cell: &String| match cell.as_str() {
            // A missing value.
            "-" => String::new(),
            _ if cell.starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err() => format!("'{cell}"),
            _ => cell.clone(),
        };
        let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
        self.rows.iter().for_each(|row| {
            writer.write_record(row.iter().map(escape_cell)).expect("a write to a Vec cannot fail")
        });
        String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into()
    }

    fn render_markdown(&self) -> String {
        let escape = |c: char| if "\\|*_`<>[]&".contains(c) { format!("\\{c}") } else { c.into() };
        let escape_cell = |cell: &String| cell.chars().map(escape).collect::<String>();
        let mut lines: Vec<String> =
            self.rows.iter().map(|row| row.iter().map(escape_cell).collect::<Vec<_>>().join(" | ")).collect();
        let rule: Vec<_> =
            (0..self.rows[0].len()).map(|i| if self.is_numeric(i) { "--:" } else { "---" }).collect();
        lines.insert(1, rule.join(" | "));
        lines.into_iter().map(|line| format!("| {line} |\n")).collect()
    }

    fn render_latex(&self) -> String {
        let escape = |c: char| match c {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
            '\\' => "\\textbackslash{}".into(),
            '~' => "\\textasciitilde{}".into(),
            '^' => "\\textasciicircum{}".into(),
            '<' | '>' | '|' => format!("${c}$"),
            '[' | ']' => format!("{{{c}}}"),
            '±' => "$\\pm$".into(),
            _ => c.into(),
        };
        let escape_cell = |cell: &String| cell.chars().map(escape).collect::<String>();
        let format_row =
            |row: &Vec<String>| row.iter().map(escape_cell).collect::<Vec<_>>().join(" & ") + " \\\\\n";
        let columns: String =
            (0..self.rows[0].len()).map(|i| if self.is_numeric(i) { 'r' } else { 'l' }).collect();
        let (head, body) =
            (format_row(&self.rows[0]), self.rows[1..].iter().map(format_row).collect::<String>());
        format!("\\begin{{tabular}}{{{columns}}}\n\\hline\n{head}\\hline\n{body}\\hline\n\\end{{tabular}}\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn special_characters_are_escaped_in_every_format() {
        let mut table = Table::new(["name", "n"]);
        table.push(["=1+1,\"a\"|b_\x1b", "-2"]);
        assert_eq!(table.render(Format::Csv), "name,n\n\"'=1+1,\"\"a\"\"|b_?\",-2\n");
        assert!(table.render(Format::Markdown).ends_with("| --- | --: |\n| =1+1,\"a\"\\|b\\_? | -2 |\n"));
        assert!(table.render(Format::Latex).contains("=1+1,\"a\"$|$b\\_? & -2 \\\\"));
        assert_eq!(table.render(Format::Text), "name           n\n=1+1,\"a\"|b_?  -2\n");
        table.push(["missing", "-"].map(String::from));
        assert!(table.render(Format::Csv).ends_with("\nmissing,\n"));
    }
}
