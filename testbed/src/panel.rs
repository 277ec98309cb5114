//! The panel of controls, and the caption over the scene.

use egui::{Align2, Area, Button, Color32, Context, Frame, Id, Order, Rect, RichText, Slider, Ui};
use rockslide_scenes::SUBSTEPS;

use crate::app::{Command, Shown};
use crate::catalog::Listed;
use crate::chooser::Chooser;
use crate::simulation::{Layers, Switches, Tool, Width};

/// In points.
const WIDTH: f32 = 290.0;
/// In a narrower window the panel starts folded.
const NARROW: f32 = 760.0;

pub struct Panel {
    pub commands: Vec<Command>,
    pub is_paused: bool,
    pub tool: Tool,
    pub switches: Switches,
    pub layers: Layers,
    pub chooser: Chooser,
    /// What is being opened.
    pub loading: Option<String>,
    /// The last error.
    pub message: Option<String>,
    most_threads: usize,
    /// Those that this CPU and build have, with the number of lanes of each.
    widths: Vec<(Width, usize)>,
    /// Unset until the width of the window is known.
    is_folded: Option<bool>,
    loading_frames: u32,
    /// Of the recording to open.
    path: String,
}

impl Panel {
    pub fn new(context: &Context) -> Self {
        context.set_theme(egui::Theme::Dark);
        context.style_mut(|style| {
            let widgets = &mut style.visuals.widgets;
            widgets.noninteractive.fg_stroke.color = Color32::from_gray(215);
            widgets.inactive.fg_stroke.color = Color32::from_gray(225);
            // Hints fade toward this.
            widgets.noninteractive.weak_bg_fill = Color32::from_gray(120);
            style.spacing.scroll = egui::style::ScrollStyle::solid();
            style.interaction.selectable_labels = false;
        });
        let (threads, widths) =
            (std::thread::available_parallelism().map_or(1, usize::from), Width::offered());
        Self {
            commands: Vec::new(),
            is_paused: false,
            tool: Tool::Drag,
            switches: Switches {
                threads,
                lanes: widths.last().map_or(Width::Auto, |own| own.0),
                substeps: SUBSTEPS,
            },
            layers: Layers { solids: true, ..Layers::default() },
            chooser: Chooser::default(),
            loading: None,
            message: None,
            most_threads: threads,
            widths,
            is_folded: None,
            loading_frames: 0,
            path: String::new(),
        }
    }

    pub fn fold(&mut self) {
        (self.is_folded, self.chooser.is_open) = (self.is_folded.map(|is_folded| !is_folded), false);
    }

    /// Whether the user has seen that something is loading. egui takes a frame to size a caption.
    pub fn has_shown_loading(&self) -> bool {
        self.loading_frames >= 2
    }

    /// Returns what is left of the window for the scene.
    pub fn show(&mut self, context: &Context, scenes: &[Listed], shown: Option<&Shown>) -> Rect {
        let is_narrow = context.screen_rect().width() < NARROW;
        let is_folded = *self.is_folded.get_or_insert(is_narrow);
        if !is_folded {
            egui::SidePanel::left("controls").exact_width(WIDTH).resizable(false).show(context, |ui| {
                let present = shown.map_or("", |shown| &shown.name);
                self.heading(ui, present);
                if !self.chooser.is_open {
                    egui::ScrollArea::vertical().show(ui, |ui| self.controls(ui, shown));
                } else if let Some(name) = self.chooser.show(ui, scenes, present) {
                    self.commands.push(Command::Open(name));
                    self.is_folded = Some(is_narrow);
                }
            });
        }
        let mut area = context.available_rect();
        area.set_width(area.width().max(1.0));
        self.caption(context, area, shown, is_folded);
        area
    }

    fn heading(&mut self, ui: &mut Ui, present: &str) {
        ui.add_space(6.0);
        ui.horizontal(|ui| {
            let list =
                Button::new(RichText::new(format!("☰ {present}")).heading()).selected(self.chooser.is_open);
            if ui
                .add_sized([ui.available_width() - 34.0, 26.0], list.truncate())
                .on_hover_text("Choose a scene")
                .clicked()
            {
                self.chooser.toggle();
            }
            if ui.add_sized([26.0, 26.0], Button::new("«")).on_hover_text("Fold the panel (H)").clicked() {
                self.fold();
            }
        });
    }

    fn caption(&mut self, context: &Context, area: Rect, shown: Option<&Shown>, is_folded: bool) {
        self.loading_frames = if self.loading.is_some() { self.loading_frames + 1 } else { 0 };
        let text = match (&self.loading, shown) {
            (Some(name), _) => format!("Loading {name}…"),
            (None, shown) => shown.map(|shown| shown.simulation.caption()).unwrap_or_default(),
        };
        let inner = area.shrink(10.0);
        Area::new(Id::new("caption")).fixed_pos(inner.left_top()).interactable(false).fade_in(false).show(
            context,
            |ui| {
                ui.set_max_width(inner.width().max(100.0));
                Frame::new().fill(Color32::from_black_alpha(170)).inner_margin(8).corner_radius(5).show(
                    ui,
                    |ui| {
                        ui.label(RichText::new(text.trim_end()).size(15.0).color(Color32::WHITE));
                        if let Some(message) = &self.message {
                            ui.label(RichText::new(message).size(15.0).color(Color32::LIGHT_RED));
                        }
                    },
                );
            },
        );
        if is_folded {
            let corner = Area::new(Id::new("unfold"))
                .order(Order::Foreground)
                .anchor(Align2::LEFT_BOTTOM, [10.0, -10.0]);
            if corner
                .show(context, |ui| ui.button(RichText::new("» Scenes and controls").heading()))
                .inner
                .clicked()
            {
                self.fold();
            }
        }
    }

    fn controls(&mut self, ui: &mut Ui, shown: Option<&Shown>) {
        ui.horizontal(|ui| {
            let field =
                egui::TextEdit::singleline(&mut self.path).hint_text("A recording's path, or drop one");
            let entered = ui.add(field.desired_width(205.0)).lost_focus()
                && ui.input(|input| input.key_pressed(egui::Key::Enter));
            let has_path = !self.path.trim().is_empty();
            if ui.add_enabled(has_path, Button::new("Open")).clicked() || entered && has_path {
                self.commands.push(Command::Open(std::mem::take(&mut self.path).trim().into()));
            }
        });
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
    }

    fn run(&mut self, ui: &mut Ui, shown: &Shown) {
        ui.horizontal(|ui| {
            self.is_paused ^= ui.add(Button::new("Pause (P)").selected(self.is_paused)).clicked();
            self.commands.extend(ui.button("Step (N)").clicked().then_some(Command::Step));
            self.commands.extend(ui.button("Restart (R)").clicked().then_some(Command::Restart));
        });
        let [mut frame, last] = shown.simulation.frames();
        ui.spacing_mut().slider_width = 180.0;
        if ui.add(Slider::new(&mut frame, 0..=last).show_value(false).text("Rewind (B)")).changed() {
            self.commands.push(Command::Seek(frame));
        }
        ui.horizontal(|ui| {
            for (key, tool) in (1..).zip([Tool::Drag, Tool::Shoot, Tool::Explode]) {
                if ui.add(Button::new(format!("{tool:?} ({key})")).selected(self.tool == tool)).clicked() {
                    self.tool = tool;
                }
            }
        });
        ui.label("Right button: move the view. Wheel: zoom.");
    }

    fn switch(&mut self, ui: &mut Ui) {
        ui.spacing_mut().slider_width = 150.0;
        if self.most_threads > 1 {
            ui.add(Slider::new(&mut self.switches.threads, 1..=self.most_threads).text("threads"));
        }
        ui.add(Slider::new(&mut self.switches.substeps, 1..=32).text("substeps"));
        if self.widths.len() > 1 {
            ui.horizontal(|ui| {
                for &(width, lanes) in &self.widths {
                    ui.selectable_value(&mut self.switches.lanes, width, lanes.to_string());
                }
                ui.label("lanes");
            });
        }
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

fn counted(count: usize, [one, many]: [&str; 2]) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

fn measurements(ui: &mut Ui, Shown { simulation, counters, plot, draw_time, .. }: &Shown) {
    let (lanes, threads) =
        (counted(counters.lanes, ["lane", "lanes"]), counted(counters.threads, ["thread", "threads"]));
    ui.label(format!("step {}, in {lanes} on {threads}", simulation.steps()));
    ui.label(format!("{}, {} awake", counted(counters.bodies, ["body", "bodies"]), counters.awake_bodies));
    let (contacts, joints) =
        (counted(counters.contacts, ["contact", "contacts"]), counted(counters.joints, ["joint", "joints"]));
    ui.label(format!("{contacts}, {joints}"));
    ui.label(format!("{:.2} ms to draw a frame", 1e3 * draw_time));
    plot.show(ui);
}
