//! The cards' rectangles and the wires' ends go in; lines that go round the cards come out.
//!
//! A wire is one plain curve if that meets nothing. Otherwise a way is searched for between the
//! cards, given a lane of its own, and eased. Only a wire whose port is covered, or walled in, is
//! left to pass behind a card. A line is kept until something changes near it. Our own, as the
//! graph widget's routing only bends wires that run along the layers of its own layout.

mod curves;
mod lanes;
mod obstacles;
mod search;

use eframe::egui::{Pos2, Rect, Vec2, vec2};
use rustc_hash::{FxHashMap, FxHashSet};

pub use curves::plain;
pub use obstacles::Obstacles;

use lanes::Lanes;

/// The steps of searching that one frame may take. The other wires wait, as plain curves.
const WORK: usize = 20_000;
const ROOM: Vec2 = vec2(14.0, 10.0);
const NEAR: f32 = 200.0;
/// Whether a way minds the words of comments, the room that it leaves beside and above a card, and
/// how far it may stray from its ends. Each is tried only if those before it found nothing.
const TRIES: [(bool, Vec2, f32); 5] = [
    (true, ROOM, NEAR),
    (false, vec2(10.0, 7.0), NEAR),
    (false, vec2(10.0, 7.0), 800.0),
    (false, vec2(1.0, 1.0), 800.0),
    (false, vec2(1.0, 1.0), 6400.0),
];

/// The points that a wire must pass: its output, any reroute points and its input. None for a wire
/// that is not drawn.
pub type Stops = Vec<Pos2>;

#[derive(Clone)]
pub struct Route {
    pub line: Vec<Pos2>,
    pub bounds: Rect,
    /// The corners of each stretch that had to go round something.
    ways: Vec<Vec<Pos2>>,
    is_settled: bool,
}

#[derive(Default)]
pub struct Router {
    cards: Obstacles,
    /// The cards, and the words of comments, which a wire goes round too if that is easy.
    obstacles: Obstacles,
    /// A wire that has to go round anything goes round those that it has no business in too.
    pub comments: Vec<Rect>,
    stops: Vec<Stops>,
    /// One for each of `stops`.
    routes: Vec<Route>,
    lanes: Lanes,
}

impl Route {
    fn new(line: Vec<Pos2>, ways: Vec<Vec<Pos2>>, is_settled: bool) -> Self {
        Self { bounds: Rect::from_points(&line), line, ways, is_settled }
    }

    fn draft(stops: &Stops) -> Self {
        let line = stops.windows(2).flat_map(|ends| plain(ends[0], ends[1]));
        Self::new(line.collect(), Vec::new(), stops.is_empty())
    }
}

impl Router {
    pub fn route(&self, wire: usize) -> &Route {
        &self.routes[wire]
    }

    pub fn is_done(&self) -> bool {
        self.routes.iter().all(|route| route.is_settled)
    }

    /// Call whenever anything has moved.
    pub fn update(
        &mut self,
        cards: Vec<Rect>,
        words: impl Iterator<Item = Rect>,
        stops: Vec<Stops>,
    ) {
        let all = Vec::from_iter(cards.iter().copied().chain(words));
        if stops != self.stops || all != self.obstacles.rects {
            self.cards = Obstacles::new(cards);
            self.change(all, stops);
        }
        self.work();
    }

    /// Does one frame's share of what is left.
    pub fn work(&mut self) {
        let mut work = 0;
        for wire in 0..self.routes.len() {
            if !self.routes[wire].is_settled && work < WORK {
                self.routes[wire] = self.find(wire, &mut work);
            }
        }
    }

    /// Keeps the routes whose stops are the same, and near which nothing has come or gone.
    fn change(&mut self, all: Vec<Rect>, stops: Vec<Stops>) {
        let bits = |point: &Pos2| [point.x.to_bits(), point.y.to_bits()];
        let corners = |rect: &Rect| [bits(&rect.min), bits(&rect.max)];
        let only_in = |these: &[Rect], others: &[Rect]| {
            let others: FxHashSet<_> = others.iter().map(corners).collect();
            let rest = these.iter().filter(|rect| !others.contains(&corners(rect)));
            Obstacles::new(rest.copied().collect())
        };
        let old = &self.obstacles.rects;
        let (come, gone) = (only_in(&all, old), only_in(old, &all));
        let key = |stops: &Stops| Vec::from_iter(stops.iter().map(bits));
        let mut known: FxHashMap<_, _> =
            self.stops.iter().map(key).zip(self.routes.drain(..)).collect();
        self.lanes = Lanes::default();
        for stops in &stops {
            let kept = known.remove(&key(stops)).filter(|route| {
                let ends = [stops.first(), stops.last()].map(|end| *end.unwrap_or(&Pos2::ZERO));
                let is_freed = !route.ways.is_empty() && gone.any(route.bounds, |_| true);
                !is_freed && (come.rects.is_empty() || come.let_pass(&route.line, ends))
            });
            let route = kept.unwrap_or_else(|| Route::draft(stops));
            route.ways.iter().for_each(|way| self.lanes.take(way, stops[0]));
            self.routes.push(route);
        }
        (self.obstacles, self.stops) = (Obstacles::new(all), stops);
    }

    /// What lies near a wire, if that includes comments in which it neither starts nor ends.
    fn with_comments(&self, ends: [Pos2; 2], work: &mut usize) -> Option<Obstacles> {
        let window = Rect::from_points(&ends).expand(NEAR + 4.0 * ROOM.x);
        let is_foreign = |it: &Rect| !ends.iter().any(|&end| it.expand(ROOM.x).contains(end));
        let near = self.comments.iter().copied().filter(|comment| comment.intersects(window));
        let mut all = Vec::from_iter(near.filter(is_foreign).map(|it| it.intersect(window)));
        // One of a vast size would fill too many cells.
        if all.is_empty() || window.size().max_elem() > 20_000.0 {
            return None;
        }
        self.obstacles.any(window, |card| {
            all.push(card);
            false
        });
        *work += all.len();
        Some(Obstacles::new(all))
    }

    fn find(&mut self, wire: usize, work: &mut usize) -> Route {
        let stops = &self.stops[wire];
        let (mut line, mut ways) = (Vec::new(), Vec::new());
        for ends in stops.windows(2) {
            let (from, to) = (ends[0], ends[1]);
            let curve = plain(from, to);
            *work += 2;
            if from.x < to.x && self.obstacles.let_pass(&curve, [from, to]) {
                line.extend(curve);
                continue;
            }
            let with_comments = self.with_comments([from, to], work);
            let outside = with_comments.iter().find_map(|obstacles| {
                Some((search::way(obstacles, [from, to], ROOM, NEAR, work)?, obstacles))
            });
            let anywhere = || {
                TRIES.into_iter().find_map(|(minds_words, room, reach)| {
                    let obstacles = if minds_words { &self.obstacles } else { &self.cards };
                    Some((search::way(obstacles, [from, to], room, reach, work)?, obstacles))
                })
            };
            let Some((mut way, obstacles)) = outside.or_else(anywhere) else {
                line.extend(curve);
                ways.push(Vec::new());
                continue;
            };
            self.lanes.fit(&mut way, stops[0], obstacles);
            self.lanes.take(&way, stops[0]);
            line.extend(curves::eased(&way, obstacles));
            *work += 10 * way.len();
            ways.push(way);
        }
        Route::new(line, ways, true)
    }
}
