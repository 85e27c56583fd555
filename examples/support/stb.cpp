// Compiles stb's image decoder, for the two formats that we read, and its encoder.
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#define STBI_NO_STDIO
#ifndef __clang_analyzer__
#include <stb_image.h>
#include <stb_image_write.h>
#endif
