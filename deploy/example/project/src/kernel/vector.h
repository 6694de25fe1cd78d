#pragma once

#include "kernel/compat.h"

struct Vector {
  float x, y, z;
};

GLINT_DEVICE Vector operator+(Vector a, Vector b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

GLINT_DEVICE Vector operator-(Vector a, Vector b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

GLINT_DEVICE Vector operator*(Vector a, float scale) {
  return {a.x * scale, a.y * scale, a.z * scale};
}

GLINT_DEVICE float dot(Vector a, Vector b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

GLINT_DEVICE Vector normalize(Vector a) {
  return a * rsqrtf(dot(a, a));
}
