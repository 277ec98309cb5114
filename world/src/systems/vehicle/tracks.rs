//! Tracks: belts that make several wheels pull, brake and turn as one.

use rockslide_core::Lanes;

use super::layout::Station;
use super::props::MAX_TRACKS;
use super::{WheelProps, WheelState};
use crate::space::Space;

/// The sums of some numbers over the wheels of each track, after those for the wheels that have none.
fn by_track<D: Space, const N: usize>(
    props: &[WheelProps<D>],
    terms: impl Fn(usize) -> [f32; N],
) -> Option<[[f32; N]; MAX_TRACKS + 1]> {
    props.iter().find(|wheel| wheel.track != 0)?;
    let mut sums = [[0.0; N]; MAX_TRACKS + 1];
    for (place, wheel) in props.iter().enumerate() {
        sums[wheel.track as usize].iter_mut().zip(terms(place)).for_each(|(sum, term)| *sum += term);
    }
    Some(sums)
}

/// Moves the drive and brake of each track to its wheels that are on the ground, by their loads.
pub(super) fn share_along_tracks<D: Space>(
    stations: &mut [Station<D>],
    wheels: &[WheelState<D>],
    props: &[WheelProps<D>],
    weight: f32,
) {
    // One that has only now come down has borne nothing yet.
    let load = |own: &Station<D>, wheel: &WheelState<D>| {
        own.footprint.map_or(0.0, |_| wheel.spring_force + wheel.stop_force + 1e-3 * weight * own.load)
    };
    let Some(sums) = by_track(props, |place| {
        [stations[place].drive, stations[place].brake, load(&stations[place], &wheels[place])]
    }) else {
        return;
    };
    for ((own, wheel), props) in
        stations.iter_mut().zip(wheels).zip(props).filter(|(_, props)| props.track != 0)
    {
        let [drive, brake, whole] = sums[props.track as usize];
        if whole > 0.0 {
            let share = load(own, wheel) / whole;
            (own.drive, own.brake) = (drive * share, brake * share);
        }
    }
}

/// Gives the wheels of each track the speed that those on the ground have, by their loads.
pub(super) fn turn_with_tracks<D: Space>(wheels: &mut [WheelState<D>], props: &[WheelProps<D>]) {
    let load = |wheel: &WheelState<D>| wheel.spring_force + wheel.stop_force;
    let terms = |place: usize| {
        [wheels[place].spin * props[place].radius * load(&wheels[place]), load(&wheels[place])]
    };
    let Some(sums) = by_track(props, terms) else { return };
    for (wheel, props) in wheels.iter_mut().zip(props).filter(|(_, props)| props.track != 0) {
        let [sum, whole] = sums[props.track as usize];
        let spin = sum * whole.inverse_or_zero() / props.radius;
        if whole > 0.0 && spin.is_finite() {
            wheel.spin = spin;
        }
    }
}
