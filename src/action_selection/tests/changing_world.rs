//! Weights, permanent goals, events and variables, against values derived from the equations.

use super::*;
use crate::action_selection::network::file::Limit;

const HIDE_AND_EAT: &str = "state: [start], actions: [
    {name: hide, needs: [start], adds: [safe, out], deletes: [start]},
    {name: eat, needs: [out], adds: [fed], deletes: [safe]}]";

fn list_goal_states(target: &DebugTarget) -> Vec<GoalState> {
    target.list_goal_states().into_iter().map(|(_, state)| state).collect()
}

fn list_event_ticks(timeline: &mut Timeline, event_index: usize, max_tick: u64) -> Vec<u64> {
    let mut ticks = Vec::new();
    timeline.replay_from(0, |target| {
        ticks.extend(target.is_at_breakpoint(Breakpoint::Event(event_index)).then(|| target.get_tick()));
        target.get_tick() < max_tick
    });
    ticks
}

#[test]
fn a_weight_scales_gamma_and_follows_its_formula() {
    let mut target = create_target(
        "{parameters: {pi: 1e5, theta: 1e5}, variables: {drive: {initial: 1, update: drive * 2}},
        goals: [{name: a, weight: 3}, {name: b, weight: drive}], actions: [{name: x, adds: [a]}, {name: y, adds: [b]}]}",
    );
    (0..3).for_each(|_| assert!(advance_to_next_tick(&mut target)));
    assert_eq!(target.get_activation().levels, [3.0 * 3.0 * 70.0, (1.0 + 2.0 + 4.0) * 70.0]);
    assert_eq!(target.compute_breakdowns()[1].lines[1].describe(), "goal b x4.00");
}

#[test]
fn an_undone_goal_is_reported_and_a_permanent_one_reopens() {
    let mut target = create_target(&format!("{{goals: [safe, fed], {HIDE_AND_EAT}}}"));
    while target.advance() {}
    assert_eq!(list_goal_states(&target), [GoalState::Undone, GoalState::Reached]);
    assert_eq!(target.get_symbolic_world().unwrap().get_halt_reason(), Some(Halt::GoalsUndone));

    let mut target =
        create_target(&format!("{{goals: [{{name: safe, permanent: true}}, fed], {HIDE_AND_EAT}}}"));
    while target.get_tick() < 50 && target.advance() {}
    assert_eq!(list_goal_states(&target), [GoalState::Open, GoalState::Reached]);
    assert!(target.compute_breakdowns()[0].lines.iter().any(|line| line.describe() == "goal safe"));
}

#[test]
fn an_event_applies_before_the_input_of_its_tick() {
    let world = create_world(
        "{state: [safe], goals: [{name: safe, permanent: true}], events: [{tick: 4, adds: [predator], deletes: [safe]}],
        actions: [{name: flee, needs: [predator], adds: [safe], deletes: [predator]}], parameters: {pi: 100}}",
    );
    let summary = world.unwrap().summarize_run(100).unwrap();
    assert_eq!((summary.outcome, summary.ticks_to_goals, summary.ticks), (Outcome::Reached, Some(4), 4));
}

#[test]
fn recurring_events_keep_their_rates_on_every_branch() {
    let mut timeline = Timeline::new(create_target(
        "{goals: [{name: dry, permanent: true}], actions: [{name: mop, adds: [dry]}],
        events: [{period: 700, deletes: [dry]}, {probability: 0.25, deletes: [dry]}]}",
    ));
    assert_eq!(list_event_ticks(&mut timeline, 0, 2000), [700, 1400]);
    let ticks = list_event_ticks(&mut timeline, 1, 2000);
    // The count is binomial, with a mean of 500 and a standard deviation of 19.
    assert!((440..560).contains(&ticks.len()), "{}", ticks.len());
    timeline.seek_tick(10, u64::MAX);
    let mut forced = timeline.fork(Edit::Event(0, EventOverride::Force)).unwrap();
    assert_eq!(list_event_ticks(&mut forced, 0, 2000), [10, 700, 1400]);
    assert_eq!(list_event_ticks(&mut forced, 1, 2000), ticks);
    let mut disabled = timeline.fork(Edit::Event(1, EventOverride::Disable)).unwrap();
    assert_eq!(list_event_ticks(&mut disabled, 1, 2000), ticks[..ticks.partition_point(|&tick| tick < 10)]);
}

#[test]
fn the_animal_interrupts_a_meal_to_flee() {
    let mut timeline = Timeline::new(load_target("animal"));
    let network = timeline.get_current().get_network();
    let names: Vec<String> = network.list_action_names().map(String::from).collect();
    let hungry = network.propositions.iter().position(|name| &**name == "hungry").unwrap();
    let mut firings = Vec::new();
    timeline.replay_from(0, |target| {
        let winner = target.get_activation().fired.filter(|_| target.is_end_of(Unit::Tick));
        firings.extend(winner.map(|action| (&*names[action], target.is_true(hungry))));
        target.get_tick() < 200
    });
    assert!(firings.windows(2).any(|pair| pair == [("eat", true), ("flee", true)]), "{firings:?}");
    assert!(firings.iter().any(|(name, _)| *name == "drink"));
}

#[test]
fn a_variable_and_a_weight_can_be_edited() {
    let timeline = Timeline::new(load_target("animal"));
    let get_first_weight = |edit| {
        let mut branch = timeline.fork(edit).unwrap();
        branch.seek_tick(1, u64::MAX);
        branch.get_current().get_activation().weights[0]
    };
    assert_eq!(get_first_weight(Edit::Variable(0, Limit::new(0.25))), 0.75);
    assert_eq!(get_first_weight(Edit::Weight(0, Strength::new(9.0))), 9.0);
}

#[test]
fn a_loop_is_reported_with_its_period() {
    let world = create_world(
        "{parameters: {delta: 0}, state: [seed], goals: [done], actions: [{name: plant, needs: [seed], adds: [day], deletes: [seed]},
        {name: dusk, needs: [day], adds: [night], deletes: [day]}, {name: dawn, needs: [night], adds: [day], deletes: [night]},
        {name: finish, needs: [day, night], adds: [done]}]}",
    );
    let summary = json!(world.unwrap().summarize_run(1000).unwrap());
    assert_eq!(
        [&summary["outcome"], &summary["firings"], &summary["loop"]],
        [&json!("loop"), &json!(["plant"]), &json!(["dusk", "dawn"])]
    );
}

#[test]
fn invalid_keys_are_named() {
    for (keys, expected) in [
        ("goals: [done], events: [{tick: 1, adds: [dome]}]", "events[0]: unknown proposition `dome`"),
        ("goals: [done], events: [{probability: 1.5, adds: [done]}]", "from 0 to 1"),
        ("goals: [done], events: [{tick: 1, period: 2, adds: [done]}]", "exactly one of"),
        ("goals: [{name: done, weight: -1}]", "goal `done`: weight: -1 is not allowed"),
        ("goals: [{name: done, wieght: 1}]", "wieght"),
        ("goals: [{name: done, weight: hungr}], variables: {hunger: {}}", "did you mean `hunger`"),
        ("goals: [done], variables: {tick: {}}", "`tick` is a built-in name"),
        ("goals: [done], definitions: {unused: missing + 1}", "definitions.unused"),
    ] {
        let message = create_world(&format!("{{{keys}, actions: [{{name: a, adds: [done]}}]}}"))
            .unwrap_err()
            .to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_formula_that_fails_later_halts_the_network() {
    for (weight, expected) in
        [("2.5 - tick", "tick 3: goal `done`: weight: -0.5"), ("1 / abs(tick - 2)", "tick 2: goal `done`")]
    {
        let text = format!(
            "{{parameters: {{theta: 1000}}, goals: [{{name: done, weight: {weight}}}], actions: [{{name: a, adds: [done]}}]}}"
        );
        let message = create_world(&text).unwrap().summarize_run(10).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}
