//! Every lane operation, and all the maths built on them, gives the bits of width 1 at every width.

use rockslide_core::bytemuck::{Pod, cast_slice, pod_read_unaligned};
use rockslide_core::{
    Aabb, D2, D3, Dim, Doubles, Inertia, Kernel, Lanes, MAX_WIDTH, Mat3, Pose, Quat, Random, Rotation, Simd,
    Vec3, Vector, Wide, atan2, set_bits, sin_cos,
};

const BACK_ENDS: [Simd; 4] = [Simd::Portable, Simd::Avx2, Simd::Avx512, Simd::Auto];
const INPUTS: usize = 24;
const SPECIAL: [f32; 16] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    -1.5,
    2.5,
    1e-20,
    f32::MIN_POSITIVE,
    1e-42,
    -1e-42,
    f32::MAX,
    f32::MIN,
    f32::INFINITY,
    f32::NEG_INFINITY,
    f32::NAN,
];

/// Named results, one register each.
struct Results<L>(Vec<(&'static str, L)>);

impl<L: Lanes> Results<L> {
    fn add(&mut self, name: &'static str, value: impl Pod) {
        self.0.extend(cast_slice::<_, L>(&[value]).iter().map(|&register| (name, register)));
    }
}

macro_rules! note {
    ($results:ident: $($value:expr),* $(,)?) => { $($results.add(stringify!($value), $value);)* };
}

fn truth<L: Lanes>(mask: L::Mask) -> L {
    L::select(mask, L::ONE, L::ZERO)
}

fn operations<L: Lanes>(results: &mut Results<L>, [a, b, c]: [L; 3]) {
    let (low, same) = (a.less(b), b.equal(c));
    let mut assigned = [a; 3];
    assigned[0] += b;
    assigned[1] -= b;
    assigned[2] *= b;
    note!(results: a + b, a - b, a * b, a / b, -a, a * b + c, assigned, Lanes::sqrt(a), Lanes::abs(a));
    note!(results: a.at_least(b), a.at_most(b), a.within(b, c), a.inverse_or_zero(), a.nearest_whole());
    note!(results: L::select(low, b, c), L::splat(-0.0), L::ZERO, L::ONE, <[L; 2]>::from(sin_cos(a)), atan2(a, b));
    note!(results: [low, a.less_eq(b), a.equal(b), a.greater(b), a.greater_eq(b)].map(truth::<L>));
    note!(results: [low & same, low | same, !low].map(truth::<L>));
    let mut from_bits = L::ZERO;
    set_bits(L::bits(!low)).for_each(|lane| from_bits.as_mut_slice()[lane] = 1.0);
    note!(results: from_bits);
    let [x, y, z] = [a, b, c].map(L::Double::widen);
    note!(results: x.narrow(), (x * y - z).narrow(), (x + y - x).narrow(), (x / y * z).narrow());
    assert_eq!(L::any(low), truth::<L>(low).as_slice().contains(&1.0));
}

fn read<T: Pod, L: Lanes>(inputs: &[L]) -> T {
    pod_read_unaligned(&cast_slice(inputs)[..size_of::<T>()])
}

fn maths<D: Dim, L: Lanes>(results: &mut Results<L>, inputs: &[L]) {
    let [u, v]: [D::Vector<L>; 2] = read(inputs);
    let [spin, turn]: [D::Angular<L>; 2] = read(&inputs[6..]);
    let (inertia, x): (D::Inertia<L>, L) = (read(&inputs[12..]), inputs[18]);
    let (p, q): (D::Rotation<L>, D::Rotation<L>) = (Rotation::from_turn(turn), read(&inputs[19..]));
    let (first, second) = (Pose::<D, L> { position: u, rotation: p }, Pose { position: v, rotation: q });
    let (bounds, other) = (Aabb::<D, L>::around(u, v.magnitudes()), Aabb::point(v).grown(x));
    note!(results: u + v, u - v, -u, u * x, u.times(v), u.lower(v), u.upper(v), u.greatest(), u.least());
    note!(results: u.dot(v), u.length(), u.direction_or(v), u.capped(x), D::cross(u, v), D::swing(spin, u));
    note!(results: p, p * q, q.turn(), q.normalized(), p.rotate(u), p.unrotate(u), p.rotate_spin(spin));
    note!(results: p.rotate_extents(u), p.distance(q), first * second, first.to(second), first.inverse());
    note!(results: inertia.apply(spin), inertia.rotated(p), inertia.inverted(), inertia.masked(spin));
    note!(results: D::Inertia::<L>::of_point(u), bounds.union(other), bounds.posed(first), bounds.moved_outward(v));
    note!(results: truth::<L>(bounds.overlaps(other)), truth::<L>(bounds.contains(other)));
}

/// Evaluates everything on each row of inputs.
struct Evaluate<'a>(&'a [[f32; INPUTS]]);

impl Kernel for Evaluate<'_> {
    type Output = Vec<Vec<(&'static str, u32)>>;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Self::Output {
        let mut rows = Vec::new();
        for group in self.0.chunks(L::WIDTH) {
            let inputs = <[L; INPUTS]>::load_records(group);
            let mut results = Results(Vec::new());
            operations(&mut results, read(&inputs));
            maths::<D2, L>(&mut results, &inputs);
            maths::<D3, L>(&mut results, &inputs);
            let (v, quat, matrix): (Vec3<L>, Quat<L>, Mat3<L>) =
                (read(&inputs), read(&inputs), read(&inputs[3..]));
            note!(results: v.tangents(), quat.matrix(), quat.shortest(), matrix.apply(v), matrix.apply_transposed(v));
            // Which NaN comes out is up to the CPU; that one does is not.
            let bits = |value: f32| if value.is_nan() { u32::MAX } else { value.to_bits() };
            rows.extend((0..L::WIDTH).map(|lane| {
                results.0.iter().map(|(name, register)| (*name, bits(register.as_slice()[lane]))).collect()
            }));
        }
        rows
    }
}

fn assert_parity(rows: &[[f32; INPUTS]]) {
    let expected = Evaluate(rows).run::<f32>();
    for simd in BACK_ENDS {
        for (row, (found, expected)) in simd.run(Evaluate(rows)).iter().zip(&expected).enumerate() {
            for (found, expected) in found.iter().zip(expected) {
                assert_eq!(found, expected, "{simd:?} on {:?}", rows[row]);
            }
        }
    }
}

#[test]
fn every_width_agrees_on_ordinary_numbers() {
    let mut random = Random::new(1);
    assert_parity(&Vec::from_iter((0..1024).map(|_| std::array::from_fn(|_| random.range(-4.0, 4.0)))));
}

#[test]
fn every_width_agrees_on_signed_zeros_subnormals_infinities_and_nans() {
    let mut random = Random::new(2);
    let rows = (0..4096).map(|row: usize| {
        let mut inputs =
            std::array::from_fn(|_| SPECIAL[random.below(if row.is_multiple_of(3) { 16 } else { 4 })]);
        inputs[..3].copy_from_slice(&[row % 16, row / 16 % 16, row / 256].map(|index| SPECIAL[index]));
        inputs
    });
    assert_parity(&Vec::from_iter(rows));
}

/// Moves records of `N` words in and out of lanes in every way there is.
struct Transpose<const N: usize>;

impl<const N: usize> Kernel for Transpose<N> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let bits = |records: &[[f32; N]]| cast_slice::<_, u32>(records).to_vec();
        let mut random = Random::new(N as u64);
        // Records hold integers too, so every pattern must survive, those of NaNs included.
        let mut word = || f32::from_bits(random.bits() as u32 | [0, 0x7F80_0000][random.below(2)]);
        let records: [[f32; N]; MAX_WIDTH] = std::array::from_fn(|_| std::array::from_fn(|_| word()));
        let source = |lane: usize| (lane * 7 + 3) % MAX_WIDTH;
        let expected = Vec::from_iter((0..L::WIDTH).map(|lane| records[source(lane)]));

        let wide = <[L; N]>::gather(|lane| &records[source(lane)]);
        assert_eq!(bits(&Vec::from_iter((0..L::WIDTH).map(|lane| wide.lane(lane)))), bits(&expected));
        let mut stored = [[0.0; N]; MAX_WIDTH + 1];
        wide.store_records(&mut stored);
        assert_eq!(bits(&stored[..L::WIDTH]), bits(&expected));
        assert!(bits(&stored[L::WIDTH..]).iter().all(|&word| word == 0));

        let mut edited = <[L; N]>::broadcast(records[0]);
        edited.set_lane(L::WIDTH - 1, records[1]);
        let numbers = L::load(&std::array::from_fn::<_, MAX_WIDTH, _>(|lane| lane as f32));
        <[L; N]>::choose(numbers.less(L::splat(2.0)), wide, edited).store_records(&mut stored);
        for lane in 0..L::WIDTH {
            let chosen = if lane < 2 { expected[lane] } else { records[usize::from(lane == L::WIDTH - 1)] };
            assert_eq!(bits(&[stored[lane]]), bits(&[chosen]));
        }
        let mut floats = [-1.0; MAX_WIDTH + 1];
        numbers.store(&mut floats);
        assert_eq!(floats[L::WIDTH - 1..=L::WIDTH], [L::WIDTH as f32 - 1.0, -1.0]);
    }
}

#[test]
fn records_of_any_length_keep_their_bits_through_lanes() {
    macro_rules! lengths {
        ($($len:literal)*) => {$(
            Transpose::<$len>.run::<f32>();
            BACK_ENDS.iter().for_each(|simd| simd.run(Transpose::<$len>));
        )*};
    }
    lengths!(1 2 3 4 5 7 8 14);
}
