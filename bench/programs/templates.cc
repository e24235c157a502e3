// Instantiates much of the standard library, to give clang a large unit of ordinary C++.
#include <algorithm>
#include <fstream>
#include <future>
#include <map>
#include <random>
#include <regex>
#include <sstream>
#include <unordered_map>

std::string summarize(const std::string &path, const std::string &pattern)
{
    std::ifstream file(path);
    std::regex wanted(pattern);
    std::unordered_map<std::string, std::vector<int>> lines_by_word;
    int number = 0;
    for (std::string line; std::getline(file, line); number++) {
        for (std::sregex_iterator word(line.begin(), line.end(), wanted), end; word != end; ++word)
            lines_by_word[word->str()].push_back(number);
    }
    auto sorted = std::async([&] {
        std::multimap<size_t, std::string> by_count;
        for (auto &[word, lines] : lines_by_word) {
            std::shuffle(lines.begin(), lines.end(), std::mt19937());
            std::stable_sort(lines.begin(), lines.end());
            by_count.emplace(lines.size(), word);
        }
        return by_count;
    });
    std::ostringstream summary;
    for (const auto &[count, word] : sorted.get())
        summary << count << ' ' << word << '\n';
    return summary.str();
}
