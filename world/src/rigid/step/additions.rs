//! What the game systems add to the solver's problem for one step.

use rockslide_solver::{Coupled, Links, TableIndex, Tag, Twist, Wheel};

use crate::space::Space;
use crate::store::heap::heap;

/// All that the plan depends on.
#[derive(Default, PartialEq)]
pub(in crate::rigid) struct Outline {
    /// The ground and the chassis of each wheel.
    pub wheel_ends: Vec<[TableIndex; 2]>,
    pub coupled: Vec<Coupled>,
}

#[derive(Default)]
pub(in crate::rigid) struct Additions<D: Space> {
    pub outline: Outline,
    /// That of the last step.
    last_outline: Outline,
    pub wheels: Vec<Wheel<D>>,
    pub wheel_tags: Vec<Tag>,
    /// By row: the acceleration of each coupled body.
    pub pushes: Vec<Twist<D>>,
    /// The turns that systems take with each other, whatever bodies they couple.
    pub least_intervals: u32,
}

heap!(Outline { wheel_ends coupled });
heap!(Additions<D> { outline last_outline wheels wheel_tags pushes least_intervals });

impl<D: Space> Additions<D> {
    pub fn begin_step(&mut self) {
        std::mem::swap(&mut self.outline, &mut self.last_outline);
        self.outline.wheel_ends.clear();
        self.outline.coupled.clear();
        self.wheels.clear();
        self.pushes.clear();
        self.least_intervals = 1;
    }

    /// Once all is added: readies it for a plan, and returns whether it needs a new one.
    pub fn close(&mut self) -> bool {
        self.wheel_tags.clear();
        self.wheel_tags.resize(self.wheels.len(), Tag::WHEEL);
        self.outline != self.last_outline
    }

    pub fn intervals(&self) -> u32 {
        self.outline.coupled.iter().map(|body| body.intervals).fold(self.least_intervals.max(1), u32::max)
    }
}

impl Outline {
    pub fn wheel_links(&self) -> Links<'_> {
        Links { ends: &self.wheel_ends, shift: 0 }
    }
}
