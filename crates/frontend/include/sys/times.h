#pragma once
#include <features.h>
#include <bits/types.h>
