//! Bad input exits with status 2, names its cause and writes nothing.

use crate::sandbox::Sandbox;

#[test]
fn an_input_error_names_its_cause_and_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write_file("sealed.yaml", "map: |\n  #G#  S#\n  # #   #\n");
    sandbox.write_file("narrow.yaml", "map: |\n  #G #  #\n  #  o S#\n");
    sandbox.expect_error("arena narrow.yaml", 0, "a smaller one would get through");
    sandbox.write_file("bad.yaml", "task: maze\nrobot: {diameter: 5}\n");
    sandbox.write_file("dotted.yaml", "task: maze\nnetwork.hidden: 3\n");
    sandbox.write_file("negated.yaml", "task:\n  name: a\n  fitness: - trial_sum(x)\n");
    for (arguments, cause) in [
        ("run dotted.yaml", "a file nests its keys"),
        ("run negated.yaml", "needs quotes if it starts with `- `"),
        ("run maze --set population=10", "did you mean `evolution.population`?"),
        ("run maze --set task.fitness=x", "`maze` is only a name"),
        ("run goal --set actions.propositions.5.above=200", "`bearing` runs from -180 to 180"),
        ("run goal --set classifiers.reward=bearing", "did you mean `target_bearing`?"),
        ("run bad.yaml", "bad.yaml: robot.diameter: 5 is not allowed; give a number from 20 to 500"),
        ("run maze --set network.hiden=3", "did you mean `hidden`?"),
        ("run maze --set network.hiden=null", "did you mean `hidden`?"),
        ("run maze --set network..overlap=2", "`network..overlap` has a dot with no name"),
        ("run maze --set robot.diameter=400", "no room"),
        ("run maze --set evolution.elites=1000", "evolution.elites: 1000"),
        ("run maze --set network.overlap=2", "network.overlap: it has no effect with network.kind = mlp"),
        ("run maze --goal 100,100", "--goal applies to the goal task"),
        ("run maze --seed 2 --set seed=3", "--seed and --set both give seed"),
        (
            "run maze --set evolution.optimizer=map-elites --set 'task={name: a, fitness: trial_last(x)}'",
            "descriptor",
        ),
        ("run maze-60x30", "is an arena, not an experiment"),
        ("run goal --arena narrow.yaml", "is unreachable"),
        ("run goal-changing --set classifiers.epochs=100", "changes[0].epoch: the run ends after 100 epochs"),
        ("run goal --set 'classifiers={epochs: 200, check_every: 5000}'", "classifiers.check_every"),
        ("sweep maze --vary network.kind=mlp,lstm", "unknown network kind `lstm`"),
        ("sweep maze --set seed=3", "the seeds are given by --seeds"),
        ("sweep maze --arena comb --vary arena=comb,maze-60x30", "arena is also fixed"),
        ("sweep maze --vary network.overlap=1,2", "network.overlap: it has no effect"),
        ("arena sealed.yaml", "is unreachable"),
        ("show nothing", "there is no run `nothing`"),
        ("eval maze", "add --controller FILE"),
        ("eval maze --untrained --set evolution.elites=2", "no effect with --untrained"),
        ("eval goal --untrained --set classifiers.life_tax=0.01", "no effect with --untrained"),
    ] {
        sandbox.expect_error(arguments, 2, cause);
    }
    let partly_effective =
        "sweep maze --seeds 1 --vary network.kind=mlp,rbf --vary network.overlap=1,2 --dry-run";
    assert_eq!(sandbox.run_json(partly_effective).as_array().unwrap().len(), 4);
    assert!(!sandbox.get_path("runs").exists());
}

#[test]
fn resume_changes_only_the_length() {
    let sandbox = Sandbox::new();
    sandbox.run_program("run maze --out a --set evolution.generations=3");
    let files = sandbox.read_tree("a");
    for (flags, cause) in [
        ("--generations 2", "already has 3 generations"),
        ("--set network.hidden=3", "for a new network.hidden"),
        ("--generations 5 --set evolution.generations=6", "--generations and --set both give"),
    ] {
        sandbox.expect_error(&format!("resume a {flags}"), 2, cause);
    }
    assert!(sandbox.read_tree("a") == files);
}

#[test]
fn a_file_takes_precedence_over_a_built_in_and_does_not_hide_a_run() {
    let sandbox = Sandbox::new();
    sandbox
        .write_file("maze", sandbox.run_program("config maze").replace("generations: 200", "generations: 2"));
    assert_eq!(sandbox.run_json("run maze --name mine")["generations"], 2);
    sandbox.write_file("mine", "an unrelated file");
    assert_eq!(sandbox.run_json("trace mine --ticks 1")[0]["step"], 0);
    assert_eq!(sandbox.run_json("arena arenas/unseen/trap-cup.yaml"), sandbox.run_json("arena trap-cup"));
}

#[test]
fn unread_lights_are_reported() {
    let (sandbox, command) =
        (Sandbox::new(), "run maze --set evolution.generations=1 --set 'arena.lights=[{at: [99, 99]}]'");
    sandbox.expect_error(command, 0, "arena.lights has no effect");
    assert!(
        !sandbox
            .expect_status(&format!("{command} --set network.inputs=[light_intensity]"), 0)
            .contains("no effect")
    );
}

#[test]
fn a_test_override_keeps_the_changes_of_the_run() {
    let sandbox = Sandbox::new();
    let changes = "changes=[{epoch: 1, goal: {at: [100, 100], radius: 40}, swap_wheels: true}]";
    sandbox.run_program(&format!(
        "run goal --out a --set '{changes}' --set 'classifiers={{epochs: 3, steps: 200}}'"
    ));
    assert_eq!(
        sandbox.run_json("eval a --trials 20"),
        sandbox.run_json("eval a --trials 20 --set arena.goal.radius=40")
    );
}
