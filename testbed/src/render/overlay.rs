//! Draws what egui has laid out. The published bridges bring a URL stack and more browser glue.

use std::collections::HashMap;

use egui::epaint::{ImageDelta, Primitive};
use egui::{ClippedPrimitive, ImageData, Rect, TexturesDelta, Vec2};
use miniquad::*;

use super::Gpu;
use super::buffers::{CHUNK_LEN, Pool, counting};

const VERTEX: &str = "#version 100
attribute vec2 position;
attribute vec2 uv;
attribute vec4 color;
uniform vec2 screen;
varying vec2 at;
varying vec4 tint;
void main() {
    gl_Position = vec4(2.0 * position.x / screen.x - 1.0, 1.0 - 2.0 * position.y / screen.y, 0.0, 1.0);
    at = uv;
    tint = color / 255.0;
}";

const FRAGMENT: &str = "#version 100
precision highp float;
uniform sampler2D image;
varying vec2 at;
varying vec4 tint;
void main() {
    gl_FragColor = tint * texture2D(image, at);
}";

/// The panel and captions of one frame.
pub struct Overlay {
    pub primitives: Vec<ClippedPrimitive>,
    pub textures: TexturesDelta,
    /// The pixels of a point.
    pub density: f32,
}

pub struct Painter {
    pipeline: Pipeline,
    indices: BufferId,
    pool: Pool,
    textures: HashMap<egui::TextureId, TextureId>,
}

impl Painter {
    pub fn new(gpu: &mut Gpu) -> Self {
        let uniforms = UniformBlockLayout { uniforms: vec![UniformDesc::new("screen", UniformType::Float2)] };
        let source = ShaderSource::Glsl { vertex: VERTEX, fragment: FRAGMENT };
        let shader = gpu.new_shader(source, ShaderMeta { uniforms, images: vec!["image".into()] });
        let attributes = [
            ("position", VertexFormat::Float2),
            ("uv", VertexFormat::Float2),
            ("color", VertexFormat::Byte4),
        ]
        .map(|(name, format)| VertexAttribute::new(name, format));
        // egui multiplies its colours by their opacity.
        let blend = BlendState::new(
            Equation::Add,
            BlendFactor::One,
            BlendFactor::OneMinusValue(BlendValue::SourceAlpha),
        );
        let params = PipelineParams { color_blend: Some(blend), ..Default::default() };
        let pipeline =
            gpu.new_pipeline(&[BufferLayout::default()], &attributes, shader.expect("a shader"), params);
        Self { pipeline, indices: counting(gpu), pool: Pool::default(), textures: HashMap::new() }
    }

    fn update_texture(&mut self, gpu: &mut Gpu, id: egui::TextureId, delta: &ImageDelta) {
        let pixels: Vec<_> = match &delta.image {
            ImageData::Color(image) => image.pixels.clone(),
            ImageData::Font(image) => image.srgba_pixels(None).collect(),
        };
        let bytes: Vec<u8> = pixels.iter().flat_map(egui::Color32::to_array).collect();
        let [width, height] = delta.image.size().map(|pixels| pixels as u16);
        if let (Some([x, y]), Some(&texture)) = (delta.pos, self.textures.get(&id)) {
            gpu.texture_update_part(texture, x as i32, y as i32, width.into(), height.into(), &bytes);
        } else if let Some(old) = self.textures.insert(id, gpu.new_texture_from_rgba8(width, height, &bytes))
        {
            gpu.delete_texture(old);
        }
    }

    pub fn draw(&mut self, gpu: &mut Gpu, Overlay { primitives, textures, density }: Overlay, pixels: Vec2) {
        textures.set.iter().for_each(|(id, delta)| self.update_texture(gpu, *id, delta));
        self.pool.begin_frame();
        gpu.apply_pipeline(&self.pipeline);
        gpu.apply_uniforms(UniformsSource::table(&(pixels / density)));
        for ClippedPrimitive { clip_rect, primitive } in primitives {
            let clip = (clip_rect * density).intersect(Rect::from_min_size(Default::default(), pixels));
            let (Primitive::Mesh(mesh), true) = (primitive, clip.is_positive()) else { continue };
            let [left, bottom, width, height] =
                [clip.left(), pixels.y - clip.bottom(), clip.width(), clip.height()]
                    .map(|own| own.round() as i32);
            gpu.apply_scissor_rect(left, bottom, width, height);
            for chunk in mesh.indices.chunks(CHUNK_LEN) {
                let corners: Vec<_> = chunk.iter().map(|&index| mesh.vertices[index as usize]).collect();
                let buffer = self.pool.write(gpu, &corners);
                gpu.apply_bindings_from_slice(&[buffer], self.indices, &[self.textures[&mesh.texture_id]]);
                gpu.draw(0, chunk.len() as i32, 1);
            }
        }
    }
}
