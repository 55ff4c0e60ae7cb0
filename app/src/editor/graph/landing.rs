//! Where a new or spliced node ends up: in view, and on no other.

use std::collections::BTreeSet;

use eframe::egui::{Rect, Vec2, vec2};
use floe_graph_core::base::types::Type;
use floe_graph_core::edit::{Command, Edit, History};

use super::route::Obstacles;
use super::scene::{Card, Scene};
use super::{Aim, GraphEditor, to_document};

/// Kept free round a node that lands, so that wires can reach it and pass it.
const ROOM: Vec2 = vec2(29.0, 15.0);
/// For the wire on each side of a spliced node.
const WIRE: f32 = 40.0;
/// Places are tried so far apart, in so many rings.
const STEP: f32 = 10.0;
const RINGS: i32 = 90;

impl GraphEditor {
    /// Finds room for nodes that have just been made or spliced in, and selects them. It ends the
    /// step that [`History::drag`] began.
    pub(in crate::editor) fn land(&mut self, history: &mut History, ids: &[String]) {
        self.follow(history);
        self.selection = super::Selection::of(ids.iter().cloned());
        self.hide_other_clouds();
        let seen = self.to_screen().inverse() * self.rect.shrink(8.0);
        let scene = &mut self.scene;
        let new: BTreeSet<usize> = ids.iter().filter_map(|id| scene.find(id)).collect();
        if let Some(&card) = new.first().filter(|_| new.len() == 1) {
            open_wire(scene, card);
        }
        let all = new.iter().map(|&card| scene.cards[card].rect()).reduce(Rect::union);
        let Some(all) = all else { return history.release() };
        let others = scene.cards.iter().enumerate().filter(|(card, _)| !new.contains(card));
        let others = Obstacles::new(others.map(|(_, card)| card.rect()).collect());
        let shift = free_place(&others, all, seen);
        new.iter().for_each(|&card| scene.cards[card].at += shift);

        let has_new = |cards: &[usize]| cards.iter().any(|card| new.contains(card));
        let is_loose = new.iter().all(|&card| !scene.cards[card].is_cloud)
            && !scene.comments.iter().any(|comment| has_new(&comment.cards));
        let comment = scene.comments.iter().filter(|_| is_loose).find(|comment| {
            let rect = scene.comment_rect(comment, |_| true);
            rect.is_some_and(|rect| rect.contains(all.center() + shift))
        });
        let edits = [
            Some(Edit::Move(scene.moves().into_iter().collect())),
            comment.map(|it| Edit::Reframe { nodes: ids.to_vec(), frame: Some(it.index) }),
        ];
        for edit in edits.into_iter().flatten() {
            self.judge(history.drag(Command::Graph(self.place.clone(), edit)));
        }
        history.release();
        self.aim = Some(Aim::Including(all.translate(shift)));
    }

    /// Does an edit to the open graph as one step, and lands the nodes that it makes.
    pub(in crate::editor) fn make(&mut self, history: &mut History, edit: Edit) {
        history.release();
        match self.judge(history.drag(Command::Graph(self.place.clone(), edit))) {
            Some(made) => self.land(history, &made),
            None => history.release(),
        }
    }

    /// The top left corner for a new node in the middle of the view.
    pub(in crate::editor) fn middle(&self) -> [i32; 2] {
        to_document(self.view().centre - vec2(70.0, 30.0))
    }
}

/// The least move that takes `area` off all `others`, and that keeps it in view if it is there.
fn free_place(others: &Obstacles, area: Rect, seen: Rect) -> Vec2 {
    let is_free = |shift: Vec2| !others.any(area.translate(shift).expand2(ROOM), |_| true);
    let is_seen = |shift: Vec2| seen.contains_rect(area.translate(shift));
    if is_free(Vec2::ZERO) && (is_seen(Vec2::ZERO) || !seen.intersects(area)) {
        return Vec2::ZERO;
    }
    let steps = || -RINGS..=RINGS;
    let mut shifts: Vec<[i32; 2]> = steps().flat_map(|x| steps().map(move |y| [x, y])).collect();
    // Up or down rather than sideways, which would turn its wires round.
    shifts.sort_by_key(|&[x, y]| (3 * x * x + y * y, -y));
    let shifts = || shifts.iter().map(|&[x, y]| vec2(x as f32, y as f32) * STEP);
    let in_view = shifts().find(|&shift| seen.intersects(area) && is_seen(shift) && is_free(shift));
    in_view.or_else(|| shifts().find(|&shift| is_free(shift))).unwrap_or_else(|| {
        let lowest = others.rects.iter().map(Rect::bottom).fold(area.top(), f32::max);
        vec2(0.0, lowest + 2.0 * ROOM.y - area.top())
    })
}

/// Puts a card that passes a value on between its neighbours. If they are too close, the one that
/// feeds it moves left, with what feeds that and whatever they would run into.
fn open_wire(scene: &mut Scene, card: usize) {
    let lines = || {
        let wires = scene.wires.iter().filter(|wire| scene.is_line(wire));
        wires.filter(|wire| scene.socket(wire.to).port.ty != Type::Execute)
    };
    let from = lines().find(|wire| wire.to.card == card).map(|wire| wire.from);
    let to = lines().find(|wire| wire.from.card == card).map(|wire| wire.to);
    let Some((from, to)) = from.zip(to) else { return };
    let (left, right) = (scene.at(from).x, scene.at(to).x);
    if left >= right {
        return;
    }
    let rect = scene.cards[card].rect();
    let x = rect.left().max(left + WIRE).min(right - WIRE - rect.width());
    let push = left + WIRE - x;
    let mut pushed = BTreeSet::new();
    let mut pending = Vec::from_iter((push > 0.0).then_some(from.card));
    while let Some(next) = pending.pop() {
        if next == card || !pushed.insert(next) {
            continue;
        }
        let old = scene.cards[next].rect();
        let swept = old.with_min_x(old.left() - push - ROOM.x).shrink(1.0);
        let is_hit = |other: &Card| other.at.x < old.left() && other.rect().intersects(swept);
        pending.extend((0..scene.cards.len()).filter(|&other| is_hit(&scene.cards[other])));
        let is_close = |x: f32| (swept.left() - WIRE..=old.left()).contains(&x);
        let feeders = scene.wires.iter().filter(|it| it.to.card == next && scene.is_line(it));
        pending.extend(feeders.filter(|it| is_close(scene.at(it.from).x)).map(|it| it.from.card));
    }
    pushed.into_iter().for_each(|card| scene.cards[card].at.x -= push);
    scene.cards[card].at.x = x;
}
