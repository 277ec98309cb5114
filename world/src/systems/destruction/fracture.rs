//! The bodies that one would break into.

use rockslide_collide::fracture::{Chip, Corners, Pattern, Piece, Polytope, fracture};
use rockslide_collide::{Compound, Geometry, Member};
use rockslide_core::error::invalid;
use rockslide_core::{BodyId, Error, Lanes, Pose, Position, Rotation, Vector};
use rockslide_solver::{Placement, Twist};

use crate::check::{self, in_speed_range};
use crate::rigid::{BodyKind, BodyProps, BodySpec, ShapeProps, ShapeSpec};
use crate::space::Space;
use crate::store::ShapeSlot;
use crate::systems::SystemsView;

/// How a body breaks. See the façade's `FractureDef` for what each field means.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Fracture<D: Space> {
    pub pieces: u32,
    pub seed: u64,
    pub point: Option<Position<D>>,
    pub normal: Option<D::Vector<f32>>,
}

/// Takes the place of a piece, the corners of one of its faces in its frame, and whether that is new.
pub type FaceVisitor<'a, D> = &'a mut dyn FnMut(usize, Corners<'_, D>, bool);

impl<D: Space> Fracture<D> {
    fn pattern(&self, frame: Placement<D>, center: D::Vector<f32>) -> Result<Pattern<D>, Error> {
        self.point.into_iter().try_for_each(|point| check::position("the point of a fracture", point))?;
        let focus = self.point.map(|point| frame.rotation.unrotate(point - frame.position));
        let Some(normal) = self.normal else {
            return Ok(Pattern::Voronoi { cells: self.pieces, focus, seed: self.seed });
        };
        if !normal.length().is_normal() {
            return Err(invalid("the normal of a slice", format_args!("{normal:?}"), "a finite direction"));
        }
        Ok(Pattern::Slice(focus.unwrap_or(center), frame.rotation.unrotate(normal.direction_or(normal))))
    }
}

impl<D: Space> SystemsView<'_, D> {
    /// Dynamic bodies that together have the form, the mass and the momentum of one.
    pub fn pieces_of(
        self,
        body: BodyId,
        how: &Fracture<D>,
        faces: Option<FaceVisitor<'_, D>>,
    ) -> Result<Vec<BodySpec<'static, D>>, Error> {
        let (rigid, body) = (self.rigid, self.rigid.body_slot(body)?);
        let (info, frame, motion) = (rigid.body_info(body), rigid.placement(body), rigid.velocity(body));
        let volume_of = |geometry: &D::Geometry| f64::from(geometry.mass_properties().volume);

        // Each source is a convex shape or a member of a compound, and has the place of its shape.
        let (mut sources, mut owners, mut shapes) = (Vec::new(), Vec::new(), Vec::<ShapeSlot>::new());
        for shape in rigid.shapes_of(body).filter(|&shape| rigid.shape_props(shape).is_solid()) {
            let (geometry, pose) = (&rigid.collider(shape).geometry, rigid.collider(shape).pose);
            let whole = [Member { geometry: geometry.clone(), pose: Pose::identity() }];
            let members = geometry.compound().map_or(&whole[..], Compound::members).iter();
            let solid = members
                .filter(|member| member.geometry.convex().is_some() && volume_of(&member.geometry) > 0.0);
            sources.extend(
                solid.map(|member| Member { geometry: member.geometry.clone(), pose: pose * member.pose }),
            );
            owners.resize(sources.len(), shapes.len());
            shapes.push(shape);
        }
        let pieces = fracture::<D>(&sources, how.pattern(frame, info.local_center())?, faces.is_some())?;
        let owner = |chip: &Chip<D>| owners[chip.source as usize];

        // Flat faces hold less than curved ones, and a body may have a mass of its own.
        let mut volumes = vec![0.0; shapes.len()];
        pieces
            .iter()
            .flat_map(|piece| &piece.chips)
            .for_each(|chip| volumes[owner(chip)] += volume_of(&chip.geometry));
        let weigh = |(&shape, &volume): (&ShapeSlot, &f64)| {
            if volume > 0.0 {
                rigid.shape_props(shape).mass(volume_of(&rigid.collider(shape).geometry) as f32)
            } else {
                0.0
            }
        };
        let masses: Vec<f64> = shapes.iter().zip(&volumes).map(weigh).collect();
        let masses = if masses.iter().any(|&mass| mass > 0.0) { masses } else { volumes.clone() };
        let total: f64 = masses.iter().sum();
        let scale = if info.props.is_dynamic() { f64::from(info.mass.mass) / total } else { 1.0 };
        let density = |owner: usize| masses[owner] * scale / volumes[owner];
        let center_of = |piece: &Piece<D>| {
            piece.chips.iter().fold((0.0, piece.origin), |(sum, center): (f64, D::Vector<f32>), chip| {
                let (mass, own) = (
                    density(owner(chip)) * volume_of(&chip.geometry),
                    piece.origin + chip.geometry.centroid(),
                );
                (
                    sum + mass,
                    center + (own - center) * if mass > 0.0 { (mass / (sum + mass)) as f32 } else { 0.0 },
                )
            })
        };
        let share = |piece: &Piece<D>| {
            (center_of(piece).1 - info.local_center()) * (center_of(piece).0 / (total * scale)) as f32
        };
        let center = pieces.iter().fold(info.local_center(), |sum, piece| sum + share(piece));

        let shape_of = |chips: &[Chip<D>]| {
            let member = |chip: &Chip<D>| Member { geometry: chip.geometry.clone(), pose: Pose::identity() };
            let geometry = match chips {
                [only] => only.geometry.clone(),
                _ => Compound::new(chips.iter().map(member).collect(), None)?.into(),
            };
            let own = rigid.shape_props(shapes[owner(&chips[0])]);
            let density = (density(owner(&chips[0])) as f32).at_most(check::MAX_SETTING);
            let props = ShapeProps { density, flags: own.flags & !ShapeProps::<D>::GIVEN_MASS, ..*own };
            Ok(ShapeSpec { geometry, pose: Pose::identity(), props, part_materials: None })
        };
        let body_of = |piece: &Piece<D>| {
            let linear = motion.at(frame.rotation.rotate(center_of(piece).1 - center));
            let shapes = piece
                .chips
                .chunk_by(|a, b| owner(a) == owner(b))
                .map(shape_of)
                .collect::<Result<Vec<_>, Error>>()?;
            Ok(BodySpec {
                props: BodyProps {
                    kind: BodyKind::Dynamic as u32,
                    mass: None.into(),
                    flags: info.props.flags & !BodyProps::WALKS,
                    ..info.props
                },
                placement: Placement {
                    position: frame.position.moved(frame.rotation.rotate(piece.origin)),
                    ..frame
                },
                velocity: Twist::new(in_speed_range(linear), in_speed_range(motion.angular)),
                awake: true,
                mass: None,
                shapes: shapes.into(),
            })
        };
        if let Some(visit) = faces {
            for (place, piece) in pieces.iter().enumerate() {
                for polytope in piece.chips.iter().filter_map(|chip| chip.polytope.as_ref()) {
                    polytope.visit_faces(&mut |corners, is_new| {
                        visit(place, &mut corners.map(|at| at - piece.origin), is_new)
                    });
                }
            }
        }
        pieces.iter().map(body_of).collect()
    }
}
