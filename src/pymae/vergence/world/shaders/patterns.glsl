// Procedural textures. None repeats, so that stereo matching has one right answer.

// From 0 to 1. Integer arithmetic gives every driver the same numbers.
float random(ivec3 cell) {
    uvec3 mixed = uvec3(cell) * uvec3(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu);
    uint bits = mixed.x ^ mixed.y ^ mixed.z;
    bits = (bits ^ (bits >> 15)) * 0x2c1b3c6du;
    return float(int(bits >> 8)) / 16777216.0;
}

// From -1 to 1, varying smoothly over one unit.
float noise(vec3 p) {
    ivec3 cell = ivec3(floor(p));
    vec3 blend = smoothstep(0.0, 1.0, fract(p));
    vec4 edges;
    for (int k = 0; k < 4; k++) {
        ivec3 corner = cell + ivec3(0, k & 1, k >> 1);
        edges[k] = mix(random(corner), random(corner + ivec3(1, 0, 0)), blend.x);
    }
    vec2 faces = mix(edges.xz, edges.yw, blend.y);
    return 2 * mix(faces.x, faces.y, blend.z) - 1;
}

// Noise at four scales, each turned so that their grids do not line up.
float clouds(vec3 p) {
    const mat3 TURN = mat3(2, -1, 2, 2, 2, -1, -1, 2, 2) / 3.0;
    float sum = 0.0;
    for (int octave = 0; octave < 4; octave++) {
        p = TURN * p * 2.3;
        sum += noise(p);
    }
    return sum / 2;
}

// Rows of tiles, each row slid by a random amount. Gives the tile's own random number, and 0 in the gaps.
vec2 tiles(vec2 p, vec2 size, float gap) {
    p /= size;
    p.x += random(ivec3(0, floor(p.y), 1));
    vec2 to_edge = (0.5 - abs(fract(p) - 0.5)) * size;
    return vec2(random(ivec3(floor(p), 2)), smoothstep(0.0, gap, min(to_edge.x, to_edge.y)));
}

vec3 landscape(vec2 p, float grain) {
    vec3 colour = mix(vec3(1.0, 0.9, 0.74), vec3(0.42, 0.68, 0.95), smoothstep(-0.2, 0.5, p.y));
    colour = mix(colour, vec3(1), 0.8 * smoothstep(0.0, 0.9, noise(vec3(p * vec2(4, 11), 0)) + 0.5 * grain));
    for (int ridge = 0; ridge < 3; ridge++) {
        float crest = 0.02 - 0.18 * ridge + 0.13 * noise(vec3(3.5 * p.x, ridge, 5)) + 0.02 * grain;
        vec3 hill = mix(vec3(0.56, 0.66, 0.8), vec3(0.3, 0.55, 0.3), ridge / 2.0);
        if (p.y < crest) colour = hill * (1 + 0.1 * grain);
    }
    return colour;
}

// `p` is the position within the part, so that a texture moves with it.
vec3 paint(int pattern, vec3 colour, vec3 p, vec3 in_grain) {
    vec2 brick = tiles(vec2(p.x + p.z, p.y), vec2(0.3, 0.11), 0.012);
    vec2 plank = tiles(p.zx + vec2(0, p.y), vec2(1.3, 0.115), 0.003);
    if (pattern == PLANKS) in_grain = in_grain * vec3(2.5, 2.5, 0.3) + 9 * plank.x;
    float grain = clouds(in_grain);
    switch (pattern) {
    case BRICKS:
        return colour * mix(0.76, 0.86 + 0.26 * brick.x, brick.y) * (1 + 0.11 * grain);
    case PLANKS:
        return colour * mix(0.6, 0.86 + 0.22 * plank.x, plank.y) * (1 + 0.15 * grain);
    case LANDSCAPE:
        return landscape(p.xy, grain);
    case PAINTING:
        return 0.62 + 0.3 * cos(floor(4 * noise(4 * p)) + vec3(0, 0.9, 2)) + 0.05 * grain;
    case HAZARD:
        return mix(colour, vec3(0.2), step(0.5, fract(11 * (p.x + p.z)))) * (1 + 0.15 * grain);
    default:
        return colour * (1 + 0.12 * grain);
    }
}
