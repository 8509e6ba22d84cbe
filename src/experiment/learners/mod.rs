//! One interface over both learners.

mod evolution;
mod feasibility;
mod goal;
pub mod interface;
pub mod skills;
pub mod summary;

pub use self::feasibility::check_any_learner;
pub use self::goal::needs_lights;
use self::interface::{Learner, LearnerState};
use super::settings::{Experiment, Method};
use crate::validation::{Error, Result};

/// Also finds the errors in combinations of settings, such as a robot too large for its arena.
/// With a saved state, the run continues from it.
pub fn create_learner(experiment: &Experiment, saved: Option<LearnerState>) -> Result<Box<dyn Learner>> {
    Ok(match (&experiment.method, saved) {
        (Method::Evolution { .. }, None) => Box::new(experiment.create_evolution(None, None)?),
        (Method::Evolution { .. }, Some(LearnerState::Evolution(state))) => {
            Box::new(experiment.create_evolution(None, Some(*state))?)
        }
        (Method::Goal { .. }, None) => Box::new(goal::GoalRun::new(experiment, None)?),
        (Method::Goal { .. }, Some(LearnerState::Goal(state))) => {
            Box::new(goal::GoalRun::new(experiment, Some(*state))?)
        }
        _ => return Err(Error::Failed("the checkpoint's learner is not that of its settings".into())),
    })
}

/// A new learner that has done all that comes before its first iteration.
pub fn create_prepared_learner(experiment: &Experiment) -> Result<Box<dyn Learner>> {
    let mut learner = create_learner(experiment, None)?;
    while learner.describe_preparation().is_some() {
        learner.advance()?;
    }
    Ok(learner)
}
