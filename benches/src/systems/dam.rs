//! The dam break, for any engine. It is as deep at every size, so that equal compression costs the same for each particle.

pub const SPACING: f32 = 0.04;
/// The thickness of a wall.
const WALL: f32 = 1.0;

/// Blocks of water in a closed tank, whose floor is at y = 0. Sizes are in particles.
#[derive(Clone, Copy, Debug)]
pub struct Dam {
    pub axes: usize,
    pub block: [usize; 3],
    pub blocks: usize,
    /// From one block to the next along x.
    pub pitch: usize,
}

impl Dam {
    /// In 2D a row of blocks 50 deep, and in 3D one long block 25 deep.
    pub fn new(axes: usize, count: usize) -> Self {
        match axes {
            2 => Self {
                axes,
                block: [count.min(5000).div_ceil(50), 50, 1],
                blocks: count.div_ceil(5000),
                pitch: 200,
            },
            _ => Self { axes, block: [20, 25, count.div_ceil(500)], blocks: 1, pitch: 60 },
        }
    }

    /// The inside of the tank.
    pub fn room(self) -> [usize; 3] {
        [self.pitch * self.blocks, 2 * self.block[1], self.block[2]]
    }

    /// The centre of a cell of the lattice, which may lie outside the tank.
    pub fn place(self, cell: [isize; 3]) -> [f32; 3] {
        let shift = |axis: usize| if axis == 1 { 0.0 } else { 0.5 * self.room()[axis] as f32 };
        std::array::from_fn(|axis| SPACING * (cell[axis] as f32 + 0.5 - shift(axis)))
    }

    /// The particles, each a little off its place so that they do not balance in towers.
    pub fn points(self) -> impl Iterator<Item = [f32; 3]> {
        let [width, height, depth] = self.block;
        (0..self.blocks * width * height * depth).map(move |index| {
            let (column, rest) = (index / (height * depth), index % (height * depth));
            let cell = [column / width * self.pitch + column % width, rest % height, rest / height];
            let noise = (index as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_pow(2).to_be_bytes();
            let place = self.place(cell.map(|own| own as isize));
            std::array::from_fn(|axis| place[axis] + 2e-5 * SPACING * (f32::from(noise[axis]) - 127.5))
        })
    }

    /// The centre and the size of each wall.
    pub fn walls(self) -> impl Iterator<Item = [[f32; 3]; 2]> {
        let room = self.room().map(|own| own as f32 * SPACING);
        (0..2 * self.axes).map(move |side| {
            let (mut center, mut size) = ([0.0, 0.5 * room[1], 0.0], room.map(|own| own + 2.0 * WALL));
            center[side / 2] += [-0.5, 0.5][side % 2] * (room[side / 2] + WALL);
            size[side / 2] = WALL;
            [center, size]
        })
    }

    /// Whether a particle is in the tank, or less than a spacing out of it.
    pub fn holds(self, point: [f32; 3]) -> bool {
        let [low, high] = [[-2; 3], self.room().map(|own| own as isize + 1)].map(|cell| self.place(cell));
        (0..self.axes)
            .all(|axis| (low[axis] + 0.5 * SPACING..high[axis] - 0.5 * SPACING).contains(&point[axis]))
    }
}
