//! Snapshots, their bytes, and recordings.

mod game;
mod snapshots;

use super::*;
