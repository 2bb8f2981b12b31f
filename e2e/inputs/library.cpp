// Uses the parts of libc++ that lean on the C headers, and the common containers.
#include <algorithm>
#include <array>
#include <atomic>
#include <cassert>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <functional>
#include <iostream>
#include <locale>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <set>
#include <span>
#include <sstream>
#include <stdexcept>
#include <string>
#include <system_error>
#include <thread>
#include <unordered_map>
#include <vector>

// Where a C header says nothing, libc++ guesses, and is wrong for Linux.
static_assert(std::ctype_base::space == 0x2000 && std::ctype_base::__regex_word == 0x80);
static_assert(int(std::errc::timed_out) == 110 && int(std::errc::bad_message) == 74);
static_assert(_LIBCPP_HARDENING_MODE == _LIBCPP_HARDENING_MODE_NONE);

static int total(std::span<const int> numbers) { return std::accumulate(numbers.begin(), numbers.end(), 0); }

int main(int count, char **arguments) {
  auto start = std::chrono::steady_clock::now();
  std::vector<int> numbers = {3, 1, 2};
  std::sort(numbers.begin(), numbers.end());
  assert(total(numbers) == 6);

  std::map<std::string, std::set<int>> places;
  std::unordered_map<std::string, std::optional<std::uint8_t>> lengths;
  std::istringstream words("one two one");
  for (std::string word; words >> word;) {
    places[word].insert(count++);
    lengths[word] = std::strlen(word.c_str());
  }

  std::atomic<int> done = 0;
  std::mutex lock;
  std::thread([&] { std::lock_guard held(lock); done++; }).join();

  auto sides = std::make_shared<std::array<double, 2>>(std::array{3.0, 4.0});
  std::function<double()> diagonal = [=] { return std::hypot((*sides)[0], (*sides)[1]); };
  try {
    if (std::ifstream(arguments[0])) throw std::runtime_error("opened");
  } catch (const std::exception &error) {
    std::cout << error.what() << ' ' << diagonal() << ' ' << places["one"].size() << std::endl;
  }
  std::printf("%d %zu\n", done.load(), std::wstring(L"wide").find(L'd'));
  return std::chrono::steady_clock::now() < start ? EXIT_FAILURE : EXIT_SUCCESS;
}
