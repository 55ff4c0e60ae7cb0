//! How steeply a value follows another, where it does so in a straight line.

use rustc_hash::FxHashMap;

use super::{Alu, Bool, Op, Scalar, Var, Vector, with};

#[derive(Clone, Copy)]
enum Slope {
    Level,
    Straight(Scalar),
    Curved,
}

impl Vector {
    /// The `k` for which this is `k * other` plus something that `other` has no part in. A
    /// condition counts as having no part in what it chooses.
    pub fn slope(self, other: Self) -> Option<Scalar> {
        let all = other.vars();
        if all.iter().any(|var| var.known::<f32>().is_some()) {
            return None;
        }
        let [x, y, z] = [0, 1, 2].map(|axis| {
            let seeds = all.map(|var| (var, Slope::Curved));
            let mut known = FxHashMap::from_iter(seeds);
            known.insert(all[axis], Slope::Straight(1.0.into()));
            match slope(self.0[axis].0, all.into_iter().min()?, &mut known) {
                Slope::Straight(slope) => Some(slope),
                _ => None,
            }
        });
        x.filter(|_| x == y && y == z)
    }
}

/// Nothing before `first` can depend on it.
fn slope(var: Var, first: Var, known: &mut FxHashMap<Var, Slope>) -> Slope {
    use Slope::{Curved, Level, Straight};
    if let Some(&slope) = known.get(&var) {
        return slope;
    }
    let (op, operands) = with(|ir| (ir[var].op, ir[var].operands.clone()));
    let (Op::Alu(alu), true) = (op, var > first) else { return Level };
    let operands = &operands[..];
    let values = &operands[usize::from(alu == Alu::Select)..];
    let slopes: Vec<Slope> = values.iter().map(|&of| slope(of, first, known)).collect();
    let steepness = |slope| if let Straight(slope) = slope { slope } else { Scalar::from(0.0) };
    let found = match (alu, &slopes[..]) {
        (_, all) if all.iter().all(|slope| matches!(slope, Level)) => Level,
        (_, all) if all.iter().any(|slope| matches!(slope, Curved)) => Curved,
        (Alu::Neg, &[a]) => Straight(-steepness(a)),
        (Alu::Add, &[a, b]) => Straight(steepness(a) + steepness(b)),
        (Alu::Sub, &[a, b]) => Straight(steepness(a) - steepness(b)),
        (Alu::Mul, &[Straight(a), Level]) => Straight(a * Scalar(values[1])),
        (Alu::Mul, &[Level, Straight(b)]) => Straight(b * Scalar(values[0])),
        (Alu::Div, &[Straight(a), Level]) => Straight(a / Scalar(values[1])),
        (Alu::Select, &[a, b]) => Straight(Bool(operands[0]).select(steepness(a), steepness(b))),
        _ => Curved,
    };
    known.insert(var, found);
    found
}
