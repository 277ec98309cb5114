#version 100
attribute vec3 corner;
attribute vec3 corner_normal;
attribute vec4 corner_color;
attribute vec4 place; // Its w is the scale.
attribute vec4 rotation;
attribute vec4 color;
uniform mat4 to_screen;
varying vec3 at;
varying vec3 normal;
varying vec4 paint;

vec3 turned(vec3 v) {
    return v + 2.0 * cross(rotation.xyz, cross(rotation.xyz, v) + rotation.w * v);
}

void main() {
    at = place.xyz + place.w * turned(corner);
    normal = turned(corner_normal);
    paint = corner_color * color / (255.0 * 255.0);
    gl_Position = to_screen * vec4(at, 1.0);
}
