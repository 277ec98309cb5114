//! A fast, deterministic 2D and 3D rigid-body physics engine.
