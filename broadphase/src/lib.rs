//! The broad phase of the Rockslide physics engine.
