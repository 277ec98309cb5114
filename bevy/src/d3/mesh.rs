//! Colliders from meshes, built off the main thread and cached.

use std::collections::HashMap;

use bevy_app::{App, PreUpdate};
use bevy_asset::{AssetEvent, AssetId, AssetServer, Assets};
use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_mesh::{Mesh, Mesh3d, PrimitiveTopology};
use bevy_reflect::Reflect;
use bevy_reflect::std_traits::ReflectDefault;
use bevy_tasks::futures::check_ready;
use bevy_tasks::{AsyncComputeTaskPool, Task, TaskPool};

use super::{Collider, ColliderPending, PhysicsTracked};

/// Gives an entity a [`Collider`] from its `Mesh3d` once that has loaded, and again when it changes.
///
/// Entities with one mesh share the result. Until it is there, the entity is [`ColliderPending`].
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[component(immutable)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[require(PhysicsTracked, ColliderPending)]
#[non_exhaustive]
pub enum ColliderConstructor {
    /// Its very triangles, for a static or kinematic body.
    #[default]
    TrimeshFromMesh,
    /// Its convex hull.
    ConvexHullFromMesh,
    /// The concave solid within it, as convex parts.
    ConvexDecompositionFromMesh,
}

/// Gives a constructor to each mesh at or below an entity that has no collider of its own, such as those of a glTF scene.
///
/// The entity is [`ColliderPending`] until the first mesh appears.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[component(immutable)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[require(PhysicsTracked, ColliderPending)]
pub struct ColliderConstructorHierarchy(pub ColliderConstructor);

impl ColliderConstructorHierarchy {
    /// With this constructor for every mesh.
    pub const fn new(constructor: ColliderConstructor) -> Self {
        Self(constructor)
    }
}

type Built = Result<Collider, String>;

enum Build {
    Running(Task<Built>),
    Done(Built),
}

#[derive(Resource, Default)]
struct Workshop {
    /// Entities that may have brought meshes under a hierarchy.
    arrivals: Vec<Entity>,
    /// Those with a constructor that is yet to be carried out.
    orders: EntityHashSet,
    builds: HashMap<(AssetId<Mesh>, ColliderConstructor), Build>,
}

fn triangles_of(mesh: &Mesh) -> Result<(Vec<Vec3>, Vec<[u32; 3]>), String> {
    let positions = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).map_err(|error| error.to_string())?;
    let vertices: Vec<Vec3> = positions
        .as_float3()
        .ok_or("its positions are not three floats")?
        .iter()
        .map(|&at| at.into())
        .collect();
    let indices: Vec<u32> = match mesh.try_indices_option().map_err(|error| error.to_string())? {
        Some(indices) => indices.iter().map(|index| index as u32).collect(),
        None => (0..vertices.len() as u32).collect(),
    };
    let unwound = |(place, own): (usize, &[u32])| [own[place % 2], own[1 - place % 2], own[2]];
    match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => Ok((vertices, indices.as_chunks().0.to_vec())),
        PrimitiveTopology::TriangleStrip => {
            Ok((vertices, indices.windows(3).enumerate().map(unwound).collect()))
        }
        other => Err(format!("it is a {other:?}, and has no triangles")),
    }
}

fn start(mesh: &Mesh, constructor: ColliderConstructor) -> Build {
    let triangles = triangles_of(mesh);
    Build::Running(AsyncComputeTaskPool::get_or_init(TaskPool::new).spawn(async move {
        let (vertices, triangles) = triangles?;
        let collider = match constructor {
            ColliderConstructor::TrimeshFromMesh => Collider::trimesh(&vertices, &triangles),
            ColliderConstructor::ConvexHullFromMesh => Collider::convex_hull(&vertices),
            ColliderConstructor::ConvexDecompositionFromMesh => {
                Collider::convex_decomposition(&vertices, &triangles)
            }
        };
        collider.map_err(|error| error.to_string())
    }))
}

type Meshes<'w, 's> = Query<'w, 's, (Has<Collider>, Has<ColliderConstructor>), With<Mesh3d>>;

fn spread_constructors(
    mut commands: Commands,
    mut workshop: ResMut<Workshop>,
    (hierarchies, meshes): (Query<&ColliderConstructorHierarchy>, Meshes),
    (parents, children): (Query<&ChildOf>, Query<&Children>),
) {
    let arrivals = std::mem::take(&mut workshop.arrivals);
    if hierarchies.is_empty() {
        return;
    }
    let mut seen = EntityHashSet::new();
    for arrival in arrivals {
        let mut stack = vec![arrival];
        while let Some(entity) = stack.pop() {
            if !seen.insert(entity) {
                continue;
            }
            stack.extend(children.get(entity).into_iter().flatten());
            let Ok((has_collider, has_constructor)) = meshes.get(entity) else { continue };
            let mut above = [entity].into_iter().chain(parents.iter_ancestors(entity));
            if let Some((root, hierarchy)) = above.find_map(|own| Some((own, hierarchies.get(own).ok()?))) {
                // A root with a constructor waits for that.
                if !meshes.get(root).is_ok_and(|(_, has_constructor)| has_constructor) {
                    commands.entity(root).try_remove::<ColliderPending>();
                }
                if !has_collider && !has_constructor {
                    commands.entity(entity).try_insert(hierarchy.0);
                }
            }
        }
    }
}

fn build_colliders(
    mut commands: Commands,
    mut workshop: ResMut<Workshop>,
    (meshes, mut events): (Res<Assets<Mesh>>, MessageReader<AssetEvent<Mesh>>),
    server: Option<Res<AssetServer>>,
    sources: Query<(Entity, &Mesh3d, &ColliderConstructor, Option<&Name>)>,
) {
    let Workshop { orders, builds, .. } = &mut *workshop;
    for event in events.read() {
        if let AssetEvent::Modified { id } | AssetEvent::Unused { id } = *event {
            let known = builds.len();
            builds.retain(|key, _| key.0 != id);
            if builds.len() < known && matches!(event, AssetEvent::Modified { .. }) {
                orders.extend(sources.iter().filter(|source| source.1.id() == id).map(|source| source.0));
            }
        }
    }
    orders.retain(|&entity| {
        let Ok((_, handle, &constructor, name)) = sources.get(entity) else { return false };
        let mut failure = Build::Done(Err("it failed to load".into()));
        let build = match meshes.get(handle) {
            Some(mesh) => {
                builds.entry((handle.id(), constructor)).or_insert_with(|| start(mesh, constructor))
            }
            None if server.as_ref().is_some_and(|server| server.load_state(handle.id()).is_failed()) => {
                &mut failure
            }
            None => return true,
        };
        if let Build::Running(task) = build
            && let Some(built) = check_ready(task)
        {
            *build = Build::Done(built);
        }
        let Build::Done(built) = build else { return true };
        match built {
            Ok(collider) => _ = commands.entity(entity).try_insert(collider.clone()),
            Err(error) => log::error!(
                "physics of entity {entity}{}: its mesh gives no collider: {error}",
                name.map_or(String::new(), |name| format!(" ({name})"))
            ),
        }
        commands.entity(entity).try_remove::<ColliderPending>();
        false
    });
}

pub(super) fn add_to(app: &mut App) {
    app.init_resource::<Workshop>()
        .register_type::<ColliderConstructor>()
        .register_type::<ColliderConstructorHierarchy>();
    app.add_observer(
        |new: On<Insert<(Mesh3d, ChildOf, ColliderConstructorHierarchy)>>, mut workshop: ResMut<Workshop>| {
            workshop.arrivals.push(new.entity);
        },
    );
    app.add_observer(
        |new: On<Insert<(Mesh3d, ColliderConstructor)>>,
         constructors: Query<&ColliderConstructor>,
         mut workshop: ResMut<Workshop>| {
            workshop.orders.extend(constructors.contains(new.entity).then_some(new.entity));
        },
    );
    app.add_observer(
        |gone: On<Remove<(ColliderConstructor, ColliderConstructorHierarchy)>>, mut commands: Commands| {
            commands.entity(gone.entity).try_remove::<ColliderPending>();
        },
    );
    app.add_systems(
        PreUpdate,
        (spread_constructors, build_colliders.run_if(resource_exists::<Assets<Mesh>>)).chain(),
    );
}
