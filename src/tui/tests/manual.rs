//! The manual's pictures and tables of keys are the lab's own. `KHEPLAB_REDRAW=1 cargo test` renews them.

use super::*;
use crate::tui::keys::{ALL, BINDINGS, Scope};

/// The text between `<!-- name -->` and `<!-- end -->` in a page must be this.
fn assert_page_shows(page: &str, name: &str, text: &str) {
    let (path, mark) = (Path::new(env!("CARGO_MANIFEST_DIR")).join(page), format!("<!-- {name} -->\n"));
    let manual = std::fs::read_to_string(&path).unwrap();
    let (before, rest) = manual.split_once(&mark).unwrap();
    let (shown, after) = rest.split_once("<!-- end -->").unwrap();
    assert!(
        std::env::var_os("KHEPLAB_REDRAW").is_some() || shown == text,
        "{page} is out of date; it should show\n{text}"
    );
    assert_file_equals(page, &format!("{before}{mark}{text}<!-- end -->{after}"));
}

/// One element for each character, so that the columns line up in any font.
fn render_svg(buffer: &ratatui::buffer::Buffer) -> String {
    use ratatui::style::{Color, Modifier};
    const CELL: [u16; 2] = [9, 18];
    let [width, height] = [buffer.area.width * CELL[0], buffer.area.height * CELL[1]];
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='-8 -8 {} {}' font-family='DejaVu Sans Mono,Menlo,Consolas,monospace' font-size='15'>\n\
         <rect x='-8' y='-8' width='100%' height='100%' rx='6' fill='#16181d'/>\n",
        width + 16,
        height + 16
    );
    for position in buffer.area.positions() {
        let (cell, x, y) = (&buffer[position], position.x * CELL[0], position.y * CELL[1]);
        let mut colour = match cell.fg {
            Color::Cyan => "#56c8d8",
            Color::Green => "#8fd37a",
            Color::Magenta => "#d58ae8",
            Color::Red => "#f07178",
            Color::Blue => "#6fa8ff",
            _ if cell.modifier.contains(Modifier::DIM) => "#858b98",
            _ => "#dfe2e8",
        };
        if cell.modifier.contains(Modifier::REVERSED) {
            svg +=
                &format!("<rect x='{x}' y='{y}' width='{}' height='{}' fill='{colour}'/>", CELL[0], CELL[1]);
            colour = "#16181d";
        }
        if cell.symbol() != " " {
            let symbol = cell.symbol().replace('&', "&amp;").replace('<', "&lt;");
            svg += &format!("<text x='{x}' y='{}' fill='{colour}'>{symbol}</text>", y + 14);
        }
        svg += if position.x + 1 == buffer.area.width { "\n" } else { "" };
    }
    svg + "</svg>\n"
}

fn render_picture(lab: &mut Lab) -> String {
    format!("```text\n{}```\n", lab.draw_frame(80, 24))
}

#[test]
fn the_readme_shows_the_lab() {
    let mut lab = Lab::open_training(Glyphs::Braille, "maze");
    lab.press_keys("+++++").wait_for_text("gen 200/200  finished").press_keys(" mm");
    assert_file_equals("docs/lab.svg", &render_svg(&lab.app.draw(Rect::new(0, 0, 100, 28))));
}

fn assert_the_walk_through_shows_the_stepper() {
    let mut lab = Lab::open_stepper(Glyphs::Braille, "sand-and-paint");
    assert_page_shows("docs/stepper.md", "tick 1", &render_picture(&mut lab));
    assert_page_shows(
        "docs/stepper.md",
        "tick 3",
        &render_picture(lab.press_keys("..").wait_for_text("tick 3  by")),
    );
}

#[test]
fn the_manual_shows_the_stepper_and_lists_every_key() {
    // In one test, as both rewrite the same page.
    assert_the_walk_through_shows_the_stepper();
    let groups: [(&str, &str, &[Scope]); 4] = [
        ("docs/lab.md", "training keys", &[Scope::Evolving, Scope::Learning]),
        ("docs/runs.md", "browser keys", &[Scope::Runs, Scope::Comparing]),
        ("docs/runs.md", "replay keys", &[Scope::Replaying]),
        ("docs/stepper.md", "stepper keys", &[Scope::Stepping]),
    ];
    let format_table = |belongs: &dyn Fn(&[Scope]) -> bool| {
        let rows = BINDINGS.iter().filter(|binding| belongs(binding.scopes));
        rows.fold(String::from("| Keys | Action |\n|---|---|\n"), |table, binding| {
            format!("{table}| `{}` | {} |\n", binding.keys.replace(' ', "` `"), binding.help)
        })
    };
    assert_page_shows("docs/lab.md", "shared keys", &format_table(&|scopes| scopes == ALL));
    for (page, name, own) in groups {
        assert_page_shows(
            page,
            name,
            &format_table(&|scopes| scopes != ALL && scopes.iter().any(|scope| own.contains(scope))),
        );
    }
}
