// throws DEPTH|places THREADS COUNT: prints the nanoseconds for each throw, and how many
// destructors ran. Every frame is a function of its own, and a third of them have a destructor.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <utility>
#include <vector>

namespace
{

constexpr int most_depth = 50;
constexpr int places = 3000;
constexpr int depth_of_places = 3;

thread_local long destroyed;

struct Cleanup {
    ~Cleanup()
    {
        destroyed++;
    }
};

template <int Place, int Depth> [[gnu::noipa]] void descend();

template <int Place, int Depth> [[gnu::always_inline]] inline void go_on()
{
    if constexpr (Depth > 1)
        descend<Place, Depth - 1>();
    else if (destroyed >= 0)
        throw Place;
    asm volatile(""); // no tail call
}

template <int Place, int Depth> void descend()
{
    if constexpr (Depth % 3 == 0) {
        Cleanup cleanup;
        go_on<Place, Depth>();
    } else {
        go_on<Place, Depth>();
    }
}

using Chain = void (*)();

template <int... I> std::vector<Chain> by_depth(std::integer_sequence<int, I...>)
{
    return {descend<0, I + 1>...};
}

template <int... I> std::vector<Chain> by_place(std::integer_sequence<int, I...>)
{
    return {descend<I + 1, depth_of_places>...};
}

long throw_through(const std::vector<Chain> &chains, long count)
{
    auto start = std::chrono::steady_clock::now();
    for (long i = 0; i < count; i++) {
        try {
            chains[static_cast<size_t>(i) * 1009 % chains.size()]();
        } catch (int) {
            continue;
        }
        std::abort();
    }
    return std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
}

} // namespace

int main(int, char **argv)
{
    std::vector<Chain> chains = by_place(std::make_integer_sequence<int, places>());
    if (std::strcmp(argv[1], "places") != 0)
        chains = {
            by_depth(std::make_integer_sequence<int, most_depth>()).at(std::atoi(argv[1]) - 1)};
    long count = std::atol(argv[3]);
    std::vector<std::thread> others;
    for (int i = 1; i < std::atoi(argv[2]); i++)
        others.emplace_back(throw_through, chains, count);
    long nanoseconds = throw_through(chains, count);
    for (std::thread &other : others)
        other.join();
    std::printf("%ld %ld\n", nanoseconds / count, destroyed);
}
