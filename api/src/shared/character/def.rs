//! The description of a character.

use rockslide_world::base::tuning::MASS_RANGE;
use rockslide_world::base::{Bits64, Dim, Lanes};
use rockslide_world::{CharacterProps, CharacterSpec, Filter, with_default_fenv};

use super::super::convert::Engine;
use super::super::math::{D, IntoPosition, IntoVector, Position, Vector};

def! {
    /// All that makes a character. It is checked when a world takes it.
    ///
    /// The default lengths are in metres; see [`scaled`](Self::scaled) for other units.
    ///
    /// People walk at 1.4 m/s, and the heroes of games at 4 to 8. An upward part of 4.5 m/s is a jump of a metre.
    ///
    /// ```
    /// use rockslide::d3::*;
    ///
    /// let mut world = World::new();
    /// world.spawn(BodyDef::fixed().at([0.0, -0.5, 0.0]).shape(Geometry::cuboid(200.0, 1.0, 200.0)))?;
    /// let hero = world.add_character(CharacterDef::new([0.0, 0.95, 0.0]))?;
    /// world.character_mut(hero)?.walk([4.0, 0.0, 0.0])?;
    /// for _ in 0..60 {
    ///     world.step(1.0 / 60.0)?;
    /// }
    /// assert!(world.character(hero)?.is_grounded() && world.character(hero)?.position().x > 3.5);
    /// # Ok::<(), Error>(())
    /// ```
    #[derive(Copy)]
    pub struct CharacterDef {
        /// The centre of its capsule. On ground, that is half the height and the skin above it.
        position: Position = Position::ZERO => at(position: impl IntoPosition) { position.into_position() };
        /// The direction of its head, of any length. By default y.
        up: Vector = Vector::Y => up(up: impl IntoVector) { up.into_vector() };
        /// The radius of its capsule. By default 0.4.
        radius: f32 = 0.4;
        /// The height of its capsule, caps included. By default 1.8.
        height: f32 = 1.8;
        /// The same while it crouches. By default 60% of the height, and at least two radii.
        crouch_height: Option<f32> = None => crouch_height(height: f32) { Some(height) };
        /// Whether it is crouching.
        crouching: bool = false;
        /// The gap that it keeps to everything. By default 0.02.
        skin: f32 = 0.02;
        /// The highest step that it climbs. By default 0.35.
        step_height: f32 = 0.35;
        /// The steepest slope that it climbs and stands on, in radians. By default 0.8.
        max_slope: f32 = 0.8;
        /// How far the ground may fall away in one move without its leaving it. By default 0.3.
        snap_distance: f32 = 0.3;
        /// Its mass. By default 80.
        mass: f32 = 80.0;
        /// Its strength: it pushes with up to this many times its mass, times 20 m/s². By default 2.
        push_ratio: f32 = 2.0;
        /// As for a [`ShapeDef`](super::super::ShapeDef): its row of the layer matrix.
        layer: u8 = 0;
        /// As for a shape: its group.
        group: i32 = 0;
        /// As for a shape: what it is, as bits. By default 1.
        category: u64 = 1;
        /// As for a shape: the categories that it collides with. By default all.
        mask: u64 = u64::MAX;
        /// A number of the game's own, which its body and capsule get too.
        user_data: u64 = 0;
    }
}

impl CharacterDef {
    /// The default character, with its centre here.
    pub fn new(position: impl IntoPosition) -> Self {
        Self::default().at(position)
    }

    /// Multiplies its sizes, but not its position, such as by a world's `units_per_meter`. Its mass grows as that of a
    /// shape would, so it stays as heavy against things of the same density.
    #[must_use]
    pub fn scaled(mut self, factor: f32) -> Self {
        with_default_fenv(|| {
            let Self { radius, height, crouch_height, skin, step_height, snap_distance, .. } = &mut self;
            for length in [radius, height, skin, step_height, snap_distance].into_iter().chain(crouch_height)
            {
                *length *= factor;
            }
            let [least, most] = MASS_RANGE;
            self.mass = (0..D::AXES)
                .fold(self.mass, |mass, _| mass * factor)
                .within(least.at_most(self.mass), most.at_least(self.mass));
            self
        })
    }
}

impl Engine for CharacterSpec<D> {
    type Public = CharacterDef;

    fn public(self) -> CharacterDef {
        let Self { props, position, filter, user_data } = self;
        CharacterDef {
            position: position.public(),
            up: props.up.public(),
            radius: props.radius,
            height: props.height,
            crouch_height: props.crouch_height.get(),
            crouching: props.is_crouching != 0,
            skin: props.skin,
            step_height: props.step_height,
            max_slope: props.max_slope,
            snap_distance: props.snap_distance,
            mass: props.mass,
            push_ratio: props.push_ratio,
            layer: filter.layer as u8,
            group: filter.group,
            category: filter.category.get(),
            mask: filter.mask.get(),
            user_data: user_data.get(),
        }
    }

    fn of(def: CharacterDef) -> Self {
        let props = CharacterProps {
            up: Engine::of(def.up),
            radius: def.radius,
            height: def.height,
            crouch_height: def.crouch_height.into(),
            skin: def.skin,
            step_height: def.step_height,
            max_slope: def.max_slope,
            snap_distance: def.snap_distance,
            mass: def.mass,
            push_ratio: def.push_ratio,
            is_crouching: def.crouching.into(),
        };
        let (filter, user_data) =
            (Filter::new(def.layer, def.group, def.category, def.mask), Bits64::new(def.user_data));
        Self { props, position: Engine::of(def.position), filter, user_data }
    }
}
