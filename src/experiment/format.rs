//! Numbers and results as text, the same on the command line and in the lab.

use super::assessment::{Assessment, TrialResult};
use crate::action_selection::Recovery;

/// With fewer successes than this, the trials that reached the step limit bias stretch downwards.
pub const MIN_RELIABLE_SUCCESS: f64 = 0.99;

/// About four digits, in at most six characters.
pub fn format_number(value: f64) -> String {
    // Adding zero turns -0 into 0.
    let value = value + 0.0;
    match value.abs() {
        magnitude if magnitude >= 1e5 || (magnitude > 0.0 && magnitude < 0.001) => format!("{value:.0e}"),
        magnitude if magnitude >= 1000.0 => format!("{value:.0}"),
        magnitude if magnitude >= 100.0 => format!("{value:.1}"),
        magnitude if magnitude > 0.0 && magnitude < 0.01 => format!("{value:.3}"),
        _ => format!("{value:.2}"),
    }
}

pub fn format_percent(fraction: f64) -> String {
    // Rounding must not turn 99.9% into 100%, or 0.1% into 0%.
    let digits = usize::from((fraction > 0.99 && fraction < 1.0) || (fraction > 0.0 && fraction < 0.01));
    format!("{:.digits$}%", 100.0 * fraction)
}

/// Such as `fitness 4.16`, or `stretch over 2.10` where trials missed the goal.
pub fn format_headline(test: &Assessment) -> String {
    match test.stretch {
        Some(stretch) => {
            format!("stretch {}{stretch:.2}", if test.success < MIN_RELIABLE_SUCCESS { "over " } else { "" })
        }
        None => format!("fitness {}", format_number(test.get_headline())),
    }
}

pub fn format_assessment(test: &Assessment) -> String {
    let parts = [
        Some(format_headline(test)),
        Some(format!("success {}", format_percent(test.success))),
        test.coverage.map(|coverage| format!("coverage {}", format_percent(coverage))),
        Some(format!(
            "{} {}",
            if test.stretch.is_some() { "touched" } else { "crashed" },
            format_percent(test.crashed)
        )),
        Some(format!("{:.0} steps", test.steps)),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

pub fn format_trial(result: &TrialResult) -> String {
    let steps = result.steps;
    let Some(fewest_steps) = result.fewest_steps else {
        let ending = match (result.success, result.crashed) {
            (true, true) => "success, crashed",
            (true, false) => "success",
            (false, true) => "crashed",
            (false, false) => "no success",
        };
        return format!(
            "{ending}, {steps} steps, fitness {}",
            format_number(result.fitness.unwrap_or(f64::NAN))
        );
    };
    match result.success {
        true => format!("goal reached, {steps} steps, stretch {:.2}", f64::from(steps) / fewest_steps),
        false => format!("goal missed, {steps} steps"),
    }
}

pub fn format_recovery(recovery: &Recovery) -> String {
    let Recovery { epoch, stretch_before, stretch_frozen, epochs_first, epochs_to_recover } = *recovery;
    let outcome =
        epochs_to_recover.map_or("not recovered".into(), |epochs| format!("back in {epochs} epochs"));
    format!(
        "epoch {epoch}: stretch {stretch_before:.2}, frozen {stretch_frozen:.1}; {outcome}, first in {epochs_first}"
    )
}
