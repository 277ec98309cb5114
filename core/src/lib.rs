//! SIMD lanes, deterministic maths and state stores of the Rockslide physics engine.
