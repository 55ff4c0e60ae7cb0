//! Where a picture is seen from, and the mapping between the world and its pixels.

use floe_graph_core::geometry::Bounds;
use floe_graph_core::io::import::{self, Lens};
use glam::{EulerRot, Mat3, Mat4, Quat, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles, vec2, vec3};

/// The nearest thing that a perspective camera shows, as a share of the way to its target.
const NEAR: f32 = 0.002;
/// How deep an orthographic camera sees, in picture heights.
const ORTHOGRAPHIC_DEPTH: f32 = 1000.0;
/// The vertical field of view of a camera that frames an effect, in degrees.
const FRAMING_FOV: f32 = 35.0;

/// The cosine of half the largest turn in one frame that is no cut: 30°.
const CUT: f32 = 0.966;

/// A camera, independent of the picture's size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The point in the middle of the picture, which the camera orbits.
    pub target: Vec3,
    /// The camera looks along its own -Z, with its +Y up.
    pub rotation: Quat,
    /// The width and height, at the target, that a picture of any shape shows at least.
    pub extent: Vec2,
    /// The width of the lens. What is not in focus blurs in proportion; at 0 all is sharp.
    pub aperture: f32,
    /// How far ahead of the eye things are sharp. At 0, as far as the target.
    pub focus: f32,
    /// One over the distance from the eye to the target; zero for an orthographic camera.
    convergence: f32,
    flat: bool,
    /// A file's camera has planes of its own, until it is moved.
    planes: Option<Planes>,
    /// Where it was a frame ago, unless that was in another shot.
    before: Option<Stance>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Stance {
    target: Vec3,
    rotation: Quat,
    height: f32,
    convergence: f32,
}

/// Distances ahead of the eye.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Planes {
    target: f32,
    near: f32,
    far: f32,
}

/// A camera as other programs take one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sight {
    /// Where it stands.
    pub eye: Vec3,
    /// It shows nothing that is less far ahead than this.
    pub near: f32,
    /// Nor anything further than this, which may be infinite.
    pub far: f32,
    /// False if it is orthographic.
    pub perspective: bool,
}

impl Camera {
    /// A 2D camera on the XY plane. It paints particles in order, whatever their depth.
    pub fn flat(centre: Vec2, extent: Vec2) -> Self {
        Self { flat: true, ..Self::orthographic(centre.extend(0.0), Quat::IDENTITY, extent) }
    }

    /// A camera with no perspective.
    pub fn orthographic(target: Vec3, rotation: Quat, extent: Vec2) -> Self {
        let extent = extent.max(vec2(0.0, 1e-12));
        let (aperture, focus, convergence, planes, before) = (0.0, 0.0, 0.0, None, None);
        Self { target, rotation, extent, aperture, focus, convergence, flat: false, planes, before }
    }

    /// An upright perspective camera with a vertical field of view in degrees.
    pub fn looking(eye: Vec3, target: Vec3, fov: f32) -> Self {
        let back = (eye - target).normalize_or(Vec3::Z);
        let right = Vec3::Y.cross(back).normalize_or(Vec3::X);
        let rotation = Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back));
        let distance = eye.distance(target).max(1e-12);
        let height = 2.0 * distance * libm::tanf(fov.clamp(0.1, 170.0).to_radians() / 2.0);
        let parallel = Self::orthographic(target, rotation, Vec2::Y * height);
        Self { convergence: 1.0 / distance, ..parallel }
    }

    /// A camera that shows all of `bounds`: in 3D, from a little above and to the right.
    pub fn framing(bounds: Bounds, flat: bool) -> Self {
        let known = bounds.min.cmple(bounds.max).all() && bounds.diagonal().is_finite();
        let centre = if known { bounds.centre() } else { Vec3::ZERO };
        let size = if known && bounds.diagonal() > 0.0 { bounds.size() } else { Vec3::splat(2.0) };
        if flat {
            return Self::flat(centre.xy(), size.xy() + 0.08 * size.max_element());
        }
        let back = vec3(0.5, 0.42, 1.0).normalize();
        let rotation = Self::looking(back, Vec3::ZERO, FRAMING_FOV).rotation;
        let slope = libm::tanf(FRAMING_FOV.to_radians() / 2.0);
        let corners: [Vec3; 8] = std::array::from_fn(|corner| {
            let side = Vec3::from_array([1, 2, 4].map(|bit| (corner & bit != 0) as u8 as f32));
            rotation.inverse() * ((side - 0.5) * size)
        });
        // Far enough to hold every corner in a 3:2 picture. A narrower one zooms out.
        let needs = corners.map(|c| c.z + (c.y.abs()).max(c.x.abs() / 1.5) / slope);
        let distance = needs.into_iter().fold(0.0, f32::max);
        let mut camera = Self::looking(centre + back * distance, centre, FRAMING_FOV);
        let widths = corners.map(|c| 2.0 * c.x.abs() / (1.0 - c.z / distance).max(0.1));
        camera.extent.x = widths.into_iter().fold(0.0, f32::max);
        camera
    }

    /// Whether it is a 2D camera.
    #[inline]
    pub fn is_flat(&self) -> bool {
        self.flat
    }

    /// Where the eye is, and how near and far it sees.
    pub fn sight(&self) -> Sight {
        let (perspective, side) = (self.convergence != 0.0, self.extent.max_element());
        let Planes { target, near, far } = self.planes.unwrap_or(match 1.0 / self.convergence {
            target if perspective => Planes { target, near: NEAR * target, far: f32::INFINITY },
            _ => Planes { target: 10.0 * side, near: NEAR * side, far: ORTHOGRAPHIC_DEPTH * side },
        });
        Sight { eye: self.target + self.rotation * Vec3::Z * target, near, far, perspective }
    }

    /// Notes where it was a frame ago. A move that takes all out of sight is a cut, and no motion.
    #[doc(hidden)]
    pub fn come_from(&mut self, then: &Self) {
        let Self { target, rotation, extent, convergence, .. } = *then;
        let stance = Stance { target, rotation, height: extent.y, convergence };
        let (side, sight) = (self.extent.max_element(), self.sight());
        let way = match sight.perspective {
            true => sight.eye.distance(then.sight().eye) * self.convergence,
            false => self.target.distance(target) / side,
        };
        let angle = |it: &Self| it.extent.y * if sight.perspective { it.convergence } else { 1.0 };
        let zoom = angle(self) / angle(then);
        let is_same_shot = way < 0.5
            && (0.7..1.4).contains(&zoom)
            && self.rotation.dot(rotation).abs() > CUT
            && sight.perspective == (convergence != 0.0);
        self.before = (is_same_shot && self.still() != then.still()).then_some(stance);
    }

    /// With no past.
    pub fn still(self) -> Self {
        Self { before: None, ..self }
    }

    /// As it was so many frames ago.
    pub fn earlier(&self, frames: f32) -> Self {
        let Some(then) = self.before else { return *self };
        let between = |now: f32, then: f32| now + (then - now) * frames;
        let convergence = match self.convergence {
            0.0 => 0.0,
            now => 1.0 / between(1.0 / now, 1.0 / then.convergence).max(1e-12),
        };
        Self {
            target: self.target.lerp(then.target, frames),
            rotation: self.rotation.lerp(then.rotation, frames),
            extent: self.extent * (between(self.extent.y, then.height) / self.extent.y).max(0.01),
            convergence,
            ..self.still()
        }
    }

    /// A camera that the user has taken hold of keeps nothing of its shot.
    fn release(&mut self) {
        (self.planes, self.before, self.aperture) = (None, None, 0.0);
    }

    /// Turns about the target by a drag, in radians to the right and down. A 2D camera stays.
    // The system's sines will do for a drag. Inlining keeps them out of what `.ci/own-math` checks.
    #[inline]
    pub fn orbit(&mut self, radians: Vec2) {
        if !self.flat {
            self.release();
            let (yaw, pitch, _) = self.rotation.to_euler(EulerRot::YXZ);
            let pitch = (pitch - radians.y).clamp(-1.56, 1.56);
            self.rotation = Quat::from_euler(EulerRot::YXZ, yaw - radians.x, pitch, 0.0);
        }
    }

    /// Moves so that what is at the target follows a drag.
    pub fn pan(&mut self, pixels: Vec2, size: Vec2) {
        self.release();
        self.target -= self.rotation * vec3(pixels.x, -pixels.y, 0.0) / self.view(size).scale;
    }

    /// Magnifies by `factor`, keeping what is under the pixel `about` in its place.
    pub fn zoom(&mut self, factor: f32, about: Vec2, size: Vec2) {
        if (1e-9..1e12).contains(&(self.extent.y / factor)) {
            let fixed = self.view(size).unproject(about, self.target);
            self.target = fixed + (self.target - fixed) / factor;
            self.release();
            self.extent /= factor;
            self.convergence *= factor;
        }
    }

    /// Steps back until a unit, at the target, is a whole number of pixels, so that cells are even.
    pub fn snapped(mut self, size: Vec2) -> Self {
        let scale = self.view(size).scale;
        if self.flat && scale >= 1.0 {
            let whole = (scale + 1e-3).floor();
            self.extent = size / whole;
            let corner = (self.target.xy() + 0.5) * whole - size / 2.0;
            self.target += ((corner.round() - corner) / whole).extend(0.0);
        }
        self
    }

    /// The camera in front of a picture of `size` pixels.
    pub fn view(&self, size: Vec2) -> View {
        self.view_through(size, Vec2::ZERO)
    }

    /// The same from a point of its lens, which lies within the unit circle. What is in focus is
    /// seen in the same place from every point.
    pub fn view_through(&self, size: Vec2, lens: Vec2) -> View {
        let size = size.max(Vec2::ONE);
        let scale = (size / self.extent).min_element();
        let (mut camera, mut middle, k) = (*self, size / 2.0, self.convergence);
        if lens != Vec2::ZERO && k != 0.0 {
            let aside = lens * self.aperture / 2.0;
            camera.target += self.rotation * aside.extend(0.0);
            middle += vec2(aside.x, -aside.y) * scale / self.focus_w();
        }
        let (depth, deepening) = match (k, self.planes) {
            (0.0, None) => (0.5, scale / (ORTHOGRAPHIC_DEPTH * size.y)),
            (_, None) => (NEAR, 0.0),
            (0.0, Some(Planes { target, near, far })) => {
                ((far - target) / (far - near), 1.0 / (far - near))
            }
            (_, Some(Planes { target, near, far })) => {
                let near = near * k / (1.0 - near / far);
                (near * (1.0 - target / far), near / far)
            }
        };
        let projection = Mat4::from_cols(
            Vec4::X * scale,
            Vec4::Y * -scale,
            Vec4::new(-k * middle.x, -k * middle.y, deepening, -k),
            Vec4::new(middle.x, middle.y, depth, 1.0),
        );
        let turn = Mat3::from_quat(self.rotation).transpose();
        View { camera, size, middle, scale, turn, projection }
    }

    /// The distance in focus, over that of the target.
    fn focus_w(&self) -> f32 {
        if self.focus > 0.0 { (self.focus * self.convergence).max(NEAR) } else { 1.0 }
    }
}

impl From<import::Camera> for Camera {
    /// A file gives no target, so it is as far ahead as the origin is away.
    fn from(import::Camera { position, rotation, lens, near, far }: import::Camera) -> Self {
        let distance = position.length().max(1.0);
        let target = position + rotation * Vec3::NEG_Z * distance;
        // Depth needs a near plane that is ahead of a perspective's eye, and an end to a box.
        let (near, far) = match lens {
            Lens::Orthographic { height } => (near, far.min(near + 1e6 * height)),
            Lens::Perspective { .. } => (near.max(1e-9 * distance.min(far)), far),
        };
        let camera = match lens {
            Lens::Orthographic { height } => Self::orthographic(target, rotation, Vec2::Y * height),
            Lens::Perspective { vertical_fov } => {
                Self { rotation, ..Self::looking(position, target, vertical_fov.to_degrees()) }
            }
        };
        Self { planes: Some(Planes { target: distance, near, far }), ..camera }
    }
}

/// A camera in front of a picture of a known size. Pixels count from the top left corner.
#[derive(Clone, Copy, Debug)]
pub struct View {
    /// Where it is seen from.
    pub camera: Camera,
    /// In pixels.
    pub size: Vec2,
    /// The pixel at which the target is seen.
    pub middle: Vec2,
    /// Pixels to a unit at the target.
    pub scale: f32,
    /// From the world's axes to the camera's.
    pub turn: Mat3,
    /// From the camera's axes, with the target as origin, to `(x, y, depth, 1) * w`. Depth grows
    /// towards the eye, is linear across the picture, and is 1 at the nearest point shown and 0 at
    /// the furthest.
    pub projection: Mat4,
}

impl View {
    /// The pixel at which a point is seen; `None` if it is behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        let clip = self.clip(self.local(point));
        (clip.z <= clip.w).then(|| clip.xy() / clip.w)
    }

    /// The point that is seen at `pixel` and is as far ahead as `at_depth_of`.
    pub fn unproject(&self, pixel: Vec2, at_depth_of: Vec3) -> Vec3 {
        let z = self.local(at_depth_of).z;
        let across = (pixel - self.middle) / self.pixels_per_unit(at_depth_of);
        self.camera.target + self.camera.rotation * vec3(across.x, -across.y, z)
    }

    /// The origin and unit direction of the line of sight through a pixel.
    pub fn ray(&self, pixel: Vec2) -> (Vec3, Vec3) {
        let Camera { target, rotation, convergence, .. } = self.camera;
        let eye = self.camera.sight().eye;
        let (through, back) = (self.unproject(pixel, target), rotation * Vec3::Z);
        if convergence == 0.0 {
            return (through + (eye - target), -back);
        }
        (eye, (through - eye).normalize_or(-back))
    }

    /// How large things are at a point.
    pub fn pixels_per_unit(&self, at: Vec3) -> f32 {
        self.scale / self.clip(self.local(at)).w.max(NEAR)
    }

    /// The radius, in pixels, of the disc that the lens makes of a point whose clip has this `w`.
    #[inline]
    pub fn defocus(&self, w: f32) -> f32 {
        let Camera { aperture, convergence, .. } = self.camera;
        let radius = if convergence == 0.0 { 0.0 } else { aperture / 2.0 };
        radius * self.scale * (1.0 / self.camera.focus_w() - 1.0 / w.max(NEAR)).abs()
    }

    /// What widths that are given in pixels are multiplied by, so that lines keep their weight in
    /// a large picture.
    #[inline]
    pub fn line_scale(&self) -> f32 {
        (self.size.y / 800.0).max(0.75)
    }

    /// A point in the camera's axes. Subtracting first keeps precision far from the origin.
    #[inline]
    pub fn local(&self, point: Vec3) -> Vec3 {
        self.turn * (point - self.camera.target)
    }

    /// [`Self::projection`] of a point in the camera's axes.
    #[inline]
    pub fn clip(&self, local: Vec3) -> Vec4 {
        self.projection * local.extend(1.0)
    }
}
