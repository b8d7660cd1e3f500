#include <Rcpp.h>

#include <algorithm>
#include <thread>

#include "exports_support.h"

int hardware_threads() {
  return static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
}
