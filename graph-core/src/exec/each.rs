//! The loop of a kernel that answers one lane at a time.

use super::Lanes;

impl Lanes<'_> {
    /// Stores the `N` result words that `answer` gives for each live lane.
    #[inline]
    pub fn each_live<const N: usize>(&mut self, mut answer: impl FnMut(usize) -> [u32; N]) {
        let live = &self.live()[..self.count()];
        let mut results = self.results::<u32, N>();
        for lane in (0..live.len()).filter(|&lane| live[lane] != 0) {
            results.iter_mut().zip(answer(lane)).for_each(|(result, word)| result[lane] = word);
        }
    }
}
