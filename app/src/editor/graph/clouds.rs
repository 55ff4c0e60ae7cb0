//! One cloud at a time: which cards are a cloud's, and the tabs that choose it.

use eframe::egui::{Button, Frame, Margin, Ui};

use super::scene::Scene;
use super::{Aim, GraphEditor, Selection};
use crate::editor::{theme, widgets};

/// Works out, for any cloud of a scene, which cards show with it.
pub struct Belonging<'a> {
    scene: &'a Scene,
    /// For each card: the cards that feed it, and whether through a link.
    feeders: Vec<Vec<(usize, bool)>>,
    /// Whether lines lead from a card to some cloud.
    is_wired: Vec<bool>,
    /// The same, or it shares a comment with such a card.
    is_placed: Vec<bool>,
    /// Whether anything leads from it to some cloud.
    is_used: Vec<bool>,
}

impl<'a> Belonging<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let mut feeders = vec![Vec::new(); scene.cards.len()];
        for wire in &scene.wires {
            feeders[wire.to.card].push((wire.from.card, scene.socket(wire.to).link.is_some()));
        }
        let clouds = Vec::from_iter(scene.cards.iter().map(|card| card.is_cloud));
        let is_wired = upstream(&feeders, clouds.clone(), |_, is_link| !is_link);
        let is_placed = with_comments(scene, is_wired.clone(), |_| true);
        let is_used = upstream(&feeders, clouds, |_, _| true);
        Self { scene, feeders, is_wired, is_placed, is_used }
    }

    /// What lines lead from to the cloud, the rest of those cards' comments, and what they read by
    /// links unless that has a place with another cloud.
    pub fn own(&self, cloud: usize) -> Vec<bool> {
        let root = (0..self.feeders.len()).map(|card| card == cloud).collect();
        let wired = upstream(&self.feeders, root, |_, is_link| !is_link);
        let framed = with_comments(self.scene, wired, |card| !self.is_wired[card]);
        upstream(&self.feeders, framed, |card, _| !self.is_placed[card])
    }

    /// Its own, and those that are no cloud's yet.
    pub fn shown_with(&self, cloud: usize) -> Vec<bool> {
        let is_loose = |card: usize| !self.is_used[card] && !self.is_placed[card];
        self.own(cloud).into_iter().enumerate().map(|(card, own)| own || is_loose(card)).collect()
    }
}

/// Adds the cards that feed those that are marked, as far as `follows` allows.
fn upstream(
    feeders: &[Vec<(usize, bool)>],
    mut marked: Vec<bool>,
    follows: impl Fn(usize, bool) -> bool,
) -> Vec<bool> {
    let mut pending: Vec<usize> = (0..marked.len()).filter(|&card| marked[card]).collect();
    while let Some(card) = pending.pop() {
        for &(feeder, is_link) in &feeders[card] {
            if follows(feeder, is_link) && !std::mem::replace(&mut marked[feeder], true) {
                pending.push(feeder);
            }
        }
    }
    marked
}

/// Adds the cards that share a comment with one that is marked, if `joins` takes them.
fn with_comments(scene: &Scene, mut marked: Vec<bool>, joins: impl Fn(usize) -> bool) -> Vec<bool> {
    for comment in &scene.comments {
        if comment.cards.iter().any(|&card| marked[card]) {
            comment.cards.iter().for_each(|&card| marked[card] |= joins(card));
        }
    }
    marked
}

impl GraphEditor {
    /// `None` shows them all.
    pub(super) fn show_cloud(&mut self, cloud: Option<String>) {
        (self.cloud, self.selection, self.aim) = (cloud, Selection::default(), Some(Aim::Start));
        self.hide_other_clouds();
    }

    /// Goes over to another cloud, or to all, rather than hide a selected card.
    pub(super) fn hide_other_clouds(&mut self) {
        let (scene, mut shown) = (&self.scene, None);
        if let Some(chosen) = self.cloud.as_ref().filter(|_| self.place.0.is_empty()) {
            let belonging = Belonging::new(scene);
            let selected = || self.selection.nodes.iter().filter_map(|id| scene.find(id));
            let chosen = scene.find(chosen).filter(|&card| scene.cards[card].is_cloud);
            let others = scene.clouds.iter().copied().filter(|_| selected().next().is_some());
            let clouds = chosen.into_iter().chain(others).filter(|_| scene.clouds.len() > 1);
            let mut views = clouds.map(|cloud| (cloud, belonging.shown_with(cloud)));
            let view = views.find(|(_, shown)| selected().all(|card| shown[card]));
            self.cloud = view.as_ref().map(|(cloud, _)| scene.cards[*cloud].id.clone());
            shown = view.map(|(_, shown)| shown);
        }
        for (index, card) in self.scene.cards.iter_mut().enumerate() {
            card.hidden = shown.as_ref().is_some_and(|shown| !shown[index]);
        }
        self.scene.route();
    }

    pub(super) fn cloud_tabs(&mut self, ui: &mut Ui) {
        if self.scene.clouds.len() < 2 {
            return;
        }
        let clouds = self.scene.clouds.iter().map(|&card| Some(&self.scene.cards[card].id));
        let mut chosen = None;
        let margin = Margin { left: 6, right: 6, top: 0, bottom: 4 };
        Frame::new().fill(theme::PANEL).inner_margin(margin).show(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().item_spacing.x = 2.0;
                for cloud in [None].into_iter().chain(clouds) {
                    let title = cloud.map_or("All", String::as_str);
                    let tab = ui.add(Button::selectable(cloud == self.cloud.as_ref(), title));
                    let name =
                        cloud.map_or("Show all clouds".into(), |id| format!("Show only {id}"));
                    if widgets::named(tab, &name).on_hover_text(&name).clicked() {
                        chosen = Some(cloud.cloned());
                    }
                }
            });
        });
        if let Some(cloud) = chosen {
            self.show_cloud(cloud);
        }
    }
}
