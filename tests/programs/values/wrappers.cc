// libstdc++'s smaller classes, and containers with unusual allocators and items.
#include <any>
#include <atomic>
#include <filesystem>
#include <forward_list>
#include <map>
#include <memory>
#include <queue>
#include <span>
#include <stack>
#include <string>
#include <variant>
#include <vector>

// It has state, as std::pmr's has.
template <typename Item> struct Pool : std::allocator<Item> {
    const char *name = "not the string's text";
    template <typename Other> struct rebind {
        using other = Pool<Other>;
    };
};

struct Aligned {
    alignas(16) int number;
};

struct __attribute__((packed)) Packed {
    char tag;
    __int128 number;
};

struct Unmakeable {
    Unmakeable()
    {
        throw 1;
    }
    ~Unmakeable()
    {
    }
};

struct Large {
    long first, second, third;
};

int main()
{
    using Pooled = std::basic_string<char, std::char_traits<char>, Pool<char>>;
    Pooled brief = "short", lengthy = "long enough to be on the heap";
    std::forward_list<Aligned> aligned{{7}};
    std::forward_list<Packed> packed{{'p', 8}};
    std::variant<int, Unmakeable> valueless;
    try {
        valueless.emplace<1>();
    } catch (int) {
    }
    int numbers[] = {1, 2, 3};
    std::span<int> spanned(numbers + 1, 2), none;
    std::span<int, 3> fixed(numbers);
    std::initializer_list<int> listed = {4, 5};
    std::stack<int> stack({1, 2});
    std::queue<int> queue({3});
    std::priority_queue<int> heap(numbers, numbers + 3);
    std::atomic<int> count = 4;
    std::atomic<bool> no = false;
    std::atomic<double> ratio = 0.5;
    std::atomic<int *> nowhere = nullptr;
    std::any small = 5, large = Large{1, 2, 3}, nothing;
    std::filesystem::path path = "name";
    std::vector<int> vector{8, 9};
    std::map<int, int> map{{1, 2}};
    std::unique_ptr<int[]> several(new int[2]{10, 20});
    auto shared = std::make_shared<int>(6);
    auto nested = std::make_unique<std::shared_ptr<int>>(shared);
    char8_t unit = u8'a', units[] = u8"é";
    __builtin_trap();
}
