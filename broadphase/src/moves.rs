//! Writing new bounds into the moving tree, in parallel.

use std::ops::Range;

use rockslide_core::{Aabb, Dim, ShellSort};
use rockslide_jobs::{Team, chunks, each};

use crate::boxes::finite;
use crate::directory::Directory;
use crate::marks::{Marks, mark_lane};
use crate::node::{Nodes, Place, bytes_of, make_room};
use crate::sector::WorldBox;
use crate::tier::Tier;
use crate::tree::{Refit, Tree};

/// Fewer moves are not worth a worker.
const MOVES_PER_SHARE: usize = 256;

/// New fat bounds for a shape in the moving tier.
#[derive(Clone, Copy, Debug)]
pub struct Move<D: Dim> {
    /// The shape's slot.
    pub shape: u32,
    /// Its new bounds.
    pub fat: WorldBox<D>,
}

/// Where the moves of one list go.
#[derive(Default)]
struct Route {
    places: Vec<Place>,
    /// Holds all of their nodes.
    nodes: Range<usize>,
    /// Whether any leads into another sector.
    crosses: bool,
}

/// The leaves that changed in one run of nodes.
#[derive(Default)]
struct Share<D: Dim> {
    leaves: Vec<u32>,
    refits: Vec<Refit<D>>,
}

/// The scratch space of moves.
#[derive(Default)]
pub(crate) struct Mover<D: Dim> {
    routes: Vec<Route>,
    shares: Vec<Share<D>>,
    /// The shapes that changed their sector, ascending, with their former bounds.
    pub migrants: Vec<Move<D>>,
}

impl<D: Dim> Mover<D> {
    /// Writes the new bounds, marks their places and refits the tree.
    pub fn apply(
        &mut self,
        team: &Team,
        moves: &[Vec<Move<D>>],
        directory: &mut Directory,
        tree: &mut Tree<D>,
        marks: &mut Marks<D>,
    ) {
        let count =
            moves.iter().map(Vec::len).sum::<usize>().div_ceil(MOVES_PER_SHARE).clamp(1, team.workers());
        let alone = team.alone();
        let team = if count > 1 { team } else { &alone };
        self.route(team, moves, directory, tree);
        self.migrate(moves, directory, tree);
        if !self.migrants.is_empty() {
            self.route(team, moves, directory, tree);
        }

        marks.prepare(tree);
        let Nodes::Dense(nodes) = &mut tree.nodes else { return };
        let len = nodes.len().div_ceil(count).max(1);
        let shares = nodes.len().div_ceil(len);
        self.shares.resize_with(shares.max(self.shares.len()), Share::default);
        let (lanes, before) = (chunks(&mut marks.lanes, len), chunks(&mut marks.before, len));
        let parts = (chunks(nodes, len), lanes, before, each(&mut self.shares));
        team.for_each_part(parts, |share, (nodes, lanes, before, Share { leaves, refits }), _| {
            let first = share * len;
            leaves.clear();
            refits.clear();
            make_room(leaves, len);
            make_room(refits, len);
            for (route, moves) in self.routes.iter().zip(moves) {
                if route.nodes.end <= first || route.nodes.start >= first + len {
                    continue;
                }
                for (place, shift) in route.places.iter().zip(moves) {
                    let index = (place.node() as usize).wrapping_sub(first);
                    let Some(node) = nodes.get_mut(index) else { continue };
                    mark_lane(*place, &node.boxes, &mut lanes[index], &mut before[index], leaves);
                    node.boxes.set(place.lane(), finite(shift.fat.local));
                }
            }
            leaves.sort_unstable();
            refits.extend(leaves.iter().map(|&leaf| Refit::of(&nodes[leaf as usize - first])));
        });
        let shares = &self.shares[..shares];
        shares.iter().for_each(|share| marks.leaves.extend_from_slice(&share.leaves));
        tree.refit_leaves(shares.iter().flat_map(|share| &share.refits), &mut marks.wave);
        // A leaf cannot hold the former bounds of a migrant, so the search takes all of its pairs for new.
        for place in self.migrants.iter().filter_map(|migrant| directory.find_mover(migrant.shape)) {
            marks.before[place.node() as usize].set(place.lane(), Aabb::empty());
        }
    }

    fn route(&mut self, team: &Team, moves: &[Vec<Move<D>>], directory: &Directory, tree: &Tree<D>) {
        self.routes.resize_with(moves.len().max(self.routes.len()), Route::default);
        let root = tree.root.map(|root| &tree.nodes[root.node()]);
        let only_sector = root.filter(|root| !root.is_mixed()).map(|root| root.sector);
        team.for_each_part(each(&mut self.routes[..moves.len()]), |list, route, _| {
            route.places.clear();
            make_room(&mut route.places, moves[list].capacity());
            let moves = &moves[list];
            route.places.extend(
                moves.iter().map(|shift| directory.find_mover(shift.shape).unwrap_or(Place::NOWHERE)),
            );
            let nodes = route.places.iter().map(|place| place.node() as usize);
            route.nodes = nodes.clone().min().unwrap_or(0)..nodes.max().map_or(0, |last| last + 1);
            route.crosses = match only_sector {
                Some(sector) => moves.iter().any(|shift| shift.fat.sector != sector),
                None => moves.iter().zip(&route.places).any(|(shift, &place)| {
                    place != Place::NOWHERE && shift.fat.sector != tree.nodes[place.node()].sector
                }),
            };
        });
    }

    /// Takes the shapes that change their sector to leaves of the new one.
    fn migrate(&mut self, moves: &[Vec<Move<D>>], directory: &mut Directory, tree: &mut Tree<D>) {
        self.migrants.clear();
        let lists = self.routes.iter().zip(moves).filter(|(route, _)| route.crosses);
        for &Move { shape, fat } in lists.flat_map(|(_, moves)| moves) {
            let Some(place) = directory.find_mover(shape) else { continue };
            let former = tree.bounds_at(place);
            if former.sector != fat.sector {
                self.migrants.push(Move { shape, fat: former });
                tree.remove(place);
                tree.insert(shape, fat.finite(), &mut |shape, place| {
                    directory.relocate(shape, Tier::Moving, place)
                });
            }
        }
        self.migrants.shell_sort_by_key(|migrant| migrant.shape);
    }

    /// The former bounds of a shape, if it changed its sector in the last moves.
    pub fn migrated_from(&self, shape: u32) -> Option<WorldBox<D>> {
        let index = self.migrants.binary_search_by_key(&shape, |migrant| migrant.shape).ok()?;
        Some(self.migrants[index].fat)
    }

    pub fn memory_bytes(&self) -> usize {
        let routes = self.routes.iter().map(|route| bytes_of(&route.places));
        let shares = self.shares.iter().map(|share| bytes_of(&share.leaves) + bytes_of(&share.refits));
        routes.chain(shares).sum::<usize>() + bytes_of(&self.migrants)
    }
}
