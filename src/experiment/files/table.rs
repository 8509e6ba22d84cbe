//! Reading CSV as spreadsheets save it.

/// A table's cells, with the number of their line.
type NumberedRow = (u64, csv::StringRecord);

/// The rows after the header that names `key_column`, each with its line number, and the header's names.
/// Spreadsheets separate cells by commas, semicolons or tabs, and may add title rows.
pub fn decode_table(text: &str, key_column: &str) -> Option<(Vec<String>, Vec<NumberedRow>)> {
    b",;\t".iter().find_map(|&delimiter| {
        let reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .trim(csv::Trim::All)
            .delimiter(delimiter)
            .from_reader(text.as_bytes());
        let mut records = reader.into_records().flatten();
        let header = records.by_ref().take(20).find(|record| {
            record.len() > 1 && record.iter().any(|cell| cell.eq_ignore_ascii_case(key_column))
        })?;
        let rows = records.filter(|record| record.iter().any(|cell| !cell.is_empty()));
        Some((
            header.iter().map(str::to_lowercase).collect(),
            rows.map(|row| (row.position().map_or(0, csv::Position::line), row)).collect(),
        ))
    })
}
