// Throws through several frames, and uses containers, streams and threads.
#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <functional>
#include <future>
#include <iomanip>
#include <iostream>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <unordered_map>
#include <variant>
#include <vector>

struct Noisy {
    std::string name;
    ~Noisy() { std::cout << "~" << name << " with " << std::uncaught_exceptions() << " in flight\n"; }
};

struct Base { virtual ~Base() = default; int code = 7; };
struct Derived : std::runtime_error, Base { using runtime_error::runtime_error; };

// Its constructor is in a comdat with it.
template <class T> struct Registry { static inline std::vector<T> items{1, 2, 3}; };
thread_local Noisy per_thread{"thread's own"};

[[gnu::noinline]] long descend(int depth, int what, double kept) {
    Noisy frame{"frame " + std::to_string(depth)};
    if (depth > 0) return descend(depth - 1, what, kept * 1.5) + long(kept);
    switch (what) {
    case 0: throw 42;
    case 1: throw Derived("derived");
    case 2: return std::vector<int>(3).at(5);
    case 3: return std::get<long>(std::variant<int, long>(1));
    case 4: throw "text";
    }
    return what;
}

// What is in saved registers and on a frame of varying size must be there after a catch.
[[gnu::noinline]] void survive(int what, long a, long b, double x) {
    char *volatile scratch = static_cast<char *>(__builtin_alloca(16 + what));
    scratch[0] = 'k';
    for (int round = 0; round < 2; round++) {
        try {
            try {
                a += descend(2, what, x);
            } catch (int number) {
                std::cout << "int " << number << "\n";
                if (round) throw;
            } catch (const Base &base) {
                std::cout << "base " << base.code << "\n";
                std::throw_with_nested(std::logic_error("outer"));
            }
        } catch (const std::exception &error) {
            std::cout << "exception " << error.what() << "\n";
        } catch (...) {
            std::cout << "something\n";
        }
        a = a * 3 + b;
        x += 0.25;
    }
    std::cout << a << " " << b << " " << std::fixed << std::setprecision(3) << x << " " << scratch[0] << "\n";
}

static void threads() {
    std::mutex lock;
    std::atomic<long> total{0};
    std::map<int, std::string> seen;
    auto shared = std::make_shared<std::vector<int>>(1000);
    std::iota(shared->begin(), shared->end(), 1);
    std::vector<std::thread> pool;
    for (int id = 0; id < 4; id++)
        pool.emplace_back([&, id, shared] {
            for (int item : *shared) total += item * id;
            std::lock_guard guard(lock);
            seen[id] = std::string(id + 1, 'x');
        });
    for (auto &thread : pool) thread.join();
    for (auto &[id, text] : seen) std::cout << id << "=" << text << " ";
    std::cout << total << "\n";
    auto failing = std::async(std::launch::async, [] { return descend(1, 1, per_thread.name.size()); });
    try {
        failing.get();
    } catch (const std::runtime_error &error) {
        std::cout << "from a thread: " << error.what() << "\n";
    }
}

[[gnu::noinline]] static void must_not_throw() noexcept { descend(0, 0, 0); }

int main() {
    for (int what = 0; what < 6; what++) survive(what, what + 1, 100, 2.5);
    std::istringstream words("the quick brown fox jumps over the lazy dog the end");
    std::unordered_map<std::string, int> counts;
    for (std::string word; words >> word;) counts[word]++;
    std::vector<std::pair<std::string, int>> sorted(counts.begin(), counts.end());
    std::sort(sorted.begin(), sorted.end());
    for (auto &[word, count] : sorted) std::cout << word << ":" << count << " ";
    std::cout << std::accumulate(Registry<long>::items.begin(), Registry<long>::items.end(), 0L) << "\n";
    threads();
    std::set_terminate([] {
        std::cout << "terminated" << std::endl;
        std::_Exit(0);
    });
    try {
        must_not_throw();
    } catch (...) {
        std::cout << "caught what must not be\n";
    }
}
