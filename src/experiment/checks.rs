//! Finds settings that would have no effect. They are refused for a new run, and never for a saved one.

use serde_json::Value;

use super::files::emit::format_flow;
use super::overrides::{Override, find_value};
use super::settings::{Experiment, Method};
use crate::sim::CollisionResponse;
use crate::validation::{Result, bail, ensure};

/// Keys that apply only while a selector has some values.
struct Dependency {
    keys: &'static [&'static str],
    selector: &'static str,
    /// Takes the selector's value as text.
    applies: fn(&str) -> bool,
}

const DEPENDENCIES: [Dependency; 10] = [
    Dependency { keys: &["network.overlap"], selector: "network.kind", applies: |kind| kind == "rbf" },
    Dependency {
        keys: &["network.steepness", "network.activation", "network.output_activation"],
        selector: "network.kind",
        applies: |kind| kind != "rbf",
    },
    Dependency { keys: &["network.activation"], selector: "network.hidden", applies: |hidden| hidden != "0" },
    Dependency {
        keys: &[
            "evolution.elites",
            "evolution.crossover",
            "evolution.mutation_rate",
            "evolution.mutation_size",
            "evolution.refine.starts",
            "evolution.refine.mutation_rate",
            "evolution.refine.mutation_size",
        ],
        selector: "evolution.optimizer",
        applies: |optimizer| optimizer == "ga",
    },
    Dependency {
        keys: &["evolution.cma-es"],
        selector: "evolution.optimizer",
        applies: |optimizer| optimizer == "cma-es",
    },
    Dependency {
        keys: &["evolution.map-elites"],
        selector: "evolution.optimizer",
        applies: |optimizer| optimizer == "map-elites",
    },
    Dependency {
        keys: &["evolution.novelty-search"],
        selector: "evolution.optimizer",
        applies: |optimizer| optimizer == "novelty-search",
    },
    Dependency {
        keys: &["evolution.first_weights"],
        selector: "evolution.initialization",
        applies: |method| method == "uniform",
    },
    Dependency {
        keys: &["classifiers.cover_below"],
        selector: "classifiers.covering",
        applies: |covering| covering == "true",
    },
    Dependency {
        keys: &["classifiers.pairs", "classifiers.mutation_rate", "classifiers.child_bid"],
        selector: "classifiers.genetic",
        applies: |genetic| genetic == "true",
    },
];

/// The overrides that restore the default of each inapplicable key, and the reasons for refusing those keys.
/// A key from the file is not refused if an override has changed its selector.
pub fn find_unused_keys(
    settings: &Value,
    defaults: &Value,
    overrides: &[Override],
) -> (Vec<Override>, Vec<(String, String)>) {
    let (mut resets, mut rejections) = (Vec::new(), Vec::new());
    let is_overridden = |key: &str| overrides.iter().any(|change| change.sets_key(key));
    for Dependency { keys, selector, applies } in &DEPENDENCIES {
        let Some(choice) = find_value(settings, selector)
            .map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned))
        else {
            continue;
        };
        for &key in keys.iter().filter(|_| !applies(&choice)) {
            if find_value(settings, key)
                .is_some_and(|value| Some(format_flow(value)) != find_value(defaults, key).map(format_flow))
            {
                resets.push(Override::new(key, find_value(defaults, key).cloned()));
                if is_overridden(key) || !is_overridden(selector) {
                    rejections.push((
                        key.into(),
                        format!("it has no effect with {selector} = {choice}; remove it"),
                    ));
                }
            }
        }
    }
    (resets, rejections)
}

/// Settings that another setting would cap or never reach. A default adapts to the other setting instead.
pub fn find_unreachable_keys(experiment: &Experiment, defaults: &Value) -> Vec<(String, String)> {
    let is_default = |key: &str, value: u64| find_value(defaults, key).and_then(Value::as_u64) == Some(value);
    let mut rejections = Vec::new();
    match &experiment.method {
        Method::Evolution { evolution, .. } => {
            let (elites, population) = (evolution.elites.get(), evolution.population.get());
            if elites >= population && !is_default("evolution.elites", elites as u64) {
                rejections.push((
                    "evolution.elites".into(),
                    format!(
                        "{elites} must be less than evolution.population ({population}); give {} or fewer",
                        population - 1
                    ),
                ));
            }
            if let Some(refine) =
                evolution.refine.filter(|refine| refine.starts.get() > refine.after.get().max(1))
            {
                rejections.push((
                    "evolution.refine.starts".into(),
                    format!(
                        "{} exceeds evolution.refine.after ({}), and each start needs a generation",
                        refine.starts, refine.after
                    ),
                ));
            }
        }
        Method::Goal { classifiers, changes, actions, .. } => {
            for (index, proposition) in actions.propositions.iter().enumerate() {
                rejections.extend(
                    proposition
                        .explain_if_never_true()
                        .map(|reason| (format!("actions.propositions[{index}]"), reason)),
                );
            }
            let (interval, epochs) = (classifiers.check_every.get(), classifiers.epochs.get());
            if interval > epochs && !is_default("classifiers.check_every", interval.into()) {
                rejections.push(("classifiers.check_every".into(), format!("no check at an interval of {interval} falls within the run's {epochs} epochs; give {epochs} or less")));
            }
            for (index, change) in
                changes.iter().enumerate().filter(|(_, change)| change.epoch.get() >= epochs)
            {
                rejections.push((
                    format!("changes[{index}].epoch"),
                    format!(
                        "the run ends after {epochs} epochs, before the change at epoch {} takes effect",
                        change.epoch
                    ),
                ));
            }
        }
    }
    rejections
}

pub fn check_goal_settings(experiment: &Experiment) -> Result<()> {
    let robot = &experiment.robot;
    ensure!(
        robot.collision_response == CollisionResponse::Block,
        "robot.collision_response: the goal task supports only `block`"
    );
    ensure!(robot.lasers.is_none(), "robot.lasers: the goal task's propositions cannot read lasers");
    ensure!(
        robot.wheel_speeds.is_none(),
        "robot.wheel_speeds: in the goal task, the actions' motions drive the wheels"
    );
    Ok(())
}

impl Experiment {
    /// Refuses a key that was given and would have no effect.
    pub(crate) fn check_unused_keys(&self) -> Result<()> {
        let Some((key, reason)) = self.origin.list_ineffective_keys().next() else { return Ok(()) };
        bail!("{key}: {reason}")
    }
}
