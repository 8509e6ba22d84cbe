//! Which vector instructions the simulator uses. Every level gives the same bits.

use std::sync::OnceLock;

use fearless_simd::{Level, Simd};

use crate::validation::{Result, bail, choice};

choice!(
    /// A family of vector instructions.
    SimdLevel as "vector level" {
        /// What every processor of this architecture has: SSE2 or NEON.
        Baseline = "baseline",
        /// It runs the baseline's code, as emulating the fused multiply-add takes nearly all the time of both.
        Sse42 = "sse4.2",
        Avx2 = "avx2",
        Avx512 = "avx512",
    }
);

static IN_USE: OnceLock<Level> = OnceLock::new();

impl SimdLevel {
    /// The dispatch token, or `None` if this processor lacks the level.
    pub(crate) fn detect(self) -> Option<Level> {
        match self {
            Self::Baseline => Some(Level::baseline()),
            #[cfg(target_arch = "x86_64")]
            Self::Sse42 => Level::new().as_sse4_2().map(Level::Sse4_2),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => Level::new().as_avx2().map(Level::Avx2),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => Level::new().as_avx512().map(Level::Avx512),
            #[cfg(not(target_arch = "x86_64"))]
            _ => None,
        }
    }

    /// Makes the process use this level in place of the widest. Takes effect only before the first simulation.
    pub(crate) fn force(self) -> Result<()> {
        let Some(token) = self.detect() else { bail!("--simd: this processor does not support {self}") };
        IN_USE.get_or_init(|| token);
        Ok(())
    }

    pub(crate) fn get_active() -> Level {
        *IN_USE.get_or_init(|| {
            Self::ALL.iter().rev().find_map(|level| level.detect()).unwrap_or(Level::baseline())
        })
    }
}

/// Runs the body, compiled for `level`. Unlike the macro of `fearless_simd`, it compiles no copy for SSE4.2.
#[cfg(target_arch = "x86_64")]
macro_rules! dispatch {
    (@with $token:expr, $simd:ident => $body:expr) => {{
        let $simd = $token;
        fearless_simd::Simd::vectorize(
            $simd,
            #[inline(always)]
            || $body,
        )
    }};
    ($level:expr, $simd:ident => $body:expr) => {
        match $level {
            fearless_simd::Level::Avx512(token) => $crate::simd::dispatch!(@with token, $simd => $body),
            fearless_simd::Level::Avx2(token) => $crate::simd::dispatch!(@with token, $simd => $body),
            level => {
                let token = level.as_sse2().expect("every x86-64 processor has SSE2");
                $crate::simd::dispatch!(@with token, $simd => $body)
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
pub(crate) use dispatch;
#[cfg(not(target_arch = "x86_64"))]
pub(crate) use fearless_simd::dispatch;

/// Runs one-lane code with the processor's fused multiply-add, which is otherwise a library call.
/// The closure must be `inline(always)`.
#[inline(always)]
pub fn with_fused_arithmetic<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if let Some(token) = SimdLevel::get_active().as_avx2() {
        return token.vectorize(work);
    }
    work()
}

/// Runs a stage in a function of its own. Inlined into the long training loop, a stage reloads its constants in
/// every iteration. The closure must be `inline(always)`.
#[inline(always)]
pub fn run_outlined<S: Simd, T>(simd: S, mut stage: impl FnMut() -> T) -> T {
    #[inline(never)]
    #[expect(clippy::redundant_closure, reason = "a call through `&mut` is not always inlined")]
    fn call_stage<S: Simd, T>(simd: S, stage: &mut impl FnMut() -> T) -> T {
        simd.vectorize(
            #[inline(always)]
            move || stage(),
        )
    }
    call_stage(simd, &mut stage)
}
