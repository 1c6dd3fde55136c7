layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 position_in_part;
layout(location = 3) in vec3 position_in_grain;
layout(location = 4) in vec3 colour;
layout(location = 5) in vec2 pattern_and_subject;
uniform mat4 view;

out Surface {
    vec3 position, normal, position_in_part, position_in_grain;
    float depth;
    flat vec3 colour;
    flat int pattern, is_subject;
} surface;

const float NEAR = 0.1;

void main() {
    vec3 seen = (view * vec4(position, 1)).xyz;
    surface.position = position;
    surface.normal = normal;
    surface.position_in_part = position_in_part;
    surface.position_in_grain = position_in_grain;
    surface.depth = -seen.z;
    surface.colour = colour;
    surface.pattern = int(pattern_and_subject.x);
    surface.is_subject = int(pattern_and_subject.y);
    // Perspective with 90 degrees of view and no far plane.
    gl_Position = vec4(seen.xy, -seen.z - 2 * NEAR, -seen.z);
}
