// C++'s objects and libstdc++'s containers. It dies in `stop`.
#include <array>
#include <deque>
#include <forward_list>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#define APART __attribute__((noinline))

template <typename... Types> void keep(Types &...variables)
{
    const void *addresses[] = {&variables...};
    __asm__ volatile("" : : "r"(addresses) : "memory");
}

volatile int sink = 1;

APART int stop()
{
    if (sink)
        __builtin_trap();
    return sink;
}

namespace zoo
{
enum class Diet : char {
    plants = 1,
    meat
};
enum Size {
    small,
    large
};
int keepers = 3;

struct Empty {
};

struct Animal {
    virtual ~Animal() = default;
    int legs = 4;
};

struct Swimmer : virtual Animal {
    double depth = 2.5;
};

struct Tagged {
    long tag = 77;
    virtual int visit()
    {
        return 0;
    }
};

struct Otter : Tagged, Swimmer {
    Diet diet = Diet::meat;
    int visit() override;
};

struct Census {
    static int count;
    static const int most = 12;
};
int Census::count = 8;

APART int Otter::visit()
{
    return stop() + legs + keepers + Census::count;
}
} // namespace zoo

int keepers = -1;

APART int polymorphic(zoo::Swimmer &swimmer, zoo::Animal *animal, zoo::Tagged *tagged)
{
    int result = tagged->visit();
    keep(swimmer, animal, tagged);
    return result;
}

APART int objects(const std::string &name, int &&moved)
{
    zoo::Otter otter;
    zoo::Size size = zoo::large;
    zoo::Empty empty;
    zoo::Census census;
    std::pair<int, char> pair{1, 'c'};
    char16_t wide = u'w';
    keep(otter, size, empty, census, pair, wide);
    int result = polymorphic(otter, &otter, &otter);
    keep(name, moved, otter);
    return result;
}

APART int containers()
{
    std::string brief = "short", lengthy = "long enough to be on the heap";
    std::string with_nul("a\0b", 3);
    std::string_view viewed = std::string_view(lengthy).substr(5, 6);
    std::vector<int> numbers{1, 2, 3}, none;
    std::vector<std::string> names{"x", "y"};
    std::vector<bool> flags{true, false, true};
    std::array<int, 2> fixed{8, 9};
    std::map<std::string, std::vector<int>> nested{{"b", {2}}, {"a", {}}};
    std::map<int, int> squares;
    std::set<short> ordered{3, 1, 2};
    std::unordered_map<int, std::string> hashed{{1, "one"}, {2, "two"}};
    std::unordered_set<__int128> aligned{5};
    std::list<int> linked{4, 5}, unlinked;
    std::forward_list<int> forward{6, 7};
    std::deque<long> queue;
    std::tuple<int, char, double> triple{1, 'b', 2.5};
    std::optional<int> some = 5, nothing;
    std::variant<int, std::string> either = "text";
    std::unique_ptr<int> unique = std::make_unique<int>(10), unowned;
    std::shared_ptr<int> shared = std::make_shared<int>(20), unshared;
    std::weak_ptr<int> weak = shared;
    for (int i = 0; i < 150; i++) {
        squares[i * 7 % 50] = i;
        i % 2 ? queue.push_back(i) : queue.push_front(i);
    }
    keep(brief, lengthy, with_nul, viewed, numbers, none, names, flags, fixed, nested, squares,
         ordered, hashed, aligned, linked, unlinked, forward, queue, triple, some, nothing, either,
         unique, unowned, shared, unshared, weak);
    return objects(brief, 6) + 1;
}

int main()
{
    return containers() + 1;
}
