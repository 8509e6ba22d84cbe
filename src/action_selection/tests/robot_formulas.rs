//! A robot whose propositions, variables and reward are formulas, and one that trains in several arenas.

use super::*;

fn create_agent(config: &GoalTaskConfig) -> Agent {
    Agent::new(config, Agent::create_initial_rules(config), Mode::Learning, 0)
}

#[test]
fn a_reward_reads_the_change_in_a_variable_and_in_the_position() {
    let overrides = [
        "actions.variables={battery: {initial: 100, update: battery - 1}}",
        "classifiers.reward=change(x) - 1000 * change(battery)",
    ];
    let config = load_config("goal", &overrides);
    let mut agent = create_agent(&config);
    for _ in 0..20 {
        let initial_x = agent.episode.robot.get_position().x;
        agent.run_decision(&config, |_| {});
        let expected =
            agent.episode.robot.get_position().x - initial_x + 1000.0 * f64::from(agent.decision.steps);
        assert!((agent.decision.reward - expected).abs() < 0.05);
    }
    assert_eq!(agent.episode.variables, [100.0 - agent.episode.steps as f32]);
}

#[test]
fn a_condition_gives_the_same_run_as_the_equivalent_reading() {
    let rewritten = "actions.propositions.5={reads: null, above: null, condition: target_bearing > 35}";
    let resets = ["actions.propositions.5.reads=null", "actions.propositions.5.above=null", rewritten];
    let [original, with_condition] = [&[][..], &resets].map(|overrides| {
        let config = load_config("goal", overrides);
        let mut agent = create_agent(&config);
        (0..2000).for_each(|_| agent.run_decision(&config, |_| {}));
        (agent.episode.robot, agent.classifiers)
    });
    assert!(original == with_condition);
}

#[test]
fn a_reward_that_is_not_finite_stops_training() {
    let mut learner = GoalLearner::new(load_config("goal", &["classifiers.reward=sqrt(-x)"]));
    let message = learner.advance().unwrap_err().to_string();
    assert!(message.starts_with("trial 0, step ") && message.contains("classifiers.reward"), "{message}");
}

#[test]
fn the_light_preset_learns_and_resumes_exactly() {
    let config = load_config("goal-light", &[]);
    let mut learner = GoalLearner::new(config.clone());
    let initial = config.validate_rules(0, &learner.agent.classifiers).unwrap().stretch;
    (0..20_000).for_each(|_| _ = learner.advance().unwrap());
    let learned = config.validate_rules(0, &learner.choose_rules().unwrap().rules).unwrap().stretch;
    assert!(learned < 2.0 && initial > 4.0, "{initial} {learned}");

    let bytes = rmp_serde::to_vec_named(&learner.agent.save()).unwrap();
    let mut restored = Agent::restore(&config, rmp_serde::from_slice(&bytes).unwrap()).unwrap();
    for agent in [&mut restored, &mut learner.agent] {
        (0..500).for_each(|_| agent.run_decision(&config, |_| {}));
    }
    assert!(restored.save() == learner.agent.save());
}

#[test]
fn trials_use_the_arenas_in_turn_in_lanes_and_alone() {
    let config = load_config("goal", &["arena=[goal-open, trap-cup, trap-pocket]", "classifiers.steps=500"]);
    let rules = Agent::create_initial_rules(&config);
    for (index, result) in (1..8).zip(config.test_rules(&rules, StreamKind::Test, 1..8).unwrap()) {
        let agent = config.create_test_agent(&rules, StreamKind::Test, index);
        assert_eq!(agent.episode.get_goal().x, [80.0, 500.0, 900.0][index as usize % 3]);
        assert_eq!(config.run_episode(agent, &mut |_| {}), result);
    }
}

#[test]
fn reused_lanes_and_cached_choices_give_the_results_of_single_episodes() {
    let config =
        load_config("goal", &["arena=trap-cup", "classifiers.steps=300", "classifiers.reward=progress"]);
    let mut learner = GoalLearner::new(config.clone());
    (0..5000).for_each(|_| learner.agent.run_decision(&config, |_| {}));
    let rules = &learner.agent.classifiers;
    for (index, result) in
        (0..).zip(config.test_serially(rules, StreamKind::Test, 0..150, |_, _| {}).unwrap())
    {
        assert_eq!(
            config.run_episode(config.create_test_agent(rules, StreamKind::Test, index), &mut |_| {}),
            result
        );
    }
}

#[test]
fn rules_are_chosen_by_stretch_unless_the_reward_ignores_the_goal() {
    let validate = |reward| {
        let config = load_config("goal", &[reward, "classifiers.steps=200"]);
        config.validate_rules(0, &Agent::create_initial_rules(&config)).unwrap()
    };
    assert_eq!(validate("classifiers.reward=0.25").cost, -0.25);
    let score = validate("classifiers.reward=change(target_distance) < 0");
    assert_eq!(score.cost, score.stretch);
}
