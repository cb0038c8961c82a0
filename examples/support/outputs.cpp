#include "support/outputs.hpp"

#include <list>
#include <optional>
#include <utility>

#include "support/stop.hpp"

namespace support {

namespace io = threebody::io;

namespace {

/// A writer whose temporary file does not outlast a stop.
class PendingFile {
public:
    explicit PendingFile(const io::Path& name) {
        const DeferStop defer;
        writer_.emplace(name);
        cleanup_.emplace([aside = writer_->aside()] { std::filesystem::remove(aside); });
    }

    [[nodiscard]] io::FileWriter& writer() { return *writer_; }

private:
    std::optional<OnStop> cleanup_;  // declared first, so that it outlives the writer
    std::optional<io::FileWriter> writer_;
};

}  // namespace

Output bytes_output(io::Path name, std::string bytes) {
    return {std::move(name), [all = std::move(bytes)](io::FileWriter& file) { file.write(all); }};
}

Output csv_output(io::Path name, std::vector<io::Column> columns) {
    return {std::move(name),
            [all = std::move(columns)](io::FileWriter& file) { file.write(io::to_csv(all)); }};
}

void write_together(const std::vector<Output>& outputs) {
    // Streams go first: a closed pipe ends the process, which must then have no temporary file.
    std::vector<const Output*> files;
    for (const Output& output : outputs) {
        if (io::destination_of(output.name).is_file()) {
            files.push_back(&output);
            continue;
        }
        stop_if_told();
        io::FileWriter stream(output.name);
        output.write(stream);
        stream.commit();
    }
    std::list<PendingFile> pending;
    for (const Output* output : files) {
        io::FileWriter& file = pending.emplace_back(output->name).writer();
        output->write(file);
        file.sync();
    }
    const DeferStop defer;
    for (PendingFile& file : pending) file.writer().commit();
}

}  // namespace support
