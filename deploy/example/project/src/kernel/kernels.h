#pragma once

#include "kernel/integrator.h"

GLINT_KERNEL generate_rays(Camera camera, Ray* rays) {
  const int pixel = pixel_index();
  if (pixel < camera.width * camera.height) {
    rays[pixel] = camera_ray(camera, pixel);
  }
}

GLINT_KERNEL intersect_closest(Scene scene, const Ray* rays, Hit* hits, int count) {
  const int pixel = pixel_index();
  if (pixel < count) {
    hits[pixel] = intersect(scene, rays[pixel]);
  }
}

GLINT_KERNEL shade_surface(Scene scene, const Ray* rays, const Hit* hits, Vector* film, int count) {
  const int pixel = pixel_index();
  if (pixel < count) {
    film[pixel] = film[pixel] + shade(scene, rays[pixel], hits[pixel]);
  }
}
