//! A task in its arenas, on which genomes are evaluated.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::Level;

use super::kernel::{Batch, ControllerStep, Observer, run_jobs};
use super::parallel::run_on_threads;
use crate::evolution::network::controller::Controller;
use crate::evolution::network::topology::Topology;
use crate::evolution::task::compiled::{CompiledTask, TaskSpec};
use crate::evolution::task::environment::{IndexedTrial, TaskEnvironment, TrialOutcome};
use crate::sim::{Arena, Point, RobotSettings, StreamKind, Strictness, World};
use crate::simd::{BLOCK_LANES, GROUP_LANES, SimdLevel};
use crate::validation::{Cancellation, Result, Steps};

/// Fewer jobs than this would leave a thread's lanes idle.
const MIN_JOBS_PER_THREAD: usize = 2 * GROUP_LANES;
/// The inputs that radial units are placed among, and the steps of each straight walk that collects them.
const INPUT_SAMPLE_COUNT: usize = 2000;
const SAMPLING_WALK_STEPS: usize = 40;

#[derive(Clone)]
pub struct Evaluator {
    pub spec: TaskSpec,
    pub task: Arc<CompiledTask>,
    /// At least one. Trials use them in turn.
    pub worlds: Vec<Arc<World>>,
    pub max_steps: Steps,
    pub cancellation: Cancellation,
    pub level: Level,
}

impl Evaluator {
    pub fn new(
        spec: TaskSpec,
        arenas: &[Arena],
        robot: &RobotSettings,
        max_steps: Steps,
        strictness: Strictness,
    ) -> Result<Self> {
        let task = Arc::new(CompiledTask::new(&spec, robot)?);
        let worlds = arenas
            .iter()
            .map(|arena| World::new(arena, robot, task.layout.requirements, strictness).map(Arc::new));
        Ok(Self {
            spec,
            worlds: worlds.collect::<Result<_>>()?,
            task,
            max_steps,
            cancellation: Cancellation::default(),
            level: SimdLevel::get_active(),
        })
    }

    /// Whether every trial gives a controller the same result.
    pub fn is_deterministic(&self) -> bool {
        matches!(&self.worlds[..], [world] if world.has_fixed_layout() && !self.task.has_randomness(&world.robot))
    }

    pub fn draw_trial(&self, seed: u64, stream_kind: StreamKind, index: u64) -> IndexedTrial {
        let arena_count = self.worlds.len() as u64;
        let arena_index = (index % arena_count) as usize;
        let trial = self.worlds[arena_index].draw_trial(seed, stream_kind, index, index / arena_count);
        IndexedTrial::new(index, arena_index, trial)
    }

    pub fn draw_trials(&self, seed: u64, stream_kind: StreamKind, indices: Range<u64>) -> Vec<IndexedTrial> {
        indices.map(|index| self.draw_trial(seed, stream_kind, index)).collect()
    }

    pub fn create_environment(&self, arena_index: usize) -> TaskEnvironment {
        TaskEnvironment::new(self.worlds[arena_index].clone(), self.task.clone(), self.max_steps, self.level)
    }

    /// Each genome's outcomes in turn, in the order of the trials. With an observer, it runs on this thread alone.
    fn run(
        &self,
        topology: &Topology,
        genomes: &[&[f32]],
        trials: &[IndexedTrial],
        mut observer: Observer,
    ) -> Result<Vec<TrialOutcome>> {
        let mut outcomes = vec![TrialOutcome::default(); genomes.len() * trials.len()];
        for arena_index in 0..self.worlds.len() {
            let positions: Vec<usize> =
                (0..trials.len()).filter(|&position| trials[position].arena_index == arena_index).collect();
            let job_count = genomes.len() * positions.len();
            if job_count == 0 {
                continue;
            }
            let max_threads =
                if matches!(observer, Observer::None) { rayon::current_num_threads() } else { 1 };
            let thread_count = job_count.div_ceil(MIN_JOBS_PER_THREAD).min(max_threads);
            let batch = Batch {
                topology,
                genomes,
                trials: positions.iter().map(|&position| &trials[position]).collect(),
                lane_count: job_count.div_ceil(thread_count).min(BLOCK_LANES),
                cancellation: &self.cancellation,
                next_job: 0.into(),
            };
            let shares = match thread_count {
                1 => vec![run_jobs(&batch, self.create_environment(arena_index), &mut observer)],
                _ => run_on_threads(thread_count, || {
                    run_jobs(&batch, self.create_environment(arena_index), &mut Observer::None)
                }),
            };
            for share in shares {
                for (job, outcome) in share? {
                    outcomes[job % genomes.len() * trials.len() + positions[job / genomes.len()]] = outcome;
                }
            }
        }
        Ok(outcomes)
    }

    /// Each genome's outcomes in turn, in the order of the trials.
    pub fn evaluate_genomes(
        &self,
        topology: &Topology,
        genomes: &[&[f32]],
        trials: &[IndexedTrial],
    ) -> Result<Vec<TrialOutcome>> {
        self.run(topology, genomes, trials, Observer::None)
    }

    /// One controller's outcomes, passing each position on its way to `visit`.
    pub fn track_positions(
        &self,
        controller: &Controller,
        trials: &[IndexedTrial],
        mut visit: impl FnMut(&IndexedTrial, Point),
    ) -> Result<Vec<TrialOutcome>> {
        self.run(&controller.topology, &[&controller.genome], trials, Observer::Positions(&mut visit))
    }

    /// Plays one trial, passing each step to `record`.
    pub fn replay(
        &self,
        controller: &Controller,
        trial: &IndexedTrial,
        mut record: impl FnMut(ControllerStep),
    ) -> Result<TrialOutcome> {
        Ok(self.run(
            &controller.topology,
            &[&controller.genome],
            std::slice::from_ref(trial),
            Observer::Steps(&mut record),
        )?[0])
    }

    /// The network's inputs along straight walks from random starts, which meet obstacles at every angle and gap.
    pub fn sample_inputs(&self, seed: u64) -> Result<Vec<Vec<f32>>> {
        let mut environments: Vec<TaskEnvironment> =
            (0..self.worlds.len()).map(|index| self.create_environment(index)).collect();
        let (mut samples, mut index) = (Vec::new(), 0);
        while samples.len() < INPUT_SAMPLE_COUNT {
            let trial = self.draw_trial(seed, StreamKind::Basis, index);
            let environment = &mut environments[trial.arena_index];
            environment.reset(0, &trial);
            for _ in 0..SAMPLING_WALK_STEPS {
                environment.observe()?;
                let (inputs, outputs) = environment.split_for_policy();
                samples.push(inputs.iter().map(|block| block[0]).collect());
                outputs.fill(crate::simd::Block::splat(1.0));
                environment.step(|_, _| {})?;
                if environment.get_active_lanes() == 0 {
                    break;
                }
            }
            index += 1;
        }
        Ok(samples)
    }
}
