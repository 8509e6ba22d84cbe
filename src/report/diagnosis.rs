//! Common failures of training, each described in a sentence.

use crate::experiment::{PolicyEvaluator, Series, Trajectory};
use crate::store::Curves;

/// Below this the individuals' weights are nearly identical.
const MIN_DIVERSITY: f64 = 0.02;
/// Early curves are too noisy to judge.
const MIN_GENERATIONS: u32 = 60;

/// `trajectory` is one of the champion's trials. A good robot can get stuck once, so others are tried if it spins there.
pub fn diagnose_training(
    curves: &Curves,
    diversity: f64,
    champion: &PolicyEvaluator,
    trajectory: &Trajectory,
) -> Option<&'static str> {
    if curves.count_rows() > 1 && diversity < MIN_DIVERSITY {
        Some("The population has collapsed to one genome: raise the mutation rate or size.")
    } else if is_spinning(trajectory) && (0..4).all(|trial| is_spinning(&champion.record_trajectory(trial))) {
        Some("The robot spins on the spot: it avoids crashes by going nowhere.")
    } else if is_overfitting(curves) {
        Some("Training fitness rises while fresh trials fall: use more trials.")
    } else {
        None
    }
}

/// The wheels run against each other for nearly the whole trial, and that is not a success.
fn is_spinning(trajectory: &Trajectory) -> bool {
    let is_rotating = |[left, right]: [f32; 2]| {
        (left - right).abs() > 0.4 && (left + right).abs() < 0.25 * (left - right).abs()
    };
    let spinning = trajectory.steps.iter().filter(|step_record| is_rotating(step_record.wheels)).count();
    !trajectory.result.success && trajectory.steps.len() >= 20 && spinning * 10 >= trajectory.steps.len() * 9
}

/// From the middle third of the run to the last.
fn is_overfitting(curves: &Curves) -> bool {
    match (&curves.compute_means(Series::BEST, 3)[..], &curves.compute_means(Series::FRESH, 3)[..]) {
        ([_, earlier_best, later_best], [_, earlier_fresh, later_fresh]) => {
            curves.count_rows() >= MIN_GENERATIONS
                && later_best > earlier_best
                && *later_fresh < earlier_fresh - 0.08 * earlier_fresh.abs()
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::experiment::{Experiment, PolicyParameters, create_learner};

    fn create_curves(fresh_slope: f64) -> Curves {
        let mut curves = Curves::new(&["best", "fresh"]);
        (1..=90)
            .map(f64::from)
            .for_each(|generation| curves.push(&[4.0 + generation / 900.0, 4.0 + fresh_slope * generation]));
        curves
    }

    #[test]
    fn each_failure_is_diagnosed_and_a_good_run_is_not() {
        // MLPs whose only weights are the wheels' biases.
        let learner = create_learner(&Experiment::open("maze", &[]).unwrap(), None).unwrap();
        let [straight, spinning] = [[5.0, 5.0], [5.0, -5.0]].map(|wheels| {
            learner.create_evaluator(PolicyParameters::Genome([&[0.0; 55][..], &wheels].concat())).unwrap()
        });
        let diagnose_run = |slope, diversity, champion| {
            diagnose_training(&create_curves(slope), diversity, champion, &spinning.record_trajectory(0))
        };
        assert_eq!(diagnose_run(0.01, 1.0, &straight), None);
        assert!(diagnose_run(-0.02, 1.0, &straight).unwrap().contains("fresh trials fall"));
        assert!(diagnose_run(0.01, 0.0, &straight).unwrap().contains("collapsed"));
        assert!(diagnose_run(0.01, 1.0, &spinning).unwrap().contains("spins"));
    }
}
