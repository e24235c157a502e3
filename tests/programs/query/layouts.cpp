// Classes whose layout takes more than adding up the members.
struct Empty {
};
struct Left {
    int left;
    char tail;
};
struct Right {
    virtual ~Right()
    {
    }
    short right;
};
struct Bases : Empty, Left, Right {
    char own;
    double wide;
};
struct ReusesPadding : Right {
    char own;
    long last;
};
struct OnlyEmptyBase : Empty {
    int own;
};

struct Up : virtual Left {
    char up;
};
struct Down : virtual Left {
    long down;
};
struct Diamond : Up, Down {
    short own;
};

enum class Mode : unsigned char {
    off,
    on
};
struct Bits : Left {
    bool flag : 1;
    Mode mode : 2;
    int : 0;
    int low : 13;
    long long high : 40;
    char after;
};
struct __attribute__((packed)) Packed {
    char first : 3;
    int across : 31;
    long last : 60;
};

template <class T, int N> struct Array {
    char used;
    T items[N];
    static int count;
};
template <class... T> struct All : T... {
    char own;
};

struct Pointers {
    char first;
    int Left::*field;
    void (Right::*method)();
    int &reference;
    int &&temporary;
    decltype(nullptr) nothing;
    alignas(32) char aligned;
};
struct Overlaps {
    [[no_unique_address]] Empty empty;
    int first;
    union {
        char narrow;
        long wide;
    };
    Array<short, 3> nested;
};

int number;
Bases bases;
ReusesPadding reuses_padding;
OnlyEmptyBase only_empty_base;
Diamond diamond;
Bits bits;
Packed packed;
Array<double, 3> array;
All<Left, Right> all;
Pointers pointers{0, nullptr, nullptr, number, static_cast<int &&>(number), nullptr, 0};
Overlaps overlaps;

int main()
{
}
