//! Maes' network against a reference trace and against values derived from the equations.

use super::*;

#[test]
fn sand_and_paint_follows_the_reference_trace() {
    let mut reference =
        csv::Reader::from_reader(&include_bytes!("../../../tests/data/sand-and-paint-trace.csv")[..]);
    let mut target = load_target("sand-and-paint");
    for row in reference.deserialize() {
        let (tick, node, threshold, level, fires): (u64, String, f64, f64, u8) = row.unwrap();
        assert!(target.get_tick() == tick || advance_to_next_tick(&mut target));
        let (x, activation) = (
            target.get_network().list_action_names().position(|name| name == node).unwrap(),
            target.get_activation(),
        );
        assert!((activation.levels[x] - level).abs() < 1e-4, "tick {tick}: {node}");
        assert!((activation.threshold - threshold).abs() < 1e-4);
        assert_eq!(activation.fired == Some(x), fires == 1);
    }
    assert!(target.get_tick() == 19 && !advance_to_next_tick(&mut target));
    assert_eq!(target.get_symbolic_world().unwrap().get_halt_reason(), Some(Halt::GoalsReached));
}

#[test]
fn a_reached_goal_inhibits_what_would_undo_it() {
    let mut target = create_target(
        "{parameters: {pi: 1000}, state: [dry, ready], goals: [dry, washed], actions: [
            {name: hose, needs: [ready], adds: [washed], deletes: [dry, ready]}, {name: wipe, needs: [ready], adds: [washed]}]}",
    );
    advance_to_next_tick(&mut target);
    // Each gets 20/2 from the state and 70/2 from the open goal. Hose loses 50/2, as it deletes two things.
    assert_eq!(target.get_activation().levels, [20.0, 45.0]);
    assert_eq!(target.get_activation().fired, Some(1));
}

#[test]
fn a_network_that_is_stuck_gives_the_reason() {
    let mut target = create_target(
        "{state: [coin], goals: [tea, cake], actions: [
            {name: buy-tea, needs: [coin], adds: [tea], deletes: [coin]}, {name: buy-cake, needs: [coin], adds: [cake], deletes: [coin]}]}",
    );
    assert!((0..100).any(|_| !advance_to_next_tick(&mut target)));
    let ending = target.get_symbolic_world().unwrap().describe_halt().unwrap();
    assert!(ending.contains("needs `coin`") && ending.contains("Not reached: cake"), "{ending}");
}

#[test]
fn errors_in_a_network_are_named() {
    for (actions, expected) in [
        ("[{name: a, needs: [kettle-ful], adds: [done]}]", "did you mean `kettle-full`"),
        ("[{name: a, adds: [done]}, {name: a, adds: [done]}]", "duplicate name `a`"),
        ("[{name: a, adds: [other]}]", "unreachable goal `done`"),
        ("[{name: a, needs: [key], adds: [done, key]}, {name: b, adds: [x]}]", "`a` needs `key`"),
    ] {
        let text = format!("{{state: [kettle-full], goals: [done], actions: {actions}}}");
        let message = create_world(&text).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn explanations_name_the_precondition_the_shortfall_or_the_winner() {
    let mut target = load_target("sand-and-paint");
    advance_to_next_tick(&mut target);
    assert!(target.explain_action(1).contains("needs sprayer-in-hand"));
    assert!(
        target.explain_action(4).contains("31.67 short of the threshold 45.00"),
        "{}",
        target.explain_action(4)
    );
    (0..2).for_each(|_| _ = advance_to_next_tick(&mut target));
    assert!(target.explain_action(4).starts_with("pick-up-sander fires"));
    assert!(target.explain_action(5).starts_with("pick-up-sprayer loses to pick-up-sander by"));
}

fn assert_ledgers_sum_to_levels(mut target: DebugTarget, phases: usize) {
    for _ in 0..phases {
        target.advance();
        for ledger in target.compute_breakdowns() {
            let sum: f64 = ledger.lines.iter().map(|line| line.amount).sum();
            assert!(
                (sum - ledger.level).abs() < 1e-9 && ledger.level >= 0.0,
                "{ledger:?} in {}",
                target.get_phase()
            );
        }
    }
}

#[test]
fn ledgers_sum_to_the_levels_in_a_changing_world() {
    assert_ledgers_sum_to_levels(load_target("animal"), 3000);
}

#[test]
fn a_robots_ledgers_sum_to_its_levels() {
    assert_ledgers_sum_to_levels(load_target("goal-robot"), 30_000);
}

proptest! {
    #![proptest_config(create_proptest_config())]

    #[test]
    fn ledgers_sum_to_the_levels(target in generate_networks()) {
        assert_ledgers_sum_to_levels(target, 200);
    }
}
