// Prints the nanoseconds of a copy and release: of a handle, then of a std::shared_ptr.
// Usage: copies THREADS, where all threads copy the same reference.
#include <track.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <thread>
#include <vector>

namespace
{

constexpr int copies_per_round = 500000, rounds = 15;

template <class Reference>
void copy_often(const Reference &original)
{
    for (int i = 0; i < copies_per_round; i++) {
        Reference copy = original;
        asm volatile("" : : "r"(&copy) : "memory");
    }
}

// Starting a thread also makes std::shared_ptr use atomic operations.
template <class Reference>
double time_copies(const Reference &original, int thread_count)
{
    auto start = std::chrono::steady_clock::now();
    std::vector<std::thread> threads(thread_count);
    for (auto &thread : threads)
        thread = std::thread([&] { copy_often(original); });
    for (auto &thread : threads)
        thread.join();
    std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
    return time.count() / copies_per_round;
}

double median(std::vector<double> &times)
{
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

} // namespace

int main(int argc, char **argv)
{
    int thread_count = argc > 1 ? std::atoi(argv[1]) : 1;
    track_table_desc desc = {};
    desc.size = sizeof desc;
    auto pointer = std::make_shared<int>();
    auto handle = track::adopt(track_table_new(&desc), "number", pointer.get());
    if (!handle)
        return 1;

    std::vector<double> handle_times, pointer_times;
    for (int round = 0; round < rounds; round++) {
        handle_times.push_back(time_copies(handle, thread_count));
        pointer_times.push_back(time_copies(pointer, thread_count));
    }
    std::printf("%f %f\n", median(handle_times), median(pointer_times));
}
