//! The graph panel.
