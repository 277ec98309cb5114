//! The states of bodies, quantised. `docs/formats.md` has the layout.

use std::f32::consts::FRAC_1_SQRT_2;

use bytemuck::{cast_slice, cast_slice_mut};
use rockslide_core::error::corrupt;
use rockslide_core::{Error, Handle, Lanes, Position, Rotation, Vector};
use rockslide_solver::{Placement, Twist};

use super::bits::{BitReader, BitWriter};
use crate::check::ensure;
use crate::rigid::BodyState;
use crate::space::Space;

/// The first byte is this plus the dimension.
const MARK: u8 = 0xB0;
/// The least step of positions, speeds and spins: in metres, metres a second and radians a second.
const QUANTUM: f32 = 1.0 / 1024.0;
/// The axes of a velocity share a power of two that their step is multiplied by.
const SCALE_BITS: u32 = 4;
/// Enough for the range of positions in the least units.
const POSITION_BITS: u32 = 52;

/// The bits of each component of a rotation, a velocity and a spin. 2D has fewer components, and so can afford more.
const fn widths<D: Space>() -> [u32; 3] {
    if D::AXES == 2 { [15, 12, 12] } else { [11, 8, 7] }
}

fn greatest_in(width: u32) -> f32 {
    ((1 << (width - 1)) - 1) as f32
}

/// The power of two, and the step that it gives.
fn scale_of<V: Vector<f32>>(vector: V, quantum: f32, width: u32) -> (u32, f32) {
    let (last, reach) = ((1 << SCALE_BITS) - 1, quantum * greatest_in(width));
    let power =
        (0..last).find(|power| vector.magnitudes().greatest() <= reach * (1 << power) as f32).unwrap_or(last);
    (power, quantum * (1 << power) as f32)
}

fn put_level(out: &mut BitWriter, steps: f32, width: u32) {
    out.put_signed(steps.nearest_whole().within(-greatest_in(width), greatest_in(width)) as i64, width);
}

fn put_vector<V: Vector<f32>>(out: &mut BitWriter, vector: V, quantum: f32, width: u32) {
    let (power, step) = scale_of(vector, quantum, width);
    out.put(power.into(), SCALE_BITS);
    (0..size_of::<V>() / 4).for_each(|axis| put_level(out, vector.axis(axis) / step, width));
}

fn take_vector<V: Vector<f32>>(input: &mut BitReader<'_>, quantum: f32, width: u32) -> Option<V> {
    let (step, mut axes) = (quantum * (1 << input.take(SCALE_BITS)?) as f32, [0.0; 3]);
    for axis in &mut axes[..size_of::<V>() / 4] {
        *axis = input.take_signed(width)? as f32 * step;
    }
    Some(V::from_axes(|axis| axes[axis]))
}

/// The step of a rotation's components. All but the greatest are below the root of one half.
fn rotation_step<D: Space>() -> f32 {
    FRAC_1_SQRT_2 / greatest_in(widths::<D>()[0])
}

/// Leaves out the greatest component, but for its sign.
fn put_rotation<D: Space>(out: &mut BitWriter, rotation: D::Rotation<f32>) {
    let parts: &[f32] = cast_slice(std::slice::from_ref(&rotation));
    let greatest =
        (0..parts.len()).fold(0, |best, own| if parts[own].abs() > parts[best].abs() { own } else { best });
    out.put(greatest as u64, parts.len().ilog2());
    out.put((parts[greatest] < 0.0).into(), 1);
    for own in (0..parts.len()).filter(|&own| own != greatest) {
        put_level(out, parts[own] / rotation_step::<D>(), widths::<D>()[0]);
    }
}

fn take_rotation<D: Space>(input: &mut BitReader<'_>) -> Option<D::Rotation<f32>> {
    let mut rotation = [D::Rotation::<f32>::IDENTITY];
    let parts: &mut [f32] = cast_slice_mut(&mut rotation);
    let (greatest, is_negative, mut rest) =
        (input.take(parts.len().ilog2())? as usize, input.take(1)? != 0, 1.0);
    for own in (0..parts.len()).filter(|&own| own != greatest) {
        parts[own] = input.take_signed(widths::<D>()[0])? as f32 * rotation_step::<D>();
        rest -= parts[own] * parts[own];
    }
    parts[greatest] = (rest >= 0.0).then(|| if is_negative { -rest.sqrt() } else { rest.sqrt() })?;
    Some(rotation[0])
}

/// What a server says of some bodies.
#[derive(Clone, Debug)]
pub struct Message<D: Space> {
    /// The number of steps that its world had taken.
    pub steps: u64,
    units_per_meter: f32,
    /// By ascending slot, with none twice.
    pub states: Vec<BodyState<D>>,
}

impl<D: Space> Message<D> {
    pub(super) fn new(steps: u64, units_per_meter: f32, states: Vec<BodyState<D>>) -> Self {
        Self { steps, units_per_meter, states }
    }

    fn quantum(&self) -> f32 {
        QUANTUM * self.units_per_meter
    }

    /// Whether a pose and a velocity could each have been written as those of a state that was read.
    pub(super) fn could_stand_for(
        &self,
        read: &BodyState<D>,
        placement: Placement<D>,
        velocity: Twist<D>,
    ) -> [bool; 2] {
        fn is_near<V: Vector<f32>>(read: V, own: V, quantum: f32, width: u32) -> bool {
            (own - read).magnitudes().greatest() <= scale_of(read, quantum, width).1
        }
        let [_, linear, angular] = widths::<D>();
        [
            (placement.position - read.placement.position).magnitudes().greatest() <= self.quantum()
                && placement.rotation.distance(read.placement.rotation) <= 4.0 * rotation_step::<D>(),
            is_near(read.velocity.linear, velocity.linear, self.quantum(), linear)
                && is_near(read.velocity.angular, velocity.angular, QUANTUM, angular),
        ]
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let mut out = BitWriter::default();
        out.put((MARK + D::AXES as u8).into(), 8);
        out.put(self.units_per_meter.to_bits().into(), 32);
        out.put_small(self.steps);
        out.put_small(self.states.len() as u64);
        let level = |state: &BodyState<D>, axis| {
            (state.placement.position.axis(axis) / f64::from(self.quantum())).round() as i64
        };
        let mut ranges = [(0, 0); 3];
        for (axis, range) in ranges[..D::AXES].iter_mut().enumerate() {
            let levels = || self.states.iter().map(|state| level(state, axis));
            let (least, greatest) = levels().min().zip(levels().max()).unwrap_or_default();
            *range = (least, i64::BITS - (greatest - least).leading_zeros());
            out.put_small(least.unsigned_abs());
            out.put((least < 0).into(), 1);
            out.put(range.1.into(), 6);
        }
        let (mut next_slot, [_, linear, angular]) = (0, widths::<D>());
        for state in &self.states {
            out.put_small((state.body.slot - next_slot).into());
            out.put_small((state.body.generation - 1).into());
            next_slot = state.body.slot + 1;
            (0..D::AXES).for_each(|axis| out.put_signed(level(state, axis) - ranges[axis].0, ranges[axis].1));
            put_rotation::<D>(&mut out, state.placement.rotation);
            out.put(state.is_awake.into(), 1);
            if state.is_awake != 0 {
                put_vector(&mut out, state.velocity.linear, self.quantum(), linear);
                put_vector(&mut out, state.velocity.angular, QUANTUM, angular);
            }
        }
        out.bytes.extend(crc32fast::hash(&out.bytes).to_le_bytes());
        out.bytes
    }

    /// Reads untrusted bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (content, check) = bytes.split_last_chunk().ok_or_else(|| corrupt("the states are truncated"))?;
        ensure!(
            crc32fast::hash(content).to_le_bytes() == *check,
            "the states were altered or truncated: their checksum is wrong"
        );
        ensure!(
            content.first() == Some(&(MARK + D::AXES as u8)),
            "the bytes are not the states of {}D bodies",
            D::AXES
        );
        let mut input = BitReader { bytes: content, at: 8 };
        let message = Self::read(&mut input).filter(|_| input.at.div_ceil(8) == content.len());
        message.ok_or_else(|| corrupt("the states are unsound"))
    }

    fn read(input: &mut BitReader<'_>) -> Option<Self> {
        let units_per_meter =
            Some(f32::from_bits(input.take(32)? as u32)).filter(|units| units.is_normal() && *units > 0.0)?;
        let mut message = Self::new(input.take_small()?, units_per_meter, Vec::new());
        let (count, mut ranges) = (input.take_small()?, [(0.0, 0); 3]);
        for range in &mut ranges[..D::AXES] {
            let least = input.take_small()? as f64 * if input.take(1)? == 0 { 1.0 } else { -1.0 };
            *range = (least, Some(input.take(6)? as u32).filter(|&width| width <= POSITION_BITS)?);
        }
        let (mut next_slot, [_, linear, angular], quantum) = (0_u64, widths::<D>(), message.quantum());
        for _ in 0..count {
            let slot: u32 = next_slot.checked_add(input.take_small()?)?.try_into().ok()?;
            let body = Handle { slot, generation: (input.take_small()? + 1).try_into().ok()? };
            next_slot = u64::from(slot) + 1;
            let mut axes = [0.0; 3];
            for (axis, (least, width)) in axes[..D::AXES].iter_mut().zip(ranges) {
                *axis = (least + input.take(width)? as f64) * f64::from(quantum);
            }
            let placement = Placement {
                position: Position::from_axes(|axis| axes[axis]),
                rotation: take_rotation::<D>(input)?,
            };
            let mut state =
                BodyState { body, placement, velocity: Twist::default(), is_awake: input.take(1)? as u32 };
            if state.is_awake != 0 {
                state.velocity =
                    Twist::new(take_vector(input, quantum, linear)?, take_vector(input, QUANTUM, angular)?);
            }
            message.states.push(state);
        }
        Some(message)
    }
}
