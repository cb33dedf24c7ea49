// llama.cpp's C API: an installed copy's own headers, or else our declarations
// of the bundled copy's.
#pragma once

#ifdef CURE_SYSTEM_LLAMA
#include <llama.h>
#else
#include "llama_types.h"

#include "llama_calls.h"
#endif
