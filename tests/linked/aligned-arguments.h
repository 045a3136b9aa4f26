struct sixteen { _Alignas(16) long x[3]; };
struct wide { _Alignas(128) double x; };
struct padded { _Alignas(16) int x; };
struct __attribute__((packed)) tight { char c; int i; };

double theirs(long, long, long, long, long, long, long, struct sixteen, long, struct wide, struct tight, struct padded, double);
struct wide result(double);
