#pragma once
struct __va_list_tag { unsigned gp_offset, fp_offset; void *overflow_arg_area, *reg_save_area; };
typedef struct __va_list_tag __builtin_va_list[1];
typedef __builtin_va_list __gnuc_va_list;
typedef __builtin_va_list va_list;
