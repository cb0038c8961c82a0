#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <boost/crc.hpp>
#include <nlohmann/json.hpp>

#include <threebody/io/file.hpp>
#include <threebody/io/tensor_order.hpp>
#include <threebody/ml/rows.hpp>

namespace threebody::io {

/// CRC-32 as eight hexadecimal digits.
[[nodiscard]] inline std::string checksum(std::initializer_list<std::string_view> parts) {
    boost::crc_32_type crc;
    for (const std::string_view part : parts) crc.process_bytes(part.data(), part.size());
    const std::string digits = numerics::text(std::hex, crc.checksum());
    return std::string(8 - digits.size(), '0') + digits;
}

/// Named matrices and named texts, stored as a safetensors file. Its metadata also carry a format
/// version and a checksum, which covers the header and the data but survives a change of their
/// order.
class Tensors {
public:
    static constexpr std::size_t max_bytes = std::size_t{1} << 32U;
    static constexpr std::string_view format_version = "1";

    Tensors() = default;

    /// Throws std::invalid_argument, with `name` in its message, unless the bytes are whole.
    Tensors(std::string bytes, std::string name) : name_(std::move(name)), data_(std::move(bytes)) {
        std::uint64_t length = 0;
        check(data_.size() > sizeof length, "it is not a model or checkpoint file");
        std::memcpy(&length, data_.data(), sizeof length);
        check(data_[sizeof length] == '{' && length <= max_header,
              "it is not a model or checkpoint file");
        check(length <= data_.size() - sizeof length, "it is damaged: it ends inside its header");
        const auto shallow = [&](int depth, auto, const auto&) {
            check(depth < 8, "its header is damaged");
            return true;
        };
        header_ = Json::parse(data_.substr(sizeof length, length), shallow, false);
        check(header_.is_object(), "its header is damaged");
        data_.erase(0, sizeof length + length);
        check(header_.contains(metadata), "it has no metadata: it is damaged, not from threebody, ",
              "or was saved again without them");
        const std::string version = text("threebody_format");
        check(version == format_version, "its format version is ", version.substr(0, 20),
              ", but this release reads version ", format_version);
        fingerprint_ = text("checksum");
        header_[metadata].erase("checksum");
        if (fingerprint_ == own_checksum()) return;
        // Another program may have saved the same tensors in an order of its own.
        const std::size_t size = data_.size();
        *this = in_order();
        check(data_.size() == size && fingerprint_ == own_checksum(), mismatch);
    }

    [[nodiscard]] static Tensors read(const Path& path) {
        return {read_file(path, max_bytes), path.string()};
    }

    [[nodiscard]] std::string bytes() const {
        Tensors file = in_order();
        file.set_text("threebody_format", std::string(format_version));
        file.set_text("checksum", file.own_checksum());
        std::string dumped = file.header_.dump();
        dumped.resize((dumped.size() + 7) / 8 * 8, ' ');
        const std::uint64_t length = dumped.size();
        std::string result(sizeof length, '\0');
        std::memcpy(result.data(), &length, sizeof length);
        return result.append(dumped).append(file.data_);
    }

    /// The checksum of the file that this was read from.
    [[nodiscard]] const std::string& fingerprint() const { return fingerprint_; }

    void write(const Path& path) const { write_file(path, bytes()); }

    void set_text(const std::string& key, const std::string& value) {
        header_[metadata][key] = value;
    }

    [[nodiscard]] std::string text(const std::string& key) const {
        const auto texts = header_.find(metadata);
        check(texts != header_.end() && texts->contains(key) && texts->at(key).is_string(),
              "it is damaged or not from threebody: its metadata lack \"", key, '"');
        return texts->at(key);
    }

    /// Adds a matrix of float or double.
    template <class Derived>
    void add(const std::string& key, const Eigen::DenseBase<Derived>& matrix) {
        using Real = typename Derived::Scalar;
        const ml::Rows<Real> rows = matrix;
        const std::size_t begin = data_.size();
        data_.resize(begin + static_cast<std::size_t>(rows.size()) * sizeof(Real));
        if (rows.size() > 0) std::memcpy(&data_[begin], rows.data(), data_.size() - begin);
        header_[key] = {{"dtype", type_name<Real>()},
                        {"shape", {rows.rows(), rows.cols()}},
                        {"data_offsets", {begin, data_.size()}}};
    }

    void add(const std::string& key, double number) {
        add(key, Eigen::Matrix<double, 1, 1>(number));
    }

    [[nodiscard]] bool contains(const std::string& key) const { return header_.contains(key); }

    /// A matrix without NaN. Give `any` for a size that the file may choose.
    template <class Real>
    [[nodiscard]] ml::Rows<Real> matrix(const std::string& key, ml::Index rows = any,
                                        ml::Index columns = any) const {
        check(contains(key) && header_[key].is_object() &&
                  header_[key].value("dtype", Json()) == type_name<Real>(),
              "it lacks the tensor \"", key, '"');
        const auto [height, width] = pair(key, "shape");
        const auto [begin, end] = pair(key, "data_offsets");
        check(begin <= end && end <= data_.size() && (end - begin) % sizeof(Real) == 0 &&
                  height * width == (end - begin) / sizeof(Real),
              "the tensor \"", key, "\" does not fit its data");
        check((rows == any || std::cmp_equal(rows, height)) &&
                  (columns == any || std::cmp_equal(columns, width)),
              "the tensor \"", key, "\" has the wrong shape");
        ml::Rows<Real> result(height, width);
        if (end > begin) std::memcpy(result.data(), &data_[begin], end - begin);
        check(!result.hasNaN(), "the tensor \"", key, "\" holds NaN");
        return result;
    }

    /// A matrix of float that is finite and not empty, as the parameters of a model are.
    [[nodiscard]] ml::Rows<> finite(const std::string& key, ml::Index rows = any,
                                    ml::Index columns = any) const {
        ml::Rows<> result = matrix<float>(key, rows, columns);
        check(result.size() > 0 && result.allFinite(), "the tensor \"", key,
              "\" is empty or not finite");
        return result;
    }

    [[nodiscard]] double number(const std::string& key) const {
        return matrix<double>(key, 1, 1)(0, 0);
    }

    /// Throws std::invalid_argument with the file's name unless `rule` holds.
    template <class... Parts>
    void check(bool rule, const Parts&... parts) const {
        numerics::require(rule, name_, ": ", parts...);
    }

    static constexpr ml::Index any = -1;

private:
    using Json = nlohmann::json;
    static constexpr const char* metadata = "__metadata__";
    static constexpr std::uint64_t max_header = 1U << 22U;
    static constexpr const char* mismatch =
        "it is damaged or truncated: its checksum does not match";

    [[nodiscard]] std::string own_checksum() const { return checksum({header_.dump(), data_}); }

    /// The same tensors and texts, with the data in the order of `tensor_rank`.
    [[nodiscard]] Tensors in_order() const {
        std::vector<std::pair<detail::TensorRank, std::string>> keys;
        for (const auto& item : header_.items()) {
            if (item.key() != metadata)
                keys.emplace_back(detail::tensor_rank(item.key()), item.key());
        }
        std::ranges::sort(keys);
        Tensors result;
        result.name_ = name_;
        result.fingerprint_ = fingerprint_;
        result.header_ = header_;
        result.data_.reserve(data_.size());
        for (const auto& [rank, key] : keys) {
            check(header_[key].is_object(), mismatch);
            const auto [begin, end] = pair(key, "data_offsets");
            const std::size_t filled = result.data_.size();
            check(begin <= end && end <= data_.size() && end - begin <= data_.size() - filled,
                  mismatch);
            result.data_.append(data_, begin, end - begin);
            result.header_[key]["data_offsets"] = {filled, result.data_.size()};
        }
        return result;
    }

    template <class Real>
    static const char* type_name() {
        static_assert(std::is_same_v<Real, float> || std::is_same_v<Real, double>);
        return std::is_same_v<Real, float> ? "F32" : "F64";
    }

    /// Two sizes whose product cannot overflow.
    [[nodiscard]] std::pair<std::size_t, std::size_t> pair(const std::string& key,
                                                           const char* field) const {
        const Json list = header_[key].value(field, Json());
        const auto is_size = [](const Json& item) {
            return item.is_number_integer() && item >= 0 && item < max_bytes;
        };
        check(list.is_array() && list.size() == 2 && is_size(list[0]) && is_size(list[1]),
              "the tensor \"", key, "\" is damaged");
        return {list[0].get<std::size_t>(), list[1].get<std::size_t>()};
    }

    std::string name_;
    std::string fingerprint_;
    Json header_ = Json::object();
    std::string data_;
};

}  // namespace threebody::io
