// Tells the host about a user's types. It includes nothing, since a trivial kernel compiles in less time than
// cuda_fp16.h does.
#pragma once

struct __half;
struct __nv_bfloat16;

namespace redtune_own {

// The place in redtune::Type, plus 16 for a pointer or a reference and 32 for const.
template <class T>
inline constexpr int code = 12;
template <class T>
inline constexpr int code<T*> = code<T> % 64 / 16 % 2 == 1 ? 28 : code<T> + 16;
template <class T>
inline constexpr int code<T&> = code<T*>;
template <class T>
inline constexpr int code<const T> = code<T> + 32;
template <class T>
inline constexpr int code<volatile T> = code<T>;
template <class T>
inline constexpr int code<const volatile T> = code<const T>;

#define REDTUNE_CODE(T, number) \
  template <>                   \
  inline constexpr int code<T> = number
REDTUNE_CODE(__half, 0);
REDTUNE_CODE(__nv_bfloat16, 1);
REDTUNE_CODE(float, 2);
REDTUNE_CODE(double, 3);
REDTUNE_CODE(char, 4);
REDTUNE_CODE(signed char, 4);
REDTUNE_CODE(unsigned char, 5);
REDTUNE_CODE(bool, 5);
REDTUNE_CODE(short, 6);
REDTUNE_CODE(unsigned short, 7);
REDTUNE_CODE(int, 8);
REDTUNE_CODE(unsigned, 9);
REDTUNE_CODE(long, 10);
REDTUNE_CODE(long long, 10);
REDTUNE_CODE(unsigned long, 11);
REDTUNE_CODE(unsigned long long, 11);
#undef REDTUNE_CODE

template <int... Codes>
struct List {};

template <class Function>
struct Parameters;
template <class... Types>
struct Parameters<void (*)(Types...)> {
  using Codes = List<code<Types>...>;
};

// The host reads the codes from this variable's mangled name, so it knows them before anything runs.
template <class Codes>
__device__ char signature_symbol;

}  // namespace redtune_own
