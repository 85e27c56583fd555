// PNG and JPEG files.
#pragma once

#include <bifolio/image/image.hpp>
#include <string>
#include <vector>

#include "support/input_file.hpp"

namespace bifolio::support {

inline constexpr Index max_image_pixels = Index{1} << 26;

/// Decodes to 8 bits, and turns the picture as its EXIF orientation says.
image::Image read_image(const Path& path);

std::string encode_png(const image::ImageView& image);

/// An RGB copy of at most 128 pixels on a side.
image::Image thumbnail(const image::ImageView& image);

struct FolderListing {
  std::vector<Path> images;  ///< Sorted.
  Index other_files = 0;
};

/// The PNG and JPEG files in a folder and below it. Hidden files and folders are passed over.
FolderListing list_images(const Path& folder);

bool is_hidden(const Path& path);
bool is_image_name(const Path& path);

}  // namespace bifolio::support
