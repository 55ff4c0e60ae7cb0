//! The rotations that need sines. glam would take those from the system, and so not give the same
//! bits everywhere. Its `libm` feature is no way out: that has no fast square root on WebAssembly.

use glam::{DQuat, DVec3, Quat};

/// A turn about a unit axis.
pub fn about(axis: DVec3, radians: f64) -> DQuat {
    let (sine, cosine) = libm::sincos(radians / 2.0);
    DQuat::from_vec4((axis * sine).extend(cosine))
}

/// A share of the shorter way between two unit quaternions, at an even speed.
pub fn between_wide(from: DQuat, to: DQuat, share: f64) -> DQuat {
    let to = if from.dot(to) < 0.0 { -to } else { to };
    // Unlike the arc cosine of their dot product, this is exact for small angles too.
    let angle = 2.0 * libm::atan2((to - from).length(), (to + from).length());
    if angle == 0.0 {
        return from;
    }
    (from * libm::sin(angle * (1.0 - share)) + to * libm::sin(angle * share)) / libm::sin(angle)
}

/// [`between_wide`] in single precision.
pub fn between(from: Quat, to: Quat, share: f32) -> Quat {
    between_wide(from.as_dquat(), to.as_dquat(), share.into()).as_quat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn they_agree_with_glam() {
        let mut random = fastrand::Rng::with_seed(1);
        for case in 0..1000 {
            let [from, turn] = [7.0, [7.0, 1e-3, 1e-9, 0.0][case % 4]].map(|most| {
                let axis = DVec3::from([(); 3].map(|()| random.f64() - 0.5)).normalize();
                let angle = most * random.f64();
                assert!(about(axis, angle).abs_diff_eq(DQuat::from_axis_angle(axis, angle), 1e-15));
                about(axis, angle)
            });
            let (to, share) = (from * turn, random.f64());
            assert!(between_wide(from, to, share).abs_diff_eq(from.slerp(to, share), 1e-9));
        }
    }
}
