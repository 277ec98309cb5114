//! Destruction beside its peers, on one thread.

mod demolition;
mod solids;
mod welds;

use anyhow::{Result, bail};

fn main() -> Result<()> {
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [command, count] if command == "demolition" => demolition::compare(count.parse()?),
        [command, files @ ..] if command == "solids" => solids::compare(files),
        _ => bail!("the arguments are `demolition COUNT` or `solids [FILE.obj]...`"),
    }
}
