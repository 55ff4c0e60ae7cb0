"""JuPedSim's collision-free speed model, with the step of 0.01 s that its manual advises."""

from dataclasses import replace
from importlib.metadata import version

import jupedsim as jps
import numpy as np
import shapely

import crowd
import harness


def main() -> None:
    job = harness.parse(["crowd"])
    building = crowd.Building(job.particles)
    floor = shapely.union_all([shapely.box(*box) for box in building.floor()])
    simulation = jps.Simulation(model=jps.CollisionFreeSpeedModel(), geometry=floor, dt=0.01)
    for hall, (start, door) in enumerate(zip(building.starts(), building.exits, strict=True)):
        stage = simulation.add_exit_stage(shapely.box(*door))
        journey = simulation.add_journey(jps.JourneyDescription([stage]))
        places = jps.distribute_by_number(
            polygon=shapely.box(*start),
            number_of_agents=len(range(hall, job.particles, len(building.halls))),
            distance_to_agents=crowd.WIDTH + 0.01,
            distance_to_polygon=0,
            seed=hall,
        )
        for place in places:
            agent = jps.CollisionFreeSpeedModelAgentParameters(
                position=place,
                desired_speed=crowd.SPEED,
                time_gap=0.75,
                radius=crowd.WIDTH / 2,
                journey_id=journey,
                stage_id=stage,
            )
            simulation.add_agent(agent)
    frames = iter(range(1, job.frames + 1))

    def step() -> None:
        simulation.iterate(round(next(frames) * 100 / job.fps) - simulation.iteration_count())

    ms = harness.mean_ms(step, job.frames)
    check = building.check(np.array([it.position for it in simulation.agents()]), job.particles)
    harness.report("jupedsim", version("jupedsim"), replace(job, threads=1), ms, check)


if __name__ == "__main__":
    main()
