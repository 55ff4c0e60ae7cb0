//! The open graph as things on a plane: cards, wires and comments. It is made from the document
//! after each change, and read by painting and by the pointer alike.

use std::collections::BTreeMap;

use eframe::egui::{Pos2, Rect, Vec2, pos2, vec2};
use floe_graph_core::base::NodePath;
use floe_graph_core::base::types::{Context, Type};
use floe_graph_core::document::{Frame, Source};
use floe_graph_core::edit::shape::{Holds, ROW, Role, Shape, Socket};
use floe_graph_core::edit::{self, Area, Input, Scope, Side};
use floe_graph_core::program::probes::OutputPath;

use super::{Feedback, from_document, to_document};
use crate::editor::widgets::{distance_to_line, step_title, telling_title};

#[derive(Default)]
pub struct Scene {
    revision: u64,
    place: NodePath,
    /// In the order of their ids.
    pub cards: Vec<Card>,
    pub wires: Vec<Wire>,
    pub comments: Vec<Comment>,
}

/// A node.
pub struct Card {
    pub id: String,
    pub path: NodePath,
    pub shape: Shape,
    /// What it is called in an overview, and among a cloud's steps.
    pub telling_title: String,
    pub step_title: String,
    /// The top left corner in the document, and on the canvas, where a drag may have moved it.
    pub home: Pos2,
    pub at: Pos2,
    pub muted: bool,
    pub is_compound: bool,
    pub is_cloud: bool,
    pub unfolded: bool,
    /// Whether it lies over the other cards.
    pub raised: bool,
    /// For each socket, what passes through it as far as is known.
    pub flows: Vec<Flow>,
}

#[derive(Clone, Copy)]
pub struct Flow {
    pub ty: Type,
    pub context: Option<Context>,
    pub wired: bool,
}

/// One socket of one card.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pin {
    pub card: usize,
    pub socket: usize,
}

pub struct Wire {
    pub from: Pin,
    pub to: Pin,
    /// The way that it takes, from the output to the input.
    pub points: Vec<Pos2>,
}

pub struct Comment {
    /// Among the graph's frames.
    pub index: usize,
    pub frame: Frame,
    pub cards: Vec<usize>,
}

impl Card {
    /// Without its folded rows.
    pub fn size(&self) -> Vec2 {
        from_document(self.shape.size).to_vec2()
    }

    pub fn rect(&self) -> Rect {
        let more = if self.unfolded { self.shape.folded() as f32 * ROW as f32 } else { 0.0 };
        Rect::from_min_size(self.at, self.size() + vec2(0.0, more))
    }

    /// The sockets that are on show, with their indices.
    pub fn sockets(&self) -> impl Iterator<Item = (usize, &Socket)> {
        let sockets = self.shape.sockets.iter().enumerate();
        sockets.filter(|(_, socket)| self.unfolded || socket.role != Role::Folded)
    }

    pub fn socket_at(&self, socket: &Socket) -> Pos2 {
        let x = if socket.side == Side::Input { 0.0 } else { self.size().x };
        self.at + vec2(x, socket.y as f32)
    }

    /// The row that folds and unfolds the untouched inputs, if there are any to fold.
    pub fn fold_row(&self) -> Option<Rect> {
        let first = self.shape.sockets.iter().find(|socket| socket.role == Role::Folded)?;
        let middle = self.at + vec2(self.size().x / 2.0, (first.y - ROW) as f32);
        Some(Rect::from_center_size(middle, vec2(self.size().x, ROW as f32)))
    }

    pub fn output_path(&self, socket: &Socket) -> OutputPath {
        (self.path.clone(), socket.port.id.clone())
    }
}

impl Scene {
    /// Its wires have no shape until [`Scene::follow_cards`].
    pub fn new(scope: Scope, revision: u64, place: &NodePath) -> Self {
        let positions = edit::positions(scope);
        let card = |(id, shape): (&str, Shape)| Card {
            id: id.into(),
            path: place.join(id),
            telling_title: telling_title(scope, id),
            step_title: step_title(scope, id),
            home: from_document(positions[id]),
            at: from_document(positions[id]),
            muted: scope.node(id).is_some_and(|node| node.muted),
            is_compound: scope.enter(id).is_some(),
            is_cloud: scope.node(id).is_some_and(|node| node.is_cloud()),
            unfolded: false,
            raised: false,
            flows: (shape.sockets.iter())
                .map(|socket| Flow { ty: socket.port.ty, context: None, wired: false })
                .collect(),
            shape,
        };
        let cards = scope.shapes().into_iter().map(card).collect();
        let mut scene = Self { revision, place: place.clone(), cards, ..Self::default() };
        for (card, sockets) in scene.cards.iter().map(|card| &card.shape.sockets).enumerate() {
            for (socket, holds) in sockets.iter().map(|socket| &socket.holds).enumerate() {
                if let Holds::Wire(source) = holds
                    && let Some(from) = scene.output(source)
                {
                    scene.wires.push(Wire { from, to: Pin { card, socket }, points: Vec::new() });
                }
            }
        }
        for (index, frame) in scope.graph().layout.frames.iter().enumerate() {
            let cards: Vec<_> = frame.nodes.iter().filter_map(|id| scene.find(id)).collect();
            if !cards.is_empty() {
                scene.comments.push(Comment { index, frame: frame.clone(), cards });
            }
        }
        scene
    }

    pub fn is_of(&self, revision: u64, place: &NodePath) -> bool {
        (self.revision, &self.place) == (revision, place)
    }

    /// Takes in what the compiler has inferred.
    pub fn infer(&mut self, feedback: &Feedback) {
        for card in &mut self.cards {
            for (index, socket) in card.shape.sockets.iter().enumerate() {
                if socket.side == Side::Output {
                    let known = feedback.ports.get(&card.output_path(socket));
                    card.flows[index].ty = known.map_or(socket.port.ty, |&(ty, _)| ty);
                    card.flows[index].context = known.map(|&(_, context)| context);
                }
            }
        }
        for &Wire { from, to, .. } in &self.wires {
            self.cards[from.card].flows[from.socket].wired = true;
            let carried = self.cards[from.card].flows[from.socket];
            let card = &mut self.cards[to.card];
            let declared = card.shape.sockets[to.socket].port.ty;
            let ty =
                if matches!(declared, Type::Number | Type::Any) { carried.ty } else { declared };
            card.flows[to.socket] = Flow { ty, ..carried };
        }
    }

    /// Shapes the wires whose ends have moved.
    pub fn follow_cards(&mut self, curve: fn(Pos2, Pos2) -> Vec<Pos2>) {
        for index in 0..self.wires.len() {
            let Wire { from, to, points } = &self.wires[index];
            let (from, to) = (self.at(*from), self.at(*to));
            let has_left =
                |end: Option<&Pos2>, pin: Pos2| end.is_none_or(|it| it.distance(pin) > 0.1);
            if has_left(points.first(), from) || has_left(points.last(), to) {
                self.wires[index].points = curve(from, to);
            }
        }
    }

    pub fn find(&self, id: &str) -> Option<usize> {
        self.cards.binary_search_by(|card| card.id.as_str().cmp(id)).ok()
    }

    pub fn output(&self, source: &Source) -> Option<Pin> {
        let card = self.find(&source.node)?;
        Some(Pin { card, socket: self.cards[card].shape.output(&source.port)? })
    }

    pub fn socket(&self, pin: Pin) -> &Socket {
        &self.cards[pin.card].shape.sockets[pin.socket]
    }

    pub fn flow(&self, pin: Pin) -> Flow {
        self.cards[pin.card].flows[pin.socket]
    }

    pub fn at(&self, pin: Pin) -> Pos2 {
        self.cards[pin.card].socket_at(self.socket(pin))
    }

    pub fn as_input(&self, pin: Pin) -> Input {
        Input::new(&self.cards[pin.card].id, &self.socket(pin).port.id, self.socket(pin).slot)
    }

    pub fn as_source(&self, pin: Pin) -> Source {
        Source { node: self.cards[pin.card].id.clone(), port: self.socket(pin).port.id.clone() }
    }

    pub fn output_path(&self, pin: Pin) -> OutputPath {
        self.cards[pin.card].output_path(self.socket(pin))
    }

    pub fn wire_into(&self, input: &Input) -> Option<&Wire> {
        let card = self.find(&input.node)?;
        let to = Pin { card, socket: self.cards[card].shape.input(input)? };
        self.wires.iter().find(|wire| wire.to == to)
    }

    /// The cards' indices from the back to the front.
    pub fn stacking(&self) -> impl DoubleEndedIterator<Item = usize> {
        let layer =
            |raised| (0..self.cards.len()).filter(move |&at| self.cards[at].raised == raised);
        layer(false).chain(layer(true))
    }

    pub fn card_at(&self, point: Pos2) -> Option<usize> {
        self.stacking().rev().find(|&card| self.cards[card].rect().contains(point))
    }

    /// The nearest wire within `reach` of a point, of those that `accept` takes.
    pub fn wire_near(&self, at: Pos2, reach: f32, accept: impl Fn(&Wire) -> bool) -> Option<usize> {
        let distances = self.wires.iter().map(|wire| distance_to_line(at, &wire.points));
        let near = distances.enumerate().filter(|&(i, far)| far <= reach && accept(&self.wires[i]));
        near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
    }

    /// Round those of the comment's cards that `counts` takes.
    pub fn comment_rect(&self, comment: &Comment, counts: impl Fn(&Card) -> bool) -> Option<Rect> {
        let cards = comment.cards.iter().map(|&card| &self.cards[card]).filter(|card| counts(card));
        let areas = cards.map(|card| Area::new(to_document(card.at), card.shape.size));
        let area = edit::frame_area(&comment.frame, areas.reduce(Area::union)?);
        Some(Rect::from_min_max(from_document(area.min), from_document(area.max)))
    }

    pub fn bounds(&self) -> Rect {
        let comments = self.comments.iter().filter_map(|it| self.comment_rect(it, |_| true));
        self.cards.iter().map(Card::rect).chain(comments).fold(Rect::NOTHING, Rect::union)
    }

    /// The smallest comment that holds a point, or else the whole graph.
    pub fn area_round(&self, point: Pos2) -> Rect {
        let comments = self.comments.iter().filter_map(|it| self.comment_rect(it, |_| true));
        let holding = comments.filter(|rect| rect.contains(point));
        holding.min_by(|a, b| a.area().total_cmp(&b.area())).unwrap_or_else(|| self.bounds())
    }

    /// A corner for a new node about `middle`, moved down until it covers no other.
    pub fn free_spot(&self, middle: Pos2) -> Pos2 {
        let mut rect = Rect::from_center_size(middle, vec2(160.0, 70.0));
        while let Some(card) = self.cards.iter().find(|card| card.rect().intersects(rect)) {
            rect = Rect::from_min_size(pos2(rect.left(), card.rect().bottom() + 16.0), rect.size());
        }
        rect.min
    }

    /// The cards that a drag has moved, and where to.
    pub fn moves(&self) -> BTreeMap<String, [i32; 2]> {
        let moved = self.cards.iter().filter(|card| card.at != card.home);
        moved.map(|card| (card.id.clone(), to_document(card.at))).collect()
    }
}

impl Flow {
    /// Whether it has values that Show Values can show.
    pub fn can_be_shown(self) -> bool {
        self.ty.is_data() || matches!(self.ty, Type::Number | Type::Any)
    }
}
