#include "tuner/default_space.hpp"
