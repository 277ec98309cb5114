#version 100
precision highp float;
uniform mat4 to_shadow;
uniform vec4 eye; // Its w is the distance at which fog hides all.
uniform vec4 sun; // Its w is the width of a shadow texel in the world.
uniform vec4 sky; // Its w is the texels across the shadow map.
uniform vec4 chequer; // The origin's place in its pattern, and as w the side of a square.
uniform sampler2D shadow_map;
varying vec3 at;
varying vec3 normal;
varying vec4 paint;

// Percentage-closer filtering over 3 x 3 texels, with the outer ones weighted so that it is continuous.
float sunlight(vec3 facing) {
    vec3 seen = 0.5 + 0.5 * (to_shadow * vec4(at + 2.0 * sun.w * facing, 1.0)).xyz;
    vec2 within = fract(seen.xy * sky.w);
    float light = 0.0;
    for (float x = -1.0; x < 2.0; x++) {
        for (float y = -1.0; y < 2.0; y++) {
            vec2 weights = min(vec2(1.0), 1.5 - abs(vec2(x, y) + 0.5 - within));
            float depth = texture2D(shadow_map, seen.xy + vec2(x, y) / sky.w).r;
            light += 0.25 * weights.x * weights.y * step(seen.z - 0.0004, depth);
        }
    }
    vec3 out_from_middle = abs(2.0 * seen - 1.0);
    return mix(light, 1.0, smoothstep(0.9, 1.0, max(out_from_middle.x, max(out_from_middle.y, out_from_middle.z))));
}

void main() {
    vec3 facing = normalize(normal);
    vec3 to_eye = normalize(eye.xyz - at);
    float fog = smoothstep(0.15, 1.0, distance(eye.xyz, at) / eye.w);
    vec3 albedo = paint.rgb * paint.rgb;
    if (abs(255.0 * paint.a - 254.0) < 0.5) {
        vec2 waves = sin(3.14159265 * (at.xz + chequer.xz) / chequer.w);
        albedo *= 1.0 + 0.05 * smoothstep(0.5, 0.8, facing.y) * clamp(20.0 * waves.x * waves.y, -1.0, 1.0);
    }
    float direct = max(dot(facing, sun.xyz), 0.0) * sunlight(facing);
    vec3 ambient = mix(vec3(0.20, 0.18, 0.17), vec3(0.36, 0.41, 0.50), 0.5 + 0.5 * facing.y);
    float glint = 0.25 * direct * pow(max(dot(facing, normalize(sun.xyz + to_eye)), 0.0), 60.0);
    vec3 lit = albedo * (ambient + 0.12 * abs(dot(facing, to_eye)) + direct * vec3(0.80, 0.74, 0.62)) + glint;
    gl_FragColor = vec4(mix(sqrt(lit), sky.rgb, fog), min(paint.a * 255.0 / 254.0, 1.0));
}
