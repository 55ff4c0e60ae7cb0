//! What a user's hands do on the graph. Nothing here reaches into the editor to change it.

use eframe::egui::{Event, Key, Modifiers, PointerButton, Pos2, vec2};
use egui_kittest::kittest::Queryable;

use crate::editor::harness::Rig;

pub trait Hands {
    /// An empty spot in a corner of the canvas.
    fn corner(&self) -> Pos2;
    /// Presses a key with the pointer over the canvas.
    fn key(&mut self, modifiers: Modifiers, key: Key);
    /// Finds a node by searching, adds it and tidies up. Gives its id.
    fn add(&mut self, query: &str) -> String;
    /// The title bar of a node.
    fn card(&self, id: &str) -> Pos2;
    fn select(&mut self, ids: &[&str]);
    /// `node.port`, or `node.port 2` for a later place in an execute port's list.
    fn inlet(&self, input: &str) -> Pos2;
    fn outlet(&self, output: &str) -> Pos2;
    /// Drags a wire from an output to an input.
    fn wire(&mut self, output: &str, input: &str);
    /// Makes these the steps of a new document's cloud, tidying up as the cloud grows.
    fn wire_steps(&mut self, ids: &[&str]);
    /// Clicks a field of the properties panel, and types over what it holds.
    fn fill(&mut self, field: &str, text: &str);
    fn selected(&self) -> Vec<String>;
    /// The nodes that are wired to an input of the document's own graph.
    fn sources(&self, input: &str) -> Vec<String>;
}

impl Hands for Rig {
    fn corner(&self) -> Pos2 {
        self.rect("Graph canvas").left_top() + vec2(6.0, 6.0)
    }

    fn key(&mut self, modifiers: Modifiers, key: Key) {
        self.hover_at(self.corner());
        self.press_with(modifiers, key);
    }

    fn add(&mut self, query: &str) -> String {
        self.key(Modifiers::NONE, Key::Tab);
        self.type_text(query);
        self.press(Key::Enter);
        self.key(Modifiers::NONE, Key::L);
        self.selected().remove(0)
    }

    fn card(&self, id: &str) -> Pos2 {
        self.get_by_label_contains(&format!(" ({id})")).rect().center_top() + vec2(0.0, 4.0)
    }

    fn select(&mut self, ids: &[&str]) {
        self.click_at(self.card(ids[0]));
        self.holding(Modifiers::SHIFT, |rig| {
            ids[1..].iter().for_each(|id| rig.click_at(rig.card(id)))
        });
    }

    fn inlet(&self, input: &str) -> Pos2 {
        let (node, port) = input.split_once('.').unwrap();
        self.rect(&format!("Input {port} of {node}")).center()
    }

    fn outlet(&self, output: &str) -> Pos2 {
        let (node, port) = output.split_once('.').unwrap();
        self.rect(&format!("Output {port} of {node}")).center()
    }

    fn wire(&mut self, output: &str, input: &str) {
        let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
        let (from, (node, _)) = (self.outlet(output), input.split_once('.').unwrap());
        self.hover_at(from);
        self.event(Event::PointerButton { pos: from, button, pressed: true, modifiers });
        // Holding the wire over the node unfolds it.
        self.hover_at(self.card(node));
        self.settle();
        let to = self.inlet(input);
        self.hover_at(to);
        self.event(Event::PointerButton { pos: to, button, pressed: false, modifiers });
        self.settle();
    }

    fn wire_steps(&mut self, ids: &[&str]) {
        for (index, id) in ids.iter().enumerate() {
            let place = if index == 0 { String::new() } else { format!(" {}", index + 1) };
            self.wire(&format!("{id}.execute"), &format!("particles.steps{place}"));
            self.key(Modifiers::NONE, Key::L);
        }
        assert_eq!(self.sources("particles.steps"), ids);
    }

    fn fill(&mut self, field: &str, text: &str) {
        self.click(field);
        self.enter(text);
    }

    fn selected(&self) -> Vec<String> {
        self.state().graph().selection().iter().map(ToString::to_string).collect()
    }

    fn sources(&self, input: &str) -> Vec<String> {
        let (node, port) = input.split_once('.').unwrap();
        let sources = self.document().graph.nodes[node].wires.get(port).cloned();
        sources.into_iter().flatten().map(|source| source.node).collect()
    }
}
