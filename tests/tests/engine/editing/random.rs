//! Seeded commands of every kind, some of which are bound to be refused.

use fastrand::Rng;
use floe_graph_core::base::NodePath;
use floe_graph_core::document::{Ease, Event, Key, Literal, Node, Settings, Source};
use floe_graph_core::edit::{Command, Edit, Fragment, History, Input, Scope, Side};

fn pick<T: Clone + Default>(rng: &mut Rng, items: impl IntoIterator<Item = T>) -> T {
    rng.choice(items.into_iter().collect::<Vec<_>>()).unwrap_or_default()
}

fn value(rng: &mut Rng) -> Literal {
    (f64::from(rng.i32(-50..50)) / 8.0).into()
}

fn word(rng: &mut Rng) -> String {
    pick(rng, ["wind", "Wind Speed", "größe", "a.b/c", "seed", "\"", ""]).into()
}

pub fn command(rng: &mut Rng, history: &History) -> Command {
    let document = history.document();
    let name = pick(rng, document.parameters.keys().cloned());
    let value = document.parameters.get(&name).map_or(value(rng), |it| it.value.clone());
    let frame = rng.u32(1..5);
    match rng.u32(0..60) {
        0 => Command::SetParameter { name, value, frame },
        1 | 2 => Command::SetKey { name, key: Key::new(frame.into(), value, Ease::Hold) },
        3 => Command::RemoveKey { name, frame: frame.into() },
        4 => Command::RenameParameter { name, to: word(rng) },
        5 => Command::RemoveParameter(name),
        6 => Command::DescribeParameter { name, description: word(rng), range: Some([0.0, 9.0]) },
        7 => Command::MoveCloud { from: rng.usize(0..3), to: rng.usize(0..3) },
        8 => Command::SetSettings(Settings { seed: rng.u32(..), ..document.settings }),
        9 => Command::SetDescription(word(rng)),
        10 => Command::RecordEvent(Event {
            frame,
            name: "click".into(),
            position: [0.5; 3],
            value: 1.0,
        }),
        11 => Command::All(vec![command(rng, history), command(rng, history)]),
        _ => {
            let mut scope = Scope::at(document, history.library(), &[]).unwrap();
            let mut place = NodePath::default();
            while rng.u32(0..5) < 2 {
                let compounds = scope.graph().nodes.keys().filter(|id| scope.enter(id).is_some());
                let id = pick(rng, compounds.cloned());
                let Some(inner) = scope.enter(&id) else { break };
                (scope, place) = (inner, place.join(&id));
            }
            Command::Graph(place, graph_edit(rng, scope))
        }
    }
}

/// A node and some of those that feed it, or a few nodes from anywhere.
pub fn some_nodes(rng: &mut Rng, scope: Scope) -> Vec<String> {
    let all = || scope.graph().nodes.keys().cloned();
    let first = pick(rng, all());
    let others: Vec<String> = match rng.bool() {
        true => scope
            .upstream(&first)
            .into_keys()
            .filter(|_| rng.u32(0..4) > 0)
            .map(Into::into)
            .collect(),
        false => (0..rng.usize(0..4)).map(|_| pick(rng, all())).collect(),
    };
    [vec![first], others].concat()
}

fn graph_edit(rng: &mut Rng, scope: Scope) -> Edit {
    let nodes = &scope.graph().nodes;
    let (node, other) = (pick(rng, nodes.keys().cloned()), pick(rng, nodes.keys().cloned()));
    let (inputs, outputs) = (scope.type_of(&node), scope.type_of(&other));
    let port = pick(rng, inputs.iter().flat_map(|ty| &ty.inputs).map(|port| port.id.clone()));
    let output = pick(rng, outputs.iter().flat_map(|ty| &ty.outputs).map(|port| port.id.clone()));
    let (input, source) =
        (Input::new(&node, &port, rng.usize(0..2)), Source { node: other, port: output });
    let wires = nodes.iter().flat_map(|(id, node)| node.wires.keys().map(move |port| (id, port)));
    let wire = rng.choice(wires.collect::<Vec<_>>());
    let wire = wire.map_or(input.clone(), |(id, port)| Input::new(id, port, 0));
    let (some, at) = (some_nodes(rng, scope), [rng.i32(-900..900), rng.i32(-900..900)]);
    let side = if rng.bool() { Side::Input } else { Side::Output };
    let ports = scope.compound.map(|it| if side == Side::Input { &it.inputs } else { &it.outputs });
    let exposed = rng.choice(ports.cloned().unwrap_or_default());
    match (rng.u32(0..36), exposed) {
        (0..=2, _) => {
            let local =
                scope.document.compounds.keys().map(|name| format!("{}{name}", Node::LOCAL));
            let types = scope.library.types().map(|ty| ty.id.clone()).chain(local);
            Edit::Add { node: Node::new(pick(rng, types)), at }
        }
        (3, _) => {
            let fragment = Fragment::from_text(&Fragment::copy(scope, &some).to_text()).unwrap();
            Edit::Paste { fragment, at }
        }
        (4, _) => Edit::Duplicate(some),
        (5, _) => Edit::Delete(some.into_iter().take(3).collect()),
        (6, _) => Edit::Move(vec![(node, at)]),
        (7, _) => Edit::Mute(some, rng.bool()),
        (8, _) => Edit::Rename { node, to: word(rng) },
        (9, _) => Edit::SetValue { node, port, value: rng.bool().then(|| value(rng)) },
        (10, _) => {
            let edit = Edit::SetValue { node: node.clone(), port: port.clone(), value: None };
            if rng.bool() { edit } else { Edit::ExposeAsParameter { node, port } }
        }
        (11, _) => {
            let parameter = rng.choice(Vec::from_iter(scope.document.parameters.keys().cloned()));
            Edit::Bind { node, port, parameter: parameter.filter(|_| rng.bool()) }
        }
        (12, _) => Edit::Disconnect(wire),
        (13, _) => Edit::Reorder { wire, to: rng.usize(0..4) },
        (14, _) => Edit::Splice { node, wire },
        (15 | 16, _) => Edit::Group(some),
        (17 | 18, _) => {
            Edit::Ungroup(pick(rng, nodes.keys().filter(|id| scope.enter(id).is_some()).cloned()))
        }
        (19, _) => Edit::Describe { title: word(rng), description: word(rng) },
        (20, _) => Edit::ExposeInput(input),
        (21, _) => Edit::ExposeOutput(source),
        (22, Some(mut port)) => {
            port.label = word(rng);
            Edit::SetPort(side, port)
        }
        (23, _) => Edit::MovePort { side, from: rng.usize(0..3), to: rng.usize(0..3) },
        (24, Some(port)) => Edit::RemovePort(side, port.id),
        (25, _) => Edit::AddFrame(some),
        (26, _) => {
            Edit::DescribeFrame { index: rng.usize(0..3), title: word(rng), text: word(rng) }
        }
        (27, _) => Edit::RemoveFrame(rng.usize(0..3)),
        (28, _) => Edit::Reframe { nodes: some, frame: rng.bool().then(|| rng.usize(0..3)) },
        (29, _) => Edit::Tidy,
        (30, _) => Edit::NameWire { wire, name: word(rng) },
        (31, _) => Edit::Reroute { wire, via: vec![at] },
        _ => Edit::Connect { from: source, to: input },
    }
}
