//! The deterministic task graph and stage runner of the Rockslide physics engine.
