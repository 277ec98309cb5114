//! Voxel grids that break. The blocks that tile one are its pieces, and are bonded anew whenever its cells change.

use rockslide_collide::{Block, Breakage, Compound, Geometry};
use rockslide_core::{Handle, Vector};

use super::store::{Bond, Bonding, Burden, Strengths, Structure, Structures};
use crate::rigid::Rigid;
use crate::space::Space;
use crate::store::{ShapeSlot, Slot};

/// The compound of a shape that is such a grid, and how it breaks.
pub(super) fn breakable<D: Space>(
    rigid: &Rigid<D>,
    shape: ShapeSlot,
) -> Option<(&Compound<D, D::Geometry>, Breakage)> {
    let compound = rigid.collider(shape).geometry.compound()?;
    Some((compound, compound.cells().filter(|cells| cells.is_anchored())?.breakage()?))
}

impl<D: Space> Structures<D> {
    /// Bonds the grids that have come or changed since the last step.
    pub(super) fn renew_grids(&mut self, rigid: &Rigid<D>) {
        let edited = rigid.edited_shapes().iter().copied();
        let mut grids: Vec<_> = edited.filter(|&shape| breakable(rigid, shape).is_some()).collect();
        Slot::sort(&mut grids);
        grids.into_iter().for_each(|shape| self.renew(rigid, shape));
    }

    /// Bonds a grid, unless that is up to date or its body is another structure.
    pub(super) fn renew(&mut self, rigid: &Rigid<D>, shape: ShapeSlot) {
        let Some((compound, Breakage { strengths: [tension, compression, shear], .. })) =
            breakable(rigid, shape)
        else {
            return;
        };
        let (body, blocks) = (rigid.collider(shape).body, compound.blocks());
        let old = self.all.0.get(&body.get()).cloned().unwrap_or_default();
        if self.has(body) && (old.shape != rigid.shape_ids().handle(shape) || old.compound(rigid).is_some()) {
            return;
        }
        let Some(cells) = compound.cells().filter(|_| !blocks.is_empty()) else { return self.remove(body) };
        let bonding = Bonding {
            numbers: blocks.iter().map(|block| cells.part_of_cell(block.start)).collect(),
            anchors: (0..).zip(blocks).filter(|(_, block)| block.start[1] == 0).map(|own| own.0).collect(),
            bonds: bonds_of(compound, cells.cell_size()),
            strengths: Strengths { tension, compression, shear },
        };
        // A new piece starts from the strain of the one before it, which is likely a neighbour.
        let old_strain = |number: &u32| {
            old.strain.get(old.bonding.numbers.partition_point(|own| own <= number).saturating_sub(1))
        };
        let strain = bonding.numbers.iter().filter_map(old_strain).copied().collect();
        self.insert(rigid, shape, bonding, strain).burdens = old.burdens_on(compound);
    }
}

impl<D: Space> Structure<D> {
    /// Its burdens, as far as a later state of its grid bears them.
    fn burdens_on(&self, compound: &Compound<D, D::Geometry>) -> Vec<Burden<D>> {
        let moved = |burden: &Burden<D>| {
            let member =
                if burden.other == Handle::default() { compound.member_at(burden.point)? } else { 0 };
            Some(Burden { member, ..*burden })
        };
        self.burdens.iter().filter_map(moved).collect()
    }
}

/// A bond wherever blocks meet face to face, by ascending ends.
fn bonds_of<D: Space>(compound: &Compound<D, D::Geometry>, cell_size: f32) -> Vec<Bond<D>> {
    let (blocks, mut bonds) = (compound.blocks(), Vec::new());
    for (first, own) in (0..).zip(blocks) {
        let start = bonds.len();
        compound.visit(
            own.bounds::<D>(cell_size).grown(0.5 * cell_size),
            Vector::zero(),
            &mut |second, _| {
                let shared: Block = own.within(blocks[second as usize]);
                let length = |axis: usize| shared.end[axis] - shared.start[axis];
                let mut flat = (0..D::AXES).filter(|&axis| length(axis) <= 0);
                if let (true, Some(axis), None) = (second > first, flat.next(), flat.next())
                    && length(axis) == 0
                {
                    let sides = (0..D::AXES).filter(|&other| other != axis);
                    bonds.push(Bond {
                        ends: [first, second],
                        center: shared.bounds::<D>(cell_size).center(),
                        normal: D::Vector::<f32>::unit(axis)
                            * if own.end[axis] == shared.end[axis] { 1.0 } else { -1.0 },
                        area: sides.map(|other| length(other) as f32 * cell_size).product(),
                    });
                }
                1.0
            },
        );
        bonds[start..].sort_unstable_by_key(|bond| bond.ends);
    }
    bonds
}
