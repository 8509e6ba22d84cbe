//! Every screen at every size, and under any keys.

use rand::seq::IndexedRandom;

use super::*;
use crate::sim::{StreamKind, create_stream};

/// Each screen by name, paused.
fn open_screens(glyphs: Glyphs) -> Vec<(&'static str, Lab)> {
    let press_and_wait = |mut lab: Lab, keys: &str, text: &str| {
        lab.press_keys(keys).wait_for_text(text);
        lab
    };
    let train = |preset: &str, settings: &[&str]| {
        let mut lab = Lab::open_experiment(glyphs, preset, settings);
        // The second `m` restores the arena, and the pause then shows a whole trial.
        lab.press_keys("+++++").wait_for_text("finished").press_keys(" mm");
        lab
    };
    let generations = "evolution.generations=20";
    let train_maze = || train("maze", &[generations]);
    vec![
        ("maze", train_maze()),
        ("homing", train("homing", &[generations, "evolution.trials=2"])),
        ("kheperax", train("kheperax", &[generations])),
        ("help", press_and_wait(train_maze(), "?", "Keys")),
        ("settings", press_and_wait(train_maze(), ":mutation", "evolution.mutation_rate")),
        ("browser", press_and_wait(Lab::open_browser(glyphs), "", "Trial 0")),
        ("replay", press_and_wait(Lab::open_browser(glyphs), "\nt120\n", "step 120/")),
        ("goal", press_and_wait(Lab::open_browser(glyphs), "G\nt60\n", "step 60/")),
        ("comparison", press_and_wait(Lab::open_browser(glyphs), "  c", "kind=rbf")),
        ("stepper", press_and_wait(Lab::open_stepper(glyphs, "sand-and-paint"), "t7\n", "tick 7  by")),
        ("animal", press_and_wait(Lab::open_stepper(glyphs, "animal"), "t20\n", "tick 20  by")),
        ("robot-stepper", press_and_wait(Lab::open_stepper(glyphs, "goal-robot"), "t30\n", "tick 30  by")),
    ]
}

#[test]
fn every_screen_equals_its_snapshot_and_truncates_no_label() {
    let mut truncated_screens = Vec::new();
    for (name, mut lab) in open_screens(Glyphs::Braille) {
        // The browser's title has the temporary directory's path.
        let remove_title = |frame: String| {
            frame.split_inclusive('\n').filter(|line| !line.contains("Runs by")).collect::<String>()
        };
        let frames = [(80, 24), (120, 36), (180, 50)]
            .map(|(width, height)| remove_title(lab.draw_frame(width, height)));
        let is_truncated = |pair: &[char]| pair[0].is_ascii_lowercase() && pair[0] != 'o' && pair[1] == '~';
        if !["help", "settings"].contains(&name)
            && frames[0].chars().collect::<Vec<_>>().windows(2).any(is_truncated)
        {
            truncated_screens.push(name);
        }
        assert_file_equals(&format!("src/tui/tests/snapshots/{name}.txt"), &frames.join("\n"));
    }
    assert!(truncated_screens.is_empty(), "labels are truncated in {truncated_screens:?}");
}

#[test]
fn every_screen_draws_at_any_size_in_ascii() {
    for (_, mut lab) in open_screens(Glyphs::Ascii) {
        for _pane in 0..10 {
            for width in [0, 2, 24, 25, 50, 80, 117, 250] {
                for height in [0, 2, 7, 8, 11, 24, 34, 70] {
                    assert!(lab.draw_frame(width, height).is_ascii());
                }
            }
            lab.press_keys("\t");
        }
    }
}

#[test]
fn random_keys_cause_no_panic() {
    let keys: Vec<char> =
        " .,+-nN\n\n\nraS:oewmi[]/scduWH<>TtbCfvgGp\tzhjklA?0123y\x1b\x1b\x1b".chars().collect();
    let mut rng = create_stream(1, StreamKind::Analysis, 0);
    for (_, mut lab) in open_screens(Glyphs::Braille)
        .into_iter()
        .chain([("goal training", Lab::open_training(Glyphs::Braille, "goal"))])
    {
        for _ in 0..200 {
            lab.press_keys(&keys.choose(&mut rng).unwrap().to_string()).clock += Duration::from_millis(100);
            lab.app.update(lab.clock);
            let &(width, height) = [(80, 24), (30, 9), (140, 50)].choose(&mut rng).unwrap();
            assert!(!lab.draw_frame(width, height).contains("internal error"));
        }
    }
}

#[test]
fn a_network_of_200_actions_scrolls() {
    let format_action = |i: usize| format!("{{name: a{i}, needs: [p{i}], adds: [p{}]}}", i + 1);
    let actions: Vec<String> = (0..200).map(format_action).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("{{state: [p0], goals: [p200], actions: [{}]}}", actions.join(", ")))
        .unwrap();
    Lab::open_stepper(Glyphs::Braille, &file)
        .wait_for_text(" of 200")
        .press_keys(&"j".repeat(199))
        .wait_for_text("Ledger of a199");
}
