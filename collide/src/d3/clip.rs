//! Clipping polygons and segments against planes.

use std::hint::select_unpredictable;

use rockslide_core::{Vec3, Vector};

/// A corner of a [`Polygon`].
#[derive(Clone, Copy, Debug, Default)]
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
#[derive(Debug)]
pub(crate) struct Polygon {
    /// Any `u8` is an index, which is twice as many as two faces can need.
    corners: Box<[Corner; 256]>,
    spare: Box<[Corner; 256]>,
    len: u8,
}

impl Default for Polygon {
    fn default() -> Self {
        let buffer = Box::new([Corner::default(); 256]);
        Self { corners: buffer.clone(), spare: buffer, len: 0 }
    }
}

impl Polygon {
    #[inline(always)]
    pub fn corners(&self) -> &[Corner] {
        &self.corners[..self.len.into()]
    }

    /// Starts again with these corners, each given with a name below 128.
    #[inline(always)]
    pub fn reset(&mut self, corners: impl Iterator<Item = (Vec3, u8)>) {
        let (mut len, mut arriving) = (0, 0);
        for (point, leaving) in corners {
            self.corners[usize::from(len)] = Corner { point, arriving, leaving };
            (len, arriving) = (len + 1, leaving);
        }
        (self.len, self.corners[0].arriving) = (len, arriving);
    }

    /// Keeps the part where `outward . (point - on_plane) <= slack`. The plane's name is below 128.
    #[inline(always)]
    pub fn clip(&mut self, on_plane: Vec3, outward: Vec3, slack: f32, name: u8) {
        let corners = &self.corners[..self.len.into()];
        let Some(mut from) = corners.last() else { return };
        let (name, is_segment, mut len) = (name | 128, corners.len() == 2, 0u8);
        let mut from_height = outward.dot(from.point - on_plane) - slack;
        // Which corners stay cannot be predicted, so all are written, and only those that stay are counted.
        for to in corners {
            let to_height = outward.dot(to.point - on_plane) - slack;
            let (from_inside, to_inside) = (from_height <= 0.0, to_height <= 0.0);
            let point = from.point + (to.point - from.point) * (from_height / (from_height - to_height));
            let arriving = select_unpredictable(from_inside, from.leaving, name);
            let leaving = select_unpredictable(from_inside, name, from.leaving);
            // A segment is walked both ways, but is cut only once, and the cut takes the place of its end.
            self.spare[usize::from(len)] =
                if is_segment { Corner { point, ..*to } } else { Corner { point, arriving, leaving } };
            len = len.wrapping_add(u8::from((from_inside != to_inside) & (from_inside | !is_segment)));
            self.spare[usize::from(len)] = *to;
            len = len.wrapping_add(u8::from(to_inside));
            (from, from_height) = (to, to_height);
        }
        self.len = len;
        std::mem::swap(&mut self.corners, &mut self.spare);
    }
}
