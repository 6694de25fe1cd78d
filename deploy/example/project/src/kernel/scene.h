#pragma once

#include "kernel/camera.h"

struct Sphere {
  Vector center;
  float radius;
  Vector color;
};

struct Scene {
  const Sphere* spheres;
  int sphere_count;
  Vector towards_sun;
  Vector sky_color;
};

struct Hit {
  int sphere;  // Negative if the ray escapes.
  float distance;
};

GLINT_DEVICE Hit intersect(const Scene& scene, const Ray& ray) {
  Hit nearest = {-1, 1e30f};
  for (int i = 0; i < scene.sphere_count; ++i) {
    const Sphere& sphere = scene.spheres[i];
    const Vector offset = sphere.center - ray.origin;
    const float along = dot(offset, ray.direction);
    const float inside = along * along - dot(offset, offset) + sphere.radius * sphere.radius;
    if (inside < 0.0f) {
      continue;
    }
    const float distance = along - sqrtf(inside);
    if (distance > 1e-4f && distance < nearest.distance) {
      nearest = {i, distance};
    }
  }
  return nearest;
}
