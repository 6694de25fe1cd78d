#pragma once

#include "kernel/scene.h"

GLINT_DEVICE Vector shade(const Scene& scene, const Ray& ray, const Hit& hit) {
  if (hit.sphere < 0) {
    return scene.sky_color;
  }
  const Sphere& sphere = scene.spheres[hit.sphere];
  const Vector point = ray.origin + ray.direction * hit.distance;
  const Vector normal = normalize(point - sphere.center);
  const float sunlight = fmaxf(dot(normal, scene.towards_sun), 0.0f);
  return sphere.color * sunlight;
}
