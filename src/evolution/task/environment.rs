//! The simulator's environment with a task on top: inputs, variables, scores and the end of each trial.

use std::sync::Arc;

use fearless_simd::{Level, Simd};
use rand::RngExt;

use super::compiled::{CompiledTask, MAX_DESCRIPTOR_LENGTH, Scoring};
use super::native::Ending;
use super::symbols::{Phase, Reducer};
use crate::formula::Register;
use crate::sim::{CollisionResponse, Environment, RobotState, StreamKind, Trial, World, create_stream};
use crate::simd::{BLOCK_LANES, Block, Cursor, LaneMask, Lanes, for_each_vector, iterate_bits};
use crate::validation::{Error, Result, Steps};

#[derive(Clone, Debug)]
pub struct IndexedTrial {
    pub index: u64,
    /// Which of the experiment's arenas it takes place in.
    pub arena_index: usize,
    pub trial: Trial,
    /// Computed once, since many robots run each trial.
    start_state: RobotState,
}

impl IndexedTrial {
    pub fn new(index: u64, arena_index: usize, trial: Trial) -> Self {
        Self { index, arena_index, start_state: RobotState::at_start(&trial), trial }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TrialOutcome {
    pub fitness: f64,
    pub success: bool,
    pub crashed: bool,
    /// Whether a collision or the task's `termination` ended the trial.
    pub terminated: bool,
    pub steps: u32,
    pub descriptor: [f32; MAX_DESCRIPTOR_LENGTH],
}

#[derive(Clone, Copy, Default)]
struct LaneState {
    trial_index: u64,
    /// The clock when the trial began.
    start_time: u64,
}

pub struct TaskEnvironment {
    pub environment: Environment,
    pub task: Arc<CompiledTask>,
    max_steps: u32,
    clock: u64,
    /// No trial reaches `max_steps` before this time.
    next_deadline: u64,
    lanes: [LaneState; BLOCK_LANES],
    uninitialized: LaneMask,
    /// Lanes that have touched an obstacle in their trial.
    touched: LaneMask,
    skips_frozen_steps: bool,
}

impl TaskEnvironment {
    pub fn new(world: Arc<World>, task: Arc<CompiledTask>, max_steps: Steps, level: Level) -> Self {
        let mut environment = Environment::new(world, task.layout.clone(), level);
        environment.channels[task.builtins.max_steps] = Block::splat(max_steps.get() as f32);
        let lanes = [LaneState::default(); BLOCK_LANES];
        Self {
            environment,
            task,
            max_steps: max_steps.get(),
            clock: 0,
            next_deadline: u64::MAX,
            lanes,
            uninitialized: 0,
            touched: 0,
            skips_frozen_steps: false,
        }
    }

    /// Under a policy with no memory, a frozen robot whose variables have settled repeats one step for ever. Its
    /// remaining steps are then scored without simulating them, to the same bits.
    pub fn assume_stateless_policy(&mut self) {
        let robot = &self.environment.world.robot;
        self.skips_frozen_steps = robot.collision_response == CollisionResponse::Freeze
            && matches!(self.task.scoring, Scoring::Formulas { .. })
            && self.task.builtins.step_index.is_none()
            && !self.task.reads_own_actions
            && !self.task.has_randomness(robot);
    }

    #[inline]
    pub fn get_active_lanes(&self) -> LaneMask {
        self.environment.get_selection().lanes
    }

    pub fn reset(&mut self, lane: usize, IndexedTrial { index, trial, start_state, .. }: &IndexedTrial) {
        self.environment.restore(lane, trial, *start_state);
        let channels = &mut self.environment.channels;
        for &(register, value) in &self.task.resets {
            channels[register][lane] = value;
        }
        if !self.task.builtins.uniforms.is_empty() {
            let mut rng = create_stream(trial.noise.into(), StreamKind::Formula, 0);
            for &register in &self.task.builtins.uniforms {
                channels[register][lane] = rng.random();
            }
        }
        self.lanes[lane] = LaneState { trial_index: *index, start_time: self.clock };
        self.next_deadline = self.next_deadline.min(self.clock + u64::from(self.max_steps));
        self.uninitialized |= 1 << lane;
        self.touched &= !(1 << lane);
    }

    /// Moves a trial that has been observed at least once to an inactive lane.
    pub fn move_lane(&mut self, from: usize, to: usize) {
        self.environment.move_lane(from, to);
        self.lanes[to] = self.lanes[from];
        self.touched = self.touched & !(1 << to) | (self.touched >> from & 1) << to;
    }

    /// Reads the sensors and computes the inputs. Call it once before each [`Self::step`].
    #[inline]
    pub fn observe(&mut self) -> Result<()> {
        self.observe_including(0)
    }

    /// Also observes the `ended` lanes, which the last step deactivated. Their inputs may be NaN or infinite.
    pub fn observe_including(&mut self, ended: LaneMask) -> Result<()> {
        self.environment.reactivate(ended);
        self.environment.observe();
        self.environment.deactivate(ended);
        self.compute_inputs()
    }

    /// As [`Self::observe`], for a caller that has dispatched already.
    #[inline(always)]
    pub fn observe_with<S: Simd>(&mut self, simd: S) -> Result<()> {
        self.environment.observe_with(simd);
        self.compute_inputs()
    }

    #[inline(always)]
    fn compute_inputs(&mut self) -> Result<()> {
        if self.uninitialized != 0 {
            self.initialize_variables()?;
        }
        self.run(Phase::Inputs, self.get_active_lanes())
    }

    #[inline(never)]
    fn initialize_variables(&mut self) -> Result<()> {
        let lanes = std::mem::take(&mut self.uninitialized);
        if self.task.variables.is_empty() {
            return Ok(());
        }
        self.run(Phase::Initialize, lanes)?;
        for lane in iterate_bits(lanes) {
            for variable in &self.task.variables {
                self.environment.channels[variable.register][lane] =
                    self.environment.channels[variable.initial][lane];
            }
        }
        Ok(())
    }

    /// The inputs that a policy reads, and the two outputs that it writes.
    #[inline(always)]
    pub fn split_for_policy(&mut self) -> (&[Block], &mut [Block]) {
        let (front, back) = self.environment.channels.split_at_mut(self.task.inputs.start);
        (&back[..self.task.inputs.len()], &mut front[self.task.builtins.outputs.clone()])
    }

    /// Moves and scores every active robot. Each trial that ends is passed to `on_end`, and its lane is deactivated.
    pub fn step(&mut self, mut on_end: impl FnMut(usize, TrialOutcome)) -> Result<()> {
        let frozen = self.prepare_step()?;
        let crashed = self.environment.step();
        self.finish_step(frozen, crashed, &mut on_end)
    }

    /// As [`Self::step`], for a caller that has dispatched already.
    #[inline(always)]
    pub fn step_with<S: Simd>(&mut self, simd: S, mut on_end: impl FnMut(usize, TrialOutcome)) -> Result<()> {
        let frozen = self.prepare_step()?;
        let crashed = self.environment.step_with(simd);
        self.finish_step(frozen, crashed, &mut on_end)
    }

    /// Computes the wheels, and returns the frozen lanes whose remaining steps may be skipped.
    #[inline(always)]
    fn prepare_step(&mut self) -> Result<LaneMask> {
        self.run(Phase::Wheels, self.get_active_lanes())?;
        Ok(if self.skips_frozen_steps {
            self.environment.get_collisions() & self.get_active_lanes()
        } else {
            0
        })
    }

    #[inline(always)]
    fn finish_step(
        &mut self,
        frozen: LaneMask,
        crashed: LaneMask,
        on_end: &mut dyn FnMut(usize, TrialOutcome),
    ) -> Result<()> {
        self.touched |= self.environment.get_collisions();
        self.clock += 1;
        if crashed != 0 {
            self.report(crashed, crashed, crashed, on_end)?;
            self.environment.deactivate(crashed);
        }
        let selection = self.environment.get_selection();
        let (terminated, settled) = match &self.task.scoring {
            Scoring::Native(task, layout) => {
                let (view, channels) = self.environment.split_for_scoring();
                task.score_step(view, channels, *layout, selection);
                // Formulas among the inputs may count the steps.
                self.run(Phase::Accumulate, selection.lanes)?;
                (0, 0)
            }
            &Scoring::Formulas { termination, .. } => self.score_formulas(termination, frozen)?,
        };
        let mut ended = terminated | settled;
        if self.clock >= self.next_deadline {
            ended |= self.find_timeouts();
        }
        if ended != 0 {
            self.report(ended, terminated, 0, on_end)?;
            self.environment.deactivate(ended);
        }
        Ok(())
    }

    /// Returns the lanes that `termination` ends, and the `frozen` lanes whose remaining steps have been scored.
    fn score_formulas(
        &mut self,
        termination: Option<Register>,
        frozen: LaneMask,
    ) -> Result<(LaneMask, LaneMask)> {
        let selection = self.environment.get_selection();
        self.run(Phase::Update, selection.lanes)?;
        let channels = &self.environment.channels;
        let is_settled = |lane: &usize| {
            self.task
                .variables
                .iter()
                .all(|variable| channels[variable.next][*lane] == channels[variable.register][*lane])
        };
        let settled = iterate_bits(frozen).filter(is_settled).fold(0, |mask, lane| mask | 1 << lane);
        self.run(Phase::Accumulate, selection.lanes)?;
        let mut terminated = 0;
        if let Some(register) = termination {
            let condition = &self.environment.channels[register];
            for_each_vector!(selection, |cursor| terminated |=
                cursor.to_block_mask(cursor.splat(0.0).less_bits(cursor.load(condition).abs())));
            terminated &= selection.lanes;
        }
        for lane in iterate_bits(settled & !terminated) {
            self.skip_to_end(lane);
        }
        Ok((terminated, settled))
    }

    fn skip_to_end(&mut self, lane: usize) {
        let (remaining, channels) = (self.max_steps - self.count_steps(lane), &mut self.environment.channels);
        for reduction in self
            .task
            .reductions
            .iter()
            .filter(|reduction| matches!(reduction.reducer, Reducer::Sum | Reducer::Mean))
        {
            // Repeated addition rounds as the simulated steps would.
            let increment = channels[reduction.argument][lane];
            let total = &mut channels[reduction.accumulator][lane];
            *total = (0..remaining).fold(*total, |total, _| increment + total);
        }
        self.lanes[lane].start_time = self.lanes[lane].start_time.wrapping_sub(remaining.into());
    }

    fn count_steps(&self, lane: usize) -> u32 {
        self.clock.wrapping_sub(self.lanes[lane].start_time) as u32
    }

    #[inline(never)]
    fn find_timeouts(&mut self) -> LaneMask {
        let mut timeouts = 0;
        self.next_deadline = u64::MAX;
        for lane in iterate_bits(self.get_active_lanes()) {
            match self.max_steps - self.count_steps(lane) {
                0 => timeouts |= 1 << lane,
                remaining => self.next_deadline = self.next_deadline.min(self.clock + u64::from(remaining)),
            }
        }
        timeouts
    }

    /// The fitness that each active trial would have if it ended now. It may be NaN or infinite.
    pub fn compute_fitnesses(&mut self) -> Result<[f64; BLOCK_LANES]> {
        self.finish_formulas(self.get_active_lanes(), 0, 0)?;
        let channels = &self.environment.channels;
        Ok(match &self.task.scoring {
            Scoring::Native(task, layout) => task.compute_fitnesses(
                [&channels[layout.score], &channels[layout.success]],
                self.touched,
                self.max_steps,
            ),
            Scoring::Formulas { fitness, .. } => {
                let fitnesses = &channels[*fitness];
                std::array::from_fn(|lane| fitnesses[lane].into())
            }
        })
    }

    /// In the `unscored` lanes, a collision kept the last step from being scored. In the `checked` lanes, a
    /// result that is not finite is an error.
    fn finish_formulas(&mut self, lanes: LaneMask, unscored: LaneMask, checked: LaneMask) -> Result<()> {
        let Scoring::Formulas { .. } = self.task.scoring else { return Ok(()) };
        let mut has_empty_trial = false;
        for lane in iterate_bits(lanes) {
            let (steps, builtins, channels) =
                (self.count_steps(lane), &self.task.builtins, &mut self.environment.channels);
            let scored_count = steps - (unscored >> lane & 1) as u32;
            channels[builtins.step_count][lane] = steps as f32;
            channels[builtins.scored_count][lane] = scored_count as f32;
            channels[builtins.crashed][lane] = (self.touched >> lane & 1) as f32;
            has_empty_trial |= scored_count == 0;
        }
        if has_empty_trial {
            self.run(Phase::Fallback, 0)?;
        }
        self.run(Phase::Finish, checked)
    }

    fn report(
        &mut self,
        lanes: LaneMask,
        terminated: LaneMask,
        unscored: LaneMask,
        on_lane: &mut dyn FnMut(usize, TrialOutcome),
    ) -> Result<()> {
        self.finish_formulas(lanes, unscored, lanes)?;
        let channels = &self.environment.channels;
        for lane in iterate_bits(lanes) {
            let (crashed, terminated) = (self.touched >> lane & 1 == 1, terminated >> lane & 1 == 1);
            let mut outcome = TrialOutcome {
                crashed,
                terminated,
                steps: self.count_steps(lane),
                ..TrialOutcome::default()
            };
            match &self.task.scoring {
                Scoring::Native(task, layout) => {
                    let tally = [&channels[layout.score], &channels[layout.success]];
                    (outcome.fitness, outcome.success) =
                        task.finish_trial(&Ending::from_lane(tally, self.touched, self.max_steps, lane));
                    outcome.descriptor[..2].copy_from_slice(&self.environment.get_state(lane).pose[..2]);
                }
                Scoring::Formulas { fitness, success, descriptor, .. } => {
                    outcome.fitness = channels[*fitness][lane].into();
                    outcome.success = channels[*success][lane] != 0.0;
                    for (value, register) in outcome.descriptor.iter_mut().zip(descriptor) {
                        *value = channels[*register][lane];
                    }
                }
            }
            on_lane(lane, outcome);
        }
        Ok(())
    }

    #[inline(always)]
    fn run(&mut self, phase: Phase, checked: LaneMask) -> Result<()> {
        if self.task.programs[phase as usize].is_empty() { Ok(()) } else { self.run_program(phase, checked) }
    }

    #[inline(never)]
    fn run_program(&mut self, phase: Phase, checked: LaneMask) -> Result<()> {
        let level = self.environment.get_selection().level;
        let Some(failure) =
            self.task.programs[phase as usize].run(level, &mut self.environment.channels, checked)
        else {
            return Ok(());
        };
        let lane = failure.lanes.trailing_zeros() as usize;
        let has_moved = !matches!(phase, Phase::Initialize | Phase::Inputs | Phase::Wheels);
        let (trial, step) =
            (self.lanes[lane].trial_index, self.count_steps(lane).saturating_sub(has_moved.into()));
        Err(Error::Input(format!(
            "{} gave NaN or infinity in trial {trial} at step {step}; look for a division by 0, or the square root or logarithm of a negative number",
            failure.key
        )))
    }
}
