#pragma once
#define FD_SETSIZE 1024
#define NFDBITS 64
