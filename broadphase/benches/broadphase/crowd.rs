//! Unit boxes that fill a room and drift through each other.

use rockslide_broadphase::{BroadPhase, Move, Tier, WorldBox};
use rockslide_core::{Aabb, Dim, Position, Random, Simd, Vector};
use rockslide_jobs::Team;

/// The number of boxes in the busy scenes.
pub const MOVERS: usize = 8100;

/// A box of equal sides.
pub fn cube<D: Dim>(center: D::Vector<f32>, half_side: f32) -> WorldBox<D> {
    WorldBox::point(Position::default().moved(center)).grown(half_side)
}

#[derive(Clone)]
pub struct Crowd<D: Dim> {
    pub phase: BroadPhase<D>,
    /// Half the width of the room.
    pub reach: f32,
    velocities: Vec<D::Vector<f32>>,
    moves: Vec<Move<D>>,
    pairs: Vec<[u32; 2]>,
}

impl<D: Dim> Crowd<D> {
    /// Boxes at about one to a unit of volume. Every mover moves in every step, by up to `speed` on each axis.
    pub fn new(movers: usize, fixed: usize, speed: f32) -> Self {
        let mut random = Random::new(1);
        let side = (1usize..).find(|side| side.pow(D::AXES as u32) >= movers + fixed).unwrap_or(1);
        let reach = 0.5 * side as f32;
        let (mut phase, mut moves) = (BroadPhase::new(Simd::Auto), Vec::new());
        for shape in 0..(movers + fixed) as u32 {
            let fat = cube(random.vector(reach), 0.6);
            let is_mover = (shape as usize) < movers;
            phase.insert(shape, shape, fat, if is_mover { Tier::Moving } else { Tier::Fixed });
            moves.extend(is_mover.then_some(Move { shape, fat }));
        }
        phase.maintain(&Team::inline());
        let velocities = (0..movers).map(|_| random.vector(speed)).collect();
        Self { phase, reach, velocities, moves, pairs: Vec::new() }
    }

    /// Moves the boxes, which bounce off the walls.
    pub fn advance(&mut self) {
        for (Move { fat, .. }, velocity) in self.moves.iter_mut().zip(&mut self.velocities) {
            let (sector, old) = fat.parts();
            *velocity =
                velocity.zip(old.center(), |v, x| if x.abs() > self.reach { v.copysign(-x) } else { v });
            *fat = WorldBox::from_parts(sector, Aabb { min: old.min + *velocity, max: old.max + *velocity });
        }
    }

    /// Tells the broad phase, as a step would.
    pub fn update(&mut self, team: &Team) {
        self.phase.maintain(team);
        self.phase.move_shapes(
            team,
            std::slice::from_ref(&self.moves),
            rockslide_broadphase::Room::ENDLESS,
            &mut self.pairs,
        );
    }
}
