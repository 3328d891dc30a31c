// Weft for C++20 (docs/cpp.md): typed components, and systems whose access is deduced from a
// lambda's parameters. It is all headers, over the C API, and needs neither exceptions nor RTTI.
//
// Failures are reported as in C, and nothing here throws but the user's own constructors. Each
// class converts to the C pointer that it holds, so the rest of the C API takes it as it is.
#ifndef WEFT_WEFT_HPP
#define WEFT_WEFT_HPP

#if __cplusplus < 202002L
#error "weft/weft.hpp needs C++20; weft/weft.h serves older C++"
#endif

#include <weft/cpp/parameters.hpp>
#include <weft/cpp/scheduler.hpp>
#include <weft/cpp/search.hpp>
#include <weft/cpp/world.hpp>
#include <weft/weft.h>

#endif
