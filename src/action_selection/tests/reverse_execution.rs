//! Seeking, inspecting and forking do not change a run.

use super::*;

/// The state after each phase of a run that is never inspected.
fn list_unobserved_states(mut target: DebugTarget, phases: usize) -> Vec<String> {
    let first = format_state(&target);
    std::iter::once(first)
        .chain(std::iter::from_fn(|| target.advance().then(|| format_state(&target))))
        .take(phases)
        .collect()
}

fn assert_seeks_give_the_same_states(target: DebugTarget, phases: usize, positions: &[usize]) {
    let (states, mut timeline) = (list_unobserved_states(target.clone(), phases), Timeline::new(target));
    for position in positions.iter().map(|index| index % states.len()) {
        timeline.seek(position as u64);
        let tick = timeline.get_current().get_tick();
        timeline.get_current().compute_breakdowns();
        timeline.list_firings(tick.saturating_sub(5)..=tick + 5);
        timeline.collect_trail();
        timeline.fork(Edit::Force(0)).unwrap().seek(position as u64 + 20);
        assert_eq!(format_state(timeline.get_current()), states[position]);
        if timeline.seek_match(Direction::Back, u64::MAX, |target| target.is_end_of(Unit::Tick)) {
            assert_eq!(
                format_state(timeline.get_current()),
                states[timeline.get_current().position as usize]
            );
            assert!(
                timeline
                    .seek_match(Direction::Forward, u64::MAX, |target| target.position == position as u64)
            );
            assert_eq!(format_state(timeline.get_current()), states[position]);
        }
    }
}

proptest! {
    #![proptest_config(create_proptest_config())]

    #[test]
    fn seeking_and_inspecting_do_not_change_a_network(target in generate_networks(), positions in vec(0..1000_usize, 12)) {
        assert_seeks_give_the_same_states(target, 1000, &positions);
    }
}

#[test]
fn seeking_and_inspecting_do_not_change_a_learning_robot() {
    assert_seeks_give_the_same_states(
        load_target("goal-robot"),
        4000,
        &[3999, 0, 2500, 255, 256, 257, 3100, 1],
    );
}

#[test]
fn breakpoints_are_found_in_both_directions() {
    let mut timeline = Timeline::new(load_target("sand-and-paint"));
    let mut find_tick = |direction, breakpoint| {
        timeline
            .seek_match(direction, u64::MAX, |target| target.is_at_breakpoint(breakpoint))
            .then(|| timeline.get_current().get_tick())
    };
    assert_eq!(find_tick(Direction::Forward, Breakpoint::GoalReached), Some(7));
    assert_eq!(find_tick(Direction::Back, Breakpoint::Fires(4)), Some(3));
    assert_eq!(find_tick(Direction::Forward, Breakpoint::Fires(1)), Some(19));
    assert_eq!(find_tick(Direction::Back, Breakpoint::Fires(9)), None);

    let mut timeline = Timeline::new(load_target("goal-robot"));
    assert!(
        timeline
            .seek_match(Direction::Forward, u64::MAX, |target| target.is_at_breakpoint(Breakpoint::Breeding))
    );
    assert_eq!(timeline.get_current().get_robot().unwrap().1.decisions, 100);
}

#[test]
fn a_fork_names_its_first_difference() {
    let mut original = Timeline::new(load_target("sand-and-paint"));
    original.seek_tick(2, u64::MAX);
    let mut forced = original.fork(Edit::Force(5)).unwrap();
    assert_eq!(forced.find_first_difference(&mut original, 100), Some((2, [Some(5), None])));
    let mut unchanged = original.fork(Edit::Set(Parameter::Pi, "20".parse().unwrap())).unwrap();
    assert_eq!(unchanged.find_first_difference(&mut original, 100), None);
}

#[test]
fn seeking_reproduces_random_events_and_variables() {
    assert_seeks_give_the_same_states(load_target("animal"), 3000, &[2999, 0, 1500, 255, 256, 257, 700, 1]);
}

#[test]
fn rule_edits_change_the_auction_and_the_firing() {
    let mut original = Timeline::new(load_target("goal-robot"));
    original.seek_match(Direction::Forward, u64::MAX, |target| target.get_activation().fired.is_some());
    let agent = original.get_current().get_robot().unwrap().1.clone();
    let (winner, message) = (agent.classifiers.get_winning_rule().unwrap(), agent.decision.message);
    let decide_after = |edit| {
        let mut branch = original.fork(Edit::Rule(winner.id, edit)).unwrap();
        branch.seek_match(Direction::Forward, u64::MAX, |target| target.get_activation().fired.is_some());
        let agent = branch.get_current().get_robot().unwrap().1;
        (agent.classifiers.get_winning_rule().unwrap().id, agent.activation.fired)
    };
    assert_eq!(agent.activation.fired, Some(0));
    assert_ne!(decide_after(RuleEdit::Strength("0".parse().unwrap())).0, winner.id);
    assert_ne!(
        decide_after(RuleEdit::Symbol { proposition: 0, expected: Some(message & 1 == 0) }).0,
        winner.id
    );
    assert_eq!(
        decide_after(RuleEdit::Link { from: 0, to: 2, sign: Some(Sign::Excite) }),
        (winner.id, Some(2))
    );
}
