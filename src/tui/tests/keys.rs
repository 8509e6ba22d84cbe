//! What the keys do.

use super::*;
use crate::store::{Entry, Run, Status, find_run_directories};
use crate::tui::keys::ALL;

#[test]
fn no_key_has_two_bindings_in_one_scope() {
    for scope in ALL {
        let keys: Vec<&str> = scope.list_bindings().flat_map(|binding| binding.keys.split(' ')).collect();
        assert_eq!(keys.iter().collect::<std::collections::HashSet<_>>().len(), keys.len(), "{scope:?}");
    }
}

#[test]
fn tabs_keep_their_runs_and_a_restart_loses_no_finished_run() {
    let mut lab = Lab::open_training(Glyphs::Ascii, "maze");
    lab.press_keys("+++++")
        .wait_for_text("gen 200/200  finished")
        .press_keys("2+++++")
        .wait_for_text("gen 200/200  finished");
    lab.press_keys("1").press_keys("w").wait_for_text("Kept as maze-mlp5-s1");
    lab.press_keys("N7\n").wait_for_text("7 hidden units").wait_for_text("gen 200/200  finished");
    lab.press_keys(":seed=x\n")
        .wait_for_text("seed: found string")
        .press_keys("\x1b:mutation_rate=0.2\n")
        .wait_for_text("did you mean `evolution.mutation_rate`");
    lab.press_keys("\x1b:generations\n30\n")
        .wait_for_text("gen 30/30  finished")
        .press_keys("w")
        .wait_for_text("Kept as maze-mlp7-s1,generations=30");
    lab.app.close(Instant::now() + Duration::from_secs(60)).unwrap();
    let names: Vec<_> = find_run_directories(lab.runs.path())
        .iter()
        .map(|run| Entry::read(run).format_relative_name(lab.runs.path()))
        .collect();
    assert_eq!(
        names,
        ["lab/cylinder-mlp5-s1", "lab/maze-mlp7-s1", "maze-mlp5-s1", "maze-mlp7-s1,generations=30"]
    );
}

#[test]
fn any_preset_opens_from_the_list_in_its_own_tab() {
    let mut lab = Lab::open_training(Glyphs::Ascii, "maze");
    lab.press_keys("ophototaxis\n").wait_for_text("Drive to the light L").wait_for_text("1 phototaxis");
    lab.press_keys("ogoal\n")
        .wait_for_text("The robot senses")
        .press_keys("1")
        .wait_for_text("Fitness so far");
}

#[test]
fn the_cursor_plays_an_entry_of_the_archive() {
    let mut lab = Lab::open_experiment(Glyphs::Ascii, "kheperax", &["evolution.generations=5"]);
    lab.press_keys("+++++")
        .wait_for_text("finished")
        .press_keys("\n\t\t\t\tk")
        .wait_for_text("archive entry");
    let first = lab.press_keys("G").draw_frame(80, 24);
    assert_ne!(lab.press_keys("kkkG").draw_frame(80, 24), first);
}

#[test]
fn the_curve_pane_is_titled_by_the_curves_that_it_shows() {
    let mut lab = Lab::open_experiment(Glyphs::Ascii, "kheperax", &["evolution.generations=5"]);
    lab.press_keys("+++++").wait_for_text("finished");
    let [sparklines, chart] = [lab.draw_frame(80, 24), lab.draw_frame(120, 36)];
    assert!(sparklines.contains(" Archive and fitness by generation -"), "{sparklines}");
    assert!(chart.contains(" Fitness by generation -"), "{chart}");
}

#[test]
fn pausing_and_stepping_do_not_change_the_history() {
    let mut lab = Lab::open_training(Glyphs::Ascii, "maze");
    lab.press_keys("...,").wait_for_text("paused").press_keys(" +++++").wait_for_text("finished");
    let directories = lab.app.close(Instant::now() + Duration::from_secs(60)).unwrap();
    let read_history = |run: &Path| std::fs::read_to_string(run.join("history.csv")).unwrap();
    assert_eq!(read_history(&directories[0]), read_history(&save_run(lab.runs.path(), "plain", "maze", &[])));
}

#[test]
fn the_browser_edits_notes_filters_extends_and_confirms_deletion() {
    let mut lab = Lab::open_browser(Glyphs::Ascii);
    let [a, b] = ["a", "b"].map(|name| lab.runs.path().join(name));
    lab.press_keys("ngood one\n/good\n").wait_for_text("with `good`");
    assert!(Entry::read(&a).note == "good one" && !lab.draw_frame(80, 24).contains("rbf-5"));
    lab.press_keys("\x1bjdn").wait_for_text("3 in all").press_keys("dy").wait_for_text("2 in all");
    assert!(!b.exists());
    lab.press_keys("gr3\n").wait_for_text("gen 15/15  finished");
    lab.app.close(Instant::now() + Duration::from_secs(60)).unwrap();
    assert_eq!((Entry::read(&a).status, Run::open(&a).unwrap().count_iterations()), (Status::Finished, 15));
}

#[test]
fn a_replay_goes_to_any_generation_step_and_worst_trial() {
    let mut lab = Lab::open_browser(Glyphs::Ascii);
    lab.press_keys("\ne7\n")
        .wait_for_text("gen 7/12")
        .press_keys("<t3\n.,,")
        .wait_for_text("gen 6/12  step 2/");
    lab.press_keys("W")
        .wait_for_text("Worst trial no. 1 of 200")
        .press_keys("\x1b")
        .wait_for_text("Runs by name");
}

#[test]
fn the_stepper_stops_at_breakpoints_and_forks() {
    let mut lab = Lab::open_stepper(Glyphs::Ascii, "sand-and-paint");
    lab.press_keys("bgoal is\nc").wait_for_text("tick 7  by").press_keys("c").wait_for_text("tick 19  by");
    lab.press_keys("t2\nfforce\nsprayer\n").wait_for_text("at tick 2 pick-up-sprayer fires, not nothing");
    lab.press_keys("v").wait_for_text("original");
}

#[test]
fn a_replay_opens_the_stepper_at_its_current_step_and_a_search_ends_with_the_trial() {
    let mut lab = Lab::open_browser(Glyphs::Ascii);
    lab.press_keys("G\nt5\n\n").wait_for_text("Ledger of").wait_for_text("trial 0  tick 4");
    lab.press_keys("bGA runs\nc")
        .wait_for_text("The trial ends here")
        .press_keys(".")
        .wait_for_text("trial 1  tick");
}

#[test]
fn a_goal_robot_opens_in_the_stepper_with_one_key() {
    let mut lab = Lab::open_training(Glyphs::Ascii, "goal");
    lab.press_keys("\n")
        .wait_for_text("Ledger of")
        .press_keys("bGA runs\nc")
        .wait_for_text("Breakpoint: the GA runs");
}
