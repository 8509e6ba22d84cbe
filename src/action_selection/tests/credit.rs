//! Credit assignment against its closed forms, and what learning depends on.

use super::*;
use crate::action_selection::classifiers::rule::{Condition, Origin};
use crate::sim::create_stream;
use crate::validation::Fraction;

/// One rule for each of the messages 0, 1, 2 and so on.
fn create_exact_rules(count: u64, settings: &ClassifierSettings) -> Classifiers {
    let mut classifiers = Classifiers::create_empty(0b111, settings);
    for message in 0..count {
        classifiers.add(Rule::new(
            Condition::from_message(message, 0b111),
            Links::empty(2),
            10.0,
            Origin::First,
        ));
    }
    classifiers
}

/// The strengths after many episodes in which each rule wins in turn and only the last is rewarded.
fn compute_chain_strengths(length: u64, settings: &ClassifierSettings) -> Vec<f64> {
    let (mut classifiers, mut rng) =
        (create_exact_rules(length, settings), create_stream(1, StreamKind::Analysis, 0));
    for message in (0..length).cycle().take(2000 * length as usize) {
        if message == 0 && length > 1 {
            classifiers.break_chain();
        }
        classifiers.run_auction(message, 0.0, &mut rng);
        classifiers.assign_credit(f64::from(u8::from(message + 1 == length)), settings);
    }
    classifiers.rules.iter().map(|rule| rule.strength).collect()
}

#[test]
fn a_rule_that_always_wins_converges_to_reward_over_bid_share_and_taxes() {
    assert!((compute_chain_strengths(1, &load_settings())[0] - 1.0 / (0.1 + 0.01 + 0.001)).abs() < 1e-9);
}

#[test]
fn the_brigade_passes_credit_down_a_chain() {
    let strengths = compute_chain_strengths(4, &load_settings());
    // A rule gets half of the next one's bid, and pays its own bid, a bid tax and four life taxes.
    for pair in strengths.windows(2) {
        assert!((pair[0] / pair[1] - 0.5 * 0.1 / 0.114).abs() < 0.005, "{strengths:?}");
    }
    let unshared =
        compute_chain_strengths(4, &ClassifierSettings { brigade: Fraction::new(0.0), ..load_settings() });
    assert!(unshared[2] < 1e-9 && unshared[3] > 8.0);
}

#[test]
fn the_more_specific_of_two_equal_rules_outbids_the_other() {
    let mut classifiers = create_exact_rules(2, &load_settings());
    classifiers.add(Rule::new(Condition::from_message(1, 0b001), Links::empty(2), 10.0, Origin::First));
    classifiers.run_auction(1, 0.0, &mut create_stream(1, StreamKind::Analysis, 0));
    let bids: Vec<_> =
        classifiers.offers.iter().map(|offer| (offer.rule, (offer.bid * 3.0).round())).collect();
    assert_eq!((bids, classifiers.winner.unwrap().rule), (vec![(1, 3.0), (2, 1.0)], 1));
}

#[test]
fn the_robot_learns_with_the_ga_and_not_without() {
    let measure_stretches = |genetic: bool| {
        let config = load_config(
            "goal",
            &["arena={size: [600, 600], goal: {at: [80, 520]}}", &format!("classifiers.genetic={genetic}")],
        );
        let mut learner = GoalLearner::new(config.clone());
        let before = config.validate_rules(0, &learner.agent.classifiers).unwrap().stretch;
        (0..100_000).for_each(|_| _ = learner.advance().unwrap());
        (before, config.validate_rules(0, &learner.choose_rules().unwrap().rules).unwrap().stretch)
    };
    let ((before, after), (_, control)) = (measure_stretches(true), measure_stretches(false));
    assert!(after < 1.4 && before > 5.0 && control == before, "{before} {after} {control}");
}
