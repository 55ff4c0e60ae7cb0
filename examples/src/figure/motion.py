"""The clips. Feet follow set paths, legs are solved to reach them, and the cloth keeps clear."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from glb import Floats, Point, unit

from figure.maths import cos, ease, sin, spline, turn
from figure.skeleton import HEEL, PLACES, Pose, sided

ANKLE = PLACES["foot.L"][1]
BALL = PLACES["toes.L"][2]
THIGH = PLACES["thigh.L"][1] - PLACES["shin.L"][1]
SHIN = PLACES["shin.L"][1] - ANKLE
TOE_OUT = 6


@dataclass
class Clip:
    """Evenly spaced poses. The first follows the last."""

    name: str
    seconds: float
    poses: list[Pose]


def reach(pose: Pose, side: int, ankle: Floats, foot: Floats, toes: float = 0) -> None:
    """Puts an ankle at a place and turns its foot, with the knee over the toes."""
    line = ankle - pose.world(sided("thigh", side))[:3, 3]
    length = float(np.linalg.norm(line))
    if length > THIGH + SHIN:
        raise ValueError(f"the leg is {length - THIGH - SHIN:.4f} too short to reach {ankle}")
    up = -line / length
    hinge = unit(foot[:, 0] - up * (foot[:, 0] @ up))
    straight = np.stack([hinge, up, np.cross(hinge, up)], 1)
    at_hip, at_ankle = (
        np.degrees(np.arccos((near**2 + length**2 - far**2) / (2 * near * length)))
        for near, far in ((THIGH, SHIN), (SHIN, THIGH))
    )
    thigh, shin = straight @ turn(-at_hip), straight @ turn(at_ankle)
    pose.turns[sided("thigh", side)] = pose.turns["pelvis"].T @ thigh
    pose.turns[sided("shin", side)] = thigh.T @ shin
    pose.turns[sided("foot", side)] = shin.T @ foot
    pose.turns[sided("toes", side)] = turn(-toes)


def hold_arm(pose: Pose, side: int, angles: Floats) -> None:
    """From the degrees of: swing, spread, inward roll, elbow, palm up, wrist and grip."""
    swing, spread, roll, elbow, twist, wrist, grip = angles
    pose.set_side(
        side,
        pauldron=turn(-swing * 0.45, 0, spread * 0.5),
        arm=turn(-swing, 0, spread) @ turn(y=-roll),
        forearm=turn(-elbow) @ turn(y=twist * 0.7),
        hand=turn(y=twist * 0.3, z=-wrist),
        thumb=turn(grip * 0.35, 0, -grip * 0.45),
        fingers=turn(z=-grip),
        knuckles=turn(z=-grip * 1.25),
        tips=turn(z=-grip * 0.8),
    )


def drape(poses: list[Pose], wind: float, flutter: float) -> None:
    """Hangs the tabard and the train, blown back by `wind` degrees and pushed out by the legs."""
    count = len(poses)
    phases = np.arange(count) * 720 / count
    # Balls that fill a leg and its kilt: a joint, a height as modelled and a radius.
    balls = [("thigh", 0.8, 0.125), ("thigh", 0.74, 0.125), ("thigh", 0.63, 0.085)]
    balls += [("shin", 0.535, 0.09), ("shin", 0.4, 0.085), ("shin", 0.25, 0.06)]

    def clearance(pose: Pose, joint: str, out: int, length: float) -> float:
        """The least angle outward, within the pelvis, at which a joint's cloth misses the legs."""
        least, pivot = -90.0, pose.world(joint)[:3, 3]
        for side in (1, -1):
            for limb, height, radius in balls:
                centre = pose.carry(sided(limb, side), np.array([side * 0.095, height, 0]))
                _, y, z = (centre - pivot) @ pose.turns["pelvis"]
                far = np.hypot(y, z)
                if y < 0.05 and far < length + radius:
                    wide = np.arcsin(min(1, radius / far))
                    if far**2 > length**2 + radius**2:
                        wide = np.arccos((far**2 + length**2 - radius**2) / (2 * far * length))
                    least = max(least, np.degrees(np.arctan2(out * z, -y) + wide))
        return least

    for root, out in (("tabard", 1), ("train", -1)):
        above = np.zeros(count)
        # The upper piece is modelled leaning out. The lower one blows further, and later.
        pieces = ((root, 0.26, 6, 1, 0), (root + "_end", 0.3, 0, 1.4, 80))
        for joint, length, modelled, give, lag in pieces:
            least = np.array([clearance(pose, joint, out, length) for pose in poses]) - modelled
            free = -out * wind * give + flutter * sin(phases - lag)
            angles = np.maximum(least, np.maximum(free, np.roll(above, 4) * 0.45))
            # Cloth that was thrown out sinks back slowly.
            angles = np.max([np.roll(angles, k) - 0.25 * k * k for k in range(-1, 8)], 0)
            angles = np.mean([np.roll(angles, k) for k in (-2, -1, -1, 0, 0, 0, 1, 1, 2)], 0)
            for pose, angle in zip(poses, angles - above, strict=True):
                pose.turns[joint] = turn(-out * angle)
            above = angles


@dataclass
class Gait:
    """Phases run from 0 to 1, from one strike of a foot's heel to its next."""

    stride: float
    # The phases at which the sole comes flat, the heel lifts and the toes leave.
    stance: Point
    # The foot's pitch as it strikes and as it leaves. Toes down is positive.
    pitches: tuple[float, float]
    # Where the foot is set down: how far out, and how far ahead.
    print_at: tuple[float, float]
    # The way through the air: a phase, the ankle's height and lead, and the foot's pitch.
    swing: list[tuple[float, float, float, float]]

    def planted(self, phase: float) -> Floats:
        """The ankle and the pitch of a left foot that rolls over its heel and then its ball."""
        flat, lift, leave = self.stance
        pitch = self.pitches[0] * max(0, 1 - phase / flat) ** 2
        pitch += self.pitches[1] * max(0, (phase - lift) / (leave - lift)) ** 2
        pivot = np.array([0, 0, -HEEL if pitch < 0 else BALL])
        ankle = turn(y=TOE_OUT) @ (pivot + turn(pitch) @ (np.array([0, ANKLE, 0]) - pivot))
        return np.append(
            ankle + (self.print_at[0], 0, self.print_at[1] - self.stride * phase), pitch
        )

    def step(self, pose: Pose, side: int, phase: float) -> None:
        leave = self.stance[2]
        if phase <= leave:
            x, y, z, pitch = self.planted(phase)
        else:
            # A close pair of knots at each end carries the planted foot's velocity into the air.
            knots = [leave - 1e-3, leave, *(row[0] for row in self.swing), 1, 1 + 1e-3]
            rows = [self.planted(leave - 1e-3), self.planted(leave)]
            rows += [np.array([self.print_at[0] + 0.008, *row[1:]]) for row in self.swing]
            x, y, z, pitch = spline(knots, [*rows, self.planted(0), self.planted(1e-3)], phase)
        toes = max(0, pitch) * float(ease(phase, leave + 0.22, leave + 0.03))
        reach(pose, side, np.array([side * x, y, z]), turn(pitch, side * TOE_OUT), toes)


WALK = Gait(
    stride=1.44,
    stance=(0.125, 0.25, 0.6),
    pitches=(-20, 60),
    print_at=(0.1, 0.335),
    swing=[(0.7, 0.25, -0.33, 60), (0.8, 0.178, -0.03, 18), (0.91, 0.124, 0.29, -12)],
)
RUN = Gait(
    stride=2.7,
    stance=(0.07, 0.11, 0.3),
    pitches=(-14, 58),
    print_at=(0.082, 0.28),
    swing=[
        (0.4, 0.35, -0.54, 90),
        (0.54, 0.49, -0.39, 100),
        (0.7, 0.38, 0, 50),
        (0.87, 0.22, 0.33, -2),
    ],
)


def walk(phase: float) -> Pose:
    t = phase * 360
    pose = Pose(np.array([0.02 * sin(t - 10), -0.029 - 0.018 * cos(2 * t - 25), 0]))
    pose.turns["pelvis"] = turn(2, -7 * cos(t), 3 * sin(t + 25))
    pose.turns["spine"] = turn(0, 6 * cos(t), -2.5 * sin(t + 25))
    pose.turns["chest"] = turn(-2 + cos(2 * t - 60), 8 * cos(t - 8), -1.5 * sin(t + 25))
    pose.turns["neck"] = turn(1, -3 * cos(t - 8), sin(t + 25))
    pose.turns["head"] = turn(-1 - cos(2 * t - 80), -3 * cos(t - 8))
    for side, lag in ((1, 0), (-1, 0.5)):
        WALK.step(pose, side, (phase + lag) % 1)
        ahead, late = -side * cos(t - 10), -side * cos(t - 35)
        arm = [-3 + 19 * ahead, 14, 8, 24 + 13 * late, -8, 4 - 3 * late, 28]
        hold_arm(pose, side, np.array(arm))
    return pose


def run(phase: float) -> Pose:
    t = phase * 360
    pose = Pose(np.array([0.012 * sin(t + 30), -0.055 - 0.036 * cos(2 * t - 100), 0]))
    pose.turns["pelvis"] = turn(8, -8 * cos(t + 40), 3.5 * sin(t + 40))
    pose.turns["spine"] = turn(3, 9 * cos(t + 40), -3 * sin(t + 40))
    pose.turns["chest"] = turn(1 + 2 * cos(2 * t - 130), 12 * cos(t + 35), -sin(t + 40))
    pose.turns["neck"] = turn(-3, -6 * cos(t + 35))
    pose.turns["head"] = turn(-5 - 2 * cos(2 * t - 150), -6 * cos(t + 35))
    for side, lag in ((1, 0), (-1, 0.5)):
        RUN.step(pose, side, (phase + lag) % 1)
        ahead, late = -side * cos(t + 35), -side * cos(t + 10)
        arm = [-8 + 38 * ahead, 17, 10, 84 + 18 * late, 5, 0, 68]
        hold_arm(pose, side, np.array(arm))
    return pose


def stand(phase: float) -> Pose:
    """Breathes twice, and lifts the left hand, turns it and opens it before the visor."""
    breath = sin(phase * 720)
    lift = ease(phase, 0.1, 0.38) - ease(phase, 0.72, 0.98)
    bend = ease(phase, 0.07, 0.34) - ease(phase, 0.74, 1)
    look = ease(phase, 0.16, 0.38) - ease(phase, 0.7, 0.9)
    spread = ease(phase, 0.3, 0.52) - ease(phase, 0.62, 0.84)
    pose = Pose(np.array([-0.012 - 0.012 * lift, -0.0065 - 0.001 * lift, 0.005]))
    pose.turns["pelvis"] = turn(0, -3, -1 - lift)
    pose.turns["spine"] = turn(-1 - 0.5 * breath, 2 + 2 * lift, 1.5 + lift)
    pose.turns["chest"] = turn(-2 - 1.3 * breath + 2 * look, 1 + 3 * lift, 0.5 + lift)
    pose.turns["neck"] = turn(1 + 0.8 * breath + 6 * look, 11 * look)
    pose.turns["head"] = turn(-2 + 0.6 * breath + 10 * look, 17 * look, -5 * spread)
    reach(pose, 1, np.array([0.145, ANKLE, 0.03]), turn(y=16))
    reach(pose, -1, np.array([-0.14, ANKLE, -0.02]), turn(y=-11))
    rest = np.array([-4, 14 + breath, 10, 18 + 1.5 * breath, -8, 4, 32])
    raised = np.array([44 * lift, 6 * lift, -24 * lift, 70 * bend, 66 * lift, 6 * lift, 8 * lift])
    hold_arm(pose, 1, rest + raised + spread * np.array([3, 0, 3, 4, 22, -16, -26]))
    hold_arm(pose, -1, rest + lift * np.array([-3, 1, 0, 4, 0, 0, 22]))
    return pose


def bind_pose() -> Pose:
    pose = Pose(np.zeros(3))
    for side in (1, -1):
        hold_arm(pose, side, np.array([0, 24, 0, 0, 0, 0, 0]))
    return pose


def clips() -> list[Clip]:
    def clip(at: Callable[[float], Pose], seconds: float, wind: float, flutter: float) -> Clip:
        poses = [at(key / 60) for key in range(60)]
        drape(poses, wind, flutter)
        return Clip(at.__name__, seconds, poses)

    return [clip(walk, 1.1, 3, 2), clip(run, 0.7, 18, 7), clip(stand, 6, 0, 0.8)]
