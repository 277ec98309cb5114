//! The panel of controls.

use egui::{Color32, ComboBox, Context, RichText, Slider, Ui};

use crate::app::{Command, Shown};
use crate::catalog::Listed;
use crate::simulation::{Layers, Switches, Tool, Width};

/// In pixels.
pub const WIDTH: f32 = 290.0;

pub struct Panel {
    pub commands: Vec<Command>,
    pub is_paused: bool,
    pub tool: Tool,
    pub switches: Switches,
    pub most_threads: usize,
    pub layers: Layers,
    /// Of the recording to open.
    pub path: String,
    /// The last error.
    pub message: Option<String>,
}

impl Panel {
    pub fn show(&mut self, context: &Context, scenes: &[Listed], shown: Option<&Shown>) {
        egui::SidePanel::left("controls").exact_width(WIDTH).resizable(false).show(context, |ui| {
            egui::ScrollArea::vertical().show(ui, |ui| {
                ui.add_space(6.0);
                self.choose_scene(ui, scenes, shown.map_or("", |shown| &shown.name));
                if let Some(shown) = shown {
                    ui.separator();
                    self.run(ui, shown);
                    ui.separator();
                    self.switch(ui);
                    ui.separator();
                    self.choose_layers(ui);
                    ui.separator();
                    measurements(ui, shown);
                }
            });
        });
    }

    fn choose_scene(&mut self, ui: &mut Ui, scenes: &[Listed], present: &str) {
        let mut groups: Vec<_> = scenes.iter().map(|scene| scene.group).collect();
        groups.sort_by_key(|&group| scenes.iter().position(|scene| scene.group == group));
        groups.dedup();
        let list = ComboBox::from_id_salt("scene").width(ui.available_width()).height(640.0).truncate();
        list.selected_text(RichText::new(present).heading()).show_ui(ui, |ui| {
            for group in groups {
                ui.weak(group);
                for scene in scenes.iter().filter(|scene| scene.group == group) {
                    if ui.selectable_label(scene.name == present, &scene.name).clicked() {
                        self.commands.push(Command::Open(scene.name.clone()));
                    }
                }
            }
        });
        ui.horizontal(|ui| {
            let field = egui::TextEdit::singleline(&mut self.path).hint_text("a recording, or drop one here");
            let entered = ui.add(field.desired_width(210.0)).lost_focus()
                && ui.input(|input| input.key_pressed(egui::Key::Enter));
            if ui.button("Open").clicked() || entered {
                self.commands.push(Command::Open(std::mem::take(&mut self.path)));
            }
        });
        if let Some(message) = &self.message {
            ui.colored_label(Color32::LIGHT_RED, message);
        }
    }

    fn run(&mut self, ui: &mut Ui, shown: &Shown) {
        ui.horizontal(|ui| {
            ui.toggle_value(&mut self.is_paused, "Pause (P)");
            self.commands.extend(ui.button("Step (N)").clicked().then_some(Command::Step));
            self.commands.extend(ui.button("Restart (R)").clicked().then_some(Command::Restart));
        });
        let [mut frame, last] = shown.simulation.frames();
        ui.spacing_mut().slider_width = 190.0;
        if ui.add(Slider::new(&mut frame, 0..=last).show_value(false).text("Rewind (B)")).changed() {
            self.commands.push(Command::Seek(frame));
        }
        ui.horizontal(|ui| {
            for (key, tool) in (1..).zip([Tool::Drag, Tool::Shoot, Tool::Explode]) {
                ui.selectable_value(&mut self.tool, tool, format!("{tool:?} ({key})"));
            }
        });
        ui.weak("Right button: move the view. Wheel: zoom.");
    }

    fn switch(&mut self, ui: &mut Ui) {
        ui.spacing_mut().slider_width = 150.0;
        ui.add_enabled(
            self.most_threads > 1,
            Slider::new(&mut self.switches.threads, 1..=self.most_threads).text("threads"),
        );
        ui.add(Slider::new(&mut self.switches.substeps, 1..=32).text("substeps"));
        ui.horizontal(|ui| {
            for width in [Width::Auto, Width::Portable, Width::Avx2, Width::Avx512] {
                ui.selectable_value(&mut self.switches.lanes, width, format!("{width:?}"));
            }
            ui.label("lanes");
        });
    }

    fn choose_layers(&mut self, ui: &mut Ui) {
        let layers = &mut self.layers;
        let named = [
            (&mut layers.solids, "solids"),
            (&mut layers.wireframes, "wireframes"),
            (&mut layers.joints, "joints"),
            (&mut layers.systems, "game systems"),
            (&mut layers.sleep_tint, "sleep"),
            (&mut layers.islands, "islands"),
            (&mut layers.contacts, "contacts"),
            (&mut layers.impulses, "impulses"),
            (&mut layers.solver_colors, "solver colours"),
            (&mut layers.bounds, "bounds"),
            (&mut layers.mass_axes, "centres of mass"),
            (&mut layers.tree_nodes, "trees"),
        ];
        ui.columns(2, |columns| {
            for (index, (is_on, name)) in named.into_iter().enumerate() {
                columns[index % 2].checkbox(is_on, name);
            }
        });
    }
}

fn measurements(ui: &mut Ui, Shown { simulation, counters, plot, .. }: &Shown) {
    ui.label(format!(
        "step {}, in {} lanes on {} threads",
        simulation.steps(),
        counters.lanes,
        counters.threads
    ));
    ui.label(format!("{} bodies, {} of them awake", counters.bodies, counters.awake_bodies));
    ui.label(format!("{} contacts, {} joints", counters.contacts, counters.joints));
    plot.show(ui);
    ui.separator();
    ui.strong(simulation.caption());
}
