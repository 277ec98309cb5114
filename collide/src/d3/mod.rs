//! Geometry and manifolds in 3D.
