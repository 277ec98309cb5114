//! The state and the step of the Rockslide physics engine.
