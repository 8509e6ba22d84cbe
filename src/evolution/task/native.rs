//! Tasks written in Rust. Implement [`Task`] to evolve for a new one.

use fearless_simd::Simd;

use crate::sim::{Pose, ScoringView, Sensors, Target, TaskRequirements, WHEEL_CHANNELS};
use crate::simd::{
    BLOCK_LANES, Block, Cursor, LaneMask, Lanes, Selection, VectorCursor, dispatch, zip_inline,
};

/// A fitness function. It is compiled into the vectorised simulator, so it runs at full speed.
pub trait Task: Send + Sync + 'static {
    /// The sensors that the controller reads.
    const SENSORS: Sensors = Sensors::All;
    /// What each trial must contain.
    const TARGET: Target = Target::None;
    /// The largest gap that `judge` must tell from a larger one, in mm. Gaps up to 40 mm are always exact.
    const HORIZON: f32 = 0.0;

    /// Scores one step of many robots at once. A step that ends in a crash ends the trial and is not judged.
    ///
    /// Mark it `#[inline(always)]`, or it is compiled without vector instructions and runs many times slower.
    fn judge<L: Lanes>(&self, step: &Step<L>, tally: &mut Tally<L>);

    /// The fitness of one trial. An individual's fitness is the mean over its trials.
    fn fitness(&self, trial: &Ending) -> f64;

    /// Whether a trial counts as a success.
    fn succeeded(&self, trial: &Ending) -> bool {
        trial.success
    }
}

/// One step, with a robot in each lane.
#[derive(Clone, Copy)]
pub struct Step<L> {
    /// The distance readings before the move, from 0 to 1. Only the task's sensors are meaningful.
    pub readings: [L; 8],
    /// The left and right wheel, from -1 to 1.
    pub wheels: [L; 2],
    /// Where the move ended.
    pub pose: Pose<L>,
    /// From the body to the nearest wall after the move, in mm.
    pub wall_gap: L,
    /// From the body to the nearest cylinder after the move, in mm.
    pub cylinder_gap: L,
    /// The x, y and radius of the trial's zone or goal, in mm.
    pub target: [L; 3],
    in_target: L,
}

impl<L: Lanes> Step<L> {
    /// 1 where the robot's centre entered the zone or goal during the move, with its centre in sight, and otherwise 0.
    #[inline(always)]
    pub fn in_target(&self) -> L {
        self.in_target
    }
}

/// What a task keeps count of. Both start each trial at 0.
#[derive(Clone, Copy)]
pub struct Tally<L> {
    /// Points so far.
    pub score: L,
    /// Above 0 if the trial is a success so far.
    pub success: L,
}

/// How a trial ended.
#[derive(Clone, Copy, Debug)]
pub struct Ending {
    /// The final [`Tally::score`].
    pub score: f64,
    /// Whether the final [`Tally::success`] was above 0.
    pub success: bool,
    /// Whether the robot touched something.
    pub crashed: bool,
    /// The trial's full length in steps, however early it ended.
    pub length: u32,
}

/// Where a native task finds its readings and keeps its [`Tally`]. The readings come first, and `success`
/// directly follows `score`.
#[derive(Clone, Copy, Debug)]
pub struct NativeChannels {
    pub first_reading: usize,
    pub score: usize,
    pub success: usize,
}

impl Ending {
    /// The blocks are the tally's `score` and `success`.
    #[inline(always)]
    pub(super) fn from_lane(
        [score, success]: [&Block; 2],
        crashed: LaneMask,
        length: u32,
        lane: usize,
    ) -> Self {
        Self {
            score: score[lane].into(),
            success: success[lane] > 0.0,
            crashed: crashed >> lane & 1 == 1,
            length,
        }
    }
}

/// A [`Task`] with its scoring stage compiled for every SIMD level.
pub trait NativeTask: Send + Sync {
    fn get_sensors(&self) -> Sensors;
    fn get_requirements(&self) -> TaskRequirements;
    fn score_step(
        &self,
        view: ScoringView,
        channels: &mut [Block],
        layout: NativeChannels,
        selection: Selection,
    );
    /// The trial's fitness, and whether it succeeded.
    fn finish_trial(&self, ending: &Ending) -> (f64, bool);
    /// Every lane's fitness, if its trial of `length` steps ended now.
    fn compute_fitnesses(&self, tally: [&Block; 2], crashed: LaneMask, length: u32) -> [f64; BLOCK_LANES];
}

#[inline(always)]
fn judge_vectors<T: Task, S: Simd>(
    task: &T,
    cursors: impl Iterator<Item = VectorCursor<S>>,
    &ScoringView { pose, target, in_target, clearances }: &ScoringView,
    channels: &mut [Block],
    layout: NativeChannels,
) {
    let (front, back) = channels.split_at_mut(layout.score);
    let ([left, right], sensors) =
        (WHEEL_CHANNELS.map(|wheel| &front[wheel]), &front[layout.first_reading..][..T::SENSORS.count()]);
    let [score, success, ..] = back else { return };
    for cursor in cursors {
        let mut readings = [cursor.splat(0.0); 8];
        for (reading, channel) in zip_inline(readings.iter_mut(), sensors) {
            *reading = cursor.load(channel);
        }
        let [wall_gap, cylinder_gap] = cursor.load_all(clearances);
        let step = Step {
            readings,
            wheels: [cursor.load(left), cursor.load(right)],
            pose: Pose::from_array(cursor.load_all(pose)),
            wall_gap,
            cylinder_gap,
            target: cursor.load_all(target),
            in_target: cursor.load(in_target),
        };
        let mut tally = Tally { score: cursor.load(score), success: cursor.load(success) };
        task.judge(&step, &mut tally);
        cursor.store(score, tally.score);
        cursor.store(success, tally.success);
    }
}

impl<T: Task> NativeTask for T {
    fn get_sensors(&self) -> Sensors {
        T::SENSORS
    }

    fn get_requirements(&self) -> TaskRequirements {
        TaskRequirements { horizon: T::HORIZON, ..TaskRequirements::new(T::TARGET) }
    }

    fn score_step(
        &self,
        view: ScoringView,
        channels: &mut [Block],
        layout: NativeChannels,
        selection: Selection,
    ) {
        let Selection { level, lanes } = selection;
        dispatch!(level, simd => judge_vectors(self, VectorCursor::iterate(simd, lanes), &view, channels, layout));
    }

    fn finish_trial(&self, ending: &Ending) -> (f64, bool) {
        (self.fitness(ending), self.succeeded(ending))
    }

    fn compute_fitnesses(&self, tally: [&Block; 2], crashed: LaneMask, length: u32) -> [f64; BLOCK_LANES] {
        std::array::from_fn(|lane| self.fitness(&Ending::from_lane(tally, crashed, length, lane)))
    }
}
