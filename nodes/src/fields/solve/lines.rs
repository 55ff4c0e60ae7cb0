//! A value for each cell, in lines along X.

/// Values from a line to the one that is asked for meanwhile.
const AHEAD: usize = 512;

/// Each line has a copy of its last value before it and of its first after it, so that a cell's
/// neighbours along X are always at hand. Where X is not wrapped, their weights are 0.
pub struct Grid {
    pub size: [usize; 3],
    values: Vec<f32>,
}

/// A line, and the six that hold its cells' neighbours: low and high along X, Y and Z.
#[derive(Clone, Copy)]
pub struct Around<'a> {
    pub own: &'a [f32],
    pub next: [&'a [f32]; 6],
}

impl Grid {
    pub fn new(size: [usize; 3]) -> Self {
        Self { size, values: vec![0.0; (size[0] + 2) * size[1] * size[2]] }
    }

    pub fn clear(&mut self) {
        self.values.fill(0.0);
    }

    #[inline(always)]
    fn shifted(&self, line: usize, by: usize) -> &[f32] {
        &self.values[line * (self.size[0] + 2) + by..][..self.size[0]]
    }

    #[inline(always)]
    pub fn line(&self, line: usize) -> &[f32] {
        self.shifted(line, 1)
    }

    /// Asks for a line that will be read soon.
    #[inline(always)]
    pub fn prefetch_after(&self, line: usize) {
        let stride = self.size[0] + 2;
        crate::fields::prefetch_from(&self.values, line * stride + AHEAD.max(stride), stride);
    }

    pub fn change_line(&mut self, line: usize, change: impl FnOnce(&mut [f32])) {
        let whole = &mut self.values[line * (self.size[0] + 2)..][..self.size[0] + 2];
        change(&mut whole[1..=self.size[0]]);
        join_ends(whole);
    }

    /// `beside` are the lines next to it along Y and Z.
    #[inline(always)]
    pub fn around(&self, line: usize, beside: [usize; 4]) -> Around<'_> {
        let [left, right] = [self.shifted(line, 0), self.shifted(line, 2)];
        let [below, above] = [self.line(beside[0]), self.line(beside[1])];
        let [behind, before] = [self.line(beside[2]), self.line(beside[3])];
        Around { own: self.line(line), next: [left, right, below, above, behind, before] }
    }

    pub(super) fn blocks(&mut self, lines: usize) -> std::slice::ChunksMut<'_, f32> {
        self.values.chunks_mut(lines * (self.size[0] + 2))
    }
}

#[inline(always)]
pub(super) fn join_ends(whole: &mut [f32]) {
    let last = whole.len() - 1;
    (whole[0], whole[last]) = (whole[last - 1], whole[1]);
}

/// With a fixed number of running sums, so that it vectorises and has the same bits at any width.
#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f64 {
    const SUMS: usize = 8;
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<SUMS>(), b[..a.len()].as_chunks::<SUMS>());
    let mut sums = [0.0; SUMS];
    for at in 0..a.len() {
        for lane in 0..SUMS {
            sums[lane] += f64::from(a[at][lane]) * f64::from(b[at][lane]);
        }
    }
    for lane in 0..a_rest.len() {
        sums[lane] += f64::from(a_rest[lane]) * f64::from(b_rest[lane]);
    }
    ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]))
}
