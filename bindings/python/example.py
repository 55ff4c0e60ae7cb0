"""Builds a fountain, throws a ring of NumPy's points into it, and saves the graph."""

import numpy as np

import floe

graph = floe.Graph()
spray = graph.add("random_direction", direction=[0, 1, 0], spread=12, length=6)
emit = graph.add("emit_rate", rate=500, velocity=spray)
graph.append(emit, graph.add("gravity"), graph.add("simulate"), graph.add("age_limit", seconds=2))
graph.save("fountain.floe")

effect = graph.effect()
angles = np.linspace(0, 2 * np.pi, 200)
ring = np.column_stack([np.cos(angles), np.zeros(200), np.sin(angles)])
effect.add(effect.clouds()[0], ring, velocity=ring + np.array([0, 5, 0]))
effect.run(40)
print("highest:", effect.cloud(effect.clouds()[0])["position"][:, 1].max())
print("picture:", effect.render(320, 180).shape)
