// Stops with a clear message on a CPU that lacks an instruction set which this
// build uses. It runs before llama.cpp's own initializers, which would crash.
#if defined(__x86_64__) && defined(__linux__)

#include <string.h>
#include <unistd.h>

#define PLAIN __attribute__((target("arch=x86-64")))

PLAIN static void say(const char *text) {
    if (write(STDERR_FILENO, text, strlen(text)) < 0) {
        _exit(1);
    }
}

PLAIN __attribute__((unused)) static void require(int supported, const char *name) {
    if (!supported) {
        say("cure: this binary was built for a newer CPU, and this one lacks ");
        say(name);
        say(": build it on this machine with `make build`\n");
        _exit(1);
    }
}

#define REQUIRE(name) require(__builtin_cpu_supports(name), name)

PLAIN __attribute__((constructor(101))) static void check_cpu(void) {
    __builtin_cpu_init();
#ifdef __AVX2__
    REQUIRE("avx2");
#endif
#ifdef __FMA__
    REQUIRE("fma");
#endif
#ifdef __BMI2__
    REQUIRE("bmi2");
#endif
#ifdef __AVX512F__
    REQUIRE("avx512f");
#endif
#ifdef __AVX512BW__
    REQUIRE("avx512bw");
#endif
#ifdef __AVX512VNNI__
    REQUIRE("avx512vnni");
#endif
#ifdef __AVX512VBMI__
    REQUIRE("avx512vbmi");
#endif
#ifdef __AVX512BF16__
    REQUIRE("avx512bf16");
#endif
#if defined(__AVXVNNI__) && !defined(__clang__)
    REQUIRE("avxvnni");
#endif
}

#endif
