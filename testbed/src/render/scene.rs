//! Draws a canvas with instancing. In 3D the sun lights it, through a shadow map.

use std::collections::HashMap;
use std::rc::Rc;

use miniquad::*;
use rockslide::d3::{Quat, Vec3};

use super::buffers::{CHUNK_LEN, Pool, counting};
use super::{Gpu, SKY};
use crate::camera::{Camera, Matrix, projection};
use crate::canvas::{Canvas, Pass};
use crate::mesh::{Instance, Vertex};

const SHADOW_TEXELS: u32 = 2048;
/// Half the width of what is shadowed, in halves of the view's height.
const SHADOW_REACH: f32 = 2.6;

const UNLIT: &str = "#version 100
precision highp float;
varying vec4 paint;
void main() {
    gl_FragColor = vec4(paint.rgb, min(paint.a * 255.0 / 254.0, 1.0));
}";

/// As the shaders declare them.
#[repr(C)]
struct Uniforms {
    to_screen: Matrix,
    to_shadow: Matrix,
    eye: [f32; 4],
    sun: [f32; 4],
    sky: [f32; 4],
    chequer: [f32; 4],
}

impl Uniforms {
    fn new(camera: &Camera) -> Self {
        let toward_sun = Quat::from_rotation_y(-0.6) * Quat::from_rotation_x(-0.95);
        let reach = SHADOW_REACH * camera.scale;
        let texel = 2.0 * reach / SHADOW_TEXELS as f32;
        // The map moves by whole texels, so that shadows do not shimmer as the view does.
        let slip = (toward_sun.as_dquat().inverse() * camera.target % f64::from(texel)).as_vec3();
        let to_shadow = projection(toward_sun, -(toward_sun * slip), Vec3::new(1.0, 1.0, -0.5) / reach, None);
        let square = 4_f32.powf((camera.scale / 8.0).log(4.0).round().max(0.0));
        let (eye, sun, phase) =
            (camera.eye(), toward_sun * Vec3::Z, (camera.target % f64::from(2.0 * square)).as_vec3());
        Self {
            to_screen: camera.matrix(),
            to_shadow,
            eye: [eye.x, eye.y, eye.z, camera.horizon()],
            sun: [sun.x, sun.y, sun.z, texel],
            sky: [SKY[0], SKY[1], SKY[2], SHADOW_TEXELS as f32],
            chequer: [phase.x, phase.y, phase.z, square],
        }
    }
}

struct Call {
    pass: Pass,
    /// The vertices and the instances, and how many there are of each.
    buffers: [BufferId; 2],
    counts: [usize; 2],
}

pub struct Painter {
    /// For 2D and for 3D: that of triangles, and that of lines.
    pipelines: [[Pipeline; 2]; 2],
    shadow_pipeline: Pipeline,
    shadow_pass: RenderPass,
    shadow_map: TextureId,
    indices: BufferId,
    pool: Pool,
    /// The chunks of each mesh, by its address.
    meshes: HashMap<usize, (Rc<[Vertex]>, Vec<BufferId>)>,
    calls: Vec<Call>,
}

fn shader(gpu: &mut Gpu, fragment: &str, images: Vec<String>) -> ShaderId {
    let matrices = ["to_screen", "to_shadow"].map(|name| UniformDesc::new(name, UniformType::Mat4));
    let vectors = ["eye", "sun", "sky", "chequer"].map(|name| UniformDesc::new(name, UniformType::Float4));
    let uniforms = UniformBlockLayout { uniforms: matrices.into_iter().chain(vectors).collect() };
    let source = ShaderSource::Glsl { vertex: include_str!("scene.vert"), fragment };
    gpu.new_shader(source, ShaderMeta { uniforms, images }).expect("a shader")
}

fn pipeline(gpu: &mut Gpu, shader: ShaderId, primitive_type: PrimitiveType, has_depth: bool) -> Pipeline {
    use VertexFormat::{Byte4, Float3, Float4};
    let attributes = [
        ("corner", Float3, 0),
        ("corner_normal", Float3, 0),
        ("corner_color", Byte4, 0),
        ("place", Float4, 1),
        ("rotation", Float4, 1),
        ("color", Byte4, 1),
    ];
    let attributes =
        attributes.map(|(name, format, buffer)| VertexAttribute::with_buffer(name, format, buffer));
    let layouts =
        [BufferLayout::default(), BufferLayout { step_func: VertexStep::PerInstance, ..Default::default() }];
    let over = |source| {
        Some(BlendState::new(Equation::Add, source, BlendFactor::OneMinusValue(BlendValue::SourceAlpha)))
    };
    let params = PipelineParams {
        cull_face: if has_depth { CullFace::Back } else { CullFace::Nothing },
        depth_test: Comparison::LessOrEqual,
        depth_write: has_depth,
        color_blend: over(BlendFactor::Value(BlendValue::SourceAlpha)),
        alpha_blend: over(BlendFactor::One),
        primitive_type,
        ..Default::default()
    };
    gpu.new_pipeline(&layouts, &attributes, shader, params)
}

impl Painter {
    pub fn new(gpu: &mut Gpu) -> Self {
        use PrimitiveType::{Lines, Triangles};
        let (lit, unlit) = (
            shader(gpu, include_str!("scene.frag"), vec!["shadow_map".into()]),
            shader(gpu, UNLIT, Vec::new()),
        );
        let [unused, shadow_map] = [TextureFormat::RGBA8, TextureFormat::Depth].map(|format| {
            let (min_filter, mag_filter) = (FilterMode::Nearest, FilterMode::Nearest);
            let (width, height) = (SHADOW_TEXELS, SHADOW_TEXELS);
            gpu.new_render_texture(TextureParams {
                format,
                width,
                height,
                min_filter,
                mag_filter,
                ..Default::default()
            })
        });
        let pipelines = [(unlit, false), (lit, true)].map(|(faces, has_depth)| {
            [pipeline(gpu, faces, Triangles, has_depth), pipeline(gpu, unlit, Lines, has_depth)]
        });
        Self {
            pipelines,
            shadow_pipeline: pipeline(gpu, unlit, Triangles, true),
            shadow_pass: gpu.new_render_pass(unused, Some(shadow_map)),
            shadow_map,
            indices: counting(gpu),
            pool: Pool::default(),
            meshes: HashMap::new(),
            calls: Vec::new(),
        }
    }

    /// Sends a canvas to the graphics card, and lists its draw calls.
    pub fn upload(&mut self, gpu: &mut Gpu, canvas: &Canvas) {
        for (_, (_, chunks)) in self.meshes.extract_if(|_, (mesh, _)| Rc::strong_count(mesh) == 1) {
            chunks.into_iter().for_each(|buffer| gpu.delete_buffer(buffer));
        }
        self.calls.clear();
        self.pool.begin_frame();
        let once = self.pool.write(gpu, &[Instance::PLAIN]);
        for pass in [Pass::Opaque, Pass::Lines, Pass::Translucent] {
            for chunk in canvas.loose[pass as usize].chunks(CHUNK_LEN) {
                self.calls.push(Call {
                    pass,
                    buffers: [self.pool.write(gpu, chunk), once],
                    counts: [chunk.len(), 1],
                });
            }
        }
        for batch in &canvas.batches {
            let instances = self.pool.write(gpu, &canvas.instances[batch.instances.clone()]);
            let (_, buffers) = self.meshes.entry(batch.mesh.as_ptr().addr()).or_insert_with(|| {
                let store = |chunk: &[Vertex]| {
                    gpu.new_buffer(
                        BufferType::VertexBuffer,
                        BufferUsage::Immutable,
                        BufferSource::slice(chunk),
                    )
                };
                (batch.mesh.clone(), batch.mesh.chunks(CHUNK_LEN).map(store).collect())
            });
            for (chunk, &buffer) in batch.mesh.chunks(CHUNK_LEN).zip(&*buffers) {
                let counts = [chunk.len(), batch.instances.len()];
                self.calls.push(Call { pass: batch.pass, buffers: [buffer, instances], counts });
            }
        }
    }

    fn draw_pass(&self, gpu: &mut Gpu, pass: Pass, pipeline: &Pipeline, uniforms: &Uniforms) {
        gpu.apply_pipeline(pipeline);
        gpu.apply_uniforms(UniformsSource::table(uniforms));
        for Call { buffers, counts, .. } in self.calls.iter().filter(|call| call.pass == pass) {
            gpu.apply_bindings_from_slice(buffers, self.indices, &[self.shadow_map]);
            gpu.draw(0, counts[0] as i32, counts[1] as i32);
        }
    }

    pub fn cast_shadows(&self, gpu: &mut Gpu, camera: &Camera) {
        let uniforms = Uniforms::new(camera);
        gpu.begin_pass(
            Some(self.shadow_pass),
            PassAction::Clear { color: None, depth: Some(1.0), stencil: None },
        );
        self.draw_pass(
            gpu,
            Pass::Opaque,
            &self.shadow_pipeline,
            &Uniforms { to_screen: uniforms.to_shadow, ..uniforms },
        );
        gpu.end_render_pass();
    }

    pub fn draw(&self, gpu: &mut Gpu, camera: &Camera) {
        // With depth, what is translucent hides whatever comes after it. Without, it covers what came before.
        let last =
            if camera.is_flat { [Pass::Translucent, Pass::Lines] } else { [Pass::Lines, Pass::Translucent] };
        let (pipelines, uniforms) = (&self.pipelines[usize::from(!camera.is_flat)], Uniforms::new(camera));
        for pass in [Pass::Opaque].into_iter().chain(last) {
            self.draw_pass(gpu, pass, &pipelines[usize::from(pass == Pass::Lines)], &uniforms);
        }
    }
}
