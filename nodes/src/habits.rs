//! Where each step usually stands: by its menu, but for the exceptions here.

use floe_graph_core::compiler::library::{Habits, Home, Named, NodeType, Phase};

pub fn of(ty: &NodeType) -> Habits {
    let names = match &*ty.id {
        "make_links" | "link_neighbours" => Some(Named::Cloud("links")),
        "make_faces" | "mesh_from_faces" => Some(Named::Cloud("faces")),
        "follow_field" | "keep_out_of_voxels" | "leave_by_exits" | "point_in_field"
        | "ride_field" => Some(Named::AnyField),
        _ => None,
    };
    if !ty.is_step() {
        return Habits { names, ..Habits::default() };
    }
    let under = under(ty);
    let phase = phase(ty).filter(|&phase| under.is_none() || phase == Phase::Collide);
    Habits { phase, home: home(ty), under, names }
}

fn under(ty: &NodeType) -> Option<&'static str> {
    Some(match &*ty.id {
        "collide_mesh" | "collide_zone" | "ground_plane" => "colliders",
        "make_faces" | "make_links" => "connect",
        "start_on_route" | "take_empty_cell" => "on_birth",
        "move_grain" | "pass_on_pressure" | "reaction" | "sink_grain" => "rule",
        "state" => "states",
        _ => return None,
    })
}

fn phase(ty: &NodeType) -> Option<Phase> {
    Some(match (&*ty.category, &*ty.id) {
        (_, "spawn" | "spawn_rate" | "trail" | "hair" | "spin" | "advect" | "diffuse")
        | (_, "align" | "align_to_surface" | "bounding_box" | "wrap_around" | "land_in_cells")
        | (_, "fall_off_surface" | "tear_faces" | "tear_links") => Phase::Moved,
        ("Emit", _)
        | (_, "emit_curve" | "emit_vertices" | "emit_grains" | "fill_cells" | "feed_field")
        | (_, "grains_from_image" | "painted_grains" | "hair_on_mesh" | "strands_from_curve") => {
            Phase::Birth
        }
        (_, "speed_limit" | "apply_forces") => Phase::Limit,
        (_, "collide_particles" | "bounce_apart") => Phase::Touch,
        ("Collide", _) | (_, "keep_out_of_voxels" | "stick_to_surface") => Phase::Collide,
        (_, "simulate" | "rope_and_cloth" | "cloth_sheet" | "liquid" | "grains" | "tween")
        | (_, "solve_together" | "walk_on_surface" | "leave_by_exits" | "free_flight")
        | (_, "smoke" | "fire_and_smoke" | "move_air")
        | (_, "cell_sweep" | "sand" | "sugar" | "water" | "level_water" | "sticky_snow" | "gas")
        | (_, "fire") => Phase::Move,
        (_, "age_limit" | "delete" | "death_by_speed" | "death_zone") => Phase::Death,
        (_, "on_death") => Phase::Wake,
        ("Life", _) | (_, "explosion") => Phase::Look,
        ("Display" | "Check", _) | (_, "floor_plan") => Phase::Draw,
        (_, "find_exits") => return None,
        ("Forces" | "Crowd", _)
        | (_, "add_force" | "damp" | "ride_field" | "stir_eddies" | "wind_on_faces")
        | (_, "crawl_on_surface" | "flow_along_curve" | "avoid_each_other")
        | (_, "walk_round" | "walk_round_mesh" | "walk_round_sphere") => Phase::Force,
        _ => return None,
    })
}

fn home(ty: &NodeType) -> Home {
    match (&*ty.category, &*ty.id) {
        (_, "ride_field" | "keep_out_of_voxels") => Home::Particles,
        ("Fields", _)
        | (_, "draw_field" | "draw_field_arrows" | "draw_field_slice")
        | (_, "floor_plan" | "find_exits") => Home::Field,
        (_, "draw_particles" | "draw_instances" | "draw_strands" | "draw_links" | "draw_cells") => {
            Home::Particles
        }
        ("Check" | "Data" | "Display" | "Flow" | "Forces", _) | (_, "add_force" | "damp") => {
            Home::Either
        }
        _ => Home::Particles,
    }
}
