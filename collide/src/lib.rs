//! Geometry, manifolds, distances and casts of the Rockslide physics engine.
