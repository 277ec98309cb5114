//! Geometry and manifolds in 2D.
