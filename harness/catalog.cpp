#include "harness/catalog.hpp"
