//! The open graph as things on a plane: cards, wires and comments. It is made from the document
//! after each change, and read by painting and by the pointer alike.

use std::collections::BTreeMap;

use eframe::egui::{Color32, Pos2, Rect, Vec2, vec2};
use floe_graph_core::base::NodePath;
use floe_graph_core::base::types::{Context, Type};
use floe_graph_core::document::{Frame, Source};
use floe_graph_core::edit::shape::{Holds, ROW, Role, Shape, Socket};
use floe_graph_core::edit::{self, Area, Input, Scope, Side};
use floe_graph_core::program::probes::OutputPath;

use super::route::Router;
use super::{Feedback, from_document, to_document};
use crate::editor::theme;
use crate::editor::widgets::{distance_to_line, step_title, telling_title};

#[derive(Default)]
pub struct Scene {
    revision: u64,
    pub place: NodePath,
    /// In the order of their ids.
    pub cards: Vec<Card>,
    pub wires: Vec<Wire>,
    pub comments: Vec<Comment>,
    /// The cards of the clouds, in running order.
    pub clouds: Vec<usize>,
    /// Has the line of each wire, as of the last [`Scene::route`].
    pub router: Router,
    /// Where each shown card and reroute point was then.
    routed: Vec<Option<Pos2>>,
    /// The compilation that the flows are of.
    inferred: Option<u64>,
}

/// Where things lie on the graph, for tests and benchmarks.
pub struct Drawing {
    /// By id.
    pub cards: BTreeMap<String, Rect>,
    /// Each wire that is drawn as a line, by its input.
    pub lines: BTreeMap<Input, Vec<Pos2>>,
    /// Whether every wire has found its way.
    pub is_settled: bool,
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
    /// The colour of its menu, if its type is known.
    pub tint: Option<Color32>,
    pub is_compound: bool,
    pub is_cloud: bool,
    /// While another cloud is shown alone.
    pub hidden: bool,
    pub unfolded: bool,
    /// Whether it lies over the other cards.
    pub raised: bool,
    /// For each socket, what passes through it as far as is known.
    pub flows: Vec<Flow>,
    /// Its outputs, as sockets and as the compiler names them.
    outputs: Vec<(usize, OutputPath)>,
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
    /// Its reroute points.
    pub via: Vec<Pos2>,
}

pub struct Comment {
    /// Among the graph's frames.
    pub index: usize,
    pub frame: Frame,
    pub cards: Vec<usize>,
    /// As of the last [`Scene::route`]. `None` while all its cards are hidden.
    pub rect: Option<Rect>,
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
    /// Its wires have no shape until [`Scene::route`]. `router` may have those of an earlier scene.
    pub fn new(scope: Scope, revision: u64, place: &NodePath, router: Router) -> Self {
        let positions = edit::positions(scope);
        let card = |(id, shape): (&str, Shape)| Card {
            id: id.into(),
            path: place.join(id),
            telling_title: telling_title(scope, id),
            step_title: step_title(scope, id),
            home: from_document(positions[id]),
            at: from_document(positions[id]),
            muted: scope.node(id).is_some_and(|node| node.muted),
            tint: shape.category.as_deref().map(theme::category_colour),
            is_compound: scope.enter(id).is_some(),
            is_cloud: scope.node(id).is_some_and(|node| node.is_cloud()),
            hidden: false,
            unfolded: false,
            raised: false,
            flows: (shape.sockets.iter())
                .map(|socket| Flow { ty: socket.port.ty, context: None, wired: false })
                .collect(),
            outputs: (shape.sockets.iter().enumerate())
                .filter(|(_, socket)| socket.side == Side::Output)
                .map(|(index, socket)| (index, (place.join(id), socket.port.id.clone())))
                .collect(),
            shape,
        };
        let cards = scope.shapes().into_iter().map(card).collect();
        let mut scene = Self { revision, place: place.clone(), cards, router, ..Self::default() };
        let clouds = scope.document.clouds.iter().filter_map(|id| scene.find(id));
        scene.clouds = clouds.filter(|&card| scene.cards[card].is_cloud).collect();
        for (card, sockets) in scene.cards.iter().map(|card| &card.shape.sockets).enumerate() {
            for (socket, holds) in sockets.iter().map(|socket| &socket.holds).enumerate() {
                if let Holds::Wire(source) = holds
                    && let Some(from) = scene.output(source)
                {
                    let (id, port) = (&scene.cards[card].id, &sockets[socket].port.id);
                    let course = scope.graph().layout.course(&source.node, id, port);
                    let via = course.iter().flat_map(|it| &it.via).copied().map(from_document);
                    scene.wires.push(Wire { from, to: Pin { card, socket }, via: via.collect() });
                }
            }
        }
        for (index, frame) in scope.graph().layout.frames.iter().enumerate() {
            let cards: Vec<_> = frame.nodes.iter().filter_map(|id| scene.find(id)).collect();
            if !cards.is_empty() {
                scene.comments.push(Comment { index, frame: frame.clone(), cards, rect: None });
            }
        }
        scene
    }

    pub fn is_of(&self, revision: u64, place: &NodePath) -> bool {
        (self.revision, &self.place) == (revision, place)
    }

    /// Takes in what the compiler has inferred.
    pub fn infer(&mut self, feedback: &Feedback) {
        if self.inferred.replace(feedback.compilation) == Some(feedback.compilation) {
            return;
        }
        for card in &mut self.cards {
            for &(index, ref path) in &card.outputs {
                let (known, declared) =
                    (feedback.ports.get(path), card.shape.sockets[index].port.ty);
                card.flows[index].ty = known.map_or(declared, |&(ty, _)| ty);
                card.flows[index].context = known.map(|&(_, context)| context);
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

    /// Whether a wire is drawn from end to end, and not as a link.
    pub fn is_line(&self, wire: &Wire) -> bool {
        let is_hidden = self.cards[wire.from.card].hidden || self.cards[wire.to.card].hidden;
        !is_hidden && self.socket(wire.to).link.is_none()
    }

    /// Fits the comments to the cards, and leads the wires round those. They do not dodge one that
    /// is being dragged, which may be on its way to be dropped on them.
    pub fn route(&mut self) {
        let cards = self.cards.iter().map(|card| (!card.hidden).then_some(card.at));
        let points = self.wires.iter().flat_map(|wire| &wire.via).copied().map(Some);
        let places = Vec::from_iter(cards.chain(points));
        if places == self.routed && !places.is_empty() {
            return self.router.work();
        }
        self.routed = places;
        for index in 0..self.comments.len() {
            self.comments[index].rect = self.comment_rect(&self.comments[index], |_| true);
        }
        let mut router = std::mem::take(&mut self.router);
        let resting = self.shown().filter(|card| card.at == card.home);
        let cards = resting.map(|card| Rect::from_min_size(card.at, card.size())).collect();
        let stops = self.wires.iter().map(|wire| {
            let ends = self.is_line(wire).then(|| [self.at(wire.from), self.at(wire.to)]);
            let via = if ends.is_some() { &wire.via[..] } else { &[] };
            let [first, last] = [0, 1].map(|end| ends.map(|ends| ends[end]));
            first.into_iter().chain(via.iter().copied()).chain(last)
        });
        let words = self.comments.iter().filter_map(|comment| self.words_rect(comment));
        router.comments = self.comment_rects().collect();
        router.update(cards, words, stops.map(Vec::from_iter).collect());
        self.router = router;
    }

    pub fn drawing(&self) -> Drawing {
        let lines = self.wires.iter().enumerate().filter(|(_, wire)| self.is_line(wire));
        let line =
            |(at, wire): (_, &Wire)| (self.as_input(wire.to), self.router.route(at).line.clone());
        Drawing {
            cards: self.shown().map(|card| (card.id.clone(), card.rect())).collect(),
            lines: lines.map(line).collect(),
            is_settled: self.router.is_done(),
        }
    }

    pub fn shown(&self) -> impl Iterator<Item = &Card> {
        self.cards.iter().filter(|card| !card.hidden)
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

    /// The shown cards' indices from the back to the front.
    pub fn stacking(&self) -> impl DoubleEndedIterator<Item = usize> {
        let layer = |raised| {
            let is_in = move |card: &Card| card.raised == raised && !card.hidden;
            (0..self.cards.len()).filter(move |&at| is_in(&self.cards[at]))
        };
        layer(false).chain(layer(true))
    }

    pub fn card_at(&self, point: Pos2) -> Option<usize> {
        self.stacking().rev().find(|&card| self.cards[card].rect().contains(point))
    }

    /// The nearest wire within `reach` of a point, of those that `accept` takes.
    pub fn wire_near(&self, at: Pos2, reach: f32, accept: impl Fn(&Wire) -> bool) -> Option<usize> {
        let routes = (0..self.wires.len()).map(|wire| (wire, self.router.route(wire)));
        let routes = routes.filter(|(_, route)| route.bounds.expand(reach).contains(at));
        let distances = routes.map(|(wire, route)| (wire, distance_to_line(at, &route.line)));
        let near = distances.filter(|&(i, far)| far <= reach && accept(&self.wires[i]));
        near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
    }

    /// Round those of the comment's shown cards that `counts` takes.
    pub fn comment_rect(&self, comment: &Comment, counts: impl Fn(&Card) -> bool) -> Option<Rect> {
        let cards = comment
            .cards
            .iter()
            .map(|&card| &self.cards[card])
            .filter(|card| !card.hidden && counts(card));
        let areas = cards.map(|card| Area::new(to_document(card.at), card.shape.size));
        let area = edit::frame_area(&comment.frame, areas.reduce(Area::union)?);
        Some(Rect::from_min_max(from_document(area.min), from_document(area.max)))
    }

    pub fn comment_rects(&self) -> impl Iterator<Item = Rect> {
        self.comments.iter().filter_map(|comment| comment.rect)
    }

    pub fn bounds(&self) -> Rect {
        self.shown().map(Card::rect).chain(self.comment_rects()).fold(Rect::NOTHING, Rect::union)
    }

    /// The smallest comment that holds a point, or else the whole graph.
    pub fn area_round(&self, point: Pos2) -> Rect {
        let holding = self.comment_rects().filter(|rect| rect.contains(point));
        holding.min_by(|a, b| a.area().total_cmp(&b.area())).unwrap_or_else(|| self.bounds())
    }

    /// About where a comment's title and text are, unless it is being dragged.
    fn words_rect(&self, comment: &Comment) -> Option<Rect> {
        let is_resting = |card: &Card| card.at == card.home;
        let rect = self.comment_rect(comment, is_resting)?.shrink2(vec2(16.0, 11.0));
        let cards = comment.cards.iter().map(|&card| &self.cards[card]);
        let cards = cards.filter(|card| !card.hidden && is_resting(card));
        let foot = cards.map(|card| card.at.y).fold(f32::INFINITY, f32::min) - 20.0;
        let width = (comment.frame.title.len() * 8).max(comment.frame.text.len() * 6) as f32;
        Some(rect.with_max_x(rect.right().min(rect.left() + width)).with_max_y(foot))
    }

    /// The cards that a drag has moved, and where to.
    pub fn moves(&self) -> BTreeMap<String, [i32; 2]> {
        let moved = self.cards.iter().filter(|card| card.at != card.home);
        moved.map(|card| (card.id.clone(), to_document(card.at))).collect()
    }
}

impl Drawing {
    /// Of a whole graph, with no window.
    pub fn of(scope: Scope) -> Self {
        let mut scene = Scene::new(scope, 0, &NodePath::default(), Router::default());
        scene.route();
        while !scene.router.is_done() {
            scene.route();
        }
        scene.drawing()
    }
}

impl Flow {
    /// Whether it has values that Show Values can show.
    pub fn can_be_shown(self) -> bool {
        self.ty.is_data() || matches!(self.ty, Type::Number | Type::Any)
    }
}
