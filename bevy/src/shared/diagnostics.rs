//! Figures for Bevy's diagnostics.

use bevy_app::{App, Last, Plugin};
use bevy_diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic};
use bevy_ecs::prelude::*;

use super::PhysicsWorld;
use super::math::DIAGNOSTICS;

/// Measures `step_time`, `sync_time` and `awake_bodies`, under `physics_2d/` or `physics_3d/`.
#[derive(Clone, Copy, Debug, Default)]
pub struct PhysicsDiagnosticsPlugin;

impl Plugin for PhysicsDiagnosticsPlugin {
    fn build(&self, app: &mut App) {
        let paths = ["step_time", "sync_time", "awake_bodies"]
            .map(|name| DiagnosticPath::from_components([DIAGNOSTICS, name]));
        for (path, suffix) in paths.iter().zip([" ms", " ms", ""]) {
            app.register_diagnostic(Diagnostic::new(path.clone()).with_suffix(suffix));
        }
        app.add_systems(Last, move |physics: Res<PhysicsWorld>, mut diagnostics: Diagnostics| {
            let [step, sync] = physics.times().map(|time| 1e3 * time.as_secs_f64());
            for (path, value) in paths.iter().zip([step, sync, physics.awake_bodies().len() as f64]) {
                diagnostics.add_measurement(path, || value);
            }
        });
    }
}
