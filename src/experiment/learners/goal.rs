//! The goal robot behind the learner interface. It first evolves the skills that have no controller.

use std::sync::Arc;

use super::interface::{
    Detail, FinalResult, GoalState, HistoryRow, Learner, LearnerSnapshot, LearnerState, LoadedPolicy,
    PolicyParameters,
};
use super::skills::create_action_set;
use super::summary::LearnerSummary;
use crate::action_selection::{Agent, Candidate, DECISIONS_PER_EPOCH, GoalLearner, GoalTaskConfig};
use crate::evolution::{Evolution, EvolutionState};
use crate::experiment::evaluator::PolicyEvaluator;
use crate::experiment::files::rules::read_rules;
use crate::experiment::files::source::Source;
use crate::experiment::schema::Series;
use crate::experiment::settings::{Experiment, Method};
use crate::sim::{Strictness, Target, TaskRequirements, World};
use crate::validation::{Cancellation, Context, Error, Name, Result, bail};

/// The epochs between two snapshots are trained again from the earlier one.
const EPOCHS_PER_SNAPSHOT: u32 = 100;

pub struct GoalRun {
    experiment: Experiment,
    has_new_skill: bool,
    learner: GoalLearner,
    /// The first skill that has no controller yet.
    skill: Option<(Name, Evolution)>,
}

/// Whether a proposition or the reward of a goal experiment reads the light sensors.
pub fn needs_lights(experiment: &Experiment) -> Result<bool> {
    let Method::Goal { classifiers, actions, .. } = &experiment.method else { return Ok(false) };
    let action_set = create_action_set(actions)?;
    Ok(action_set.reads_light() || action_set.reward_reads_light(&classifiers.reward)?)
}

pub fn create_worlds(experiment: &Experiment, strictness: Strictness) -> Result<Vec<Arc<World>>> {
    let requirements =
        TaskRequirements { needs_lights: needs_lights(experiment)?, ..TaskRequirements::new(Target::Goal) };
    let create_world = |arena| World::new(arena, &experiment.robot, requirements, strictness).map(Arc::new);
    experiment.arenas.iter().map(create_world).collect()
}

impl GoalRun {
    pub fn new(experiment: &Experiment, saved: Option<GoalState>) -> Result<Self> {
        let strictness = if saved.is_some() { Strictness::SavedRun } else { Strictness::NewRun };
        Self::from_worlds(experiment, create_worlds(experiment, strictness)?, saved)
    }

    pub fn from_worlds(
        experiment: &Experiment,
        worlds: Vec<Arc<World>>,
        saved: Option<GoalState>,
    ) -> Result<Self> {
        let Method::Goal { classifiers, changes, actions } = &experiment.method else {
            bail!("an action network needs the goal task")
        };
        let action_set = create_action_set(actions)?;
        let config =
            Arc::new(GoalTaskConfig::new(action_set, classifiers.clone(), worlds, changes, experiment.seed)?);
        let (learner, skill_state) = match saved {
            Some(GoalState { agent, progress, skill }) => {
                (GoalLearner::restore(config, agent, progress)?, skill)
            }
            None => (GoalLearner::new(config), None),
        };
        Ok(Self {
            skill: start_next_skill(experiment, skill_state)?,
            experiment: experiment.clone(),
            has_new_skill: false,
            learner,
        })
    }

    /// One generation of the skill, or after its last the choice of its controller.
    fn advance_skill(&mut self) -> Result<()> {
        let Some((name, evolution)) = &mut self.skill else { return Ok(()) };
        if evolution.state.last.generation < evolution.get_settings().generations.get()
            && !evolution.has_stopped_early()
        {
            return evolution.advance().map(drop).context(format_args!("skills.{name}"));
        }
        let (mut experiment, mut config) =
            (self.experiment.clone(), GoalTaskConfig::clone(&self.learner.config));
        if let Method::Goal { actions, .. } = &mut experiment.method {
            let controller = evolution.choose_champion()?.0;
            actions
                .skills
                .entry(name.clone())
                .and_modify(|skill| skill.controller = Some((&controller).into()));
            config.action_set = create_action_set(actions)?.into();
        }
        self.skill = start_next_skill(&experiment, None)?;
        self.experiment = experiment;
        self.has_new_skill = true;
        self.learner.config = config.into();
        self.set_cancellation(self.learner.config.cancellation.clone());
        Ok(())
    }
}

fn start_next_skill(
    experiment: &Experiment,
    saved: Option<EvolutionState>,
) -> Result<Option<(Name, Evolution)>> {
    let Method::Goal { actions, .. } = &experiment.method else { return Ok(None) };
    let Some((name, skill)) = actions.skills.iter().find(|(_, skill)| skill.controller.is_none()) else {
        return Ok(None);
    };
    let own = Experiment::from_saved(skill.evolve.clone().unwrap_or_default());
    let evolution =
        own.and_then(|own| Experiment { seed: experiment.seed, ..own }.create_evolution(None, saved));
    Ok(Some((name.clone(), evolution.context(format_args!("skills.{name}"))?)))
}

impl Learner for GoalRun {
    fn list_columns(&self) -> Vec<&'static str> {
        let [correct_rate, reward, steps_to_goal, stretch, correct_rate_all] = [
            Series::CORRECT_RATE,
            Series::REWARD,
            Series::STEPS_TO_GOAL,
            Series::STRETCH,
            Series::CORRECT_RATE_ALL,
        ]
        .map(|series| series.column);
        vec!["epoch", correct_rate, reward, "episodes", steps_to_goal, stretch, "steps", correct_rate_all]
    }

    fn advance(&mut self) -> Result<Option<HistoryRow>> {
        if self.skill.is_some() {
            return self.advance_skill().map(|()| None);
        }
        self.learner.config.cancellation.check()?;
        Ok(self.learner.advance()?.map(|row| {
            HistoryRow::from_cells([
                ("epoch", Some(row.epoch.into())),
                (Series::CORRECT_RATE.column, row.correct_rate),
                (Series::REWARD.column, Some(row.reward)),
                ("episodes", Some(row.episodes as f64)),
                (Series::STEPS_TO_GOAL.column, row.steps_to_goal.map(f64::from)),
                (Series::STRETCH.column, row.stretch),
                ("steps", Some(row.steps as f64)),
                (Series::CORRECT_RATE_ALL.column, row.correct_rate_all),
            ])
        }))
    }

    fn count_iterations(&self) -> u32 {
        self.learner.progress.last.epoch
    }

    fn count_training_steps(&self) -> u64 {
        self.learner.progress.last.steps
    }

    fn summarize(&self) -> LearnerSummary {
        let last = self.learner.progress.last;
        LearnerSummary::Goal {
            correct_rate: last.correct_rate,
            correct_rate_all: last.correct_rate_all,
            recoveries: self.learner.list_recoveries(),
        }
    }

    fn inspect(&self) -> Detail {
        Detail::Robot(self.learner.config.clone(), self.learner.agent.clone().into())
    }

    fn set_cancellation(&mut self, cancellation: Cancellation) {
        if let Some((_, evolution)) = &mut self.skill {
            evolution.evaluator.cancellation = cancellation.clone();
        }
        Arc::make_mut(&mut self.learner.config).cancellation = cancellation;
    }

    fn save_state(&self) -> LearnerState {
        let skill = self.skill.as_ref().map(|(_, evolution)| evolution.state.clone());
        LearnerState::Goal(
            GoalState { agent: self.learner.agent.save(), progress: self.learner.progress.clone(), skill }
                .into(),
        )
    }

    fn take_snapshot(&self) -> Option<LearnerSnapshot> {
        self.count_iterations()
            .is_multiple_of(EPOCHS_PER_SNAPSHOT)
            .then(|| LearnerSnapshot::Agent(self.learner.agent.save().into()))
    }

    fn load_policy(&self, snapshot: LearnerSnapshot, epoch: u32) -> Result<LoadedPolicy> {
        let LearnerSnapshot::Agent(saved) = snapshot else {
            return Err(Error::Failed("the snapshot is not an agent".into()));
        };
        let (config, decision_count) = (&self.learner.config, u64::from(epoch) * DECISIONS_PER_EPOCH);
        let mut agent = if self.learner.agent.decisions == decision_count {
            self.learner.agent.clone()
        } else {
            Agent::restore(config, *saved)?
        };
        let mut retrained_steps = Vec::new();
        while agent.decisions < decision_count {
            agent.run_decision(config, |_| {});
            retrained_steps.extend(
                agent
                    .decisions
                    .is_multiple_of(DECISIONS_PER_EPOCH)
                    .then(|| (agent.count_epochs(), agent.steps)),
            );
        }
        Ok(LoadedPolicy {
            policy: PolicyParameters::Rules(agent.classifiers.clone(), agent.period),
            agent: Some((config.clone(), agent)),
            retrained_steps,
        })
    }

    fn get_latest_policy(&self) -> PolicyParameters {
        PolicyParameters::Rules(self.learner.agent.classifiers.clone(), self.learner.agent.period)
    }

    fn get_untrained_policy(&self) -> PolicyParameters {
        PolicyParameters::Rules(Agent::create_initial_rules(&self.learner.config), self.learner.agent.period)
    }

    fn choose_policy(&self) -> Result<(PolicyParameters, Option<u32>)> {
        self.learner.choose_rules().map(|Candidate { rules, epoch }| {
            (PolicyParameters::Rules(rules, self.learner.agent.period), epoch)
        })
    }

    fn create_evaluator(&self, policy: PolicyParameters) -> Result<PolicyEvaluator> {
        let PolicyParameters::Rules(rules, period) = policy else {
            return Err(Error::Failed("the saved policy is not a set of rules".into()));
        };
        PolicyEvaluator::from_rules(&self.learner.config, period, rules)
    }

    /// The rules are tested in the world as all the experiment's changes leave it, as a run's champion is.
    fn import_policy(&self, source: &Source) -> Result<PolicyEvaluator> {
        let config = &self.learner.config;
        PolicyEvaluator::from_rules(
            config,
            config.find_period(config.settings.epochs.get() - 1),
            read_rules(source, config)?,
        )
    }

    fn inherit(&mut self, champion: &PolicyEvaluator, _: Option<&dyn Learner>) -> Result<()> {
        let Some((_, rules)) = champion.get_rules() else {
            bail!("a neural network cannot start a goal run")
        };
        self.learner.inherit(rules)
    }

    fn keep_champion(&mut self, result: &FinalResult) {
        if let PolicyParameters::Rules(rules, _) = &result.champion {
            self.learner.keep_candidate(Candidate { rules: rules.clone(), epoch: result.champion_iteration });
        }
    }

    fn describe_preparation(&self) -> Option<String> {
        let (name, evolution) = self.skill.as_ref()?;
        Some(format!(
            "skill {name}: generation {}/{}",
            evolution.state.last.generation,
            evolution.get_settings().generations
        ))
    }

    fn take_updated_experiment(&mut self) -> Option<Experiment> {
        std::mem::take(&mut self.has_new_skill).then(|| self.experiment.clone())
    }
}
