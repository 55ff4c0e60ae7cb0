//! Small effects are cheap: once their count is steady they allocate nothing. Handing work to
//! another thread allocates, so this also shows that they wake none.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use floe_tests::{Graph, Running};

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: it passes every call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are those that it needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: likewise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations_once_steady(graph: &Graph) -> usize {
    let mut run = graph.start();
    run.set_threads(8);
    run.run(200);
    assert!((900..=1100).contains(&run.first().len()), "{} particles", run.first().len());
    let before = ALLOCATIONS.get();
    run.run(100);
    ALLOCATIONS.get() - before
}

#[test]
fn a_thousand_particles_with_births_deaths_noise_and_neighbours_allocate_nothing() {
    let nodes = r#""emit": {"type": "emit_rate", "values": {"rate": 1000}, "wires": {"velocity": "aim"}},
        "aim": {"type": "random_direction", "values": {"length": 3}}, "swirl": {"type": "curl_noise"},
        "push": {"type": "add_force", "wires": {"force": "swirl"}},
        "part": {"type": "separation", "values": {"radius": 0.2}},
        "move": {"type": "simulate"}, "align": {"type": "align"},
        "limit": {"type": "age_limit", "values": {"seconds": 1}}, "draw": {"type": "draw_particles"}"#;
    let graph = Graph::of(&["emit", "push", "part", "move", "align", "limit", "draw"], nodes);
    assert_eq!(allocations_once_steady(&graph), 0);
}

#[test]
fn a_thousand_crawlers_allocate_nothing() {
    assert_eq!(allocations_once_steady(&Graph::example("crawl").parameter("count", 1000)), 0);
}
