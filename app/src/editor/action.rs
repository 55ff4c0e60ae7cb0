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

const COMMAND: Modifiers = Modifiers::COMMAND;
const COMMAND_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

/// egui ignores a Shift that a shortcut does not ask for, so those with Shift come first.
pub const SHORTCUTS: [(Action, Modifiers, Key); 17] = [
    (Action::New, COMMAND, Key::N),
    (Action::Open, COMMAND, Key::O),
    (Action::OpenByPath, COMMAND, Key::L),
    (Action::SaveAs, COMMAND_SHIFT, Key::S),
    (Action::Save, COMMAND, Key::S),
    (Action::Export, COMMAND, Key::E),
    (Action::Quit, COMMAND, Key::Q),
    (Action::Redo, COMMAND_SHIFT, Key::Z),
    (Action::Redo, COMMAND, Key::Y),
    (Action::Undo, COMMAND, Key::Z),
    (Action::Maximise, COMMAND, Key::Space),
    (Action::PlayOrPause, Modifiers::NONE, Key::Space),
    (Action::StepBack, Modifiers::NONE, Key::ArrowLeft),
    (Action::StepForward, Modifiers::NONE, Key::ArrowRight),
    (Action::ToStart, Modifiers::NONE, Key::Home),
    (Action::ToEnd, Modifiers::NONE, Key::End),
    (Action::Help, Modifiers::NONE, Key::F1),
];

impl Action {
    pub fn label(&self) -> &'static str {
        match self {
            Self::New => "New",
            Self::Open | Self::OpenFile(_) | Self::OpenExample(_) => "Open…",
            Self::OpenByPath => "Open by Path…",
            Self::Gallery => "Examples",
            Self::Save => "Save",
            Self::SaveAs => "Save As…",
            Self::SaveByPath => "Save by Path…",
            Self::Revert => "Revert",
            Self::Export => "Export…",
            Self::Quit => "Quit",
            Self::Undo => "Undo",
            Self::Redo => "Redo",
            Self::PlayOrPause => "Play or Pause",
            Self::StepBack => "Previous Frame",
            Self::StepForward => "Next Frame",
            Self::ToStart => "First Frame",
            Self::ToEnd => "Last Frame",
            Self::ClearEvents => "Clear Recorded Events",
            Self::Maximise => "Maximise Panel",
            Self::ResetPanels => "Reset Panels",
            Self::Help => "Shortcuts",
        }
    }

    /// As this system writes it. Empty if there is none.
    pub fn shortcut(&self, ctx: &Context) -> String {
        let first = SHORTCUTS.into_iter().find(|(action, ..)| action == self);
        first.map_or_else(String::new, |(_, modifiers, key)| {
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
        SHORTCUTS
            .into_iter()
            .filter(|(action, modifiers, _)| is_ours(action, *modifiers))
            .flat_map(|(action, modifiers, key)| {
                vec![action; ctx.input_mut(|input| input.count_and_consume_key(modifiers, key))]
            })
            .collect()
    }
}
