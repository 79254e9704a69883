// One part of a large program: KINDS kinds of record, each kept in the standard containers.
// The benchmarks link many copies of it with subsystems.cpp.
#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#ifndef KINDS
#define KINDS 1
#endif

void add_subsystem(std::size_t (*update)(int records));

namespace subsystem_000
{

template <int Kind>
struct Record {
    std::string name;
    std::vector<int> values;
};

template <int Kind>
class Catalog
{
public:
    using Shared = std::shared_ptr<Record<Kind>>;

    void add(int number)
    {
        Shared record = std::make_shared<Record<Kind>>();
        record->name = "a record with the number " + std::to_string(number * 7919 % 1000);
        for (int i = 0; i <= number % 5; i++)
            record->values.push_back(i + Kind);
        by_name.emplace(record->name, record);
        by_group[number % 8].push_back(*record);
        jobs.emplace_back([record] { return Record<Kind>(*record).values.size(); });
    }

    std::size_t sum_up()
    {
        std::size_t sum = by_name.size();
        for (auto &[group, records] : by_group) {
            std::stable_sort(records.begin(), records.end(),
                             [](const auto &a, const auto &b) { return a.name < b.name; });
            sum += records.front().name.size() * group;
        }
        for (const auto &job : jobs)
            sum += job();
        return sum;
    }

private:
    std::map<std::string, Shared> by_name;
    std::unordered_map<int, std::vector<Record<Kind>>> by_group;
    std::deque<std::function<std::size_t()>> jobs;
};

template <int Kind>
std::size_t update(int records)
{
    Catalog<Kind> catalog;
    for (int number = 0; number < records; number++)
        catalog.add(number);
    if constexpr (Kind > 1)
        return catalog.sum_up() + update<Kind - 1>(records);
    return catalog.sum_up();
}

__attribute__((constructor)) static void enlist()
{
    add_subsystem(update<KINDS>);
}

} // namespace subsystem_000
