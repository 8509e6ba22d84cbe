//! Which obstacles of a cell may hide which others.

use super::obstacles::Obstacle;

/// A square matrix of this side fits in a `u128`.
const MATRIX_SIDE: usize = 11;
/// The first targets are the nearer of the arena's left and right side, and the nearer of its bottom and top.
pub const SIDE_COUNT: usize = 2;

/// A set of (occluder, target) pairs. An occluder is the index of a wall in its cell. A target is a side, or
/// `SIDE_COUNT` plus the index of a wall.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OcclusionPairs(u128);

impl OcclusionPairs {
    pub const NONE: Self = Self(0);

    #[inline(always)]
    pub fn unite(sets: &[Self]) -> Self {
        Self(sets.iter().fold(0, |union, set| union | set.0))
    }

    fn insert(self, occluder: usize, target: usize) -> Option<Self> {
        (occluder.max(target) < MATRIX_SIDE).then(|| Self(self.0 | 1 << (occluder * MATRIX_SIDE + target)))
    }
}

impl Iterator for OcclusionPairs {
    type Item = (usize, usize);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let bit = std::num::NonZero::new(self.0)?.trailing_zeros() as u8;
        self.0 &= self.0 - 1;
        Some(((bit / MATRIX_SIDE as u8).into(), (bit % MATRIX_SIDE as u8).into()))
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Occlusion {
    pub pairs: OcclusionPairs,
    /// Whether each side is hidden from the whole cell.
    pub hidden_sides: [bool; SIDE_COUNT],
    /// Every pair must be tested, because a cylinder takes part or the walls do not fit in `pairs`.
    pub is_unrestricted: bool,
}

impl Occlusion {
    pub const UNRESTRICTED: Self =
        Self { pairs: OcclusionPairs::NONE, hidden_sides: [false; SIDE_COUNT], is_unrestricted: true };

    /// Whether a side is always hidden, or is the target of a pair.
    #[inline(always)]
    pub fn involves_sides(self) -> bool {
        const FIRST_COLUMN: u128 = ((1 << (MATRIX_SIDE * MATRIX_SIDE)) - 1) / ((1 << MATRIX_SIDE) - 1);
        (self.pairs.0 & (FIRST_COLUMN * ((1 << SIDE_COUNT) - 1)) != 0)
            | self.hidden_sides[0]
            | self.hidden_sides[1]
    }

    /// Sorts the walls that take part to the front of `obstacles`. Each of `sides` has its target index.
    pub fn analyse(
        obstacles: &mut Vec<Obstacle>,
        sides: &[(usize, Obstacle)],
        can_hide: impl Fn(Obstacle, Obstacle) -> bool,
    ) -> Self {
        let targets = || sides.iter().copied().chain((SIDE_COUNT..).zip(obstacles.iter().copied()));
        let mut pairs = Vec::new();
        let mut weights = vec![0; SIDE_COUNT + obstacles.len()];
        for (occluder_index, &occluder) in obstacles.iter().enumerate() {
            for (target_index, target) in targets().filter(|&(_, target)| can_hide(occluder, target)) {
                if !occluder.is_wall() || !target.is_wall() {
                    return Self::UNRESTRICTED;
                }
                pairs.push((occluder_index, target_index));
                weights[SIDE_COUNT + occluder_index] += 1;
                weights[target_index] += obstacles.len();
            }
        }
        // In this order the cells' pairs tend to coincide, and a vector tests the union of its lanes' pairs.
        let mut order: Vec<usize> = (0..obstacles.len()).collect();
        order.sort_by_key(|index| std::cmp::Reverse(weights[SIDE_COUNT + index]));
        let mut ranks = order.clone();
        for (rank, &index) in order.iter().enumerate() {
            ranks[index] = rank;
        }
        *obstacles = order.iter().map(|&index| obstacles[index]).collect();
        let pairs = pairs.into_iter().try_fold(OcclusionPairs::NONE, |set, (occluder, target)| {
            set.insert(
                ranks[occluder],
                target.checked_sub(SIDE_COUNT).map_or(target, |wall| SIDE_COUNT + ranks[wall]),
            )
        });
        pairs.map_or(Self::UNRESTRICTED, |pairs| Self { pairs, ..Self::default() })
    }
}
