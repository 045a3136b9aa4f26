#pragma once
#include <signal.h>
#include <bits/wait.h>
#define WCOREFLAG 128
#define WAIT_ANY (-1)
#define WAIT_MYPGRP 0
