//! Things that are joined into groups.

/// Each group goes by its lowest member, whatever the order of the joining.
pub struct Groups(Vec<u32>);

impl Groups {
    pub fn apart(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    pub fn of(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            let above = self.0[self.0[member as usize] as usize];
            (self.0[member as usize], member) = (above, above);
        }
        member
    }

    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.of(a), self.of(b));
        self.0[a.max(b) as usize] = a.min(b);
    }
}
