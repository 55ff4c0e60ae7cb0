//! Where the viewport looks from.

use std::sync::{Arc, Weak};

use eframe::egui::{Button, Checkbox, PointerButton, Response, Ui};
use floe_graph_core::geometry::Bounds;
use floe_graph_core::program::Program;
use floe_nodes::scene::Camera;
use glam::Vec2;

use super::camera;
use crate::editor::player::Snapshot;

const RADIANS_PER_POINT: f32 = 0.008;
/// The points of scrolling that zoom by a factor of e.
const SCROLL_PER_ZOOM: f32 = 500.0;

/// Until the user moves the camera it is the graph's, or one that keeps all in view.
#[derive(Default)]
pub struct Navigation {
    moved: Option<Camera>,
    /// Where anything has been so far, and whether all of it was flat.
    seen: Option<(Bounds, bool)>,
    /// What made the last frame. An edit that shrinks the effect starts `seen` afresh.
    program: Weak<Program>,
    ground: Option<bool>,
    /// The size of the pictures that an export makes.
    pub output: [u32; 2],
    /// Whether moving the view moves the graph's camera.
    pub is_locked: bool,
    /// The view has been given to the graph's camera, and goes back to that once it has come round.
    is_handed_over: bool,
}

impl Navigation {
    fn camera(&mut self, shown: &Snapshot) -> Camera {
        // A 2D camera's own rectangle is what matters, whatever the picture's shape.
        let widened = |mut camera: Camera| {
            if !camera.is_flat() {
                camera.extent = camera::field(&camera, self.output);
            }
            camera
        };
        self.moved.or(shown.list.camera.map(widened)).unwrap_or_else(|| self.follow(shown))
    }

    fn follow(&mut self, shown: &Snapshot) -> Camera {
        let program = Arc::downgrade(shown.state.program());
        let is_edited = !std::mem::replace(&mut self.program, program.clone()).ptr_eq(&program);
        // A single point says nothing of an effect's size or flatness.
        if let Some(now) = shown.bounds.filter(|bounds| bounds.diagonal().is_normal()) {
            self.seen.take_if(|(seen, _)| is_edited && seen.diagonal() > 2.0 * now.diagonal());
            let (bounds, flat) = self.seen.unwrap_or((Bounds::EMPTY, true));
            self.seen = Some((bounds.union(now), flat && shown.is_flat));
        }
        let (bounds, flat) = self.seen.unwrap_or((Bounds::EMPTY, false));
        Camera::framing(bounds, flat)
    }

    /// Stops the camera from following the effect, which would move a handle under the pointer.
    pub fn hold_still(&mut self, shown: &Snapshot) {
        if shown.list.camera.is_none() {
            self.moved = Some(self.camera(shown));
        }
    }

    /// Brings `part` into view, or else everything.
    pub fn frame(&mut self, shown: &Snapshot, part: Option<Bounds>) {
        let flat = self.camera(shown).is_flat();
        self.moved = Some(Camera::framing(part.or(shown.bounds).unwrap_or(Bounds::EMPTY), flat));
    }

    /// Goes back to the graph's camera, or to following the effect.
    pub fn go_back(&mut self) {
        (self.moved, self.seen, self.is_handed_over) = (None, None, false);
    }

    /// Whether the view is that of the graph's camera, or is about to be.
    pub fn looks_through(&self, shown: &Snapshot) -> bool {
        shown.list.camera.is_some()
            && (self.moved.is_none() || self.is_locked || self.is_handed_over)
    }

    /// Whether the graph's camera has a move of the view to follow.
    pub fn leads(&self) -> bool {
        self.is_locked && self.moved.is_some() && !self.is_handed_over
    }

    pub fn hand_over(&mut self, shown: &Snapshot) {
        (self.is_handed_over, self.ground) = (true, Some(self.shows_ground(shown)));
    }

    /// Call when the frame on show is of the document as it is.
    pub fn catch_up(&mut self) {
        if self.is_handed_over {
            self.go_back();
        }
    }

    pub fn shows_ground(&self, shown: &Snapshot) -> bool {
        self.ground.unwrap_or(shown.list.ground || shown.list.camera.is_none())
    }

    /// Follows the pointer. The primary button takes part only if `primary_steers`.
    pub fn steer(&mut self, response: &Response, shown: &Snapshot, primary_steers: bool) -> Camera {
        let (ctx, before) = (&response.ctx, self.camera(shown));
        let mut camera = before;
        let size = Vec2::new(response.rect.width(), response.rect.height());
        let drag = Vec2::new(response.drag_delta().x, response.drag_delta().y);
        let is_dragged = response.dragged_by(PointerButton::Secondary)
            || (primary_steers && response.dragged_by(PointerButton::Primary));
        let pans = camera.is_flat() || ctx.input(|input| input.modifiers.shift);
        if response.dragged_by(PointerButton::Middle) || (is_dragged && pans) {
            camera.pan(drag, size);
        } else if is_dragged {
            camera.orbit(drag * RADIANS_PER_POINT);
        }
        let zoom =
            ctx.input(|i| i.zoom_delta() * (i.smooth_scroll_delta.y / SCROLL_PER_ZOOM).exp());
        if let Some(pointer) = response.hover_pos().filter(|_| zoom != 1.0) {
            let about = pointer - response.rect.min;
            camera.zoom(zoom, Vec2::new(about.x, about.y), size);
        }
        if camera != before {
            (self.moved, self.is_handed_over) = (Some(camera), false);
        }
        camera
    }

    pub fn menu(&mut self, ui: &mut Ui, shown: &Snapshot) {
        if ui.add(Button::new("Frame Everything").shortcut_text("A")).clicked() {
            self.frame(shown, None);
        }
        let follow = Button::new("Follow the Effect").shortcut_text("C");
        if shown.list.camera.is_none() && ui.add_enabled(self.moved.is_some(), follow).clicked() {
            self.go_back();
        }
        ui.separator();
        let is_flat = self.camera(shown).is_flat();
        for (label, flat) in [("2D", true), ("3D", false)] {
            if ui.radio(is_flat == flat, label).clicked() {
                self.moved = Some(Camera::framing(shown.bounds.unwrap_or(Bounds::EMPTY), flat));
            }
        }
        ui.separator();
        let mut ground = self.shows_ground(shown);
        if ui.add_enabled(!is_flat, Checkbox::new(&mut ground, "Ground Grid")).changed() {
            self.ground = Some(ground);
        }
    }
}
