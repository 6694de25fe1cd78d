#pragma once

#include "kernel/vector.h"

struct Ray {
  Vector origin;
  Vector direction;
};

struct Camera {
  Vector position;
  float focal_length;
  int width;
  int height;
};

GLINT_DEVICE Ray camera_ray(const Camera& camera, int pixel) {
  const float x = (pixel % camera.width + 0.5f - 0.5f * camera.width) / camera.height;
  const float y = (pixel / camera.width + 0.5f) / camera.height - 0.5f;
  return {camera.position, normalize({x, -y, -camera.focal_length})};
}
