in Surface {
    vec3 position, normal, position_in_part, position_in_grain;
    float depth;
    flat vec3 colour;
    flat int pattern, is_subject;
} surface;

uniform mat4 lights[KEY_LIGHTS + SKY_LIGHTS];
uniform sampler2DArrayShadow shadow_maps;

layout(location = 0) out vec4 picture;
layout(location = 1) out vec2 facts;

const vec3 KEY = vec3(0.86, 0.78, 0.65), SKY = vec3(0.66, 0.72, 0.82), BOUNCE = vec3(0.34, 0.31, 0.28);
const float GAMMA = 2.2;

// The mean light from some of the lights: x as a matt surface takes it, y as a sheen.
// The sheen is the one seen from straight ahead, so both eyes get the same colour.
vec2 light_from(int first, int count, vec3 normal) {
    vec4 lifted = vec4(surface.position + 0.009 * normal, 1);  // or the surface would shadow itself
    vec2 sum = vec2(0);
    for (int k = first; k < first + count; k++) {
        vec3 on_map = (lights[k] * lifted).xyz / 2 + 0.5;
        vec3 to_light = -normalize(transpose(lights[k])[2].xyz);
        float lit = texture(shadow_maps, vec4(on_map.xy, k, on_map.z - 0.0003));
        float glint = max(dot(normal, normalize(to_light + vec3(0, 0, 1))), 0.0);
        sum += lit * vec2(max(dot(normal, to_light), 0.0), pow(glint, 36.0));
    }
    return sum / count;
}

void main() {
    vec3 colour = paint(surface.pattern, surface.colour, surface.position_in_part, surface.position_in_grain);
    if (surface.pattern != LANDSCAPE && surface.pattern != GLOW) {
        vec3 normal = normalize(surface.normal);
        vec2 key = light_from(0, KEY_LIGHTS, normal), sky = light_from(KEY_LIGHTS, SKY_LIGHTS, normal);
        vec3 light = KEY * key.x + SKY * sky.x + BOUNCE * (0.8 - 0.6 * normal.y);
        colour = pow(pow(colour, vec3(GAMMA)) * light + 0.22 * key.y * surface.is_subject, vec3(1 / GAMMA));
    }
    picture = vec4(colour, 1);
    facts = vec2(surface.depth, surface.is_subject);
}
