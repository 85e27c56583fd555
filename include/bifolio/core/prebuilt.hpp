// A program with many source files can compile the heaviest templates once. Define BIFOLIO_PREBUILT
// for all of them, and add one that defines BIFOLIO_PREBUILDING and includes the headers in use.
#pragma once

#if defined(BIFOLIO_PREBUILDING)
#define BIFOLIO_PREBUILD(...) template __VA_ARGS__
#elif defined(BIFOLIO_PREBUILT)
#define BIFOLIO_PREBUILD(...) extern template __VA_ARGS__
#else
#define BIFOLIO_PREBUILD(...) static_assert(true)
#endif

/// Makes a plain function a template, so that it can be prebuilt too.
#define BIFOLIO_PREBUILDABLE template <class = void>
