//! Limits a run to one writer.
//!
//! `flock` decides between the processes of one machine. A network filesystem may lack it or keep it local to a node, so
//! the file also names its owner. That claim is a lease, which each save checks and renews.

use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::time::{Duration, SystemTime};

use rustix::process::{Pid, test_kill_process};
use serde::{Deserialize, Serialize};

use super::files::LOCK;
use crate::validation::{Error, IoContext, Result};

const LEASE_DURATION: Duration = Duration::from_secs(30);
/// A reader holds the lock briefly to see whether the run is being written.
const RETRY_COUNT: u32 = 30;
const RETRY_INTERVAL: Duration = Duration::from_millis(10);

#[derive(PartialEq, Serialize, Deserialize)]
struct Owner {
    host: String,
    pid: i32,
    /// Distinguishes two writers in one process.
    since: SystemTime,
}

fn get_host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into()
}

fn read_owner(path: &Path) -> Option<Owner> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

/// Whether a writer that `flock` cannot see holds a lease.
fn has_lease(path: &Path, has_flock: bool) -> bool {
    let Some(owner) = read_owner(path) else { return false };
    if owner.host == get_host_name() {
        return !has_flock
            && Pid::from_raw(owner.pid.max(0))
                .is_some_and(|pid| test_kill_process(pid) != Err(rustix::io::Errno::SRCH));
    }
    fs::metadata(path)
        .and_then(|file| file.modified())
        .is_ok_and(|time| time.elapsed().unwrap_or_else(|ahead| ahead.duration()) < LEASE_DURATION)
}

pub fn is_locked(directory: &Path) -> bool {
    let path = directory.join(LOCK);
    // An owner has always written its name.
    let is_claimed = fs::metadata(&path).is_ok_and(|file| file.len() > 0);
    is_claimed
        && File::open(&path).is_ok_and(|file| match file.try_lock_shared() {
            Err(TryLockError::WouldBlock) => true,
            attempt => has_lease(&path, attempt.is_ok()),
        })
}

fn create_busy_error(directory: &Path) -> Error {
    let source =
        io::Error::new(io::ErrorKind::ResourceBusy, "it is being trained, here or by another process");
    Error::Io { doing: format!("{} is locked", directory.display()), source }
}

/// The system releases it if the process dies.
pub struct Lock {
    file: File,
    record: Vec<u8>,
}

impl Lock {
    /// Fails with `ResourceBusy` if there is another writer.
    pub fn acquire(directory: &Path) -> Result<Self> {
        let path = directory.join(LOCK);
        let no_follow = rustix::fs::OFlags::NOFOLLOW.bits().cast_signed();
        let file = File::options()
            .custom_flags(no_follow)
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(&path);
        let file = file.io_context("write", &path)?;
        let mut attempt = file.try_lock();
        for _ in 0..RETRY_COUNT {
            if matches!(attempt, Err(TryLockError::WouldBlock)) {
                std::thread::sleep(RETRY_INTERVAL);
                attempt = file.try_lock();
            }
        }
        // The last owner may have renamed or deleted the directory in the meantime.
        let is_current =
            fs::metadata(&path).ok().map(|own| own.ino()) == file.metadata().ok().map(|own| own.ino());
        if matches!(attempt, Err(TryLockError::WouldBlock))
            || !is_current
            || has_lease(&path, attempt.is_ok())
        {
            return Err(create_busy_error(directory));
        }
        let owner = Owner {
            host: get_host_name(),
            pid: rustix::process::getpid().as_raw_pid(),
            since: SystemTime::now(),
        };
        let lock = Self { file, record: serde_json::to_vec(&owner).unwrap_or_default() };
        // A full disk must not prevent a deletion. If the claim cannot be written, `renew` fails later.
        _ = lock.file.set_len(0).and_then(|()| lock.file.write_all_at(&lock.record, 0));
        Ok(lock)
    }

    /// Fails if the run has been taken over, moved or deleted.
    pub fn renew(&self, directory: &Path) -> Result<()> {
        let path = directory.join(LOCK);
        let (record, metadata) =
            (fs::read(&path).io_context("read", &path)?, self.file.metadata().io_context("read", &path)?);
        if !(self.record.starts_with(&record)
            && fs::metadata(&path).is_ok_and(|own| own.ino() == metadata.ino()))
        {
            return Err(Error::Failed(format!("another process has taken over {}", directory.display())));
        }
        self.file.write_all_at(&self.record, 0).io_context("write", &path)
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let mut record = vec![0; self.record.len()];
        if self.file.read_exact_at(&mut record, 0).is_ok() && record == self.record {
            _ = self.file.set_len(0);
        }
    }
}
