//! Getting a graphics device, and going on when it is lost.
//!
//! The whole window is drawn with the one device, and eframe cannot make another. So the editor
//! copies its unsaved work and starts afresh, as after a crash.

use std::process::Command;
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use eframe::egui::Context;
use eframe::egui_wgpu::{WgpuConfiguration, WgpuSetup, WgpuSetupCreateNew};
use eframe::{App, wgpu};

use super::window::Editor;

/// Tells a new editor when the last one lost its device, in seconds since 1970.
const LOST_AT: &str = "FLOE_GRAPHICS_LOST_AT";
/// A device that is lost again within this many seconds is not asked for a third time.
const PATIENCE: u64 = 60;

/// The window, and what its driver said when the device was lost.
static LOST: OnceLock<(Context, String)> = OnceLock::new();

/// Asks for just what the adapter has: wgpu's defaults are more than a small one can give, and a
/// fraction of what a large one can.
pub(super) fn configuration() -> WgpuConfiguration {
    let device_descriptor = Arc::new(|adapter: &wgpu::Adapter| wgpu::DeviceDescriptor {
        required_limits: adapter.limits(),
        ..Default::default()
    });
    let setup =
        WgpuSetupCreateNew { device_descriptor, ..WgpuSetupCreateNew::without_display_handle() };
    WgpuConfiguration { wgpu_setup: WgpuSetup::CreateNew(setup), ..Default::default() }
}

impl Editor {
    pub(super) fn watching_the_device(mut self, creation: &eframe::CreationContext) -> Self {
        if let Some(state) = &creation.wgpu_render_state {
            let ctx = creation.egui_ctx.clone();
            state.device.set_device_lost_callback(move |reason, message| {
                let why = if message.is_empty() { format!("{reason:?}") } else { message };
                _ = LOST.set((ctx.clone(), why));
                ctx.request_repaint();
            });
        }
        if std::env::var_os(LOST_AT).is_some() {
            self.notice.refuse("The graphics device was lost, so the editor has started again.");
        }
        self
    }

    /// Returns only if the device is sound.
    pub(super) fn restart_if_lost(&mut self) {
        let Some((ctx, why)) = LOST.get().filter(|_| !self.quitting) else { return };
        self.autosave.leave(ctx, &self.file);
        self.on_exit();
        eprintln!("floe: the graphics device was lost ({why}); unsaved work is kept for recovery");

        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let last = std::env::var(LOST_AT).ok().and_then(|seconds| seconds.parse::<u64>().ok());
        if last.is_some_and(|last| now.abs_diff(last) < PATIENCE) {
            eprintln!("floe: that is twice in a minute; try another driver, as by WGPU_BACKEND=gl");
            std::process::exit(1);
        }
        let again = std::env::current_exe().and_then(|program| {
            let file = self.file.path().map(std::path::absolute).transpose()?;
            hand_over(Command::new(program).args(file).env(LOST_AT, now.to_string()))
        });
        if let Err(error) = &again {
            eprintln!("floe: the editor cannot start again: {error}");
        }
        std::process::exit(again.is_err().into());
    }
}

/// egui panics if the device goes in the middle of a frame.
impl Drop for Editor {
    fn drop(&mut self) {
        self.restart_if_lost();
    }
}

fn hand_over(program: &mut Command) -> std::io::Result<()> {
    cfg_select! {
        unix => Err(std::os::unix::process::CommandExt::exec(program)),
        _ => program.spawn().map(drop),
    }
}
