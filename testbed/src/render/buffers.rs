//! Buffers on the graphics card.

use miniquad::{BufferId, BufferSource, BufferType, BufferUsage};

use super::Gpu;

/// The most vertices of a draw call. WebGL 1 has indices of 16 bits, and this is a whole number of lines and of triangles.
pub const CHUNK_LEN: usize = 65_532;

/// The indices that take vertices in their order.
pub fn counting(gpu: &mut Gpu) -> BufferId {
    let indices: Vec<u16> = (0..CHUNK_LEN as u16).collect();
    gpu.new_buffer(BufferType::IndexBuffer, BufferUsage::Immutable, BufferSource::slice(&indices))
}

/// Buffers that are written anew in each frame.
#[derive(Default)]
pub struct Pool {
    buffers: Vec<BufferId>,
    used: usize,
}

impl Pool {
    pub fn begin_frame(&mut self) {
        self.used = 0;
    }

    pub fn write<T>(&mut self, gpu: &mut Gpu, items: &[T]) -> BufferId {
        let size = size_of_val(items);
        let make = |gpu: &mut Gpu| {
            gpu.new_buffer(
                BufferType::VertexBuffer,
                BufferUsage::Stream,
                BufferSource::empty::<u8>(size + size / 2),
            )
        };
        match self.buffers.get_mut(self.used) {
            None => self.buffers.push(make(gpu)),
            Some(buffer) if gpu.buffer_size(*buffer) < size => {
                gpu.delete_buffer(*buffer);
                *buffer = make(gpu);
            }
            Some(_) => {}
        }
        let buffer = self.buffers[self.used];
        gpu.buffer_update(buffer, BufferSource::slice(items));
        self.used += 1;
        buffer
    }
}
