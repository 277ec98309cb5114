//! Distances, casts and times of impact, for any geometry of any dimension.
