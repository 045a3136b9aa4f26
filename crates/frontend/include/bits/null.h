#pragma once
#include <bits/size.h>
#define NULL ((void *)0)
