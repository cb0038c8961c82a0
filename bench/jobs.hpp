#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "suite.hpp"
#include "support/folder.hpp"
#include "support/process.hpp"

// Kinds of timing that several parts use.

namespace bench {

using support::Words;
using support::operator+;

/// Adds NAME on one thread and NAME/2_threads.
inline void add_on_both(Timing timing, double goal = 1.8) {
    const std::string name = timing.name;
    add(timing);
    timing.name += "/2_threads";
    timing.threads = 2;
    add(timing);
    if (goal > 0) compare(timing.name, name, goal);
}

/// Times the command from start to end. `prepare` writes its input and returns its arguments.
template <class Prepare>
void add_command(const std::string& name, double items, Prepare prepare) {
    add({name,
         [=] {
             const auto folder = std::make_shared<support::Folder>();
             const Words words =
                 Words{THREEBODY_COMMAND} + prepare(*folder) + Words{"--json", "--threads", "1"};
             return [folder, words] {
                 const support::File output = support::temporary_file();
                 if (support::wait_for(support::spawn(words, {.out = output.get()})) != 0)
                     throw std::runtime_error("the command failed");
             };
         },
         items});
}

}  // namespace bench
