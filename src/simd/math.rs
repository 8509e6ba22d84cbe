//! Elementary functions from fitted polynomials, so that no platform's maths library affects a result.

use std::f32::consts::{FRAC_1_PI, FRAC_PI_2, LOG2_E, PI};

use super::lanes::Lanes;

/// Adding this rounds a value below 2^22 to an integer, and leaves that integer in the lowest bits.
const ROUNDER: f32 = 12_582_912.0;
const EXPONENT_BIAS: f32 = 127.0;

/// c[0] + c[1] x + c[2] x² + ...
#[inline(always)]
pub fn evaluate_polynomial<L: Lanes, const TERMS: usize>(x: L, coefficients: [f32; TERMS]) -> L {
    let mut sum = x.splat(coefficients[TERMS - 1]);
    for power in (0..TERMS - 1).rev() {
        sum = sum.mul_add(x, coefficients[power]);
    }
    sum
}

/// 2 / (1 + e^-x) - 1 = tanh(x/2), within 2e-6 and never past ±1 by more than that.
#[inline(always)]
pub fn signed_logistic<L: Lanes>(x: L) -> L {
    scale_signed_logistic(x, 1.0)
}

/// 1 / (1 + e^-x), within 1e-6.
#[inline(always)]
pub fn logistic<L: Lanes>(x: L) -> L {
    scale_signed_logistic(x, 0.5) + 0.5
}

#[inline(always)]
pub fn tanh<L: Lanes>(x: L) -> L {
    signed_logistic(x + x)
}

/// `scale` is a constant power of two, which goes into the coefficients exactly and so costs nothing.
#[inline(always)]
fn scale_signed_logistic<L: Lanes>(x: L, scale: f32) -> L {
    let x = x.clamp(-14.0, 14.0);
    let numerator = [0.499_997_84 * scale, 0.015_377_702 * scale, 7.115_531e-5 * scale, 3.070_251e-8 * scale];
    let denominator = [1.0, 0.114_085_03, 0.001_317_005_8, 2.224_199_4e-6];
    x * evaluate_polynomial(x * x, numerator) / evaluate_polynomial(x * x, denominator)
}

/// 2^x for x ≤ 0, within 3e-6 relatively. It stops at 2^-60, as subnormal numbers are slow.
#[inline(always)]
pub fn exp2<L: Lanes>(x: L) -> L {
    let x = x.max(-60.0);
    let shifted = x + (ROUNDER + EXPONENT_BIAS);
    let fraction = x - (shifted - (ROUNDER + EXPONENT_BIAS));
    evaluate_polynomial(fraction, [0.999_999_2, 0.693_121_85, 0.240_249_86, 0.055_917_87, 0.009_560_61])
        * shifted.low_bits_as_exponent()
}

/// e^x, within 3e-7 relatively. It is 0 below -87 and infinite above 88.
#[inline(always)]
pub fn exp<L: Lanes>(x: L) -> L {
    let shifted = x.mul_add(LOG2_E, ROUNDER + EXPONENT_BIAS);
    let power = shifted - (ROUNDER + EXPONENT_BIAS);
    // ln 2 in two parts keeps the remainder exact.
    let rest = power.mul_add(2.121_944_4e-4, power.mul_add(-0.693_359_4, x));
    let series = [1.0, 1.0, 0.5, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0, 1.0 / 720.0, 1.0 / 5040.0];
    let result = evaluate_polynomial(rest, series) * shifted.low_bits_as_exponent();
    x.if_less(-87.0, 0.0, x.splat(88.0).if_less(x, f32::INFINITY, result))
}

/// The nearest integer, for |x| below 2^22.
#[inline(always)]
pub fn round<L: Lanes>(x: L) -> L {
    (x + ROUNDER) - ROUNDER
}

#[inline(always)]
pub fn floor<L: Lanes>(x: L) -> L {
    // From 2^23 on, every `f32` is an integer.
    const INTEGRAL: f32 = 8_388_608.0;
    let offset = x.if_less(0.0, -INTEGRAL, INTEGRAL);
    let nearest = (x + offset) - offset;
    x.abs().if_less(INTEGRAL, x.if_less(nearest, nearest - 1.0, nearest), x)
}

/// sin(x + quarter_turns · π/2), within 1e-6 for |x| below 10^4 radians.
#[inline(always)]
pub fn shifted_sin<L: Lanes>(x: L, quarter_turns: f32) -> L {
    let half_turns = round(x.mul_add(FRAC_1_PI, quarter_turns / 2.0));
    let multiple = half_turns - quarter_turns / 2.0;
    // π in two parts keeps the remainder exact.
    let rest = multiple.mul_add(8.742_278e-8, multiple.mul_add(-PI, x));
    let series = [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0, -1.0 / 39_916_800.0];
    let sine = rest * evaluate_polynomial(rest * rest, series);
    (half_turns * 0.5 - round(half_turns * 0.5)).abs().if_less(0.25, sine, -sine)
}

/// The angle of the vector (x, y) in radians, from -π to π, within 1e-6. It is 0 for the zero vector.
#[inline(always)]
pub fn atan2<L: Lanes>(y: L, x: L) -> L {
    let (a, b) = (x.abs(), y.abs());
    let ratio = a.if_less(b, a, b) / (a.if_less(b, b, a) + f32::MIN_POSITIVE);
    // Two half-angle steps, atan t = 2 atan(t / (1 + √(1 + t²))), bring the argument below 0.2.
    let half = ratio / (ratio.mul_add(ratio, 1.0).sqrt() + 1.0);
    let quarter = half / (half.mul_add(half, 1.0).sqrt() + 1.0);
    let octant =
        quarter * evaluate_polynomial(quarter * quarter, [4.0, -4.0 / 3.0, 4.0 / 5.0, -4.0 / 7.0, 4.0 / 9.0]);
    let quadrant = a.if_less(b, -octant + FRAC_PI_2, octant);
    let angle = x.if_less(0.0, -quadrant + PI, quadrant);
    y.if_less(0.0, -angle, angle)
}

/// Never exactly zero, so that it is a safe divisor.
#[inline(always)]
pub fn norm<L: Lanes>(x: L, y: L) -> L {
    x.mul_add(x, y.mul_add(y, 1e-12)).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::scalar::Scalar;

    #[test]
    fn approximations_agree_with_the_standard_library() {
        for x in (-4000..4000).map(|i| i as f32 / 100.0) {
            let exact = f64::from(x);
            let is_close = |actual: Scalar, expected: f64| (f64::from(actual.0) - expected).abs() < 2e-6;
            assert!(is_close(logistic(Scalar(x)), 1.0 / (1.0 + (-exact).exp())), "logistic({x})");
            assert!(is_close(shifted_sin(Scalar(x), 0.0), exact.sin()), "sin({x})");
            assert!(is_close(shifted_sin(Scalar(x), 1.0), exact.cos()), "cos({x})");
            assert!(is_close(atan2(Scalar(x), Scalar(-3.0)), exact.atan2(-3.0)), "atan2({x}, -3)");
            assert!(is_close(atan2(Scalar(2.0), Scalar(x)), 2.0_f64.atan2(exact)), "atan2(2, {x})");
            assert!(is_close(exp(Scalar(x)) / x.exp(), 1.0), "exp({x})");
            assert_eq!(floor(Scalar(x)).0, x.floor());
            let power = -x.abs();
            assert!((exp2(Scalar(power)).0 / power.exp2() - 1.0).abs() < 4e-6, "exp2({power})");
        }
    }
}
