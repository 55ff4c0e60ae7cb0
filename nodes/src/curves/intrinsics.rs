//! What the curve nodes ask of the executor.

use glam::{Quat, Vec3};

use floe_graph_core::base::{Resource, Word};
use floe_graph_core::geometry::curves::{Curve, Sample, Strand};
use floe_graph_core::program::{Arguments, Builder, Kernel, Lanes};

/// Each lists its arguments.
#[derive(Debug)]
pub enum MakeCurve {
    /// Smoothness and closed.
    Through(Vec<Vec3>),
    /// A file's strands, and which one: from 1, or 0 for all.
    OfStrands,
    /// A curve, scale, rotation and translation.
    Transformed,
    /// A curve, and what [`Curve::with_gates`] takes.
    WithGates,
}

impl Builder for MakeCurve {
    fn build(&self, arguments: Arguments, _: Option<&Resource>) -> Result<Resource, String> {
        let curve = || arguments.resource::<Curve>(0);
        let number = |index| arguments.value::<f32>(index);
        let made = match self {
            Self::Through(points) => {
                Curve::new([Strand::through(points, number(0), arguments.value(1))])
            }
            Self::OfStrands => {
                let strands = arguments.resource::<Vec<Strand>>(0);
                match arguments.value::<i32>(1) {
                    0 => Curve::new(strands.iter().cloned()),
                    which @ 1.. if which as usize <= strands.len() => {
                        Curve::new([strands[which as usize - 1].clone()])
                    }
                    which => {
                        return Err(format!(
                            "there is no strand {which}; the file has {}",
                            strands.len()
                        ));
                    }
                }
            }
            Self::Transformed => {
                let rotation = Quat::from_array([2, 3, 4, 5].map(number));
                curve().transformed(number(1), rotation, arguments.vector(6))
            }
            Self::WithGates => {
                curve().with_gates(arguments.value(1), number(2), arguments.vector(3), number(6))
            }
        };
        made.map(Resource::new).map_err(|error| error.to_string())
    }
}

/// The first argument is a curve. Each lists the others, and its results.
#[derive(Debug)]
pub enum OnCurve {
    /// To the length and the number of gates.
    Measure,
    /// From a distance to a position, tangent and distance.
    At,
    /// From a point to the same.
    Closest,
    /// From a gate's number to its centre, across, forward and distance.
    Gate,
    /// From a gate's number, a position and a depth to the next number, and whether none is left.
    NextGate,
    /// From a distance to the number of the first gate beyond it.
    GateAfter,
}

impl Kernel for OnCurve {
    fn run(&self, lanes: &mut Lanes) {
        let curve = lanes.resource::<Curve>(0);
        let count = curve.gates().len() as i32;
        let words = |Sample { position: p, tangent: t, distance }| {
            [p.x, p.y, p.z, t.x, t.y, t.z, distance].map(Word::word)
        };
        match self {
            Self::Measure => lanes.each_live(|_| [curve.length().word(), count.word()]),
            Self::At => {
                let distances = lanes.argument(0);
                lanes.each_live(|lane| words(curve.at(distances[lane])));
            }
            Self::Closest => {
                let points = lanes.vector(0);
                lanes.each_live(|lane| words(curve.closest(points.map(|axis| axis[lane]).into())));
            }
            Self::Gate => {
                let numbers = lanes.argument(0);
                lanes.each_live(|lane| {
                    let &floe_graph_core::geometry::curves::Gate {
                        centre: c,
                        across: a,
                        forward: f,
                        distance,
                    } = curve.gate(numbers[lane]);
                    [c.x, c.y, c.z, a.x, a.y, a.z, f.x, f.y, f.z, distance].map(Word::word)
                });
            }
            Self::NextGate => {
                let (numbers, points, depths) =
                    (lanes.argument(0), lanes.vector(1), lanes.argument(4));
                lanes.each_live(|lane| {
                    let point = points.map(|axis| axis[lane]).into();
                    let next = curve.next_gate(numbers[lane], point, depths[lane]);
                    [next.word(), (next == count && !curve.is_closed()).word()]
                });
            }
            Self::GateAfter => {
                let distances = lanes.argument::<f32>(0);
                lanes.each_live(|lane| {
                    [curve.gates().partition_point(|gate| gate.distance <= distances[lane]) as u32]
                });
            }
        }
    }
}
