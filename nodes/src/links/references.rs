//! Naming a particle, and reaching it.

use floe_graph_core::compiler::{references, turns};

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![myself(), by_id(), read(), add(), in_cloud(), in_turn()]
}

fn myself() -> NodeType {
    let about = "A reference to the particle. Through Pick Lowest, Neighbour Value or Parent \
        Value, it names the winner, the neighbour or the parent.";
    let node = &mut NodeType::new("myself", "This Particle", about).aliases(&[
        "Self",
        "Reference",
        "Pointer",
        "Myself",
    ]);
    let about = "Keep it with a Set. It stays right when others are deleted.";
    let reference = Port::reference("reference", about).output(node);
    node.gives(reference, |cx| {
        time::prevents_loop(cx, "ids never repeat");
        Reference::own(cx)
    })
}

fn by_id() -> NodeType {
    let node = &mut NodeType::new("reference", "Particle by ID", "A reference to any particle.")
        .aliases(&["ID to Location", "idtopoint", "Reference", "Nobody"]);
    let id = Port::integer("id", "-1 for nobody.").label("ID").input(node);
    let cloud = Port::cloud("cloud", "Whose particle it is; empty for this cloud.").input(node);
    let reference = Port::reference("reference", "It need not be alive.").output(node);
    node.gives(reference, move |cx| {
        let (cloud, id) = (cloud, id).read(cx)?;
        Reference::to(cx, cloud, id)
    })
}

fn read() -> NodeType {
    let about = "What a wire carries for the particle that a reference names.";
    let aliases = ["Evaluate at Index", "Sample Index", "point()", "Is Alive", "Dereference"];
    let node = &mut NodeType::new("read_particle", "Read Particle", about).aliases(&aliases);
    let reference = Port::reference("reference", "Which particle.").input(node);
    let about =
        "Read for that particle: wire a Get, or any math on Gets. Left alone, its position.";
    let value = Port::any("value", about).or_attribute("position").deferred().input(node);
    let result = Port::any("result", "0, false or nobody once it is gone.").output(node);
    let alive = Port::bool("alive", "Whether it is there, and has not been deleted.").output(node);
    node.lowers(move |cx| {
        let (found, is_alive) = reference.read(cx)?.read(cx, |cx| value.read(cx))?;
        result.give(cx, found)?;
        alive.give(cx, is_alive)
    })
}

fn add() -> NodeType {
    let about = "Adds to an attribute of the particle that a reference names. Many may add to one, \
        and the sum is the same on every run.";
    let aliases = ["Scatter", "setpointattrib", "Accumulate", "Damage"];
    let node = &mut NodeType::new("add_to_particle", "Add to Particle", about).aliases(&aliases);
    let reference =
        Port::reference("reference", "Which particle. One that is gone gets nothing.").input(node);
    let name = Port::name("name", "Its attribute, which is created if it is new.").input(node);
    let value = Port::number("value", "What to add.").input(node);
    node.runs(move |cx| {
        let (reference, name, value) = (reference, name, value).read(cx)?;
        reference.add(cx, &name, value)
    })
}

fn in_cloud() -> NodeType {
    let about = "Runs something for another cloud's particles, at this point of the steps: inside \
        a Repeat, say.";
    let node = &mut NodeType::new("in_cloud", "In Cloud", about).aliases(&["For Each", "Run Over"]);
    let cloud = Port::cloud("cloud", "For whose particles; empty for this cloud.").input(node);
    let about = "What to run. Particles that it deletes go at its end. Under it, the cloud `..` is \
        the one that this node stands in.";
    let steps = Port::execute("steps", about).input(node);
    node.runs(move |cx| {
        let cloud = cloud.read(cx)?;
        references::in_cloud(cx, cloud, |cx| {
            steps.run(cx);
            Ok(())
        })
    })
}

fn in_turn() -> NodeType {
    let about = "Has particles take turns, so that each reads what those before it have added. \
        Stiff links need this. Turns that touch no particle in common run at once.";
    let aliases = ["Gauss-Seidel", "Graph Colouring", "Solve Constraints", "For Each Link"];
    let node = &mut NodeType::new("in_turn", "In Turn", about).aliases(&aliases);
    let cloud = Port::cloud("cloud", "Whose turns: the links, say. Empty for this cloud.");
    let cloud = cloud.input(node);
    let about = "Which take a turn, as judged before the first. Unlike under an If, the rest cost \
        nothing.";
    let chosen = Port::bool("where", about).default(true).deferred().input(node);
    let about = "One turn: Read Particle, Add to Particle, Set and Delete. What it adds shows from \
        the next turn on.";
    let steps = Port::execute("steps", about).input(node);
    node.runs(move |cx| {
        let cloud = cloud.read(cx)?;
        references::in_cloud(cx, cloud, |cx| turns::take(cx, chosen, |cx| steps.run(cx)))
    })
}
