//! Checks on the settings and the shape of the wiring.

use super::flatten::{Feed, Site};
use crate::base::limits;
use crate::document::Settings;

/// Brings settings into range, and says what was not.
pub(super) fn usable_settings(mut settings: Settings) -> (Settings, Vec<String>) {
    let mut faults = Vec::new();
    if !(0.001..=1e6).contains(&settings.fps) {
        faults.push(format!("`fps` is {}; it must lie between 0.001 and 1000000", settings.fps));
        settings.fps = Settings::default().fps;
    }
    let mut limit = |name: &str, value: &mut u32, least: u32, most: u32| {
        if !(least..=most).contains(value) {
            faults.push(format!("`{name}` is {value}; it must lie between {least} and {most}"));
            *value = least;
        }
    };
    limit("substeps", &mut settings.substeps, 1, limits::SUBSTEPS);
    limit("pre_roll", &mut settings.pre_roll, 0, limits::FRAMES);
    limit("loop_period", &mut settings.loop_period, 0, limits::FRAMES);
    limit("last_frame", &mut settings.last_frame, 0, limits::FRAMES);
    (settings, faults)
}

/// Cycles among the sites of one graph, which are numbered from `first`, each in the direction
/// of its wires. Every cycle that there is passes through the first site of one of them.
pub(super) fn cycles(sites: &[Site], first: usize) -> Vec<Vec<usize>> {
    #[derive(Clone, Copy, PartialEq)]
    enum Mark {
        New,
        Open,
        Reported,
        Done,
    }
    let sources = |site: usize| sites[site].feeds.iter().flat_map(Feed::wires);
    let mut marks = vec![Mark::New; sites.len()];
    let mut cycles = Vec::new();
    for start in 0..sites.len() {
        if marks[start] != Mark::New {
            continue;
        }
        marks[start] = Mark::Open;
        let mut trail = vec![(start, sources(start))];
        while let Some((site, rest)) = trail.last_mut() {
            let Some(source) = rest.next().map(|&(source, _)| source - first) else {
                marks[*site] = Mark::Done;
                trail.pop();
                continue;
            };
            match marks[source] {
                Mark::New => {
                    marks[source] = Mark::Open;
                    trail.push((source, sources(source)));
                }
                Mark::Open => {
                    marks[source] = Mark::Reported;
                    let around = trail.iter().rev().map(|&(site, _)| site);
                    let around = around.take_while(|&site| site != source).take(50);
                    cycles.push([source].into_iter().chain(around).map(|i| first + i).collect());
                }
                Mark::Reported | Mark::Done => {}
            }
        }
    }
    cycles
}
