// The compiler confirms each size that the test expects.

typedef struct { char c; double d; short s; } Padded;
typedef struct __attribute__((packed)) { char c; int i; } Packed;
typedef struct { char c; float3 v; } WithVector;
typedef struct { Packed p[3]; short grid[2][3]; } Nested;
typedef struct __attribute__((aligned(64))) { int i; } Aligned;
typedef union { char bytes[5]; int i; } Either;

_Static_assert(sizeof(Padded) == 24, "");
_Static_assert(sizeof(Packed) == 5, "");
_Static_assert(sizeof(WithVector) == 32, "");
_Static_assert(sizeof(Nested) == 28, "");
_Static_assert(sizeof(Aligned) == 64, "");
_Static_assert(sizeof(Either) == 8, "");

kernel void kinds(global int* g, constant int* c, local int* l, int v, read_only image2d_t image,
                  sampler_t sampler, read_only pipe int p) {}
kernel void scalars(char a, ushort b, float c, long d, double e) {}
kernel void vectors(char2 a, char3 b, float3 c, int8 d, double16 e) {}
kernel void structs(Padded a, Packed b, WithVector c, Nested d, Aligned e, Either f) {}
