//! Characters that stroll among each other on a hilly mesh, all moved in one call.

use anyhow::{Result, ensure};
use rockslide::d3::{BodyDef, CharacterDef, CharacterId, Geometry, Settings, World};
use rockslide_scenes::movers::{FRAMES, Hills, Strolls};
use rockslide_scenes::{DT, Vector};

use super::{Benchmark, Setup, Workload};

pub const BENCHMARK: Benchmark =
    Benchmark { name: "characters", item: "character", count: 1000, frames: FRAMES, build };

struct Crowd {
    world: World,
    hills: Hills,
    strolls: Strolls,
    moves: Vec<(CharacterId, Vector)>,
}

fn build(Setup { count, threads }: Setup) -> Result<Box<dyn Workload>> {
    let (mut world, hills) =
        (World::with_settings(Settings::default().threads(threads))?, Hills::for_characters(count));
    world.spawn(BodyDef::fixed().shape(Geometry::mesh(&hills.vertices(), &hills.triangles())?))?;
    let add = |start| Ok((world.add_character(CharacterDef::new(start))?, [0.0; 3]));
    let moves = hills.starts(1.05).map(add).collect::<Result<_>>()?;
    Ok(Box::new(Crowd { world, hills, strolls: Strolls::new(count), moves }))
}

impl Workload for Crowd {
    fn frame(&mut self, _: u32) -> Result<()> {
        self.moves.iter_mut().zip(self.strolls.advance()).for_each(|((_, old), new)| *old = new);
        self.world.move_characters(&self.moves)?;
        Ok(self.world.step(DT)?)
    }

    fn state_hash(&self) -> u64 {
        self.world.state_hash()
    }

    fn outcome(&self) -> Result<String> {
        let centers = self.world.characters().map(|character| character.position().as_vec3().to_array());
        let standing = self.hills.count_within(1.2, centers);
        ensure!(standing == self.moves.len(), "only {standing} characters are on the ground");
        Ok(format!(
            "{} grounded",
            self.world.characters().filter(|character| character.is_grounded()).count()
        ))
    }
}
