//! Scenes and benchmarks of the Rockslide physics engine.
