#include <chrono>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <string>
#include <system_error>

#include <fcntl.h>
#include <unistd.h>

#include <threebody/io/model_file.hpp>
#include <threebody/io/npy.hpp>
#include <threebody/io/search_file.hpp>
#include <threebody/search/random_potentials.hpp>

#include "support/check.hpp"
#include "support/folder.hpp"

using namespace threebody;

namespace {

std::string contents(const io::Path& path) {
    return io::read_file(path, 1U << 24U);
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
    return text.replace(text.find(from), from.size(), to);
}

search::VaeCodec small_codec() {
    const search::Array<> data = search::PotentialGenerator({.steps = 40}).rows(90, 1);
    ml::Booster<ml::Vae<>> booster({{}, search::as_rows(data)}, {{}, search::as_rows(data)},
                                   {.channels = 4}, ml::Random(1));
    booster.add_member();
    booster.add_member();
    return search::VaeCodec(booster.ensemble(), 7.5);
}

template <class Stored>
std::string bytes_of(const Stored& stored) {
    io::Tensors file;
    io::store(file, stored);
    return file.bytes();
}

/// As the safetensors package saves a file again: with its tensors in the order of their names.
std::string saved_again(const std::string& bytes) {
    std::uint64_t length = 0;
    std::memcpy(&length, bytes.data(), sizeof length);
    nlohmann::json header = nlohmann::json::parse(bytes.substr(sizeof length, length));
    std::string data;
    for (nlohmann::json& entry : header) {
        if (!entry.contains("data_offsets")) continue;
        const auto [begin, end] = entry["data_offsets"].get<std::pair<std::size_t, std::size_t>>();
        entry["data_offsets"] = {data.size(), data.size() + end - begin};
        data += bytes.substr(sizeof length + length + begin, end - begin);
    }
    const std::string text = header.dump();
    std::string start(sizeof length, '\0');
    length = text.size();
    std::memcpy(start.data(), &length, sizeof length);
    return start + text + data;
}

std::ptrdiff_t file_count(const support::Folder& folder) {
    return std::distance(std::filesystem::directory_iterator(folder / ""), {});
}

}  // namespace

TEST_CASE("arrays that NumPy wrote are read in each type and order") {
    for (const char* name : {"rows_f8.npy", "columns_f4.npy", "big_endian_v2.npy"}) {
        const io::Path path = io::Path(TEST_DATA) / name;
        CHECK((io::load_npy<double>(path) == search::Array<double>{{0, 0.5, 1}, {1.5, 2, 2.5}}));
        std::vector<float> row(3);
        io::NpyReader(path).read<float>(1, row);
        CHECK(row == std::vector<float>{1.5, 2, 2.5});
    }
}

TEST_CASE("an array is written as NumPy writes it") {
    const support::Folder folder;
    io::save_npy(folder / "a.npy", search::Array<double>{{0, 0.5, 1}, {1.5, 2, 2.5}});
    CHECK(contents(folder / "a.npy") == contents(TEST_DATA "/rows_f8.npy"));
}

TEST_CASE("a truncated or lying array is refused") {
    const support::Folder folder;
    const std::string good = contents(TEST_DATA "/rows_f8.npy");
    const auto load = [&](const std::string& bytes) {
        io::write_file(folder / "a.npy", bytes);
        return io::load_npy(folder / "a.npy");
    };
    for (std::size_t size = 0; size < good.size(); size += 5)
        CHECK_REFUSES("a.npy", load(good.substr(0, size)));
    const std::string shape = "(2, 3), }" + std::string(20, ' ');
    const auto with_shape = [&](std::string text) {
        text.resize(shape.size(), ' ');
        return replaced(good, shape, text);
    };
    CHECK_REFUSES("truncated", load(with_shape("(2305843009213693954, 3)}")));
    CHECK_REFUSES("damaged", load(with_shape("(-2, 3)}")));
    CHECK_REFUSES("more data", load(with_shape("(1, 3)}")));
    CHECK_REFUSES("dimensions", load(with_shape("(1, 2, 3)}")));
    CHECK_REFUSES("dimensions", load(with_shape("()}")));
    CHECK_REFUSES("empty", load(with_shape("(0, 3)}")));
    CHECK_REFUSES("must be float32, float64", load(replaced(good, "<f8", "<c8")));
    CHECK(load(with_shape("(6,)}")).shape(1) == 6);
    CHECK_REFUSES("No such file", io::load_npy(folder / "none.npy"));
}

TEST_CASE("a file is replaced whole or not at all") {
    const support::Folder folder;
    io::write_file(folder / "a", "old");
    std::filesystem::create_symlink("a", folder / "link");
    io::FileWriter(folder / "a").write("half");
    CHECK(contents(folder / "a") == "old");
    io::write_file(folder / "link", "new");
    CHECK(contents(folder / "a") == "new");
    CHECK(file_count(folder) == 2);
    CHECK_THROWS_AS(io::write_file(folder / "missing/a", "text"), std::system_error);
    if (std::filesystem::exists("/dev/full"))
        CHECK_THROWS_AS(io::write_file("/dev/full", "text"), std::system_error);
}

TEST_CASE("a link is written through, even to a file that does not exist yet") {
    namespace fs = std::filesystem;
    const support::Folder folder;
    fs::create_directory(folder / "below");
    fs::create_symlink("below/second", folder / "first");
    fs::create_symlink("../end", folder / "below/second");
    io::write_file(folder / "first", "text");
    CHECK(contents(folder / "end") == "text");
    CHECK(fs::is_symlink(folder / "first"));
    CHECK(fs::is_symlink(folder / "below/second"));
}

TEST_CASE("a file keeps its permissions, and a read-only one its contents") {
    namespace fs = std::filesystem;
    const support::Folder folder;
    constexpr fs::perms secret = fs::perms::owner_read | fs::perms::owner_write;
    io::write_file(folder / "a", "first");
    fs::permissions(folder / "a", secret);
    io::write_file(folder / "a", "second");
    CHECK(fs::status(folder / "a").permissions() == secret);
    io::check_writable(folder / "a");
    io::check_writable(folder / "b");
    fs::permissions(folder / "a", fs::perms::owner_read);
    CHECK_THROWS_AS(io::check_writable(folder / "a"), std::system_error);
    CHECK_THROWS_AS(io::write_file(folder / "a", "third"), std::system_error);
    CHECK(contents(folder / "a") == "second");
    CHECK(file_count(folder) == 1);
}

TEST_CASE("a descriptor is written to, and its file is not replaced") {
    const support::Folder folder;
    io::write_file(folder / "log", "one ");
    const int descriptor = open((folder / "log").c_str(), O_WRONLY | O_APPEND);
    const std::string name = "/dev/fd/" + std::to_string(descriptor);
    io::write_file(name, "two ");
    io::write_file(name, "three");
    close(descriptor);
    CHECK(contents(folder / "log") == "one two three");
    CHECK_THROWS_AS(io::write_file(name, "four"), std::system_error);
}

TEST_CASE("a writer removes abandoned temporary files, and no others") {
    namespace fs = std::filesystem;
    const support::Folder folder;
    io::FileWriter alive(folder / "a");
    const std::string abandoned = alive.aside().string() + "0";
    const std::string elsewhere = folder / ".threebody-part.another-machine.1.0";
    for (const std::string& name : {abandoned, elsewhere}) std::ofstream(name) << "half";
    io::write_file(folder / "b", "text");
    CHECK_FALSE(fs::exists(abandoned));
    REQUIRE(fs::exists(elsewhere));
    fs::last_write_time(elsewhere, fs::last_write_time(elsewhere) - std::chrono::hours(2));
    io::write_file(folder / "b", "text");
    CHECK_FALSE(fs::exists(elsewhere));
    alive.write("whole");
    alive.commit();
    CHECK(contents(folder / "a") == "whole");
}

TEST_CASE("the checksum is CRC-32") {
    CHECK(io::checksum({"1234", "56789"}) == "cbf43926");
}

TEST_CASE("a model reloads to the same bits") {
    const search::VaeCodec codec = small_codec();
    const std::string bytes = bytes_of(codec);
    const search::VaeCodec loaded(io::load_ensemble<ml::Vae<>>({bytes, "model"}), 7.5);
    const ml::Rows<> latent = ml::standard_normal(5, 6, ml::Random(1));
    const ml::Rows<> potentials = codec.decode(latent);
    CHECK(io::load_codec({bytes, "model"})->decode(latent) == potentials);
    CHECK(loaded.encode(potentials) == codec.encode(potentials));
    CHECK(io::load_codec({bytes, "model"})->shape().log_range == 7.5);
    CHECK(bytes_of(loaded) == bytes);

    const search::PcaCodec pca(ml::fit_pca(potentials, 2, ml::Random(1)));
    CHECK(io::load_codec({bytes_of(pca), "model"})->decode(latent.leftCols(2)) ==
          pca.decode(latent.leftCols(2)));
}

TEST_CASE("stored models of format 1 decode to what PyTorch computes from them") {
    ml::Rows<> latent(1, 6);
    latent << 0.5F, -1, 0.25F, 1, 0, -0.5F;
    for (const auto& [name, expected] : {std::pair{"vae_format1.safetensors", 3.50304816},
                                         {"pca_format1.safetensors", 2.64427240}}) {
        const auto codec = io::load_codec(io::Tensors::read(io::Path(TEST_DATA) / name));
        CHECK(test::error(codec->decode(latent)(0, 3), expected) < 1e-6);
    }
}

TEST_CASE("a model opens after its tensors were reordered, but not after damage") {
    io::Tensors unusual(bytes_of(small_codec()), "model");
    unusual.add("added.10", 1.0);
    unusual.add("added.9", ml::Rows<>(0, 3));
    unusual.add("log_range", 3.0);
    for (const std::string& bytes :
         {unusual.bytes(), contents(TEST_DATA "/vae_format1.safetensors"),
          contents(TEST_DATA "/pca_format1.safetensors")}) {
        const std::string reordered = saved_again(bytes);
        REQUIRE((reordered != bytes));
        CHECK((io::Tensors(reordered, "model").bytes() == bytes));
        for (std::size_t at = 0; at < reordered.size(); at += 89) {
            std::string flipped = reordered;
            flipped[at] = static_cast<char>(flipped[at] ^ 1);
            CHECK_REFUSES("model: ", io::Tensors(flipped, "model"));
            CHECK_REFUSES("model: ", io::Tensors(reordered.substr(0, at), "model"));
        }
        CHECK_REFUSES("checksum", io::Tensors(reordered + '0', "model"));
        CHECK_REFUSES("no metadata", io::Tensors(replaced(reordered, "__meta", "__beta"), "model"));
    }
}

TEST_CASE("any damage to a model is noticed") {
    const std::string bytes = bytes_of(small_codec());
    for (std::size_t at = 0; at < bytes.size(); at += 97) {
        std::string flipped = bytes;
        flipped[at] = static_cast<char>(flipped[at] ^ 1);
        CHECK_REFUSES("model: ", io::load_codec({flipped, "model"}));
        CHECK_REFUSES("model: ", io::load_codec({bytes.substr(0, at), "model"}));
    }
    CHECK_REFUSES("format version is 9",
                  io::Tensors(replaced(bytes, R"(format":"1)", R"(format":"9)"), "model"));

    // Whole files whose tensors do not fit each other.
    const auto load_with = [&](const std::string& key, const ml::Rows<>& matrix) {
        io::Tensors file(bytes, "model");
        file.add(key, matrix);
        return io::load_codec({file.bytes(), "model"});
    };
    CHECK_REFUSES("wrong shape", load_with("member.1.decoder.3.weight", ml::Rows<>::Zero(40, 35)));
    CHECK_REFUSES("wrong shape", load_with("deviation", ml::Rows<>::Zero(1, 5)));
    CHECK_REFUSES("not finite", load_with("deviation", ml::Rows<>::Constant(1, 40, INFINITY)));
}

TEST_CASE("a plain network reloads to the same bits, and a false table of layers is refused") {
    ml::Network<> network =
        ml::make_network({ml::convolution(1, 4, 3, 10, ml::Activation::gelu),
                          ml::dense(40, 33, ml::Activation::relu), ml::dense(33, 2)});
    ml::Random random(1);
    ml::randomise(network, random, network.size());
    const support::Folder folder;
    io::save_network(folder / "network", network);
    const ml::Rows<> inputs = ml::standard_normal(5, 30, random);
    CHECK(ml::run(io::load_network(folder / "network"), inputs) == ml::run(network, inputs));

    const auto load_with = [&](ml::Index row, ml::Index column, double value) {
        io::Tensors file;
        io::store(file, "own.", network);
        ml::Rows<double> layers = file.matrix<double>("own.layers");
        layers(row, column) = value;
        file.add("own.layers", layers);
        return io::load_network({file.bytes(), "network"}, "own.");
    };
    CHECK(load_with(2, 4, 2).back().shape().activation == ml::Activation::relu);
    for (const double size : {0.0, -1.0, 2.5, 1e300})
        CHECK_REFUSES("damaged", load_with(0, 3, size));
    CHECK_REFUSES("unknown", load_with(1, 4, 3));
    CHECK_REFUSES("do not fit", load_with(0, 2, 11));
    CHECK_REFUSES("wrong shape", load_with(0, 0, 1e9));
}

TEST_CASE("a trained codec and the state of a search reload to the same bits") {
    const search::TrainedCodec trained = search::train_codec(
        search::random_training_set(55, {27, 2}), {.codec = search::CodecKind::pca, .members = 2});
    CHECK((bytes_of(io::load_trained_codec({bytes_of(trained), "model"})) == bytes_of(trained)));
    const search::Search steps(
        *trained.codec, {.score = {.poles = 10}, .genetic = {.populations = 2}, .generations = 1});
    for (search::SearchState state;; steps.step(state)) {
        CHECK((bytes_of(io::load_search_state({bytes_of(state), "state"})) == bytes_of(state)));
        if (steps.is_finished(state)) break;
    }
}

TEST_CASE("a stored checkpoint of format 1 opens, and its search goes on") {
    // From `search --model pca_format1.safetensors --populations 1 --generations 3 --poles 8`.
    const auto codec = io::load_codec(io::Tensors::read(TEST_DATA "/pca_format1.safetensors"));
    const search::SearchState state =
        io::load_search_state(io::Tensors::read(TEST_DATA "/search_format1.safetensors"));
    REQUIRE(state.populations.generation == 3);
    const search::SearchResult result = search::run_search(
        *codec, {.score = {.poles = 8}, .genetic = {.populations = 1}, .generations = 3}, {state});
    // Builds for different CPUs decode to different last digits of a float.
    CHECK(test::error(result.genetic.findings.front().loss, state.history(3, 0)) < 1e-3);
    CHECK(result.refined.potentials.rows() == 1);
}
