// A function for each way that a result can be returned.

#define RESULT extern "C" __attribute__((noinline))

struct Ints {
    int a, b, c;
};
struct Reals {
    float a, b, c;
};
struct Mixed {
    double a;
    char b;
};
struct Shared {
    int a;
    float b;
};
struct Bits {
    unsigned a : 3;
    int b : 20;
    double c;
};
struct Large {
    long a[5];
};
struct Owner {
    long a;
    ~Owner()
    {
        a = 0;
    }
};
union Either {
    float a;
    int b;
};

RESULT short returns_short()
{
    return -5;
}
RESULT bool returns_bool()
{
    return true;
}
RESULT __int128 returns_wide()
{
    return (__int128)3 << 70;
}
RESULT float returns_float()
{
    return 1.5F;
}
RESULT double returns_double()
{
    return -2.25;
}
RESULT long double returns_extended()
{
    return 3.5L;
}
RESULT Ints returns_ints()
{
    return {1, 2, 3};
}
RESULT Reals returns_reals()
{
    return {0.5F, 1.5F, 2.5F};
}
RESULT Mixed returns_mixed()
{
    return {4.5, 'm'};
}
RESULT Shared returns_shared()
{
    return {7, 7.5F};
}
RESULT Bits returns_bits()
{
    return {5, -6, 0.25};
}
RESULT Large returns_large()
{
    return {{1, 2, 3, 4, 5}};
}
RESULT Owner returns_owner()
{
    return {9};
}
RESULT Either returns_either()
{
    return {2.0F};
}
RESULT void returns_nothing()
{
}

int main()
{
    returns_short(), returns_bool(), returns_wide(), returns_float(), returns_double();
    returns_extended(), returns_ints(), returns_reals(), returns_mixed(), returns_shared();
    returns_bits(), returns_large(), returns_owner(), returns_either(), returns_nothing();
}
