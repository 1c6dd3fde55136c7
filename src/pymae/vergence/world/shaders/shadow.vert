layout(location = 0) in vec3 position;
uniform mat4 light;

void main() {
    gl_Position = light * vec4(position, 1);
}
