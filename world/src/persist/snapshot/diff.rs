//! Finding where two worlds differ.

use std::collections::BTreeMap;
use std::fmt;

use rockslide_core::{BodyId, Column, Columns, JointId, Number, ShapeId, StateHasher};

use super::Snapshot;
use super::bytes::store_world;
use crate::space::Space;
use crate::state::State;
use crate::store::Parts;

/// A diff stops after this many differences.
const MAX_DIFFERENCES: usize = 32;
/// A value is shown up to this many numbers.
const MAX_NUMBERS: usize = 8;
const NO_OWNER: u32 = u32::MAX;

/// One field in which two snapshots differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The part of the world, as its hash is named: `"bodies"`, `"contacts"`, `"joints"` and so on.
    pub part: String,
    /// The body that the field belongs to, if it is a body's or a shape's.
    pub body: Option<BodyId>,
    /// The shape that it belongs to. For a contact, this is the first of the two.
    pub shape: Option<ShapeId>,
    /// The joint that it belongs to.
    pub joint: Option<JointId>,
    /// The object's place in its list: its slot, or in the solver cache its row.
    pub index: Option<u32>,
    /// The name of its column, such as `history.bodies.velocity.y`.
    pub field: String,
    /// Its value in each snapshot, to be read by a person.
    pub values: [String; 2],
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.joint, self.shape, self.body, self.index) {
            (Some(joint), ..) => write!(out, "{joint:?}"),
            (_, Some(shape), ..) => write!(out, "{shape:?}"),
            (_, _, Some(body), _) => write!(out, "{body:?}"),
            (.., Some(index)) => write!(out, "{} {index}", self.part),
            _ => out.write_str(&self.part),
        }?;
        write!(out, ": {} is {} against {}", self.field, self.values[0], self.values[1])
    }
}

/// The part that a field of the state belongs to.
fn part_of(field: &str) -> &str {
    match field {
        "rules" | "steps" | "pace" => "settings",
        "pairs" | "touches" => "contacts",
        "field_ids" | "field_handles" => "fields",
        "owed" | "partings" => "events",
        "hooked" => "hooks",
        _ => field,
    }
}

impl<D: Space> State<D> {
    pub fn part_hashes(&self) -> Vec<(&'static str, u64)> {
        let mut parts = BTreeMap::<_, StateHasher>::new();
        self.visit_parts(&mut |field, value| value.hash_state(parts.entry(part_of(field)).or_default()));
        parts.into_iter().map(|(part, hasher)| (part, hasher.finish())).collect()
    }
}

/// The words of each owner.
fn values(column: &Column) -> BTreeMap<u32, Vec<u32>> {
    let words = column.words.to_vec();
    let mut words = words.as_slice();
    let runs = column.owners.chunk_by(|a, b| a == b);
    runs.map(|run| (run[0], words.split_off(..run.len()).unwrap_or_default().to_vec())).collect()
}

fn show(words: Option<&Vec<u32>>, number: Number) -> String {
    let Some(words) = words else { return "absent".into() };
    let long = |pair: &[u32]| pair.iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word));
    let size = if matches!(number, Number::Long | Number::Double) { 2 } else { 1 };
    let shown = words.chunks(size).take(MAX_NUMBERS).map(|words| match number {
        Number::Integer | Number::Long => long(words).to_string(),
        Number::Float => format!("{:?}", f32::from_bits(words[0])),
        Number::Double => format!("{:?}", f64::from_bits(long(words))),
    });
    let shown = shown.collect::<Vec<_>>().join(", ");
    match words.len() / size {
        1 => shown,
        2..=MAX_NUMBERS => format!("[{shown}]"),
        _ => format!("[{shown}, ...]"),
    }
}

impl<D: Space> Snapshot<D> {
    /// The first fields that differ: those of the model before those of the solver cache, and by slot.
    pub fn diff(&self, other: &Self) -> Vec<Difference> {
        let traced = [self, other].map(|snapshot| {
            let mut columns = Columns::tracing();
            store_world(&snapshot.state, &mut columns);
            columns
        });
        let mut paths = BTreeMap::<String, (usize, [Option<&Column>; 2])>::new();
        for (side, columns) in traced.iter().enumerate() {
            for (index, column) in columns.filled() {
                paths.entry(columns.path(index)).or_insert((index, [None; 2])).1[side] = Some(column);
            }
        }
        let mut found = BTreeMap::new();
        for (path, (order, columns)) in &paths {
            let [a, b] = columns.map(|column| column.map(|column| (&column.words, &column.owners)));
            let Some(column) = columns[0].or(columns[1]).filter(|_| a != b) else { continue };
            let list: Vec<&str> = path.strip_prefix("history.").unwrap_or(path).split('.').collect();
            let part = part_of(list[0]);
            let rank =
                ["settings", "bodies", "shapes", "joints"].iter().take_while(|&&first| first != part).count();
            let [a, b] = columns.map(|column| column.map(values).unwrap_or_default());
            let differing = |one: &BTreeMap<u32, Vec<u32>>| {
                one.keys()
                    .copied()
                    .filter(|owner| a.get(owner) != b.get(owner))
                    .take(MAX_DIFFERENCES)
                    .collect::<Vec<_>>()
            };
            for owner in [differing(&a), differing(&b)].concat() {
                let (index, values) = (
                    (owner != NO_OWNER).then_some(owner),
                    [&a, &b].map(|side| show(side.get(&owner), column.number)),
                );
                let (field, (body, shape, joint)) = (path.clone(), Default::default());
                let mut difference =
                    Difference { part: part.into(), body, shape, joint, index, field, values };
                if let Some(index) = index {
                    for snapshot in [self, other] {
                        let (body, shape, joint) = snapshot.state.rigid.objects_at(&list, index);
                        (difference.body, difference.shape, difference.joint) = (
                            difference.body.or(body),
                            difference.shape.or(shape),
                            difference.joint.or(joint),
                        );
                    }
                }
                found.insert((column.is_cache, rank, part, owner, *order, path), difference);
            }
        }
        found.into_values().take(MAX_DIFFERENCES).collect()
    }
}
