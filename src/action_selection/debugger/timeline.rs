//! Reverse execution. A target is deterministic, so any position can be replayed from the snapshot before it.

use std::ops::RangeInclusive;

use super::edit::Edit;
use super::target::{DebugTarget, Unit};
use crate::action_selection::network::activation::Phase;
use crate::sim::Point;
use crate::validation::Result;

/// Snapshots are thinned to stay within this many bytes.
const MAX_SNAPSHOT_BYTES: usize = 16 << 20;
const INITIAL_SPACING: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Back,
}

impl Direction {
    /// `count` moved by `distance` in this direction, saturating at 0.
    pub fn apply(self, count: u64, distance: u64) -> u64 {
        if self == Self::Forward { count.saturating_add(distance) } else { count.saturating_sub(distance) }
    }
}

/// What a tick selected, if anything.
#[derive(Clone, Debug, PartialEq)]
pub struct Firing {
    pub tick: u64,
    pub action: Option<usize>,
    /// Each action's level, and the threshold, when the selection was made.
    pub levels: Vec<f64>,
    pub threshold: f64,
}

#[derive(Clone)]
pub struct Timeline {
    /// The target at every multiple of `spacing` that has been visited, before any edit there.
    snapshots: Vec<DebugTarget>,
    spacing: u64,
    /// Each is applied on leaving its position.
    edits: Vec<(u64, Edit)>,
    cursor: DebugTarget,
}

impl Timeline {
    pub fn new(start: DebugTarget) -> Self {
        Self { snapshots: vec![start.clone()], spacing: INITIAL_SPACING, edits: Vec::new(), cursor: start }
    }

    pub fn get_current(&self) -> &DebugTarget {
        &self.cursor
    }

    pub fn list_edits(&self) -> impl Iterator<Item = Edit> {
        self.edits.iter().map(|(_, edit)| *edit)
    }

    /// Moves any target of this timeline one phase on, storing a snapshot at each new multiple of `spacing`.
    fn advance_target(&mut self, target: &mut DebugTarget) -> bool {
        if self.edits.iter().any(|(position, _)| *position == target.position) {
            let mut edited = target.clone();
            let mut due = self.edits.iter().filter(|(position, _)| *position == target.position);
            if due.try_for_each(|(_, edit)| edited.apply(*edit)).is_err() || !edited.advance() {
                return false;
            }
            *target = edited;
        } else if !target.advance() {
            return false;
        }
        if target.position == self.snapshots.len() as u64 * self.spacing {
            self.snapshots.push(target.clone());
            if self.snapshots.len() > (MAX_SNAPSHOT_BYTES / target.estimate_size()).max(8) {
                self.snapshots = std::mem::take(&mut self.snapshots).into_iter().step_by(2).collect();
                self.spacing *= 2;
            }
        }
        true
    }

    /// The last snapshot for which `is_early` holds, or the first.
    fn find_snapshot(&self, is_early: impl Fn(&DebugTarget) -> bool) -> &DebugTarget {
        &self.snapshots[self.snapshots.partition_point(is_early).max(1) - 1]
    }

    /// Plays from the position `from`, passing each state to `visit` until it returns false. The cursor stays.
    pub fn replay_from(&mut self, from: u64, mut visit: impl FnMut(&DebugTarget) -> bool) -> DebugTarget {
        let mut target = self.find_snapshot(|snapshot| snapshot.position <= from).clone();
        if (target.position..=from).contains(&self.cursor.position) {
            target = self.cursor.clone();
        }
        while (target.position < from || visit(&target)) && self.advance_target(&mut target) {}
        target
    }

    pub fn seek(&mut self, position: u64) {
        self.cursor = self.replay_from(position, |_| false);
    }

    /// Goes towards the selection of a tick, by at most `budget` new phases. Returns whether it reached the tick or the end.
    pub fn seek_tick(&mut self, tick: u64, budget: u64) -> bool {
        let from = self.find_snapshot(|snapshot| snapshot.get_tick() < tick).position;
        let has_arrived =
            |target: &DebugTarget| tick == 0 || (target.get_tick() >= tick && target.is_end_of(Unit::Tick));
        let limit = from.saturating_add(self.spacing).saturating_add(budget);
        self.cursor = self.replay_from(from, |target| !has_arrived(target) && target.position < limit);
        self.cursor.position < limit
    }

    /// Stores snapshots for about `budget` phases past the last one. Returns the last tick known, unless it has ended.
    pub fn prefetch(&mut self, budget: u64) -> Option<u64> {
        let from = self.find_snapshot(|_| true).position;
        let limit = from + budget.max(self.spacing);
        let reached = self.replay_from(from, |target| target.position < limit);
        (reached.position >= limit).then(|| reached.get_tick())
    }

    /// Moves to the nearest position that `predicate` accepts, and returns whether there was one.
    /// Otherwise it stops at the start, at the end, or after about `budget` phases.
    pub fn seek_match(
        &mut self,
        direction: Direction,
        budget: u64,
        predicate: impl Fn(&DebugTarget) -> bool,
    ) -> bool {
        let origin = self.cursor.position;
        if direction == Direction::Forward {
            let is_new_match = |target: &DebugTarget| target.position > origin && predicate(target);
            self.cursor =
                self.replay_from(origin, |target| !is_new_match(target) && target.position - origin < budget);
            return is_new_match(&self.cursor);
        }
        let mut end = origin;
        while end > 0 && origin - end < budget {
            let (from, mut found) = (self.find_snapshot(|snapshot| snapshot.position < end).position, None);
            self.replay_from(from, |target| {
                found = if predicate(target) { Some(target.position) } else { found };
                target.position + 1 < end
            });
            if let Some(position) = found {
                self.seek(position);
                return true;
            }
            end = from;
        }
        self.seek(end);
        false
    }

    pub fn list_firings(&mut self, ticks: RangeInclusive<u64>) -> Vec<Firing> {
        let (from, mut firings) =
            (self.find_snapshot(|snapshot| snapshot.get_tick() < *ticks.start()).position, Vec::new());
        self.replay_from(from, |target| {
            let (tick, activation) = (target.get_tick(), target.get_activation());
            if target.is_end_of(Unit::Tick) && ticks.contains(&tick) {
                firings.push(Firing {
                    tick,
                    action: activation.fired,
                    levels: activation.levels.clone(),
                    threshold: activation.threshold,
                });
            }
            tick <= *ticks.end()
        });
        firings
    }

    /// Where the robot has been in this episode, up to the cursor.
    pub fn collect_trail(&mut self) -> Vec<Point> {
        let get_episode_index =
            |target: &DebugTarget| target.get_robot().map(|(_, agent)| agent.episode.index);
        let (current_episode, until, mut trail) =
            (get_episode_index(&self.cursor), self.cursor.position, Vec::new());
        if current_episode.is_some() {
            let from = self.find_snapshot(|snapshot| get_episode_index(snapshot) < current_episode).position;
            self.replay_from(from, |target| {
                let has_moved = get_episode_index(target) == current_episode
                    && (trail.is_empty() || target.get_phase() == Phase::Act);
                trail.extend(
                    target
                        .get_robot()
                        .filter(|_| has_moved)
                        .map(|(_, agent)| agent.episode.robot.get_position()),
                );
                target.position < until
            });
        }
        trail
    }

    /// A branch in which the present tick or decision is made again after an edit. This timeline is unchanged.
    pub fn fork(&self, edit: Edit) -> Result<Self> {
        let mut branch = self.clone();
        branch.seek_match(Direction::Back, u64::MAX, DebugTarget::is_at_decision_boundary);
        let position = branch.cursor.position;
        branch.cursor.clone().apply(edit)?;
        branch.snapshots.retain(|snapshot| snapshot.position <= position);
        branch.edits.retain(|(earlier, _)| *earlier <= position);
        branch.edits.push((position, edit));
        Ok(branch)
    }

    /// The first tick after a fork at which this branch and another fire differently, looking `ticks` ahead.
    pub fn find_first_difference(
        &mut self,
        other: &mut Self,
        ticks: usize,
    ) -> Option<(u64, [Option<usize>; 2])> {
        let fork = self.edits.last()?.0;
        let collect_firings = |timeline: &mut Self| {
            let mut firings = Vec::new();
            timeline.replay_from(fork + 1, |target| {
                if target.is_end_of(Unit::Tick) {
                    firings.push((target.get_tick(), target.get_activation().fired));
                }
                firings.len() < ticks
            });
            firings
        };
        let (own_firings, other_firings) = (collect_firings(self), collect_firings(other));
        let get_fired =
            |firings: &[(u64, Option<usize>)], i: usize| firings.get(i).and_then(|(_, fired)| *fired);
        let i = (0..own_firings.len().max(other_firings.len()))
            .find(|&i| get_fired(&own_firings, i) != get_fired(&other_firings, i))?;
        Some((
            own_firings.get(i).or(other_firings.get(i))?.0,
            [get_fired(&own_firings, i), get_fired(&other_firings, i)],
        ))
    }
}
