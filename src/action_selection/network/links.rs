//! The links that a classifier carries: an excite bit and an inhibit bit for each ordered pair of actions.

use serde::{Deserialize, Serialize};

use crate::simd::iterate_bits;
use crate::validation::choice;

choice!(
    /// Whether a link excites or inhibits.
    Sign as "kind of link" {
        Excite = "excite",
        Inhibit = "inhibit",
    }
);

/// For each action, the set of actions that it excites and the set that it inhibits.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Links(Vec<[u64; 2]>);

impl Links {
    pub const MAX_ACTIONS: usize = u64::BITS as usize;

    pub fn empty(actions: usize) -> Self {
        Self(vec![[0; 2]; actions])
    }

    pub fn count_actions(&self) -> usize {
        self.0.len()
    }

    /// Copies without allocating.
    pub fn copy_from(&mut self, other: &Self) {
        self.0.clone_from(&other.0);
    }

    pub fn contains(&self, from: usize, to: usize, sign: Sign) -> bool {
        self.get_targets(from, sign) >> to & 1 == 1
    }

    #[inline(always)]
    pub fn get_targets(&self, from: usize, sign: Sign) -> u64 {
        self.0[from][sign as usize]
    }

    pub fn set(&mut self, from: usize, to: usize, sign: Sign, is_set: bool) {
        let row = &mut self.0[from][sign as usize];
        *row = *row & !(1 << to) | u64::from(is_set) << to;
    }

    pub fn flip(&mut self, (from, to, sign): (usize, usize, Sign)) {
        self.0[from][sign as usize] ^= 1 << to;
    }

    /// Every possible link, in the order of the rule's bits.
    pub fn list_slots(&self) -> impl Iterator<Item = (usize, usize, Sign)> + use<> {
        let actions = self.count_actions();
        let pairs = (0..actions)
            .flat_map(move |from| (0..actions).filter(move |&to| to != from).map(move |to| (from, to)));
        pairs.flat_map(|(from, to)| [(from, to, Sign::Excite), (from, to, Sign::Inhibit)])
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, usize, Sign)> {
        let list_from =
            move |from, sign| iterate_bits(self.get_targets(from, sign)).map(move |to| (from, to, sign));
        (0..self.count_actions())
            .flat_map(move |from| list_from(from, Sign::Excite).chain(list_from(from, Sign::Inhibit)))
    }

    pub fn format_bits(&self) -> String {
        self.list_slots()
            .map(|(from, to, sign)| if self.contains(from, to, sign) { '1' } else { '0' })
            .collect()
    }

    pub fn count_differences(&self, other: &Self) -> u32 {
        self.0.as_flattened().iter().zip(other.0.as_flattened()).map(|(a, b)| (a ^ b).count_ones()).sum()
    }
}
