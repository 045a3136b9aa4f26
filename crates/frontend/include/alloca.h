#pragma once
#include <features.h>
#include <bits/size.h>
#define alloca(bytes) __builtin_alloca(bytes)
