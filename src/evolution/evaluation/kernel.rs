//! The hot loop: one trial in each lane, and a new trial into a lane once its last one has ended.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use fearless_simd::Simd;

use crate::evolution::network::forward::{Buffers, compute_outputs};
use crate::evolution::network::plan::ForwardPlan;
use crate::evolution::network::topology::Topology;
use crate::evolution::task::environment::{IndexedTrial, TaskEnvironment, TrialOutcome};
use crate::sim::{Point, RobotState, WHEEL_CHANNELS};
use crate::simd::{BLOCK_LANES, Block, LaneMask, VectorCursor, dispatch, iterate_bits, run_outlined};
use crate::validation::{Cancellation, Result};

/// The last trials are packed into this many lanes, or a multiple.
const PACKING_LANES: u32 = 8;

/// Every genome on every trial. Job `t * genomes.len() + g` is genome `g` on trial `t`, so that the robots of a vector
/// start together and tend to meet the same obstacles.
pub struct Batch<'a> {
    pub topology: &'a Topology,
    pub genomes: &'a [&'a [f32]],
    pub trials: Vec<&'a IndexedTrial>,
    /// How many lanes each thread fills.
    pub lane_count: usize,
    pub cancellation: &'a Cancellation,
    /// The first job that no thread has taken.
    pub next_job: AtomicUsize,
}

impl Batch<'_> {
    pub fn count_jobs(&self) -> usize {
        self.genomes.len() * self.trials.len()
    }

    fn take_jobs(&self, count: usize) -> Range<usize> {
        let first = self.next_job.fetch_add(count, Ordering::Relaxed);
        first..self.count_jobs().min(first + count)
    }
}

/// One step of one robot.
#[derive(Clone, Debug, PartialEq)]
pub struct ControllerStep {
    /// Before the sensors were read.
    pub state: RobotState,
    pub inputs: Vec<f32>,
    pub units: Vec<f32>,
    pub wheels: [f32; 2],
    /// The task's variables, the values of its reductions and the trial's fitness, all after the step.
    pub variables: Vec<f32>,
    pub reductions: Vec<f32>,
    pub fitness: f64,
}

/// An optional per-step callback. It does not affect the results.
pub enum Observer<'a> {
    None,
    /// Receives each trial's position at its start and after every move.
    Positions(&'a mut dyn FnMut(&IndexedTrial, Point)),
    /// Receives every step of a batch with one job.
    Steps(&'a mut dyn FnMut(ControllerStep)),
}

/// The part of a `ControllerStep` that the move overwrites.
struct BeforeMove {
    state: RobotState,
    inputs: Vec<f32>,
    previous_variables: Vec<f32>,
}

struct Kernel<'a> {
    batch: &'a Batch<'a>,
    environment: TaskEnvironment,
    plan: ForwardPlan,
    weights: Vec<Block>,
    memory: Vec<Block>,
    jobs: [usize; BLOCK_LANES],
    outcomes: Vec<(usize, TrialOutcome)>,
}

/// Runs jobs of the batch until none is left, and returns the outcomes of those that it took.
pub fn run_jobs(
    batch: &Batch,
    mut environment: TaskEnvironment,
    observer: &mut Observer,
) -> Result<Vec<(usize, TrialOutcome)>> {
    if !batch.topology.is_recurrent() && !matches!(observer, Observer::Steps(_)) {
        environment.assume_stateless_policy();
    }
    let mut kernel = Kernel {
        batch,
        environment,
        plan: ForwardPlan::new(batch.topology),
        weights: vec![Block::ZERO; batch.topology.count_genes()],
        memory: vec![Block::ZERO; batch.topology.count_memory_cells()],
        jobs: [0; BLOCK_LANES],
        outcomes: Vec::with_capacity(batch.count_jobs()),
    };
    dispatch!(kernel.environment.environment.get_selection().level, simd => kernel.run(simd, observer))?;
    Ok(kernel.outcomes)
}

impl<'a> Kernel<'a> {
    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, observer: &mut Observer) -> Result<()> {
        let usable = LaneMask::MAX >> (BLOCK_LANES - self.batch.lane_count);
        let (mut lanes, mut has_jobs) = (0, true);
        loop {
            if lanes == 0 || lanes != self.environment.get_active_lanes() {
                has_jobs = has_jobs && self.refill(usable & !self.environment.get_active_lanes(), observer);
                if !has_jobs {
                    self.pack_lanes();
                }
                lanes = self.environment.get_active_lanes();
                if lanes == 0 {
                    return Ok(());
                }
            }
            self.batch.cancellation.check()?;
            let state =
                matches!(observer, Observer::Steps(_)).then(|| self.environment.environment.get_state(0));
            self.environment.observe_with(simd)?;
            let before = state.map(|state| self.read_before_move(state));
            run_outlined(
                simd,
                #[inline(always)]
                || self.run_network(simd, lanes),
            );
            self.environment
                .step_with(simd, |lane, outcome| self.outcomes.push((self.jobs[lane], outcome)))?;
            match (&mut *observer, before) {
                (Observer::Positions(visit), _) => self.visit_positions(lanes, visit),
                (Observer::Steps(record), Some(before)) => record(self.describe_step(before)?),
                _ => {}
            }
        }
    }

    #[inline(always)]
    fn run_network<S: Simd>(&mut self, simd: S, lanes: LaneMask) {
        let (inputs, outputs) = self.environment.split_for_policy();
        let buffers = Buffers { weights: &self.weights, memory: &mut self.memory, inputs, outputs };
        // Refilling and packing keep the active lanes at the front.
        compute_outputs(self.batch.topology, &self.plan, VectorCursor::iterate_prefix(simd, lanes), buffers);
    }

    fn get_trial(&self, lane: usize) -> &'a IndexedTrial {
        self.batch.trials[self.jobs[lane] / self.batch.genomes.len()]
    }

    /// Returns whether there was a job for every idle lane.
    #[inline(never)]
    fn refill(&mut self, idle: LaneMask, observer: &mut Observer) -> bool {
        let jobs = self.batch.take_jobs(idle.count_ones() as usize);
        for (lane, job) in iterate_bits(idle).zip(jobs.clone()) {
            self.jobs[lane] = job;
            let genome = self.batch.genomes[job % self.batch.genomes.len()];
            self.plan.convert_genes(genome, &mut self.weights, |block, weight| block[lane] = weight);
            for cell in &mut self.memory {
                cell[lane] = 0.0;
            }
            let trial = self.get_trial(lane);
            self.environment.reset(lane, trial);
            if let Observer::Positions(visit) = observer {
                visit(trial, trial.trial.start.at);
            }
        }
        jobs.len() == idle.count_ones() as usize
    }

    /// Moves the last trials to the lowest lanes, so that whole vectors can be skipped.
    #[inline(never)]
    fn pack_lanes(&mut self) {
        let active = self.environment.get_active_lanes();
        let outside = active
            & LaneMask::MAX.checked_shl(active.count_ones().next_multiple_of(PACKING_LANES)).unwrap_or(0);
        for (from, to) in iterate_bits(outside).zip(iterate_bits(!active)) {
            self.environment.move_lane(from, to);
            self.jobs[to] = self.jobs[from];
            for block in self.weights.iter_mut().chain(&mut self.memory) {
                block[to] = block[from];
            }
        }
    }

    #[inline(never)]
    fn visit_positions(&self, lanes: LaneMask, visit: &mut dyn FnMut(&IndexedTrial, Point)) {
        for lane in iterate_bits(lanes) {
            visit(self.get_trial(lane), self.environment.environment.get_state(lane).get_position());
        }
    }

    fn read_variables(&self) -> Vec<f32> {
        self.environment
            .task
            .variables
            .iter()
            .map(|variable| self.environment.environment.channels[variable.register][0])
            .collect()
    }

    #[inline(never)]
    fn read_before_move(&mut self, state: RobotState) -> BeforeMove {
        let inputs = self.environment.split_for_policy().0.iter().map(|block| block[0]).collect();
        BeforeMove { state, inputs, previous_variables: self.read_variables() }
    }

    #[inline(never)]
    fn describe_step(&mut self, before: BeforeMove) -> Result<ControllerStep> {
        let BeforeMove { state, inputs, previous_variables } = before;
        let ending = self.outcomes.last().map(|(_, outcome)| *outcome);
        // A formula such as `1 / trial_sum(x)` may have no value yet. That is an error only when the trial ends.
        let fitness = match ending {
            Some(outcome) => outcome.fitness,
            None => self.environment.compute_fitnesses()?[0],
        };
        let (task, channels) = (&self.environment.task, &self.environment.environment.channels);
        let is_unscored = ending.is_some_and(|outcome| outcome.crashed)
            && self.environment.environment.terminates_on_collision();
        Ok(ControllerStep {
            state,
            inputs,
            units: self.memory[..self.batch.topology.count_units()].iter().map(|unit| unit[0]).collect(),
            wheels: WHEEL_CHANNELS.map(|wheel| channels[wheel][0].clamp(-1.0, 1.0)),
            variables: if is_unscored { previous_variables } else { self.read_variables() },
            reductions: task.reductions.iter().map(|reduction| channels[reduction.result][0]).collect(),
            fitness: if fitness.is_finite() { fitness } else { f64::NAN },
        })
    }
}
