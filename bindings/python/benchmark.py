"""Times what a step costs from Python beyond what it costs in Rust, and many copies of an effect."""

import timeit

import floe


def fountain(rate: float) -> floe.Effect:
    """With as many particles as `rate`, on one thread."""
    graph = floe.Graph()
    emit = graph.add("emit_rate", rate=rate, velocity=graph.add("random_direction", length=5))
    steps = [graph.add(kind) for kind in ("gravity", "linear_drag", "simulate")]
    graph.append(emit, *steps, graph.add("age_limit", seconds=1))
    effect = graph.effect()
    effect.set_threads(1)
    effect.run(70)
    return effect


small = fountain(200)
each = min(timeit.repeat(small.step, number=10_000, repeat=9)) * 100
within = min(timeit.repeat(lambda: small.run(10_000), number=1, repeat=9)) * 100
print(f"a step of 200 particles: {each:.2f} µs from Python, {within:.2f} µs within one run")

copies = [small.copy() for _ in range(500)]


def step_all() -> None:
    for copy in copies:
        copy.step()


print(f"500 copies: {min(timeit.repeat(step_all, number=10, repeat=20)) * 100:.2f} ms a step")
print(f"a copy: {min(timeit.repeat(small.copy, number=1000, repeat=5)) * 1000:.1f} µs")
