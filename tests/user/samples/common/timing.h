// Host helpers, of the kind that samples share.
#ifndef TIMING_H
#define TIMING_H

#include <stdio.h>
#include <sys/time.h>

#include <string>

#define CHECK(call)                                     \
  {                                                     \
    const cudaError_t status = call;                    \
    if (status != cudaSuccess) {                        \
      printf("it's failed: %s:%d", __FILE__, __LINE__); \
    }                                                   \
  }

typedef unsigned int index_t;
enum { WARP = 32, FULL_MASK = 0xffffffff };

struct Stopwatch {
  std::string label{"} not a brace"};
  timeval start;
  Stopwatch() : start{} { gettimeofday(&start, NULL); }
};

static FILE* log_file = stderr;

inline double seconds() {
  timeval now;
  gettimeofday(&now, NULL);
  return now.tv_sec + now.tv_usec / 1'000'000.0;
}

#endif
