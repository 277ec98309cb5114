//! The lane-batched soft-step solver of the Rockslide physics engine.
