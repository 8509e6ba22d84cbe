//! Training the goal robot one decision at a time, and keeping its best rules.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::config::GoalTaskConfig;
use super::recovery::{PeriodRecord, Recovery, list_recoveries};
use super::state::{Agent, Mode, SavedAgent};
use super::testing::ValidationScore;
use crate::action_selection::classifiers::population::Classifiers;
use crate::action_selection::classifiers::settings::DECISIONS_PER_EPOCH;
use crate::validation::{Result, ensure};

/// One row of the history. A value that the epoch did not measure is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Epoch {
    /// Counted from 1.
    pub epoch: u32,
    /// Approved decisions over those on which the teacher had an opinion.
    pub correct_rate: Option<f64>,
    /// Approved decisions over all decisions, as Yun and Cho define it.
    pub correct_rate_all: Option<f64>,
    /// The mean reward of a decision.
    pub reward: f64,
    /// Episodes finished so far.
    pub episodes: u64,
    /// The steps of the last episode that ended in this epoch.
    pub steps_to_goal: Option<u32>,
    /// On the validation starts.
    pub stretch: Option<f64>,
    /// Training steps so far.
    pub steps: u64,
}

/// Sums over the epoch in progress.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct EpochTotals {
    judged: u32,
    approved: u32,
    reward: f64,
    episodes: u64,
    steps_to_goal: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub rules: Classifiers,
    /// The epochs that had been done. It is unknown for rules from a parent run or an earlier format.
    pub epoch: Option<u32>,
}

/// Checkpoints store it, so its serialised names belong to the run format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GoalProgress {
    pub last: Epoch,
    /// The checked rules with the least validation cost since the world last changed.
    best: Candidate,
    /// Missing from earlier checkpoints, whose cost is the least stretch in `records`.
    #[serde(default)]
    best_cost: Option<f64>,
    /// The champion of a parent run, or of this run before it was extended, until a check does as well.
    carried: Option<Candidate>,
    /// One for each period that has been checked.
    records: Vec<PeriodRecord>,
    totals: EpochTotals,
}

pub struct GoalLearner {
    pub config: Arc<GoalTaskConfig>,
    pub agent: Agent,
    pub progress: GoalProgress,
}

impl GoalLearner {
    pub fn new(config: Arc<GoalTaskConfig>) -> Self {
        Self::from_rules(config.clone(), Agent::create_initial_rules(&config))
    }

    fn from_rules(config: Arc<GoalTaskConfig>, rules: Classifiers) -> Self {
        let agent = Agent::new(&config, rules.clone(), Mode::Learning, 0);
        let best = Candidate { rules, epoch: Some(0) };
        let progress = GoalProgress {
            last: Epoch::default(),
            best,
            best_cost: None,
            carried: None,
            records: Vec::new(),
            totals: EpochTotals::default(),
        };
        Self { config, agent, progress }
    }

    pub fn restore(config: Arc<GoalTaskConfig>, agent: SavedAgent, progress: GoalProgress) -> Result<Self> {
        Ok(Self { agent: Agent::restore(&config, agent)?, config, progress })
    }

    /// Starts from other rules. The strongest stay if there are too many, and first rules fill any gap.
    pub fn inherit(&mut self, parent: &Classifiers) -> Result<()> {
        ensure!(
            self.config.is_compatible(parent),
            "its rules are for other propositions or actions than this experiment's"
        );
        let mut inherited = parent.rules.clone();
        inherited.sort_by(|a, b| parent.compute_bid(b).total_cmp(&parent.compute_bid(a)));
        let mut rules = Classifiers::create_empty(self.config.action_set.layout, &self.config.settings);
        for rule in inherited
            .into_iter()
            .chain(Agent::create_initial_rules(&self.config).rules)
            .take(self.config.settings.rules.get())
        {
            rules.add(rule);
        }
        *self = Self::from_rules(self.config.clone(), rules);
        self.keep_candidate(Candidate { rules: parent.clone(), epoch: None });
        Ok(())
    }

    pub fn keep_candidate(&mut self, candidate: Candidate) {
        self.progress.carried = Some(candidate);
    }

    /// Makes one decision, and returns the epoch's row if that was its last. A check that was cancelled is made first.
    pub fn advance(&mut self) -> Result<Option<Epoch>> {
        if self.agent.count_epochs() == self.progress.last.epoch {
            self.run_decision();
        }
        self.agent.check_formulas()?;
        (self.agent.count_epochs() > self.progress.last.epoch).then(|| self.finish_epoch()).transpose()
    }

    fn run_decision(&mut self) {
        let (agent, totals) = (&mut self.agent, &mut self.progress.totals);
        agent.run_decision(&self.config, |_| {});
        if let Some(is_correct) = agent.decision.correct {
            totals.judged += 1;
            totals.approved += u32::from(is_correct);
        }
        totals.reward += agent.decision.reward;
        if agent.is_episode_over(&self.config) {
            totals.episodes += 1;
            totals.steps_to_goal = Some(agent.episode.steps);
        }
    }

    fn finish_epoch(&mut self) -> Result<Epoch> {
        let epoch = self.agent.count_epochs();
        let stretch = self.check_rules(epoch)?;
        let EpochTotals { judged, approved, reward, episodes, steps_to_goal } =
            std::mem::take(&mut self.progress.totals);
        self.progress.last = Epoch {
            epoch,
            correct_rate: (judged > 0).then(|| f64::from(approved) / f64::from(judged)),
            correct_rate_all: self
                .config
                .action_set
                .has_teacher()
                .then(|| f64::from(approved) / DECISIONS_PER_EPOCH as f64),
            reward: reward / DECISIONS_PER_EPOCH as f64,
            episodes: self.progress.last.episodes + episodes,
            steps_to_goal,
            stretch,
            steps: self.agent.steps,
        };
        Ok(self.progress.last)
    }

    fn validate_rules(&self, rules: &Classifiers) -> Result<ValidationScore> {
        self.config.validate_rules(self.agent.period, rules)
    }

    /// Measures the stretch in the first epoch of a period and at intervals after it, and keeps the best rules.
    fn check_rules(&mut self, epoch: u32) -> Result<Option<f64>> {
        let is_new_period = self.progress.records.len() <= self.agent.period;
        if !is_new_period && !epoch.is_multiple_of(self.config.settings.check_every.get()) {
            return Ok(None);
        }
        let frozen = (is_new_period && self.agent.period > 0)
            .then(|| self.validate_rules(&self.progress.best.rules).map(|score| score.stretch))
            .transpose()?;
        let carried_score =
            self.progress.carried.as_ref().map(|carried| self.validate_rules(&carried.rules)).transpose()?;
        let ValidationScore { stretch, cost } = self.validate_rules(&self.agent.classifiers)?;

        let GoalProgress { best, best_cost, carried, records, .. } = &mut self.progress;
        records.extend(is_new_period.then_some(PeriodRecord { frozen, lows: Vec::new() }));
        let record = &mut records[self.agent.period];
        let previous_cost = best_cost.filter(|_| !is_new_period).unwrap_or(record.get_best_stretch());
        record.lows.extend((stretch < record.get_best_stretch()).then_some((epoch, stretch)));
        // Of rules that tie, the later have met more of the rare situations that the validation starts miss.
        if cost <= previous_cost {
            *best = Candidate { rules: self.agent.classifiers.clone(), epoch: Some(epoch) };
        }
        *best_cost = Some(cost.min(previous_cost));
        carried.take_if(|_| carried_score.map(|score| score.cost) >= *best_cost);
        Ok(Some(stretch))
    }

    /// The candidate with the least validation cost. The present rules are one, and win a tie.
    pub fn choose_rules(&self) -> Result<Candidate> {
        let present =
            Candidate { rules: self.agent.classifiers.clone(), epoch: Some(self.progress.last.epoch) };
        let mut chosen = (self.validate_rules(&present.rules)?.cost, &present);
        let checked = self.progress.records.get(self.agent.period).map(|_| &self.progress.best);
        for candidate in checked.into_iter().chain(&self.progress.carried) {
            let cost = self.validate_rules(&candidate.rules)?.cost;
            if cost < chosen.0 {
                chosen = (cost, candidate);
            }
        }
        Ok(chosen.1.clone())
    }

    pub fn list_recoveries(&self) -> Vec<Recovery> {
        list_recoveries(&self.progress.records, &self.config.periods)
    }
}
