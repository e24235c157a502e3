// Results at the edges of the x86-64 psABI's classes. A comment gives what each must be shown as.
typedef float Four __attribute__((vector_size(16)));
typedef float Eight __attribute__((vector_size(32)));
typedef char Tiny __attribute__((vector_size(4)));

struct Empty {
};
struct AfterEmpty {
    Empty none;
    double a;
};
struct __attribute__((packed)) Straddling {
    float a;
    char b;
    unsigned long c : 50;
};
struct Unnamed {
    float a;
    int : 8;
    float b;
};
union Overlaid {
    Four a;
    double b;
};
union Extended {
    long double a, b;
};
union HalfExtended {
    long double a;
    int b;
};
union Texts {
    char a[16], b[16];
};
struct Uncopied {
    int a;
    Uncopied(int a) : a(a)
    {
    }
    Uncopied(const Uncopied &) = delete;
};
struct Assigned {
    int a;
    Assigned(int a) : a(a)
    {
    }
    Assigned &operator=(Assigned &&);
};
struct Moved {
    int a;
    Moved(int a) : a(a)
    {
    }
    Moved(const Moved &) = delete;
    Moved(Moved &&) = default;
};

#define RESULT(type, ...)   \
    type returns_##type()   \
    {                       \
        return __VA_ARGS__; \
    }

struct WithNull {
    decltype(nullptr) none;
    int a;
};

// clang-format off
RESULT(AfterEmpty, {{}, 1.5})                 // {none = {<No data fields>}, a = 1.5}
RESULT(Straddling, {1.5, 'b', 1UL << 49})     // {a = 1.5, b = 98 'b', c = 562949953421312}
RESULT(Unnamed, {1.5, 2.5})                   // <unavailable>
RESULT(Overlaid, {Four{0, 2, 3, 4}})          // {a = {0, 2, 3, 4}, b = 2}
RESULT(Extended, {1.5})                       // {a = 1.5, b = 1.5}
RESULT(HalfExtended, {1.5})                   // {a = 1.5, b = 0}
RESULT(Texts, {"fifteen letters"})            // {a = "fifteen letters", b = "fifteen letters"}
RESULT(Tiny, Tiny{65, 66, 67, 68})            // {65 'A', 66 'B', 67 'C', 68 'D'}
RESULT(Eight, Eight{1, 2, 3, 4, 5, 6, 7, 8})  // <unavailable>
RESULT(Uncopied, {6})                         // {a = 6}
RESULT(Assigned, {7})                         // {a = 7}
RESULT(Moved, {8})                            // {a = 8}
RESULT(WithNull, {nullptr, 9})                // <unavailable>
// clang-format on

int main()
{
    returns_AfterEmpty(), returns_Straddling(), returns_Unnamed(), returns_Overlaid();
    returns_Extended(), returns_HalfExtended(), returns_Texts(), returns_Tiny(), returns_Eight();
    returns_Uncopied(), returns_Assigned(), returns_Moved(), returns_WithNull();
}
