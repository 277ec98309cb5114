//! The pace that one island needs.

use std::f32::consts::TAU;

use rockslide_core::tuning::MAX_SUBSTEPS;
use rockslide_core::{Dim, Inertia, Lanes, Rotation, Vector};

use super::structure::{Section, Structure};
use super::survey::{Site, allowance};
use super::{Pace, braced_substeps, cushion_allowance, cushion_ratio, cushion_splits};
use crate::tuning::{
    BRACING_HYSTERESIS, CHURNING_CONTACTS, CHURNING_SHARE, CHURNING_SLOPS, FUTILE_SHORTFALL,
    LEAST_BLOW_SLOPS, LEAST_UPRIGHTNESS, MAX_BRACING, MAX_CONTACT_RATE, MAX_CUSHIONING, MAX_OVERLOAD,
    MAX_SINK_SLOPS, NOMINAL_HERTZ, NOMINAL_SUBSTEPS, OPPOSED_COSINE, SPENT_BLOW_SLOPS,
};
use crate::{ConstraintIndex, Frame, InverseMass, Solve, TableIndex};

/// The ratio of the heaviest mass that strikes a body to its own, and the direction of that blow.
type Blow<D> = (f32, <D as Dim>::Vector<f32>);
/// The place of a dynamic body, and the direction in which a contact pushes it.
type Push<D> = (u32, <D as Dim>::Vector<f32>);

/// The memory of one worker.
#[derive(Default)]
pub(super) struct Workspace<D: Solve> {
    structure: Structure,
    /// By place.
    blows: Vec<Blow<D>>,
    pushes: Vec<Push<D>>,
}

pub(super) struct Island<'a, D: Solve> {
    pub site: &'a Site<'a, D>,
    pub rows: &'a [u32],
    /// By row: the body's place in `rows`.
    pub places: &'a [u32],
    /// By row: whether a joint holds the body.
    pub is_joined: &'a [bool],
    /// By row: whether it is on wheels or feet, which are behind it as a contact would be.
    pub is_propped: &'a [bool],
    pub contacts: &'a [ConstraintIndex],
}

/// One body of a contact.
struct Side<D: Solve> {
    frame: Frame<D>,
    mass: InverseMass<D>,
    /// Its place, if it is dynamic.
    place: Option<u32>,
    /// Half its inner radius, if it is dynamic.
    thickness: f32,
}

impl<D: Solve> Island<'_, D> {
    pub fn pace(&self, old: Pace, workspace: &mut Workspace<D>) -> Pace {
        let (params, most) = (self.site.params, allowance(self.rows.len() as u32));
        if self.churns() {
            return old.surveyed(Pace::default());
        }
        self.measure(old.has(Pace::CUSHIONING), workspace);

        let held_mass = |place: usize| {
            let row = self.rows[place] as usize;
            self.is_joined[row].then(|| 1.0 / self.site.bodies.inverse_masses[row].inverse.greatest())
        };
        let overload = workspace.structure.prop_up(held_mass, self.rows.len());

        // The default frequency counts, so that contacts which were made soft on purpose stay so.
        let hertz = (NOMINAL_HERTZ / NOMINAL_SUBSTEPS).at_most(MAX_CONTACT_RATE / params.rigid_dt());
        // A heap of figures has no shape to keep.
        let is_built = self.rows.iter().any(|&row| !self.is_joined[row as usize]);
        let substeps =
            workspace.structure.needed_stiffness(params.slop, is_built, D::AXES == 2).sqrt() / (TAU * hertz);
        // Boulders on a bed of gravel need far more than its size allows, and a part of that would buy nothing.
        let is_futile = most < braced_substeps(MAX_BRACING) && substeps > FUTILE_SHORTFALL * most as f32;
        let substeps = if is_futile { 0.0 } else { substeps };
        let level_for = |substeps: f32| {
            let is_short =
                |level: &u32| braced_substeps(*level).max(NOMINAL_SUBSTEPS as u32) as f32 <= substeps;
            (0..MAX_BRACING).take_while(|level| is_short(level) && braced_substeps(level + 1) <= most).count()
                as u32
        };
        let bracing = level_for(substeps).max(level_for(substeps * BRACING_HYSTERESIS).min(old.parts()[1]));

        // Joints answer only after the contacts have pushed. The soft step damps that lag while `h omega` is under one,
        // and the frequency of many contacts on one link grows with the root of their overload.
        let stiff = old.surveyed(Pace::found(bracing, 0, 0)).stiff_substeps(params.substeps);
        let splits_for = |overload: f32| {
            if is_built && overload > MAX_OVERLOAD { (2.0 * overload).sqrt() as u32 + 1 } else { 0 }
        };
        let splits = splits_for(overload).max(splits_for(overload * BRACING_HYSTERESIS).min(old.splits()));
        let splits = splits.min(most.min(MAX_SUBSTEPS) / stiff);

        // A light body passes a blow on only if something is behind it.
        let blow_at = |&(place, push): &(u32, D::Vector<f32>)| {
            let (ratio, direction) = workspace.blows[place as usize];
            if direction.dot(push) < -OPPOSED_COSINE || self.is_propped[self.rows[place as usize] as usize] {
                ratio
            } else {
                0.0
            }
        };
        let ratio = workspace.pushes.iter().map(blow_at).fold(0.0, f32::at_least);
        // The heavy body feels the damping ratio over the root of twice the mass ratio.
        let is_short = |level: &u32| cushion_ratio(*level).pow(2) as f32 / 2.0 < ratio;
        let most = cushion_allowance(self.rows.len() as u32, ratio);
        let fits = |level: u32| stiff * cushion_splits(cushion_ratio(level)) <= most;
        let cushioning = (0..MAX_CUSHIONING).take_while(|level| is_short(level) && fits(level + 1)).count();
        old.surveyed(Pace::found(bracing, cushioning as u32, splits))
    }

    fn churns(&self) -> bool {
        let site = self.site;
        let slides = |item: &&ConstraintIndex| {
            let ends = site.links[item.table()].ends_of(item.index());
            let [Some(a), Some(b)] = ends.map(|end| site.velocities.get(end.index())) else { return false };
            let normal = site.contacts[item.table()][item.index()].face.normal;
            let (normal, velocity) =
                (site.bodies.frames.of(ends[0]).rotation.rotate(normal), a.linear - b.linear);
            (velocity - normal * velocity.dot(normal)).length() > CHURNING_SLOPS * site.params.slop
        };
        self.contacts.iter().filter(slides).count() as f32
            > CHURNING_SHARE * self.contacts.len() as f32 + CHURNING_CONTACTS
    }

    /// Fills the workspace from the bodies and their contacts.
    fn measure(&self, is_cushioned: bool, Workspace { structure, blows, pushes }: &mut Workspace<D>) {
        let (site, bodies, slop) = (self.site, &self.site.bodies, self.site.params.slop);
        let origin = bodies.frames.awake[self.rows[0] as usize];
        let weight_of = |row: &u32| {
            site.gravity_at(*row as usize)
                * bodies.inverse_masses[*row as usize].inverse.greatest().inverse_or_zero()
        };
        let weight = self.rows.iter().map(weight_of).fold(D::Vector::<f32>::zero(), |sum, own| sum + own);
        let up = weight * -weight.length().inverse_or_zero();
        let level = D::basis(up);
        let on_level = |point: D::Vector<f32>| {
            let place = D::flatten(level, point);
            [place.axis(0), if D::AXES == 2 { 0.0 } else { place.axis(1) }]
        };
        structure.clear();
        for row in self.rows {
            let center = origin.offset_to(bodies.frames.awake[*row as usize])
                + bodies.inverse_masses[*row as usize].center;
            structure.add_body(up.dot(center), on_level(center), (-up.dot(weight_of(row))).at_least(0.0));
        }
        blows.clear();
        blows.resize(self.rows.len(), (0.0, Vector::zero()));
        pushes.clear();
        let mut is_unsettled = false;

        for &item in self.contacts {
            let (contact, ends) =
                (&site.contacts[item.table()][item.index()], site.links[item.table()].ends_of(item.index()));
            let [a, b] = &ends.map(|end| self.side(end));
            let (normal, offset) = (a.frame.rotation.rotate(contact.face.normal), a.frame.offset_to(b.frame));
            let (upright, thickness) = (normal.dot(up), a.thickness.at_most(b.thickness));
            let [inverse_a, inverse_b] = [a, b].map(|side| side.mass.inverse.greatest());
            let velocities = ends.map(|end| site.velocities.get(end.index()).copied().unwrap_or_default());
            let (mut section, mut foot, mut is_struck) = (Section::default(), f32::MAX, false);
            for anchor in contact.points() {
                let from_b = b.frame.rotation.rotate(anchor.point);
                let arms = [from_b + offset - a.mass.center, from_b - b.mass.center];
                let separation = normal.dot(from_b + offset) - anchor.touch_height;
                let [of_a, of_b] = [0, 1].map(|side| velocities[side].at(arms[side]));
                let (closing, depth) = (normal.dot(of_a - of_b) / slop, -separation / slop);
                is_struck |= closing > LEAST_BLOW_SLOPS || is_cushioned && depth > 0.0;
                is_unsettled |= closing > LEAST_BLOW_SLOPS
                    || depth > 0.0 && (closing.abs() > SPENT_BLOW_SLOPS || depth > 2.0 * MAX_SINK_SLOPS);
                if upright.abs() > LEAST_UPRIGHTNESS && separation < thickness {
                    let turning = |side: &Side<D>, arm| {
                        D::cross(arm, normal).dot(side.mass.inverse_inertia.apply(D::cross(arm, normal)))
                    };
                    let mass =
                        (inverse_a + inverse_b + turning(a, arms[0]) + turning(b, arms[1])).inverse_or_zero();
                    let point = origin.offset_to(b.frame) + from_b;
                    section.add_spring(mass * upright * upright, on_level(point), thickness);
                    foot = foot.at_most(up.dot(point));
                }
            }

            let (lower, upper) = if upright > 0.0 { (a, b) } else { (b, a) };
            if let Some(upper) = upper.place.filter(|_| section.stiffness() > 0.0) {
                let lower = lower.place.unwrap_or_else(|| structure.add_foot(foot));
                structure.add_strut([lower, upper], section);
            }
            for (place, push, ratio) in
                [(a.place, -normal, inverse_a / inverse_b), (b.place, normal, inverse_b / inverse_a)]
            {
                let Some(place) = place else { continue };
                pushes.push((place, push));
                if is_struck && ratio.is_finite() && ratio > blows[place as usize].0 {
                    blows[place as usize] = (ratio, push);
                }
            }
        }
        // A blow lasts until the overlap that it made is gone.
        if !is_unsettled {
            pushes.clear();
        }
    }

    fn side(&self, body: TableIndex) -> Side<D> {
        let (bodies, mass) = (&self.site.bodies, self.site.inverse_mass(body));
        let row = Some(body.index()).filter(|_| mass.inverse.greatest() > 0.0);
        Side {
            frame: *bodies.frames.of(body),
            mass,
            place: row.map(|row| self.places[row]),
            thickness: row.map_or(f32::MAX, |row| bodies.dynamics[row].safe_distance),
        }
    }
}
