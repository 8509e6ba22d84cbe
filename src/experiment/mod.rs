//! Experiments: their files and presets, and one interface over both learners.

mod assessment;
mod checks;
mod conditions;
mod cost;
mod debug_target;
mod evaluator;
mod files;
pub mod format;
mod learners;
mod load;
mod overrides;
mod recording;
mod schema;
mod setting_list;
mod settings;
#[cfg(test)]
mod tests;
mod trainer;
mod trajectory;

pub use assessment::{Assessment, TrialResult};
pub use debug_target::{create_symbolic_world, load_debug_target, load_symbolic_actions};
pub use evaluator::{Conditions, LARGE_MAZE, LARGE_MAZE_STEPS, PolicyEvaluator};
pub use files::arena::{load_arena, load_arena_by_name};
pub use files::builtin::{BuiltIn, Kind};
pub use files::controller::{format_controller, read_controller};
pub use files::emit::to_yaml;
pub use files::source::{Source, UNLIMITED_SIZE};
pub use files::table::decode_table;
pub use files::yaml;
pub use learners::interface::{
    Detail, FinalResult, HistoryRow, Learner, LearnerSnapshot, LearnerState, LoadedPolicy, PolicyParameters,
};
pub use learners::summary::LearnerSummary;
pub use learners::{check_any_learner, create_learner, create_prepared_learner};
pub use load::Loader;
pub use overrides::{Override, find_value};
pub use recording::list_input_names;
pub use schema::{Metric, Quantity, Schema, Series};
pub use setting_list::Setting;
pub use settings::{Experiment, Method, Parent, TaskName};
pub use trainer::Trainer;
pub use trajectory::{PolicyState, StepRecord, Trajectory};
