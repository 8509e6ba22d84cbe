//! Limits the training rate. A whole run takes a fraction of a second, which is too fast to watch.

use crate::experiment::Schema;

/// An index into a schema's rates, or one past their end for no limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RateLimit(usize);

impl RateLimit {
    pub const DEFAULT: Self = Self(3);
    pub const UNLIMITED: Self = Self(Schema::EVOLUTION.rates.len());

    pub fn increase(self) -> Self {
        Self(Self::UNLIMITED.0.min(self.0 + 1))
    }

    pub fn decrease(self) -> Self {
        Self(self.0.saturating_sub(1))
    }

    /// Generations or decisions per second.
    pub fn get_rate(self, schema: &Schema) -> Option<u32> {
        schema.rates.get(self.0).copied()
    }

    /// Whether single decisions are slow enough to display one by one.
    pub fn is_slow(self) -> bool {
        self.0 < 2
    }

    pub fn describe(self, schema: &Schema) -> String {
        self.get_rate(schema).map_or("full speed".into(), |rate| format!("{rate} {}/s", schema.advance_unit))
    }
}
