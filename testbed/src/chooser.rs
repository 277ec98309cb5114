//! The list of scenes, with its search.

use egui::{CollapsingHeader, Key, RichText, ScrollArea, TextEdit, Ui};

use crate::catalog::Listed;

#[derive(Default)]
pub struct Chooser {
    pub is_open: bool,
    search: String,
}

impl Chooser {
    pub fn toggle(&mut self) {
        *self = Self { is_open: !self.is_open, search: String::new() };
    }

    /// Returns the name of the scene that was picked, if any. Enter picks the first that is found.
    pub fn show(&mut self, ui: &mut Ui, scenes: &[Listed], present: &str) -> Option<String> {
        ui.add(TextEdit::singleline(&mut self.search).hint_text("Search").desired_width(f32::INFINITY))
            .request_focus();
        let search = self.search.to_lowercase();
        let is_found = |scene: &&Listed| {
            let text = format!("{} {} {}", scene.name, scene.group, scene.about).to_lowercase();
            search.split_whitespace().all(|word| text.contains(word))
        };
        let found: Vec<_> = scenes.iter().filter(is_found).collect();
        let named =
            found.iter().find(|scene| search.split_whitespace().all(|word| scene.name.contains(word)));
        let mut picked =
            named.or(found.first()).copied().filter(|_| ui.input(|input| input.key_pressed(Key::Enter)));
        if found.is_empty() {
            ui.label("No scene has these words.");
        }
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for group in found.chunk_by(|a, b| a.group == b.group) {
                let title =
                    RichText::new(format!("{} ({})", group[0].group, group.len())).strong().size(15.0);
                let header =
                    CollapsingHeader::new(title).id_salt((group[0].group, present)).show_background(true);
                let header = header.default_open(group.iter().any(|scene| scene.name == present));
                header.open((!search.is_empty()).then_some(true)).show(ui, |ui| {
                    for &scene in group {
                        if ui
                            .selectable_label(scene.name == present, &scene.name)
                            .on_hover_text(scene.about)
                            .clicked()
                        {
                            picked = Some(scene);
                        }
                    }
                });
            }
        });
        self.is_open = picked.is_none() && !ui.input(|input| input.key_pressed(Key::Escape));
        picked.map(|scene| scene.name.clone())
    }
}
