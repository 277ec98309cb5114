//! The substeps of soft bodies in lanes, against width 1 of the same kernels.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use rockslide_world::base::{D3, Rotation, Simd, Vec3};
use rockslide_world::{
    Edit, Holder, Placement, RestMesh, SoftProps, SoftSpec, SoftSubsteps, World, WorldSettings,
};

/// A world of copies of a fabric, each hung by its first particle.
fn hanging(mut rest_mesh: RestMesh<D3>, copies: usize, bend_compliance: Option<f32>) -> World<D3> {
    let count = rest_mesh.points.len();
    rest_mesh.masses = vec![0.01; count];
    let spec = SoftSpec {
        props: SoftProps {
            substeps: 16,
            gravity_scale: 1.0,
            linear_damping: 1.0,
            volume_compliance: Some(0.0).into(),
            bend_compliance: bend_compliance.into(),
            ..SoftProps::default()
        },
        rest_mesh,
        placement: Placement { rotation: Rotation::IDENTITY, ..Placement::default() },
        positions: Vec::new(),
        velocities: vec![Vec3::default(); count],
        holds: vec![(0, Holder::Pin(None))],
        awake: true,
    };
    let mut world = World::new(WorldSettings::new(1.0), 1, Simd::Auto).unwrap();
    (0..copies).for_each(|_| _ = world.apply(Edit::AddSoftBody(&spec)).unwrap());
    world
}

fn substeps(criterion: &mut Criterion) {
    let sheet = RestMesh::sheet([10.0, 10.0], [100, 100]).unwrap();
    for (name, world) in [
        ("cloth", hanging(sheet.clone(), 1, None)),
        ("stiff cloth", hanging(sheet, 1, Some(1.0))),
        ("blocks", hanging(RestMesh::lattice(Vec3::new(1.0, 1.0, 1.0), &[4; 3]).unwrap(), 100, None)),
    ] {
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(world.counters().particles as u64));
        let mut hashes = Vec::new();
        for simd in [None, Some(Simd::Portable), Some(Simd::Auto)] {
            let mut substeps = SoftSubsteps::new(world.systems(), simd);
            substeps.run();
            hashes.push(substeps.hash());
            let label = simd.map_or("width 1".into(), |simd| format!("{simd:?}, {} lanes", simd.lanes()));
            group.bench_function(label, |bencher| bencher.iter(|| substeps.run()));
        }
        assert!(hashes.iter().all(|&hash| hash == hashes[0]), "every width gives the same bits");
    }
}

criterion_group!(benches, substeps);
criterion_main!(benches);
