//! Making structures, and cutting their bonds.

use std::sync::Arc;

use rockslide_collide::Geometry;
use rockslide_core::error::{check_range, invalid};
use rockslide_core::{BodyId, Error, Handle, Pose, Vector, stored};

use super::bonding::{between, touching};
use super::step::{Job, StructureScratch};
use super::store::{Bonding, CUT, Shared, Strengths, Structures};
use super::tuning::{ITERATIONS, MAX_ROUNDS};
use crate::rigid::{BodyKind, BodySpec, Port};
use crate::space::Space;
use crate::store::{BodySlot, ShapeSlot};

/// All that makes a structure.
#[derive(Clone, Debug)]
pub struct StructureSpec<D: Space> {
    /// Its body, with one shape, which is a compound. It is fixed if there are anchors, and else dynamic.
    pub body: BodySpec<'static, D>,
    /// Those of all bonds.
    pub strengths: Strengths,
    /// The members that cannot move.
    pub anchors: Vec<u32>,
    /// So are those that reach down to this height in the body's frame.
    pub ground_level: Option<f32>,
    /// Whether members that touch are bonded.
    pub bonds_touching: bool,
    /// The ends and the area of bonds that replace any between those ends. One of no area only takes that away.
    pub bonds: Vec<([u32; 2], f32)>,
}

stored!([D: Space] struct StructureSpec<D> { body, strengths, anchors, ground_level, bonds_touching, bonds });

/// A change to the structures.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "an edit is only ever lent")]
pub enum StructureEdit<D: Space> {
    /// Makes one, with its body.
    Add(StructureSpec<D>),
    /// Takes away the bonds between two pieces, by their numbers.
    Cut(BodyId, [u32; 2]),
    /// Takes away all bonds of some pieces, and their anchors.
    Detach(BodyId, Vec<u32>),
}

stored!([D: Space] enum StructureEdit<D> { Add(spec), Cut(body, pieces), Detach(body, pieces) });

impl<D: Space> Structures<D> {
    pub fn edit(
        &mut self,
        rigid: &mut Port<'_, D>,
        edit: &StructureEdit<D>,
        scratch: &mut StructureScratch<D>,
        made: &mut Vec<Handle>,
    ) -> Result<(), Error> {
        let (id, pieces, is_cut) = match edit {
            StructureEdit::Add(spec) => return self.add(rigid, spec, scratch, made),
            StructureEdit::Cut(id, pieces) => (*id, &pieces[..], true),
            StructureEdit::Detach(id, pieces) => (*id, &pieces[..], false),
        };
        let (body, structure) = self.of_body(rigid, id)?;
        if super::cells::breakable(rigid, ShapeSlot::of(structure.shape)).is_some() {
            return Err(invalid(
                format_args!("{id:?}"),
                "a voxel grid",
                "a structure of pieces: clear cells instead",
            ));
        }
        let (mut bonding, mut is_named) =
            (Bonding::clone(&structure.bonding), vec![false; structure.bonding.numbers.len()]);
        for piece in pieces {
            let place = bonding
                .numbers
                .binary_search(piece)
                .map_err(|_| invalid("a piece", piece, format_args!("one that {id:?} still has")))?;
            is_named[place] = true;
        }
        bonding.bonds.retain(|bond| match bond.ends.map(|end| is_named[end as usize]) {
            [first, second] if is_cut => !(first && second),
            [first, second] => !(first || second),
        });
        bonding.anchors.retain(|&anchor| is_cut || !is_named[anchor as usize]);
        if let Some(structure) = self.all.0.get_mut(&body.get()).map(Arc::make_mut) {
            (structure.bonding, structure.is_cut, structure.rounds) = (Shared::new(bonding), CUT, MAX_ROUNDS);
            self.due.push(body.get());
        }
        Ok(())
    }

    fn add(
        &mut self,
        rigid: &mut Port<'_, D>,
        spec: &StructureSpec<D>,
        scratch: &mut StructureScratch<D>,
        made: &mut Vec<Handle>,
    ) -> Result<(), Error> {
        spec.strengths.check()?;
        let compound = match &spec.body.shapes[..] {
            [shape] if shape.pose == Pose::identity() && shape.geometry.voxels().is_none() => {
                shape.geometry.compound()
            }
            _ => None,
        };
        let compound = compound
            .ok_or_else(|| invalid("the shape of a structure", "offset or turned", "at its origin"))?;
        let (members, margins) = (compound.members(), rigid.settings().margins());
        let last = members.len() as u32 - 1;
        if let Some(flat) = members.iter().position(|member| member.geometry.mass_properties().volume <= 0.0)
        {
            return Err(invalid(format_args!("the volume of piece {flat}"), 0, "above 0"));
        }

        let mut anchors = spec.anchors.clone();
        anchors.iter().try_for_each(|&anchor| check_range("an anchored piece", anchor, 0, last))?;
        if let Some(level) = spec.ground_level {
            check_range("the level of the anchors", level, -f32::MAX, f32::MAX)?;
            let low = |member: u32| {
                members[member as usize].geometry.bounds(members[member as usize].pose.rotation).min
                    + members[member as usize].pose.position
            };
            anchors.extend((0..=last).filter(|&member| low(member).axis(1) <= level + margins.slop));
        }
        anchors.sort_unstable();
        anchors.dedup();

        let mut named = std::collections::BTreeMap::new();
        for &([a, b], area) in &spec.bonds {
            check_range("a piece of a bond", a.max(b), 0, last)?;
            check_range("the area of a bond", area, 0.0, 1e10)?;
            if a == b {
                return Err(invalid("the pieces of a bond", format_args!("both {a}"), "two"));
            }
            named.insert([a.min(b), a.max(b)], area);
        }
        let mut bonds = if spec.bonds_touching { touching(compound, margins)? } else { Vec::new() };
        bonds.retain(|bond| !named.contains_key(&bond.ends));
        bonds.extend(
            named
                .into_iter()
                .filter(|&(_, area)| area > 1e-12)
                .filter_map(|(ends, area)| between(compound, ends, area)),
        );

        let mut body = spec.body.clone();
        body.props.kind = if anchors.is_empty() { BodyKind::Dynamic } else { BodyKind::Fixed } as u32;
        rigid.spawn(&[body], made)?;
        let shape = rigid.body_info(BodySlot::of(made[made.len() - 1])).first_shape;
        let structure = self.insert(
            rigid,
            shape,
            Bonding { numbers: (0..=last).collect(), anchors, bonds, strengths: spec.strengths },
            Vec::new(),
        );

        if !structure.is_whole() {
            structure.is_cut = CUT;
            return Ok(());
        }
        // The stress of its own weight is found now, so that no step need spend time on it.
        let mut job = Job::default();
        job.run(rigid, structure, &mut scratch.own_solver, ITERATIONS[1]);
        structure.rounds *= u32::from(!job.is_found || job.worst > 1.0);
        structure.strain = job.strain;
        Ok(())
    }
}
