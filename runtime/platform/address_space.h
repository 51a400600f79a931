#pragma once

#include "runtime/platform/x86_64/address_space.h"
