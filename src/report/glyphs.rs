//! Which characters a terminal can show, and the small drawings made of them.

use crate::validation::choice;

choice!(
    /// A character set.
    Glyphs as "glyph set" {
        Ascii = "ascii",
        /// What the Linux console's font has.
        Blocks = "blocks",
        Braille = "braille",
    }
);

impl Glyphs {
    /// From the locale and `TERM`.
    pub fn detect() -> Self {
        let read_variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(read_variable).unwrap_or_default();
        match read_variable("TERM").unwrap_or_default().as_str() {
            _ if !locale.to_lowercase().replace('-', "").contains("utf8") => Self::Ascii,
            "vt100" | "vt102" | "vt220" => Self::Ascii,
            "linux" => Self::Blocks,
            _ => Self::Braille,
        }
    }

    pub fn select<T>(self, ascii: T, unicode: T) -> T {
        if self == Self::Ascii { ascii } else { unicode }
    }

    /// A character that fills this fraction of a cell's height.
    pub fn get_column_char(self, fraction: f64) -> char {
        let ramp: &[char] = match self {
            Self::Ascii => &['_', '.', '-', '=', '+', '*', '#'],
            Self::Blocks => &['_', '▄', '█'],
            Self::Braille => &['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'],
        };
        ramp[((fraction * ramp.len() as f64) as usize).min(ramp.len() - 1)]
    }

    pub fn draw_sparkline(self, values: &[f64], [low, high]: [f64; 2]) -> String {
        values
            .iter()
            .map(|value| self.get_column_char(if high > low { (value - low) / (high - low) } else { 0.5 }))
            .collect()
    }

    /// A horizontal bar, padded to `width` characters.
    pub fn draw_bar(self, fraction: f64, width: usize) -> Vec<char> {
        let (length, full) = (fraction.clamp(0.0, 1.0) * width as f64, self.select('#', '█'));
        let get_symbol = |i: usize| match length - i as f64 {
            left if left >= 0.75 || (left >= 0.5 && self == Self::Ascii) => full,
            left if left >= 0.25 && self != Self::Ascii => '▌',
            _ => ' ',
        };
        (0..width).map(get_symbol).collect()
    }
}
