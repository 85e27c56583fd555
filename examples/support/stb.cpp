// Compiles stb's image decoder, for the two formats that we read, and its encoder.
#include <zlib.h>

#include <cstdlib>

// zlib packs several times as fast as the encoder's own routine.
namespace {

[[maybe_unused]] unsigned char* pack(unsigned char* data, int size, int* packed_size,
                                     int /*quality*/) {
  uLongf room = compressBound(size);
  auto* const packed = static_cast<unsigned char*>(std::malloc(room));
  if (packed != nullptr) compress2(packed, &room, data, size, Z_BEST_SPEED);
  *packed_size = static_cast<int>(room);
  return packed;
}

}  // namespace

#define STBIW_ZLIB_COMPRESS pack
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#define STBI_NO_STDIO
#ifndef __clang_analyzer__
#include <stb_image.h>
#include <stb_image_write.h>
#endif
