// Classes, templates and containers, for expressions. It stops in `Shape::inspect`.
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <unordered_set>
#include <vector>

namespace geometry
{
int origin = 17;
enum class Side {
    Left,
    Right
};

template <typename A, typename B> struct Pair {
    static int made;
    A a;
    B b;
};
template <typename A, typename B> int Pair<A, B>::made = sizeof(B);

struct Named {
    virtual ~Named() = default;
    int id = 1;
};

struct Sized {
    virtual ~Sized() = default;
    int width = 2;
};

struct Wider : Sized {
    int width = 3;
};

struct Shape : Named, Sized {
    int corners = 4;

    int inspect(const int &limit)
    {
        std::vector<int> sizes{10, 20, 30};
        std::map<std::string, int> ages{{"ann", 31}, {"bob", 42}};
        std::string title = "square";
        auto owned = std::make_unique<Pair<int, long>>(Pair<int, long>{5, 6});
        std::unique_ptr<int> vacant;
        Pair<int, Pair<int, long>> nested{1, {2, 3}};
        std::list<long double> chain{1.5};
        std::deque<int> queue{7};
        std::unordered_set<int> hashed{9};
        auto second = sizes.cbegin() + 1;
        auto bob = ages.find("bob");
        auto link = chain.begin();
        auto head = queue.begin();
        auto nine = hashed.begin();
        Wider wider;
        Sized alone;
        Sized *sized = this;
        Side side = Side::Right;
        int a = 1, b = 2;
        if (corners)
            __builtin_trap();
        return limit + a + b + int(side) + sized->width + nested.made + owned->made;
    }
};
} // namespace geometry

int main()
{
    return geometry::Shape().inspect(8);
}
