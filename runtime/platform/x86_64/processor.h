#pragma once

#include "runtime/platform/x86_64/address_space.h"
#include "runtime/platform/x86_64/context.h"
#include "runtime/platform/x86_64/kernel_action.h"
#include "runtime/platform/x86_64/other_stack.h"
#include "runtime/platform/x86_64/peek.h"
#include "runtime/platform/x86_64/scrub.h"
#include "runtime/platform/x86_64/system_call.h"
#include "runtime/platform/x86_64/thread_pointer.h"
