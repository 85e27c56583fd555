#include "support/image_file.hpp"

#include <libexif/exif-data.h>
#include <stb_image.h>
#include <stb_image_write.h>

#include <algorithm>
#include <bifolio/image/resize.hpp>
#include <filesystem>
#include <memory>
#include <string>

namespace bifolio::support {

namespace {

constexpr std::size_t max_file_bytes = std::size_t{1} << 29;

// 1 to 8; 1 is upright.
int exif_orientation(const unsigned char* bytes, int size) {
  const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(exif_data_new_from_data(bytes, size),
                                                            exif_data_unref);
  if (!exif) return 1;
  const ExifEntry* entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
  const int orientation = exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
  return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

image::Image turn_upright(const unsigned char* pixels, Shape stored, int orientation) {
  if (orientation == 1) return {stored, {pixels, pixels + stored.size()}};
  const bool transposed = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool from_bottom =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const Shape shape = transposed ? Shape{stored.width, stored.height, stored.channels} : stored;
  image::Image image{shape, std::vector<std::uint8_t>(shape.size())};
  std::uint8_t* out = image.pixels.data();
  for (Index y = 0; y < shape.height; ++y) {
    for (Index x = 0; x < shape.width; ++x) {
      Index row = transposed ? x : y;
      Index column = transposed ? y : x;
      if (from_bottom) row = stored.height - 1 - row;
      if (from_right) column = stored.width - 1 - column;
      const unsigned char* in = pixels + (row * stored.width + column) * shape.channels;
      for (Index c = 0; c < shape.channels; ++c) *out++ = in[c];
    }
  }
  return image;
}

image::Image decode(const std::string& file) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(file.data());
  const auto size = static_cast<int>(file.size());
  int width = 0;
  int height = 0;
  int channels = 0;
  if (stbi_info_from_memory(bytes, size, &width, &height, &channels) == 0) {
    fail("this is not a PNG or JPEG image, or its header is damaged");
  }
  require(Index{width} * height <= max_image_pixels, "the image's size", Extent{height, width},
          "be at most ", max_image_pixels, " pixels");
  const std::unique_ptr<unsigned char, void (*)(void*)> pixels(
      stbi_load_from_memory(bytes, size, &width, &height, &channels, 0), stbi_image_free);
  if (!pixels) fail("the image is damaged or cut short");
  const bool is_jpeg = bytes[0] == 0xff;
  return turn_upright(pixels.get(), {height, width, channels},
                      is_jpeg ? exif_orientation(bytes, size) : 1);
}

}  // namespace

image::Image read_image(const Path& path) { return parse_file(path, max_file_bytes, decode); }

std::string encode_png(const image::ImageView& image) {
  std::string bytes;
  const auto append = [](void* to, void* data, int size) {
    static_cast<std::string*>(to)->append(static_cast<const char*>(data), size);
  };
  const Shape shape = image.shape;
  if (stbi_write_png_to_func(append, &bytes, static_cast<int>(shape.width),
                             static_cast<int>(shape.height), static_cast<int>(shape.channels),
                             image.pixels.data(), 0) == 0) {
    fail("cannot encode an image of ", shape);
  }
  return bytes;
}

image::Image thumbnail(const image::ImageView& image) {
  const Index longest = std::max({image.shape.height, image.shape.width, Index{128}});
  const Shape shape{ceil_div(128 * image.shape.height, longest),
                    ceil_div(128 * image.shape.width, longest), 3};
  image::Image small{shape, std::vector<std::uint8_t>(shape.size())};
  image::resize(image, shape, small.pixels);
  return small;
}

bool is_hidden(const Path& path) {
  const std::string name = path.filename().string();
  return name.starts_with('.') || name == "__MACOSX" || name == "Thumbs.db" ||
         name == "desktop.ini";
}

bool is_image_name(const Path& path) {
  const Path extension = Path(plain_name(path)).extension();
  return extension == ".png" || extension == ".jpg" || extension == ".jpeg" || extension == ".jfif";
}

FolderListing list_images(const Path& folder) {
  namespace fs = std::filesystem;
  FolderListing listing;
  for (fs::recursive_directory_iterator
           entry(folder, fs::directory_options::follow_directory_symlink),
       end;
       entry != end; ++entry) {
    if (is_hidden(entry->path())) {
      entry.disable_recursion_pending();
    } else if (entry->is_directory()) {
      continue;
    } else if (is_image_name(entry->path())) {
      listing.images.push_back(entry->path());
    } else {
      ++listing.other_files;
    }
  }
  std::ranges::sort(listing.images);
  return listing;
}

}  // namespace bifolio::support
