//! Curves, neighbours, forces, zones, states and the crowds that are built from them.

mod curves;
