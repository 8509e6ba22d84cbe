//! Training: rate-limiting a learner, saving it, and reporting on it.

mod lab_store;
mod rate_limit;
mod session;
pub mod signals;
mod snapshot;
mod worker;

pub use lab_store::LabStore;
pub use rate_limit::RateLimit;
pub use session::{Ancestor, Session, TEST_TRIALS};
pub use snapshot::Snapshot;
pub use worker::{Command, Worker};
