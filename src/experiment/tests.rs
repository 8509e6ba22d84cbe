//! Files in several encodings and styles, files with errors, and mutated files.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::load::load_actions;
use super::*;
use crate::sim::{Strictness, Target, TaskRequirements, World};
use crate::validation::{Error, Result};

fn read_temporary_file<T>(
    name: &str,
    bytes: impl AsRef<[u8]>,
    read: impl FnOnce(&Source) -> Result<T>,
) -> Result<T> {
    let directory = tempfile::Builder::new().prefix("mes expériences ").tempdir().unwrap();
    std::fs::write(directory.path().join(name), bytes).unwrap();
    read(&Source::File(directory.path().join(name)))
}

/// As `run` checks it, up to the first generation.
fn load_experiment(bytes: impl AsRef<[u8]>) -> Result<Experiment> {
    let experiment = read_temporary_file("test.yaml", bytes, |source| Experiment::load(source, &[]))?;
    create_learner(&experiment, None).map(|_| experiment)
}

#[test]
fn every_built_in_loads_and_round_trips_through_yaml() {
    for file in BuiltIn::list() {
        let source = Source::find_in(file.kind, file.name, None).unwrap();
        match file.kind {
            Kind::Arena => assert_eq!(load_arena(&source).unwrap().get_label(), file.name),
            Kind::Actions => assert!(load_debug_target(&source, &[]).unwrap().advance()),
            Kind::Controller => assert!(read_controller(&source).unwrap().count_inputs() > 0),
            Kind::Experiment => {
                let experiment = Experiment::load(&source, &[]).unwrap();
                let restored = Experiment::from_saved(yaml::parse(&to_yaml(&experiment)).unwrap()).unwrap();
                assert_eq!(restored.find_difference(&experiment), None);
                assert_eq!(to_yaml(&restored), to_yaml(&experiment));
            }
        }
    }
}

#[test]
fn a_network_that_reads_light_gets_a_light_at_the_goal_of_the_default_arena() {
    let load = |name, settings: &[&str]| {
        let overrides: Vec<Override> = settings.iter().map(|text| text.parse().unwrap()).collect();
        load_debug_target(&Source::find_in(Kind::Actions, name, None).unwrap(), &overrides)
    };
    let list_lights = |name, settings: &[&str]| {
        let target = load(name, settings).unwrap();
        let (config, agent) = target.get_robot().unwrap();
        agent
            .get_world(config)
            .arena
            .lights
            .iter()
            .map(|light| light.at.unwrap().into())
            .collect::<Vec<[f64; 2]>>()
    };
    assert_eq!(list_lights("light-robot", &["arena.goal.at=[150, 250]"]), [[150.0, 250.0]]);
    assert_eq!(list_lights("light-robot", &["arena.lights=[{at: [200, 200]}]"]), [[200.0, 200.0]]);
    assert!(list_lights("goal-robot", &[]).is_empty());
    assert!(load("light-robot", &["arena=goal-wall"]).unwrap_err().to_string().contains("it has no light"));
}

#[test]
fn equivalent_encodings_and_spellings_load_the_same_experiment() {
    let clean = "task: maze\narena:\n  size: [600, 300]\nnetwork:\n  kind: elman\n";
    let utf16: Vec<u8> =
        [0xfeff].into_iter().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let variants = [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        format!("# é\n---\n{clean}...\n"),
        format!("{clean}seed: '1'\n---\n"),
        clean.replace("600", "6e2").replace("300", "'300.0'"),
        clean.replace("elman", "ELMAN").replace("maze", "Maze # the first task"),
        clean.replace("300]\n", "300]\n  walls: []\n  lights:\n  cylinders: null\n"),
        format!("{clean}robot:\nevolution: {{}}"),
        format!("{clean}# {}", "[".repeat(5000)),
        clean.replace("kind: elman", "<<: [{kind: elman}, {kind: rbf, hidden: 5}]"),
    ];
    for variant in variants.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(
            load_experiment(&variant).unwrap(),
            load_experiment(clean).unwrap(),
            "{}",
            String::from_utf8_lossy(&variant)
        );
    }
}

#[test]
fn each_error_names_its_cause() {
    let format_arena =
        |keys: &str| format!("{{task: goal, arena: {{size: [600, 300], goal: {{at: [80, 80]}}, {keys}}}}}");
    let cases = [
        ("task: mase".into(), "did you mean `maze`?"),
        ("{task: maze, evolution: {populaton: 5}}".into(), "did you mean `population`?"),
        ("{task: maze, arena: maze-60x40}".into(), "did you mean `maze-60x30`?"),
        (
            "{task: maze, robot: {diameter: .nan}}".into(),
            "robot.diameter: NaN is not allowed; give a number from 20 to 500",
        ),
        ("{task: maze, network: {hidden: 2.5}}".into(), "network.hidden: 2.5 is not allowed"),
        ("{task: maze, evolution: {population: 1e9}}".into(), "from 2 to 100000"),
        (
            "{task: maze, network: {kind: elman, hidden: 500}, evolution: {population: 1e5}}".into(),
            "the limit of",
        ),
        ("{task: goal, classifiers: {rules: 1e6}}".into(), "from 2 to 10000"),
        ("task: maze\nseed: 1\nseed: 2".into(), "duplicate key `seed`"),
        ("task: maze\nrobot:\n\tdiameter: 60".into(), "line 3 is indented with a tab"),
        ("task:\u{a0}maze\nseed: 1".into(), "line 1 holds a no-break space"),
        ("size: [600, 300]".into(), "this is an arena, not an experiment"),
        ("{task: maze, arena: {size: [-600, 300]}}".into(), "size[0]: -600 is not allowed"),
        ("{task: maze, arena: {size: [60, 60]}}".into(), "no room for a robot"),
        ("{task: goal, arena: maze-60x30}".into(), "it has no goal"),
        (format_arena("walls: [[[0, 0], [700, 0]]]"), "walls[0]: [700, 0] is outside the arena"),
        (
            format_arena("walls: [[[300, 0], [300, 200]]], starts: [{at: [310, 100]}]"),
            "starts[0]: at [310, 100]",
        ),
        (format_arena("walls: [[[200, 0], [200, 300]]]"), "the goal at [80, 80] is unreachable"),
        ("{task: maze, network: {kind:elman}}".into(), "write a space after each colon"),
        ("{task: maze, evolution: {steps: 2,500}}".into(), "a comma ends a value"),
        ("task: maze\nnetwrok:".into(), "did you mean `network`?"),
        ("{task: goal, arena: {size: [600, 300], goal: [100, 100]}}".into(), "goal: expected `{at: [X, Y]}`"),
        ("task: maze\narena:\n  map: |\n    ####\n  ####\n".into(), "line 5: `####` is read as a comment"),
        ("[".repeat(100_000), "nested"),
        (format!("task: {}", "[\"]\", ".repeat(100_000)), "nested"),
        ("#".repeat(5 << 20), "limit of 4 MB"),
    ];
    for (text, cause) in cases {
        let error = load_experiment(&text).unwrap_err();
        assert!(matches!(&error, Error::Input(message) if message.contains(cause)), "{cause}: {error}");
    }
}

#[test]
fn an_override_takes_precedence_over_the_file() {
    let settings = Experiment::open("cylinder", &["network.hidden=10", "robot={top_speed: 50}"])
        .unwrap()
        .list_settings();
    let get_value = |key: &str| &settings.iter().find(|setting| setting.key == key).unwrap().text;
    let keys = ["network.hidden", "robot.top_speed", "robot.diameter", "evolution.trials"];
    assert_eq!(keys.map(get_value), ["10", "50", "70", "5"]);
}

#[test]
fn an_invalid_value_of_any_numeric_setting_is_refused_by_its_key() {
    for name in ["maze", "maze-robust", "kheperax", "hard-maze", "goal"] {
        let settings = Experiment::open(name, &[]).unwrap().list_settings();
        let keys: Vec<_> = settings.iter().filter(|setting| setting.text.parse::<f64>().is_ok()).collect();
        assert!(keys.len() >= 10, "{name}");
        for Setting { key, .. } in keys {
            for value in ["-1e30", ".nan", "many", "{a: 1}"] {
                let error = Experiment::open(name, &[&format!("{key}={value}")]).unwrap_err();
                assert!(
                    matches!(&error, Error::Input(message) if message.contains(key)),
                    "{key}={value}: {error}"
                );
            }
        }
    }
}

#[test]
fn null_restores_a_default() {
    let list_keys = |settings| {
        Experiment::open("maze-robust", settings)
            .unwrap()
            .list_settings()
            .into_iter()
            .map(|setting| setting.key)
    };
    assert!(list_keys(&[]).any(|key| key.starts_with("evolution.refine.")));
    assert!(!list_keys(&["evolution.refine=null"]).any(|key| key.starts_with("evolution.refine")));
}

#[test]
fn a_map_keeps_rows_and_columns_that_begin_with_floor() {
    let read_map = |rows: &str| read_temporary_file("a.yaml", format!("map: |\n{rows}"), load_arena).unwrap();
    assert_eq!(
        read_map("    ###\n  ### #\n  #S  #\n  #####\n"),
        read_map("  ..###\n  ### #\n  #S  #\n  #####\n")
    );
    for line_ending in ["\r\n", "\r"] {
        assert_eq!(read_map(&"    #\n  #S#\n".replace('\n', line_ending)), read_map("  ..#\n  #S#\n"));
    }
}

#[test]
fn an_exclamation_mark_before_a_formula_is_explained() {
    let message = yaml::parse("task:\n  success: !crashed\n").unwrap_err().to_string();
    assert!(message.contains("line 2") && message.contains("negates with `not`"), "{message}");
}

#[test]
fn written_yaml_is_readable_and_has_no_exponents() {
    let tree = serde_json::json!({"rate": 1e-7, "formula": "proximity[2]\n", "name": "no"});
    assert_eq!(to_yaml(&tree), "rate: 0.0000001\nformula: \"proximity[2]\\n\"\nname: \"no\"\n");
    assert_eq!(yaml::parse(&to_yaml(&tree)).unwrap(), tree);
}

#[test]
fn the_manual_lists_every_setting() {
    let manual = [include_str!("../../docs/files.md"), include_str!("../../docs/optimizers.md")].concat();
    for name in Kind::Experiment.list_names() {
        for Setting { key, .. } in Experiment::open(name, &[]).unwrap().list_settings() {
            let key = if key.starts_with("robot.lasers.") { "robot.lasers" } else { &key };
            let short_key = key.trim_start_matches("actions.").trim_start_matches("evolution.");
            assert!(
                [key, short_key].iter().any(|key| manual.contains(&format!("`{key}`"))),
                "{key} is undocumented"
            );
        }
    }
}

#[derive(Clone, Debug)]
struct MutatedFile {
    text: String,
    /// The top-level key above the edit, in the singular, and the word that was replaced.
    clues: [String; 2],
}

/// The text with one of its words replaced by an edge case.
fn mutate_words(text: String) -> impl Strategy<Value = MutatedFile> {
    const EDGE_CASES: [&str; 16] = [
        "",
        "0",
        "-1",
        "1",
        "2",
        "1e9",
        ".nan",
        "0.001",
        "null",
        "[]",
        "{}",
        "[[0, 0]]",
        "\u{1b}[2J",
        "*a",
        "é\n",
        "999",
    ];
    let is_word = |c: char| c.is_alphanumeric() || c == '-' || c == '.';
    let characters: Vec<char> = text.chars().collect();
    let tokens: Vec<String> =
        characters.chunk_by(|a, b| is_word(*a) && is_word(*b)).map(String::from_iter).collect();
    let words: Vec<usize> =
        (0..tokens.len()).filter(|&i| tokens[i].starts_with(is_word) || tokens[i] == "#").collect();
    (proptest::sample::select(words), proptest::sample::select(&EDGE_CASES[..])).prop_map(
        move |(index, word)| {
            let before = tokens[..=index].concat();
            let key = before
                .lines()
                .rfind(|line| line.starts_with(is_word))
                .and_then(|line| line.split(':').next());
            let mut edited = tokens.clone();
            let original = std::mem::replace(&mut edited[index], word.into());
            // An edited key is named as it now reads.
            let is_key = tokens.get(index + 1).is_some_and(|next| next.starts_with(':'));
            let word = if is_key { format!("`{}", word.trim()) } else { format!("`{original}`") };
            MutatedFile { text: edited.concat(), clues: [key.unwrap().trim_end_matches('s').into(), word] }
        },
    )
}

/// Without their comments, where an edit would change nothing.
fn mutate_built_ins(kind: Kind) -> impl Strategy<Value = MutatedFile> {
    let mutate_file = |file: &BuiltIn| mutate_words(to_yaml(&yaml::parse(file.text).unwrap()));
    proptest::strategy::Union::new(BuiltIn::list().iter().filter(|file| file.kind == kind).map(mutate_file))
}

fn build_world(source: &Source) -> Result<World> {
    World::new(
        &load_arena(source)?,
        &Experiment::open("maze", &[])?.robot,
        TaskRequirements::new(Target::Zone),
        Strictness::NewRun,
    )
}

fn is_value_or_input_error<T>(outcome: Result<T>) -> bool {
    matches!(outcome, Ok(_) | Err(Error::Input(_)))
}

/// An error must locate the edit, or name one of the `consequences` that an edit can have under another key.
fn check_error_names_cause<T>(
    outcome: Result<T>,
    file: &MutatedFile,
    consequences: &[&str],
) -> Result<(), TestCaseError> {
    let Err(error) = outcome else { return Ok(()) };
    let (message, locations) = (error.to_string(), ["line ", "position "]);
    let mut clues =
        file.clues.iter().map(String::as_str).chain(locations).chain(consequences.iter().copied());
    prop_assert!(matches!(error, Error::Input(_)) && clues.any(|clue| message.contains(clue)), "{message}");
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_error_in_an_experiment_names_its_cause(file in mutate_built_ins(Kind::Experiment)) {
        check_error_names_cause(load_experiment(&file.text), &file, &[])?;
    }

    #[test]
    fn an_error_in_an_arena_names_its_cause(file in mutate_built_ins(Kind::Arena)) {
        let consequences = ["no room", "unreachable", "outside the arena", "inside a wall"];
        check_error_names_cause(read_temporary_file("a.yaml", &file.text, build_world), &file, &consequences)?;
    }

    #[test]
    fn an_error_in_a_network_names_its_cause(file in mutate_built_ins(Kind::Actions)) {
        check_error_names_cause(read_temporary_file("a.yaml", &file.text, load_actions), &file, &[])?;
    }

    #[test]
    fn any_map_gives_a_value_or_an_error(rows in vec("[#]{0,2}[#  o*.]{0,8}[GSZx]?", 0..7), cell in 1..200) {
        let text = format!("cell: {cell}\nmap: |\n  #\n  {}", rows.join("\n  "));
        prop_assert!(is_value_or_input_error(read_temporary_file("a.yaml", text, build_world)));
    }

    #[test]
    fn any_world_gives_a_value_or_an_error(objects in vec((0..4, -20..1020, 480..540, -400..400), 0..12)) {
        let format_line = |(kind, x, y, angle): (i32, i32, i32, i32)| format!("{},{x},{y},{angle},0\n", kind * (x % 7 / 6));
        let text = format!("1,0\n{}{}{}", "0,0,0,0\n".repeat(6), "0,".repeat(8000), objects.into_iter().map(format_line).collect::<String>());
        prop_assert!(is_value_or_input_error(read_temporary_file("a.world", text, load_arena)));
    }

    #[test]
    fn any_bytes_give_a_value_or_an_error(bytes in vec(any::<u8>(), 0..60)) {
        prop_assert!(is_value_or_input_error(load_experiment(&bytes)) && is_value_or_input_error(read_temporary_file("a.world", &bytes, load_arena)));
    }
}
