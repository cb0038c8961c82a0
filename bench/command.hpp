#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "suite.hpp"
#include "support/folder.hpp"
#include "support/process.hpp"

namespace bench {

using support::Words;
using support::operator+;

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
