// Reinhard's operator, then display gamma.
kernel void tonemap(global const float* film, global uchar* display, float exposure) {
  const size_t channel = get_global_id(0);
  const float light = film[channel] * exposure;
  display[channel] = convert_uchar_sat(255.0f * native_powr(light / (1.0f + light), 1.0f / 2.2f));
}
