#include "cli/files.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <system_error>
#include <utility>

#include <sys/stat.h>
#include <unistd.h>

#include <threebody/io/file.hpp>

namespace cli {

using namespace threebody;

namespace {

enum class Use : unsigned char { input, output, folder };

struct Declaration {
    Use use;
    const CLI::Option* option;
    FileNames names;
};

/// Those of all subcommands. Only the options of the chosen one have values.
std::vector<Declaration>& declarations() {
    static std::vector<Declaration> all;
    return all;
}

CLI::Option* declare(Use use, CLI::Option* option, FileNames names) {
    declarations().push_back({use, option, std::move(names)});
    return option;
}

std::vector<std::string> itself(const std::string& name) {
    return {name};
}

struct NamedFile {
    std::string option;
    std::string name;
};

std::vector<NamedFile> named_files(Use use) {
    std::vector<NamedFile> files;
    for (const Declaration& declared : declarations()) {
        if (declared.use != use) continue;
        const std::string option = declared.option->get_name();
        for (const std::string& value : declared.option->results()) {
            numerics::require(!value.empty(), option, ": the name of the file is empty");
            for (const std::string& name : declared.names(value)) files.push_back({option, name});
        }
    }
    return files;
}

/// An output that cannot be written is bad usage, as long as no work is done.
template <class Action>
void require_writable(const NamedFile& output, Action action) {
    try {
        action();
    } catch (const std::system_error& error) {
        if (error.code() == std::errc::no_such_file_or_directory)
            numerics::refuse(output.option, ": the folder of ", output.name, " does not exist");
        numerics::refuse(output.option, ": ", error.what());
    }
}

/// What a file is, whichever links and paths lead to it.
struct Identity {
    dev_t device;
    ino_t inode;
    mode_t mode;
    std::string leaf{};  ///< of a file that does not exist yet; the rest is then of its folder

    bool operator==(const Identity&) const = default;

    /// A terminal or /dev/null has no contents to spoil.
    [[nodiscard]] bool holds_data() const { return !S_ISCHR(mode); }
};

std::optional<Identity> identity_of(int descriptor) {
    struct stat file{};
    if (fstat(descriptor, &file) != 0) return std::nullopt;
    return Identity{file.st_dev, file.st_ino, file.st_mode};
}

std::optional<Identity> identity_of(const io::Path& path) {
    struct stat file{};
    if (stat(path.c_str(), &file) == 0) return Identity{file.st_dev, file.st_ino, file.st_mode};
    if (stat(path.has_parent_path() ? path.parent_path().c_str() : ".", &file) != 0)
        return std::nullopt;
    return Identity{file.st_dev, file.st_ino, file.st_mode, path.filename().string()};
}

struct Target : NamedFile {
    io::Destination destination;
    std::optional<Identity> identity;
};

Target target_of(const NamedFile& output) {
    Target target{output, {}, {}};
    require_writable(output, [&] {
        const support::DeferStop defer;  // the trial leaves a temporary file for a moment
        io::check_writable(output.name);
        target.destination = io::destination_of(output.name);
    });
    const io::Destination& end = target.destination;
    target.identity = end.descriptor >= 0 ? identity_of(end.descriptor) : identity_of(end.path);
    return target;
}

bool share_data(const std::optional<Identity>& first, const std::optional<Identity>& second) {
    return first && first == second && first->holds_data();
}

bool goes_to(const Target& output, int descriptor) {
    return output.destination.descriptor == descriptor ||
           share_data(output.identity, identity_of(descriptor));
}

void protect_input(const std::string& input, const std::vector<Target>& outputs) {
    const std::optional<Identity> identity =
        input == "-" ? identity_of(STDIN_FILENO) : identity_of(io::Path(input));
    // The two directions of a socket, as a remote shell may give it, are apart.
    if (!identity || S_ISSOCK(identity->mode)) return;
    for (const Target& output : outputs) {
        numerics::require(!share_data(identity, output.identity), output.option, ": ", output.name,
                          " is the input", input == output.name || input == "-" ? "" : ' ' + input,
                          "; write to another file");
    }
    numerics::require(!share_data(identity, identity_of(STDOUT_FILENO)),
                      "standard output goes to the input ", input, "; redirect it to another file");
}

/// A stream would go on using the file that the output has replaced.
void protect_streams(const Target& output) {
    if (!output.destination.is_file()) return;
    for (const auto& [descriptor, stream] : {std::pair{STDIN_FILENO, "standard input"},
                                             {STDOUT_FILENO, "standard output"},
                                             {STDERR_FILENO, "standard error"}}) {
        numerics::require(!goes_to(output, descriptor), output.option, ": ", output.name,
                          " is the file of ", stream, "; write to another file");
    }
}

void keep_apart(const Target& first, const Target& second) {
    const int descriptor = first.destination.descriptor;
    const bool same = share_data(first.identity, second.identity) ||
                      (descriptor >= 0 && descriptor == second.destination.descriptor);
    numerics::require(!same, first.option, " and ", second.option, " both write ", first.name,
                      first.name == second.name ? "" : ", which is " + second.name,
                      "; give each a file of its own");
}

}  // namespace

CLI::Option* add_input(CLI::App& command, const std::string& name, std::string& file,
                       const std::string& purpose) {
    return reads(command.add_option(name, file, purpose), itself);
}

CLI::Option* add_output(CLI::App& command, const std::string& name, std::string& file,
                        const std::string& purpose) {
    return writes(command.add_option(name, file, purpose)->type_name("FILE"), itself);
}

CLI::Option* reads(CLI::Option* option, FileNames names) {
    return declare(Use::input, option, std::move(names));
}

CLI::Option* writes(CLI::Option* option, FileNames names) {
    return declare(Use::output, option, std::move(names));
}

CLI::Option* makes_folder(CLI::Option* option) {
    return declare(Use::folder, option, itself);
}

bool is_stream(const std::string& name) {
    try {
        return !io::destination_of(name).is_file();
    } catch (const std::system_error& error) {
        return error.code() == std::errc::bad_file_descriptor;
    }
}

std::vector<std::string> named_inputs() {
    std::vector<std::string> names;
    for (const NamedFile& input : named_files(Use::input)) names.push_back(input.name);
    return names;
}

void OutputFolders::make() {
    for (const NamedFile& folder : named_files(Use::folder)) {
        if (!is_stream(folder.name)) require_writable(folder, [&] { make(folder.name); });
    }
}

void OutputFolders::make(const io::Path& folder) {
    const support::DeferStop defer;
    io::Path path;
    for (const io::Path& part : folder) {
        path /= part;
        if (std::filesystem::is_directory(path)) continue;
        const io::Path end = io::destination_of(path).path;
        std::error_code error;
        if (std::filesystem::create_directory(end, error)) made_.insert(made_.begin(), end);
        if (error) throw std::system_error(error, "cannot make the folder " + path.string());
    }
}

void OutputFolders::remove_empty() const {
    for (const io::Path& folder : made_) rmdir(folder.c_str());
}

bool check_files(bool prints_json) {
    std::vector<Target> outputs;
    for (const NamedFile& file : named_files(Use::output)) outputs.push_back(target_of(file));
    for (const std::string& input : named_inputs()) protect_input(input, outputs);
    bool takes_stdout = false;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        protect_streams(outputs[i]);
        for (std::size_t j = 0; j < i; ++j) keep_apart(outputs[j], outputs[i]);
        if (!goes_to(outputs[i], STDOUT_FILENO)) continue;
        numerics::require(!prints_json, outputs[i].option,
                          " and --json both write to standard output; give ", outputs[i].option,
                          " a file");
        takes_stdout = true;
    }
    return takes_stdout;
}

}  // namespace cli
