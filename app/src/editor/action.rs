//! What the menus and the window's shortcuts can ask for.

use std::path::PathBuf;

use eframe::egui::{Context, Key, KeyboardShortcut, Modifiers};

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    New,
    Open,
    /// Open, without the system's dialog.
    OpenByPath,
    OpenFile(PathBuf),
    OpenExample(&'static str),
    Gallery,
    Save,
    SaveAs,
    /// Save As, without the system's dialog.
    SaveByPath,
    /// Loads the document's file again, as a step that can be undone.
    Revert,
    CollectInFolder,
    CollectInArchive,
    Export,
    Quit,
    Undo,
    Redo,
    PlayOrPause,
    StepBack,
    StepForward,
    ToStart,
    ToEnd,
    ClearEvents,
    Maximise,
    ResetPanels,
    Help,
}

type Shortcut = (Modifiers, Key);
const COMMAND: Modifiers = Modifiers::COMMAND;
const COMMAND_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

/// With their labels and shortcuts. egui ignores a Shift that a shortcut does not ask for, so those
/// with Shift come first.
pub const ACTIONS: [(Action, &str, Option<Shortcut>); 24] = [
    (Action::New, "New", Some((COMMAND, Key::N))),
    (Action::Open, "Open…", Some((COMMAND, Key::O))),
    (Action::OpenByPath, "Open by Path…", Some((COMMAND, Key::L))),
    (Action::Gallery, "Examples", None),
    (Action::SaveAs, "Save As…", Some((COMMAND_SHIFT, Key::S))),
    (Action::Save, "Save", Some((COMMAND, Key::S))),
    (Action::SaveByPath, "Save by Path…", None),
    (Action::Revert, "Revert", None),
    (Action::CollectInFolder, "Collect into Folder…", None),
    (Action::CollectInArchive, "Collect into Archive…", None),
    (Action::Export, "Export…", Some((COMMAND, Key::E))),
    (Action::Quit, "Quit", Some((COMMAND, Key::Q))),
    (Action::Redo, "Redo", Some((COMMAND_SHIFT, Key::Z))),
    (Action::Redo, "Redo", Some((COMMAND, Key::Y))),
    (Action::Undo, "Undo", Some((COMMAND, Key::Z))),
    (Action::Maximise, "Maximise Panel", Some((COMMAND, Key::Space))),
    (Action::ResetPanels, "Reset Panels", None),
    (Action::PlayOrPause, "Play or Pause", Some((Modifiers::NONE, Key::Space))),
    (Action::StepBack, "Previous Frame", Some((Modifiers::NONE, Key::ArrowLeft))),
    (Action::StepForward, "Next Frame", Some((Modifiers::NONE, Key::ArrowRight))),
    (Action::ToStart, "First Frame", Some((Modifiers::NONE, Key::Home))),
    (Action::ToEnd, "Last Frame", Some((Modifiers::NONE, Key::End))),
    (Action::ClearEvents, "Clear Recorded Events", None),
    (Action::Help, "Shortcuts", Some((Modifiers::NONE, Key::F1))),
];

impl Action {
    pub fn label(&self) -> &'static str {
        ACTIONS.into_iter().find(|(action, ..)| action == self).map_or("", |(_, label, _)| label)
    }

    /// As this system writes it. Empty if there is none.
    pub fn shortcut(&self, ctx: &Context) -> String {
        let first = ACTIONS.into_iter().find(|(action, ..)| action == self).and_then(|it| it.2);
        first.map_or_else(String::new, |(modifiers, key)| {
            ctx.format_shortcut(&KeyboardShortcut::new(modifiers, key))
        })
    }

    /// Whether the action puts an end to the open document.
    pub fn closes_document(&self) -> bool {
        matches!(self, Self::New | Self::OpenFile(_) | Self::OpenExample(_) | Self::Quit)
    }

    /// Takes this frame's shortcuts out of the input. Plain keys are left if `keys_are_taken`.
    pub fn pressed(ctx: &Context, keys_are_taken: bool) -> Vec<Self> {
        let typing = ctx.text_edit_focused();
        let is_ours = |action: &Self, modifiers: Modifiers| match action {
            Self::Help => true,
            // A text field has an undo of its own.
            Self::Undo | Self::Redo => !typing,
            _ => modifiers.any() || !(typing || keys_are_taken),
        };
        let presses = |(action, _, shortcut): (Self, _, Option<Shortcut>)| {
            let (modifiers, key) =
                shortcut.filter(|(modifiers, _)| is_ours(&action, *modifiers))?;
            Some(vec![action; ctx.input_mut(|input| input.count_and_consume_key(modifiers, key))])
        };
        ACTIONS.into_iter().filter_map(presses).flatten().collect()
    }
}
