//! The tutorial and the presets do what the manual says.

use crate::sandbox::{Sandbox, get_number};

fn list_code_blocks<'a>(page: &'a str, language: &str) -> impl Iterator<Item = &'a str> {
    page.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language))
}

#[test]
fn the_tutorial_leads_from_an_empty_directory_to_figures() {
    let (page, sandbox) = (include_str!("../../docs/tutorial.md"), Sandbox::new());
    sandbox.write_file("parking.yaml", list_code_blocks(page, "yaml").next().unwrap());
    let script: String = list_code_blocks(page, "sh").collect();
    let output = sandbox
        .create_shell_command(&format!("set -e; kheplab() {{ \"$KHEPLAB\" \"$@\"; }}\n{script}"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(get_number(&sandbox.run_json("show first")["test"]["success"]) > 0.8);
    for (figure, text) in
        [("curves.svg", "CMA-ES (n = 5)"), ("results.svg", "Parking"), ("path.svg", "light")]
    {
        let svg = sandbox.read_file(figure);
        assert!(roxmltree::Document::parse(&svg).is_ok() && svg.contains(text), "{figure} lacks `{text}`");
    }
}

#[test]
fn the_t_maze_needs_memory() {
    let sandbox = Sandbox::new();
    let measure_success = |kind: &str| {
        get_number(&sandbox.run_json(&format!("run t-maze --set network.kind={kind} "))["test"]["success"])
    };
    assert!(measure_success("elman") >= 0.95);
    assert!(measure_success("mlp") < 0.6);
}

#[test]
fn the_other_presets_solve_their_tasks() {
    let sandbox = Sandbox::new();
    for preset in ["phototaxis", "homing", "medium-maze", "hard-maze"] {
        assert!(get_number(&sandbox.run_json(&format!("run {preset}"))["test"]["success"]) > 0.8, "{preset}");
    }
    assert!(
        get_number(&sandbox.run_json("run kheperax --set evolution.generations=200")["archive"]["coverage"])
            > 0.5
    );
    assert_eq!(sandbox.run_json("eval maze --controller braitenberg")["crashed"], 0.0);
}
