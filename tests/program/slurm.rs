//! Sweeps on a cluster. `tests/slurm-cluster` starts one and runs the ignored tests on it.

use crate::sandbox::{Sandbox, wait_until};

fn run_shell(sandbox: &Sandbox, command: &str) -> String {
    let output = sandbox.create_shell_command(command).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn wait_for_job(sandbox: &Sandbox, submission: &serde_json::Value) {
    wait_until("the job has ended", || {
        run_shell(sandbox, &format!("squeue --noheader --jobs {}", submission["job"])).is_empty()
    });
}

fn assert_equal_to_local(sandbox: &Sandbox, sweep: &str, member_count: usize) {
    let local = sandbox.run_json(&format!("{sweep} --out local"));
    assert_eq!(local.as_array().unwrap().len(), member_count);
    for run in local.as_array().unwrap().iter().map(|run| run["run"].as_str().unwrap()) {
        sandbox.assert_same_run(run, &run.replace("local", "shared output"));
    }
}

#[test]
fn without_sbatch_the_script_can_still_be_printed_and_run() {
    let (sandbox, sweep) = (Sandbox::new(), "sweep maze --seeds 1-3 --set evolution.generations=5");
    let output = sandbox.create_command(&format!("{sweep} --slurm")).env("PATH", "").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("sbatch was not found"));
    let script = sandbox.run_program(&format!(
        "{sweep} --out 'shared output' --slurm --dry-run --partition short --time 1:00"
    ));
    assert!(
        script.contains("#SBATCH --array=0-0\n")
            && script.contains("#SBATCH --partition=short\n#SBATCH --time=1:00\n")
    );
    sandbox.write_file("job.sh", script);
    run_shell(&sandbox, "SLURM_ARRAY_TASK_ID=0 sh job.sh");
    assert_equal_to_local(&sandbox, sweep, 3);
}

#[test]
fn the_script_stays_small_and_long_members_get_their_own_tasks() {
    let sandbox = Sandbox::new();
    let plan_sweep = |arguments: &str| {
        let output = sandbox
            .create_command(&format!("sweep {arguments} --slurm --dry-run --json"))
            .env("PATH", "")
            .output();
        serde_json::from_slice::<serde_json::Value>(&output.unwrap().stdout).unwrap()
    };
    assert!(plan_sweep("maze --seeds 1-100000")["script"].as_str().unwrap().len() < 10_000);
    let count_tasks =
        |arguments| plan_sweep(&format!("{arguments} --seeds 1-200"))["tasks"].as_u64().unwrap();
    assert!(count_tasks("maze --set 'network={kind: elman, hidden: 50}'") > 10 * count_tasks("maze"));
    assert!(count_tasks("goal-skills") > count_tasks("goal --set classifiers.epochs=300"));
}

#[test]
fn a_refused_array_is_submitted_again_with_fewer_tasks() {
    let sandbox = Sandbox::new();
    let sbatch = "#!/bin/sh\ncat >submitted.sh\ngrep -q -- '--array=0-1$' submitted.sh && echo '7;cluster' && exit\necho QOSMaxSubmitJobPerUserLimit >&2\nexit 1\n";
    sandbox.write_file("template", sbatch);
    let sweep = "install -D template bin/sbatch && ln -sf /bin/false bin/scontrol && PATH=$PWD/bin:$PATH \"$KHEPLAB\" sweep maze --seeds 1-8 --slurm --per-task 1";
    assert!(run_shell(&sandbox, sweep).starts_with("Submitted job 7: 8 runs in 2 tasks"));
}

#[test]
#[ignore = "needs a Slurm cluster"]
fn a_cluster_gives_the_local_results_within_its_array_limit() {
    let (sandbox, sweep) = (Sandbox::new(), "sweep maze --seeds 1-3 --vary network.kind=mlp,rbf");
    let submission = sandbox.run_json(&format!(
        "{sweep} --out 'shared output' --slurm --per-task 1 --partition lab --time 5 --cpus-per-task 2"
    ));
    assert_eq!(submission["tasks"], 4);
    wait_for_job(&sandbox, &submission);
    assert_equal_to_local(&sandbox, sweep, 6);
}

#[test]
#[ignore = "needs a Slurm cluster"]
fn a_cancelled_job_saves_and_resumes_when_submitted_again() {
    let (sandbox, sweep) = (Sandbox::new(), "sweep maze --seeds 1-2 --set evolution.generations=5000");
    let submit = || sandbox.run_json(&format!("{sweep} --out 'shared output' --slurm --per-task 1"));
    let first = submit();
    wait_until("a member has saved", || sandbox.run_json("list .")[0]["generations"].as_u64() > Some(0));
    run_shell(&sandbox, &format!("scancel {}", first["job"]));
    wait_for_job(&sandbox, &first);
    assert_eq!(sandbox.run_json("list .")[0]["status"], "stopped");
    let logs = run_shell(&sandbox, "cat 'shared output'/slurm-logs/*");
    assert!(logs.contains("the same command resumes the rest") && logs.contains("CANCELLED"), "{logs}");
    wait_for_job(&sandbox, &submit());
    assert_equal_to_local(&sandbox, sweep, 2);
}
