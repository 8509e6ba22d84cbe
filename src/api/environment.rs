//! Many episodes in lockstep, with actions from the caller, as Gymnasium's vector interface defines them.

use super::raster::{Frame, rasterize_scene};
use super::simulator::Simulator;
use super::values::check_matrix;
use crate::evolution::{Evaluator, IndexedTrial, TaskEnvironment};
use crate::report::{Glyphs, Layer, Scene, View};
use crate::sim::{Point, RobotState, StreamKind};
use crate::simd::{BLOCK_LANES, Block, LaneMask, iterate_bits};
use crate::validation::{Result, ensure};

/// An action is the network's two outputs.
pub const ACTION_SIZE: usize = 2;
const MAX_ENVIRONMENTS: usize = 1 << 20;
/// The number of inputs that one pass copies to the observations.
const COPY_WIDTH: usize = 4;
/// The maximum columns and rows of a text frame.
const TEXT_SIZE: (usize, usize) = (80, 24);

/// The result of one step, with one entry or row for each environment.
#[derive(Clone, Debug, PartialEq)]
pub struct Transitions {
    /// The values of `network.inputs`. In an episode's last observation, 0 replaces a value that is not finite.
    pub observations: Vec<f32>,
    /// The change in fitness, which counts from 0. It is 0 while the fitness formula has no finite value.
    pub rewards: Vec<f64>,
    /// Whether a collision or the task's `termination` ended the episode.
    pub terminated: Vec<bool>,
    /// Whether the episode reached `evolution.steps`.
    pub truncated: Vec<bool>,
    /// Whether the episode ended and met the task's `success`.
    pub succeeded: Vec<bool>,
    /// Whether the episode ended and the robot had touched an obstacle.
    pub crashed: Vec<bool>,
}

/// One environment's current episode.
struct Episode {
    seed: u64,
    trial: IndexedTrial,
    /// Empty unless paths are recorded.
    path: Vec<Point>,
}

/// Up to `BLOCK_LANES` environments. Each occupies the same lane in whichever arena its episode takes place.
struct Group {
    /// One for each arena.
    batches: Vec<TaskEnvironment>,
    episodes: Vec<Episode>,
    /// The sum of each episode's rewards so far.
    returns: [f64; BLOCK_LANES],
    /// For each arena, the lanes whose episode ended in the last step.
    ended: Vec<LaneMask>,
}

/// Independent environments that step together on the calling thread.
///
/// After a reset with seed `s`, an environment's episode `k` is the trial of `kheplab eval --seed s --trial k`.
/// The step after an episode's end ignores its action, and returns the next episode's first observation.
pub struct VectorEnvironment {
    evaluator: Evaluator,
    environment_count: usize,
    /// Empty until the first reset.
    groups: Vec<Group>,
    needs_reset: bool,
    records_paths: bool,
}

impl VectorEnvironment {
    /// With `records_paths`, frames show each robot's path.
    pub fn new(simulator: &Simulator, environment_count: usize, records_paths: bool) -> Result<Self> {
        ensure!(
            (1..=MAX_ENVIRONMENTS).contains(&environment_count),
            "num_envs: expected 1 to {MAX_ENVIRONMENTS}, got {environment_count}"
        );
        let evaluator = simulator.evaluator.clone();
        Ok(Self { evaluator, environment_count, groups: Vec::new(), needs_reset: true, records_paths })
    }

    /// Starts an episode in every environment, and returns the observations.
    /// An environment whose seed is `None` goes on to its next episode, so the first reset needs every seed.
    pub fn reset(&mut self, seeds: &[Option<u64>]) -> Result<Vec<f32>> {
        let count = self.environment_count;
        ensure!(seeds.len() == count, "seed: expected {count} seeds, got {}", seeds.len());
        let create_episode = |(index, seed): (usize, &Option<u64>)| match *seed {
            Some(seed) => Ok(Episode::new(&self.evaluator, seed, 0)),
            None => self.get_episode(index).map(|(episode, _)| episode.create_next(&self.evaluator)),
        };
        let mut episodes =
            seeds.iter().enumerate().map(create_episode).collect::<Result<Vec<_>>>()?.into_iter();
        self.groups.resize_with(count.div_ceil(BLOCK_LANES), || Group::new(&self.evaluator));
        for group in &mut self.groups {
            group.restart(episodes.by_ref().take(BLOCK_LANES).collect(), self.records_paths);
        }
        self.needs_reset = true;
        let observations = self.observe()?;
        self.needs_reset = false;
        Ok(observations)
    }

    /// Whether there has been no reset yet, or none since an error in a formula.
    pub fn needs_reset(&self) -> bool {
        self.needs_reset
    }

    /// `actions` has a row of [`ACTION_SIZE`] values for each environment, which are clamped to -1..1.
    /// Invalid actions change nothing. After an error in a formula, a reset is required.
    pub fn step(&mut self, actions: &[f32]) -> Result<Transitions> {
        ensure!(!self.needs_reset, "call reset() before step()");
        let (count, row_count) =
            (self.environment_count, check_matrix("actions", actions, ACTION_SIZE, f32::MAX)?);
        ensure!(row_count == count, "actions: expected {count} rows, got {row_count}");
        let mut transitions = Transitions {
            observations: Vec::new(),
            rewards: vec![0.0; count],
            terminated: vec![false; count],
            truncated: vec![false; count],
            succeeded: vec![false; count],
            crashed: vec![false; count],
        };
        self.needs_reset = true;
        for (index, (group, actions)) in
            self.groups.iter_mut().zip(actions.as_chunks().0.chunks(BLOCK_LANES)).enumerate()
        {
            let restarting = group.ended.iter().fold(0, |all, lanes| all | lanes);
            group.step(actions, self.evaluator.max_steps.get(), index * BLOCK_LANES, &mut transitions)?;
            for lane in iterate_bits(restarting) {
                group.episodes[lane] = group.episodes[lane].create_next(&self.evaluator);
                group.start_episode(lane);
            }
            if self.records_paths {
                group.record_positions();
            }
        }
        transitions.observations = self.observe()?;
        self.needs_reset = false;
        Ok(transitions)
    }

    fn observe(&mut self) -> Result<Vec<f32>> {
        let input_count = self.evaluator.task.inputs.len();
        let mut observations = vec![0.0; self.environment_count * input_count];
        for (group, rows) in self.groups.iter_mut().zip(observations.chunks_mut(BLOCK_LANES * input_count)) {
            group.observe(rows, input_count)?;
        }
        Ok(observations)
    }

    fn get_episode(&self, index: usize) -> Result<(&Episode, RobotState)> {
        let count = self.environment_count;
        ensure!(index < count, "index: expected 0 to {}, got {index}", count - 1);
        ensure!(
            !self.groups.is_empty(),
            "environment {index} has no episode; call reset() with a seed first"
        );
        let (group, lane) = (&self.groups[index / BLOCK_LANES], index % BLOCK_LANES);
        Ok((&group.episodes[lane], group.get_state(lane)))
    }

    /// A row for each robot: x and y in mm, and the heading in degrees.
    pub fn list_poses(&self) -> Result<Vec<[f64; 3]>> {
        let poses = (0..self.environment_count).map(|index| Ok(self.get_episode(index)?.1.get_pose()));
        poses.map(|pose: Result<_>| pose.map(|pose| [pose.at.x, pose.at.y, pose.heading])).collect()
    }

    fn create_scene(&self, index: usize) -> Result<Scene<'_>> {
        let (Episode { trial, path, .. }, state) = self.get_episode(index)?;
        let world = &self.evaluator.worlds[trial.arena_index];
        let mut scene = Scene::from_trial(&world.arena, &trial.trial);
        scene.paths.push((Layer::Trail, path.clone()));
        scene.robot = Some((state.get_pose(), world.robot.get_radius()));
        Ok(scene)
    }

    /// One environment in ASCII, as `kheplab show` draws it.
    pub fn render_text(&self, index: usize) -> Result<String> {
        Ok(self
            .create_scene(index)?
            .draw(TEXT_SIZE.0, TEXT_SIZE.1, View::default(), Glyphs::Ascii)
            .to_string())
    }

    /// One environment as an image, whose size is the same in all the experiment's arenas.
    pub fn render_frame(&self, index: usize) -> Result<Frame> {
        let sizes = self.evaluator.worlds.iter().map(|world| world.arena.get_size());
        let extent =
            sizes.fold(Point::default(), |max, size| Point::new(max.x.max(size.x), max.y.max(size.y)));
        Ok(rasterize_scene(&self.create_scene(index)?, extent))
    }
}

impl Episode {
    fn new(evaluator: &Evaluator, seed: u64, index: u64) -> Self {
        Self { seed, trial: evaluator.draw_trial(seed, StreamKind::Test, index), path: Vec::new() }
    }

    fn create_next(&self, evaluator: &Evaluator) -> Self {
        Self::new(evaluator, self.seed, self.trial.index + 1)
    }
}

impl Group {
    fn new(evaluator: &Evaluator) -> Self {
        let arena_count = evaluator.worlds.len();
        Self {
            batches: (0..arena_count).map(|index| evaluator.create_environment(index)).collect(),
            episodes: Vec::new(),
            returns: [0.0; BLOCK_LANES],
            ended: vec![0; arena_count],
        }
    }

    fn restart(&mut self, episodes: Vec<Episode>, records_paths: bool) {
        self.batches.iter_mut().for_each(|batch| batch.environment.deactivate(LaneMask::MAX));
        self.ended.fill(0);
        self.episodes = episodes;
        (0..self.episodes.len()).for_each(|lane| self.start_episode(lane));
        if records_paths {
            self.record_positions();
        }
    }

    fn start_episode(&mut self, lane: usize) {
        let trial = &self.episodes[lane].trial;
        self.batches[trial.arena_index].reset(lane, trial);
        self.returns[lane] = 0.0;
    }

    fn get_state(&self, lane: usize) -> RobotState {
        self.batches[self.episodes[lane].trial.arena_index].environment.get_state(lane)
    }

    fn record_positions(&mut self) {
        for lane in 0..self.episodes.len() {
            let position = self.get_state(lane).get_position();
            self.episodes[lane].path.push(position);
        }
    }

    /// Steps the running episodes. Lane 0 is entry `first_index` of `transitions`.
    fn step(
        &mut self,
        actions: &[[f32; ACTION_SIZE]],
        max_steps: u32,
        first_index: usize,
        transitions: &mut Transitions,
    ) -> Result<()> {
        for (batch, ended) in self.batches.iter_mut().zip(&mut self.ended) {
            *ended = 0;
            if batch.get_active_lanes() == 0 {
                continue;
            }
            for (column, output) in batch.split_for_policy().1.iter_mut().enumerate() {
                for (lane, action) in actions.iter().enumerate().take(BLOCK_LANES) {
                    output[lane] = action[column].clamp(-1.0, 1.0);
                }
            }
            batch.step(|lane, outcome| {
                let index = first_index + lane;
                *ended |= 1 << lane;
                transitions.rewards[index] = outcome.fitness - self.returns[lane];
                transitions.terminated[index] = outcome.terminated;
                transitions.truncated[index] = outcome.steps == max_steps;
                transitions.succeeded[index] = outcome.success;
                transitions.crashed[index] = outcome.crashed;
            })?;
            let (fitnesses, rewards) = (batch.compute_fitnesses()?, &mut transitions.rewards[first_index..]);
            for lane in iterate_bits(batch.get_active_lanes()).filter(|&lane| fitnesses[lane].is_finite()) {
                rewards[lane] = fitnesses[lane] - std::mem::replace(&mut self.returns[lane], fitnesses[lane]);
            }
        }
        Ok(())
    }

    fn observe(&mut self, rows: &mut [f32], input_count: usize) -> Result<()> {
        for (batch, &ended) in self.batches.iter_mut().zip(&self.ended) {
            let lanes = batch.get_active_lanes() | ended;
            if lanes == 0 {
                continue;
            }
            batch.observe_including(ended)?;
            let (inputs, _) = batch.split_for_policy();
            // Chunks of a fixed width are unrolled.
            let (chunks, remainder) = inputs.as_chunks::<COPY_WIDTH>();
            for (index, chunk) in chunks.iter().enumerate() {
                copy_columns(chunk, lanes, &mut rows[index * COPY_WIDTH..], input_count);
            }
            for (index, input) in (chunks.len() * COPY_WIDTH..).zip(remainder) {
                copy_columns(std::array::from_ref(input), lanes, &mut rows[index..], input_count);
            }
            for lane in iterate_bits(ended) {
                let row = rows[lane * input_count..][..input_count].iter_mut();
                row.filter(|value| !value.is_finite()).for_each(|value| *value = 0.0);
            }
        }
        Ok(())
    }
}

/// Writes each selected lane's values to the start of its row. Rows begin `stride` values apart.
#[inline]
fn copy_columns<const WIDTH: usize>(
    columns: &[Block; WIDTH],
    lanes: LaneMask,
    rows: &mut [f32],
    stride: usize,
) {
    for lane in iterate_bits(lanes) {
        rows[lane * stride..][..WIDTH].copy_from_slice(&columns.each_ref().map(|column| column[lane]));
    }
}
