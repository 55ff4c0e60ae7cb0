"""The joints, as modelled: limbs straight down, palms inward, the left side at +X."""

from dataclasses import dataclass, field

import numpy as np
from glb import Floats, Point

from figure.maths import MIRROR

# Each joint's parent and place. A parent comes before its children.
MIDDLE: dict[str, tuple[str, Point]] = {
    "pelvis": ("", (0, 1.02, 0)),
    "spine": ("pelvis", (0, 1.12, 0)),
    "chest": ("spine", (0, 1.25, 0)),
    "neck": ("chest", (0, 1.54, -0.015)),
    "head": ("neck", (0, 1.64, -0.005)),
    "tabard": ("pelvis", (0, 1.05, 0.125)),
    "tabard_end": ("tabard", (0, 0.79, 0.15)),
    "train": ("pelvis", (0, 1.05, -0.125)),
    "train_end": ("train", (0, 0.79, -0.16)),
}
SIDE: dict[str, tuple[str, Point]] = {
    "pauldron": ("chest", (0.215, 1.46, -0.01)),
    "arm": ("chest", (0.215, 1.46, -0.01)),
    "forearm": ("arm", (0.215, 1.17, -0.01)),
    "hand": ("forearm", (0.215, 0.91, -0.01)),
    "thumb": ("hand", (0.205, 0.88, 0.015)),
    "fingers": ("hand", (0.215, 0.812, -0.01)),
    "knuckles": ("fingers", (0.215, 0.772, -0.01)),
    "tips": ("knuckles", (0.215, 0.742, -0.01)),
    "thigh": ("pelvis", (0.095, 0.98, 0)),
    "shin": ("thigh", (0.095, 0.535, 0)),
    "foot": ("shin", (0.095, 0.085, 0)),
    "toes": ("foot", (0.095, 0, 0.125)),
}
# How far behind the ankle the sole ends.
HEEL = 0.07


def sided(joint: str, side: int) -> str:
    """The name of a joint on the left (1) or the right (-1)."""
    return joint + (".L" if side > 0 else ".R") if joint in SIDE else joint


PARENTS = {joint: parent for joint, (parent, _) in MIDDLE.items()} | {
    sided(joint, side): sided(parent, side)
    for side in (1, -1)
    for joint, (parent, _) in SIDE.items()
}
PLACES = {
    sided(joint, side): np.multiply(place, (side, 1, 1), dtype=float)
    for joint, (_, place) in (MIDDLE | SIDE).items()
    for side in (1, -1)
}
JOINTS = list(PARENTS)


@dataclass
class Pose:
    """The shift of the pelvis, and each joint's rotation within its parent."""

    shift: Floats
    turns: dict[str, Floats] = field(default_factory=lambda: dict.fromkeys(JOINTS, np.eye(3)))

    def set_side(self, side: int, **turns: Floats) -> None:
        """Takes rotations as they would be on the left."""
        for joint, matrix in turns.items():
            mirrored = matrix * np.outer(MIRROR, MIRROR)
            self.turns[sided(joint, side)] = matrix if side > 0 else mirrored

    def offset(self, joint: str) -> Floats:
        parent = PARENTS[joint]
        return np.asarray(PLACES[joint] + (-PLACES[parent] if parent else self.shift))

    def world(self, joint: str) -> Floats:
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = self.turns[joint], self.offset(joint)
        return self.world(PARENTS[joint]) @ matrix if PARENTS[joint] else matrix

    def carry(self, joint: str, points: Floats) -> Floats:
        """Where modelled points go if they follow one joint."""
        matrix = self.world(joint)
        return np.asarray((points - PLACES[joint]) @ matrix[:3, :3].T + matrix[:3, 3])
