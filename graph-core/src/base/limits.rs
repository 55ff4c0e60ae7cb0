//! How large things may get. Each is well above real use; past it comes a refusal, not a crash.

/// Particles in one cloud, unless the user raises it.
pub const PARTICLES: usize = 50_000_000;
/// The most that the particle limit can be raised to: rows are indexed by `i32`.
pub const PARTICLES_AT_MOST: usize = i32::MAX as usize - 1024;
/// Elements in all the arrays of one attribute or wire.
pub const ELEMENTS: usize = 100_000_000;
/// Cells in one grid.
pub const CELLS: usize = 1 << 28;
/// Voxels in one field.
pub const VOXELS: usize = 1 << 27;
/// Nodes in one file.
pub const NODES: usize = 100_000;
/// Compounds within compounds.
pub const NESTING: usize = 32;
/// Nodes once every compound is opened.
pub const EXPANDED_NODES: usize = 200_000;
/// Nodes in one chain of wires.
pub const CHAIN: usize = 2_000;
/// Nodes evaluated, and instructions made, while compiling, with every Repeat written out.
pub const WORK: usize = 250_000;
/// Rounds of a Repeat that has to be written out.
pub const REPEATS: i32 = 1_000;
/// Rounds of any other.
pub const ROUNDS: i32 = 1_000_000;
/// Brackets and operators within one another in an expression.
pub const EXPRESSION_DEPTH: usize = 200;
/// Substeps in one frame.
pub const SUBSTEPS: u32 = 1_000;
/// Frames in one run, pre-roll included.
pub const FRAMES: u32 = 100_000_000;
/// Triangles, and vertices, in one mesh.
pub const TRIANGLES: usize = 50_000_000;
/// Pixels along one side of a picture that is read or drawn.
pub const PICTURE_SIDE: u32 = 16_384;
/// Bytes in a graph file.
pub const GRAPH_BYTES: u64 = 64 << 20;
/// Bytes in a mesh, picture or point file.
pub const ASSET_BYTES: u64 = 4 << 30;
/// Pairs that are listed for one particle. Those left out are still listed from the other side.
pub const CONTACTS: usize = 48;
