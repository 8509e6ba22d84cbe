//! A grid of characters to draw on, with two dots across and four down in each.

use super::glyphs::Glyphs;

/// What a mark stands for. A later layer covers an earlier one. Each has its own shape, so colour is never needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    Blank,
    Ground,
    Heat,
    /// The area around a curve, or the floor on which trials start.
    Band,
    Axis,
    Untrained,
    Shortest,
    Target,
    /// The curves of a chart, the first on top.
    Curve(std::cmp::Reverse<u8>),
    Ray,
    Trail,
    Wall,
    Robot,
    Object,
    Label,
}

impl Layer {
    pub fn for_curve(index: usize) -> Self {
        Self::Curve(std::cmp::Reverse(index as u8))
    }

    /// The character for a cell with these dots set: bit `2·row + column`.
    pub fn get_symbol(self, dots: u8, glyphs: Glyphs) -> char {
        const CURVES: [char; 8] = ['*', 'o', '.', '+', 'x', '#', '=', '~'];
        match (self, glyphs) {
            (Self::Blank, _) => ' ',
            (Self::Trail, Glyphs::Braille) => encode_braille(dots),
            (Self::Curve(index), Glyphs::Braille) if index.0 == 0 => encode_braille(dots),
            (Self::Curve(index), _) => CURVES[usize::from(index.0) % CURVES.len()],
            (Self::Wall, Glyphs::Ascii) => '#',
            (Self::Wall, _) if dots & 0xf0 == 0 => '▀',
            (Self::Wall, _) if dots & 0x0f == 0 => '▄',
            (Self::Wall, _) => '█',
            (Self::Trail, _) => '*',
            (Self::Shortest, _) => '+',
            (Self::Untrained | Self::Band, _) => glyphs.select('.', '·'),
            (Self::Ground, _) => glyphs.select('_', '░'),
            (Self::Ray, _) => '~',
            (Self::Robot, _) => 'o',
            (Self::Object, _) => glyphs.select('%', '▒'),
            (Self::Target | Self::Heat | Self::Axis | Self::Label, _) => ':',
        }
    }

    /// How it looks in a legend.
    pub fn get_legend_symbol(self, glyphs: Glyphs) -> char {
        self.get_symbol(0b0011_1100, glyphs)
    }
}

fn encode_braille(dots: u8) -> char {
    const BITS: [u32; 8] = [0x01, 0x08, 0x02, 0x10, 0x04, 0x20, 0x40, 0x80];
    let pattern: u32 = (0..8).filter(|dot| dots >> dot & 1 == 1).map(|dot| BITS[dot]).sum();
    char::from_u32(0x2800 + pattern).unwrap_or(' ')
}

#[derive(Clone, Copy, Debug)]
enum Mark {
    Dots(u8),
    Character(char),
}

/// A position in dots, rightwards and downwards. Dots are square, since a cell is twice as tall as wide.
pub type Dot = (f64, f64);

#[derive(Clone, Debug)]
pub struct Canvas {
    pub width: usize,
    pub height: usize,
    pub glyphs: Glyphs,
    cells: Vec<(Layer, Mark)>,
}

impl Canvas {
    pub fn new(width: usize, height: usize, glyphs: Glyphs) -> Self {
        Self { width, height, glyphs, cells: vec![(Layer::Blank, Mark::Dots(0)); width * height] }
    }

    fn find_cell(&mut self, (x, y): Dot) -> Option<&mut (Layer, Mark)> {
        let (column, row) = (x as usize / 2, y as usize / 4);
        (x >= 0.0 && y >= 0.0 && column < self.width && row < self.height)
            .then(|| &mut self.cells[row * self.width + column])
    }

    pub fn draw_dot(&mut self, at: Dot, layer: Layer) {
        let bit = 1 << (at.1 as usize % 4 * 2 + at.0 as usize % 2);
        match self.find_cell(at) {
            Some((own, Mark::Dots(dots))) if *own == layer => *dots |= bit,
            Some(cell) if cell.0 < layer => *cell = (layer, Mark::Dots(bit)),
            _ => {}
        }
    }

    pub fn draw_line(&mut self, from: Dot, to: Dot, layer: Layer) {
        let (right, bottom) = (2.0 * self.width as f64, 4.0 * self.height as f64);
        if from.0.max(to.0) < 0.0
            || from.1.max(to.1) < 0.0
            || from.0.min(to.0) > right
            || from.1.min(to.1) > bottom
        {
            return;
        }
        let length = (to.0 - from.0).abs().max((to.1 - from.1).abs()).ceil().clamp(1.0, 1e5);
        for fraction in (0..=length as u32).map(|i| f64::from(i) / length) {
            self.draw_dot((from.0 + (to.0 - from.0) * fraction, from.1 + (to.1 - from.1) * fraction), layer);
        }
    }

    pub fn draw_char(&mut self, at: Dot, character: char, layer: Layer) {
        if let Some(cell) = self.find_cell(at).filter(|cell| cell.0 <= layer) {
            *cell = (layer, Mark::Character(character));
        }
    }

    pub fn draw_text(&mut self, column: usize, row: usize, text: &str, layer: Layer) {
        for (i, character) in text.chars().enumerate() {
            self.draw_char((2.0 * (column + i) as f64, 4.0 * row as f64), character, layer);
        }
    }

    pub fn get_cell(&self, column: usize, row: usize) -> (char, Layer) {
        match self.cells[row * self.width + column] {
            (layer, Mark::Dots(dots)) => (layer.get_symbol(dots, self.glyphs), layer),
            (layer, Mark::Character(character)) => (character, layer),
        }
    }
}

impl std::fmt::Display for Canvas {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        (0..self.height).try_for_each(|row| {
            let line: String = (0..self.width).map(|column| self.get_cell(column, row).0).collect();
            writeln!(out, "{}", line.trim_end())
        })
    }
}
