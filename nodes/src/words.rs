//! The words that the search knows each node by, beyond its names.

/// `id: phrase, phrase`, a node to a line. A browser has no search, and is spared the download.
const WORDS: &str = if cfg!(target_arch = "wasm32") { "" } else { include_str!("words.txt") };

pub fn all() -> impl Iterator<Item = (&'static str, &'static str)> {
    WORDS.lines().filter_map(|line| line.split_once(": "))
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_node_has_one_line() {
        let mut listed = Vec::from_iter(super::all().map(|(id, _)| id));
        listed.sort_unstable();
        assert_eq!(listed, Vec::from_iter(crate::library().types().map(|ty| &*ty.id)));
    }
}
