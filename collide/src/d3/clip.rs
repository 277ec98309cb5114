//! Clipping polygons and segments against planes.

use rockslide_core::{Vec3, Vector};

/// A corner of a [`Polygon`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Corner {
    pub point: Vec3,
    /// Names the line that arrives here.
    pub arriving: u8,
    /// Names the line that leaves.
    pub leaving: u8,
}

impl Corner {
    /// Names the corner: an original one by itself, a cut by its two lines. Ids below 4 are for level patches.
    #[inline(always)]
    pub fn id(self) -> u8 {
        if (self.arriving | self.leaving) < 128 {
            vertex_id(self.leaving)
        } else {
            crossing_id(self.arriving, self.leaving)
        }
    }
}

/// The id of the original corner with this name.
#[inline(always)]
pub(crate) fn vertex_id(name: u8) -> u8 {
    4 + name
}

/// The id of the point where two named lines cross.
#[inline(always)]
pub(crate) fn crossing_id(first: u8, second: u8) -> u8 {
    (132 + (u32::from(first) * 37 + u32::from(second) * 11) % 113) as u8
}

/// A convex polygon, a segment or a point, in buffers that are reused.
#[derive(Debug, Default)]
pub(crate) struct Polygon {
    pub corners: Vec<Corner>,
    spare: Vec<Corner>,
}

impl Polygon {
    /// Starts again with these corners, each given with a name below 128.
    #[inline(always)]
    pub fn reset(&mut self, corners: impl Iterator<Item = (Vec3, u8)>) {
        self.corners.clear();
        for (point, name) in corners {
            self.corners.push(Corner { point, arriving: name, leaving: name });
        }
        let mut arriving = self.corners.last().map_or(0, |corner| corner.leaving);
        for corner in &mut self.corners {
            corner.arriving = std::mem::replace(&mut arriving, corner.leaving);
        }
    }

    /// Keeps the part where `outward . (point - on_plane) <= slack`. The plane's name is below 128.
    #[inline(always)]
    pub fn clip(&mut self, on_plane: Vec3, outward: Vec3, slack: f32, name: u8) {
        let Some(&(mut from)) = self.corners.last() else { return };
        let (name, is_segment) = (name | 128, self.corners.len() == 2);
        let mut from_height = outward.dot(from.point - on_plane) - slack;
        self.spare.clear();
        for &to in &self.corners {
            let to_height = outward.dot(to.point - on_plane) - slack;
            let (from_inside, to_inside) = (from_height <= 0.0, to_height <= 0.0);
            // A segment is walked both ways, but is cut only once.
            if from_inside != to_inside && (from_inside || !is_segment) {
                let point = from.point + (to.point - from.point) * (from_height / (from_height - to_height));
                let [arriving, leaving] = if is_segment {
                    [to.arriving, to.leaving]
                } else if from_inside {
                    [from.leaving, name]
                } else {
                    [name, from.leaving]
                };
                self.spare.push(Corner { point, arriving, leaving });
            }
            if to_inside {
                self.spare.push(to);
            }
            (from, from_height) = (to, to_height);
        }
        std::mem::swap(&mut self.corners, &mut self.spare);
    }
}
