//! A glTF file's tree of nodes, and where each lies.

use glam::{Affine3A, Mat4, Quat, Vec3};
use gltf::json::{Node, Root};

use super::file::{File, item};
use crate::io::error::{Result, refuse};

/// What an animation can change about a node.
#[derive(Clone)]
pub struct NodeState {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
    /// One for each morph target of its mesh. Missing ones are 0.
    pub weights: Vec<f32>,
}

pub struct Hierarchy {
    /// Every node and its parent, parents first.
    order: Vec<(usize, Option<usize>)>,
    /// For nodes that give a matrix, which may shear, and which glTF does not animate.
    matrices: Vec<Option<Affine3A>>,
    pub rest: Vec<NodeState>,
    /// The nodes of the file's default scene, in order of index.
    pub shown: Vec<usize>,
    /// For each node, whether its mesh is left out.
    pub is_hidden: Vec<bool>,
}

impl Hierarchy {
    pub fn new(File { root, json, .. }: &File) -> Result<Self> {
        let count = root.nodes.len();
        let mut parents = vec![None; count];
        for (parent, node) in root.nodes.iter().enumerate() {
            for &child in node.children.iter().flatten() {
                item(&root.nodes, child, "node")?;
                if parents[child.value()].replace(parent).is_some() {
                    refuse!("node {child} has two parents");
                }
            }
        }
        let mut order: Vec<_> =
            (0..count).filter(|&n| parents[n].is_none()).map(|n| (n, None)).collect();
        let mut next = 0;
        while let Some(&(parent, _)) = order.get(next) {
            let children = root.nodes[parent].children.iter().flatten();
            order.extend(children.map(|child| (child.value(), Some(parent))));
            next += 1;
        }
        if order.len() < count {
            return Err("one of its nodes lies within itself".into());
        }

        let scene = root.scene.map(|scene| item(&root.scenes, scene, "scene")).transpose()?;
        let scene = scene.or(root.scenes.first());
        let mut is_shown = vec![scene.is_none(); count];
        for &node in scene.iter().flat_map(|scene| &scene.nodes) {
            item(&root.nodes, node, "node")?;
            is_shown[node.value()] = true;
        }
        let mut is_hidden = vec![false; count];
        for &(node, parent) in &order {
            is_shown[node] |= parent.is_some_and(|parent| is_shown[parent]);
            is_hidden[node] = parent.is_some_and(|parent| is_hidden[parent])
                || json["nodes"][node]["extensions"]["KHR_node_visibility"]["visible"] == false;
        }

        let matrix = |node: &Node| Some(Affine3A::from_mat4(Mat4::from_cols_array(&node.matrix?)));
        Ok(Self {
            order,
            matrices: root.nodes.iter().map(matrix).collect(),
            rest: root.nodes.iter().map(|node| rest_state(node, root)).collect(),
            shown: (0..count).filter(|&node| is_shown[node]).collect(),
            is_hidden,
        })
    }

    /// For each node, whether it is one of these or lies above one.
    pub fn above(&self, nodes: impl Iterator<Item = usize>) -> Vec<bool> {
        let mut is_above = vec![false; self.rest.len()];
        nodes.for_each(|node| is_above[node] = true);
        for &(node, parent) in self.order.iter().rev() {
            if let Some(parent) = parent {
                is_above[parent] |= is_above[node];
            }
        }
        is_above
    }

    /// Each node's transform to the world.
    pub fn place(&self, states: &[NodeState]) -> Vec<Affine3A> {
        let mut world = vec![Affine3A::IDENTITY; states.len()];
        for &(node, parent) in &self.order {
            let NodeState { translation, rotation, scale, .. } = states[node];
            let local = self.matrices[node].unwrap_or_else(|| {
                Affine3A::from_scale_rotation_translation(scale, rotation, translation)
            });
            world[node] = parent.map_or(local, |parent| world[parent] * local);
        }
        world
    }
}

fn rest_state(node: &Node, root: &Root) -> NodeState {
    let mesh = node.mesh.and_then(|mesh| root.meshes.get(mesh.value()));
    let weights = node.weights.as_ref().or(mesh.and_then(|mesh| mesh.weights.as_ref()));
    NodeState {
        translation: node.translation.map_or(Vec3::ZERO, Vec3::from),
        rotation: node.rotation.map_or(Quat::IDENTITY, |rotation| unit(rotation.0)),
        scale: node.scale.map_or(Vec3::ONE, Vec3::from),
        weights: weights.iter().flat_map(|all| all.iter().take(MOST_TARGETS)).copied().collect(),
    }
}

/// Morph targets of one mesh.
pub const MOST_TARGETS: usize = 1024;

/// The rotation that four numbers stand for; no rotation if they are all 0.
pub fn unit(numbers: [f32; 4]) -> Quat {
    glam::Vec4::from(numbers).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}
