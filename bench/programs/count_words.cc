// A main for compiled.cc.
#include <map>
#include <string>

std::map<std::string, int> count_words(const std::string &text);

int main()
{
    return count_words("a ball of thread").size() != 4;
}
