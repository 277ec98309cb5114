//! The time of the last steps, stacked by phase.

use std::collections::VecDeque;

use egui::ecolor::Hsva;
use egui::{Color32, Rect, RichText, Sense, Ui};
use rockslide::d3::Profile;

const STEPS_SHOWN: usize = 120;

#[derive(Default)]
pub struct Plot {
    /// For each step, the phases and their milliseconds.
    steps: VecDeque<Vec<(&'static str, f32)>>,
}

impl Plot {
    /// Where the engine has no clock, as on the web, only the step's whole time is plotted.
    pub fn add(&mut self, profile: &Profile, whole_seconds: f64) {
        if self.steps.len() == STEPS_SHOWN {
            self.steps.pop_front();
        }
        self.steps.push_back(if cfg!(target_family = "wasm") {
            vec![("all", 1e3 * whole_seconds as f32)]
        } else {
            profile.phases().map(|(name, time)| (name, 1e3 * time.as_secs_f32())).collect()
        });
    }

    pub fn show(&self, ui: &mut Ui) {
        let color =
            |phase: usize| Color32::from(Hsva::new((0.55 + 0.382 * phase as f32).fract(), 0.7, 0.75, 1.0));
        let totals = self.steps.iter().map(|phases| phases.iter().map(|(_, time)| time).sum::<f32>());
        let (slowest, count) = (totals.clone().fold(1e-3, f32::max), self.steps.len().max(1) as f32);
        ui.label(format!("{:.2} ms a step, at most {slowest:.2}", totals.sum::<f32>().abs() / count));

        let (area, _) = ui.allocate_exact_size(egui::vec2(ui.available_width(), 56.0), Sense::hover());
        let mut bars = egui::Mesh::default();
        bars.add_colored_rect(area, ui.visuals().extreme_bg_color);
        let width = area.width() / STEPS_SHOWN as f32;
        for (index, phases) in self.steps.iter().enumerate() {
            let (left, mut bottom) = (area.left() + width * index as f32, area.bottom());
            for (phase, (_, time)) in phases.iter().enumerate() {
                let top = bottom - area.height() * time / slowest;
                bars.add_colored_rect(Rect::from_x_y_ranges(left..=left + width, top..=bottom), color(phase));
                bottom = top;
            }
        }
        ui.painter().add(bars);
        ui.columns(3, |columns| {
            for (phase, (name, _)) in self.steps.back().into_iter().flatten().enumerate() {
                let mean = self.steps.iter().map(|phases| phases[phase].1).sum::<f32>() / count;
                columns[phase % 3]
                    .label(RichText::new(format!("{name} {mean:.2}")).size(10.5).color(color(phase)));
            }
        });
    }
}
