// A shadow map needs only the depth, which OpenGL writes by itself.
void main() {}
