//! Packing islands into groups that are solved apart from each other.
//!
//! Islands share no body, so the packing never changes a result and may follow the machine.

use std::ops::Range;

use rockslide_core::tuning::MAX_SUBSTEPS;

/// A group of this many bodies stays in a core's own cache through all substeps.
const CACHED_BODIES: usize = 512;
/// Smaller groups leave too many lanes empty.
const FEWEST_BODIES: usize = 128;
/// Entries hold a group's number in 16 bits. Packing leaves groups at least half full, bar the last ones.
const MOST_GROUPS: usize = 30_000;

/// Bodies that are solved together, with their constraints.
#[derive(Clone, Debug, Default)]
pub(crate) struct Group {
    /// Its part of [`Partition::members`]. Dynamic bodies come first.
    pub members: Range<usize>,
    /// How many of the members are dynamic.
    pub dynamic: usize,
    pub extra_substeps: u32,
    /// Whether all workers solve it together, rather than one alone.
    pub shared: bool,
    /// Its part of the schedule's stages.
    pub stages: Range<usize>,
}

/// What colouring needs to know of a body.
#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    /// The colours of its constraints so far.
    pub colours: u32,
    /// All ones for a dynamic body. Any number of constraints in a colour may share another body.
    pub exclusive: u32,
    /// Its place among its group's members.
    pub place: u32,
    pub group: u32,
}

#[derive(Clone, Copy, Default)]
struct Island {
    bodies: u32,
    extra_substeps: u32,
    group: u32,
}

#[derive(Default)]
pub(crate) struct Partition {
    pub groups: Vec<Group>,
    /// The rows of the bodies, group after group.
    pub members: Vec<u32>,
    /// By row, with one more at the end that stands for every body at rest.
    pub(super) nodes: Vec<Node>,
    islands: Vec<Island>,
    cursors: Vec<[u32; 2]>,
}

impl Partition {
    /// The place of a body at rest: past the members of any group.
    pub const AT_REST: u32 = u32::MAX;

    /// Puts every body in one shared group.
    pub fn keep_whole(&mut self, bodies: usize, is_dynamic: impl Fn(usize) -> bool) {
        self.groups.clear();
        self.groups.push(Group { shared: true, ..Group::default() });
        self.place_members(bodies, is_dynamic, |_| 0);
    }

    /// Packs the islands in the order of their first rows. Returns the bodies in groups that are not shared.
    pub fn pack(
        &mut self,
        roots: &[u32],
        extra_substeps: &[u32],
        is_dynamic: impl Fn(usize) -> bool,
        workers: usize,
    ) -> usize {
        let mut islands = std::mem::take(&mut self.islands);
        islands.clear();
        islands.resize(roots.len(), Island::default());
        for (&root, &extra) in roots.iter().zip(extra_substeps) {
            let island = &mut islands[root as usize];
            island.bodies += 1;
            island.extra_substeps = island.extra_substeps.max(extra.min(MAX_SUBSTEPS));
        }

        let fair_share = roots.len() / (4 * workers);
        let capacity = fair_share.clamp(FEWEST_BODIES, CACHED_BODIES).max(roots.len() / MOST_GROUPS);
        let most_alone = fair_share.max(CACHED_BODIES).max(capacity);
        // The group being filled, and its size, for each substep count: alone and shared.
        let mut open = [[None::<(u32, usize)>; 2]; MAX_SUBSTEPS as usize + 1];
        let mut alone = 0;
        self.groups.clear();
        for island in islands.iter_mut().filter(|island| island.bodies > 0) {
            let bodies = island.bodies as usize;
            let shared = bodies > most_alone;
            let open = &mut open[island.extra_substeps as usize][usize::from(shared)];
            let (group, size) =
                open.filter(|&(_, size)| shared || size + bodies <= capacity).unwrap_or_else(|| {
                    self.groups.push(Group {
                        extra_substeps: island.extra_substeps,
                        shared,
                        ..Group::default()
                    });
                    (self.groups.len() as u32 - 1, 0)
                });
            *open = Some((group, size + bodies));
            island.group = group;
            alone += if shared { 0 } else { bodies };
        }
        self.place_members(roots.len(), is_dynamic, |row| islands[roots[row] as usize].group);
        self.islands = islands;
        alone
    }

    fn place_members(
        &mut self,
        bodies: usize,
        is_dynamic: impl Fn(usize) -> bool,
        group_of: impl Fn(usize) -> u32,
    ) {
        self.cursors.clear();
        self.cursors.resize(self.groups.len(), [0; 2]);
        self.nodes.clear();
        self.nodes.extend((0..bodies).map(|row| {
            let (dynamic, group) = (is_dynamic(row), group_of(row));
            let count = &mut self.cursors[group as usize][usize::from(!dynamic)];
            *count += 1;
            Node { colours: 0, exclusive: if dynamic { u32::MAX } else { 0 }, place: *count - 1, group }
        }));

        let mut end = 0;
        for (group, &[dynamic, kinematic]) in self.groups.iter_mut().zip(&self.cursors) {
            group.members = end..end + (dynamic + kinematic) as usize;
            group.dynamic = dynamic as usize;
            end = group.members.end;
        }
        self.members.resize(bodies, 0);
        for (row, node) in self.nodes.iter_mut().enumerate() {
            let group = &self.groups[node.group as usize];
            node.place += group.dynamic as u32 & !node.exclusive;
            self.members[group.members.start + node.place as usize] = row as u32;
        }
        self.nodes.push(Node { place: Self::AT_REST, ..Node::default() });
    }

    pub fn memory_bytes(&self) -> usize {
        self.members.capacity() * 4
            + self.nodes.capacity() * size_of::<Node>()
            + self.islands.capacity() * size_of::<Island>()
    }
}
