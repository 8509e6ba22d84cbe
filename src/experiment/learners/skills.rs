//! Evolved controllers as actions of the goal robot.

use std::sync::Arc;

use crate::action_selection::{ActionSet, Skill};
use crate::evolution::Controller;
use crate::experiment::settings::Actions;
use crate::validation::{Result, ensure};

impl Skill for Controller {
    fn create_memory(&self) -> Vec<f32> {
        Self::create_memory(self)
    }

    fn compute_wheels(&self, proximity: &[f32; 8], memory: &mut [f32]) -> [f32; 2] {
        self.compute_outputs(&proximity[..self.count_inputs()], memory)
    }
}

/// A placeholder for a skill that is yet to be evolved.
struct UntrainedSkill;

impl Skill for UntrainedSkill {
    fn create_memory(&self) -> Vec<f32> {
        Vec::new()
    }

    fn compute_wheels(&self, _: &[f32; 8], _: &mut [f32]) -> [f32; 2] {
        [0.0; 2]
    }
}

pub fn create_action_set(actions: &Actions) -> Result<ActionSet> {
    ActionSet::new(actions, |skill| {
        let Some(file) = &skill.controller else { return Ok(Arc::new(UntrainedSkill)) };
        ensure!(
            [6, 8].contains(&file.inputs),
            "a skill reads 6 or 8 proximity sensors, and this controller has {} inputs",
            file.inputs
        );
        Ok(Arc::new(Controller::try_from(file)?))
    })
}
