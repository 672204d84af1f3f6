#include <cerrno>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <type_traits>

#include "core/sizes.hpp"
#include "storage/hdf5_file.hpp"

namespace ethmeasure {
namespace {

constexpr std::size_t kMaxCompactBytes = 32 * kKiB;  // HDF5's limit is just under 64 KiB

}  // namespace

void Hdf5File::write(const std::string& run, const Record& record) {
  begin_operation();
  Hdf5Handle group =
      make_handle(H5Gcreate2(runs_, run.c_str(), link_properties_, run_properties_, H5P_DEFAULT));
  for (const auto& [name, value] : record.attributes) write_attribute(group, name, value);
  for (const auto& [name, dataset] : record.datasets) write_dataset(group, name, dataset);
  check_status(group.close());
}

void Hdf5File::write_attribute(hid_t object, const std::string& name, const Attribute& value) {
  const auto write_values = [&](hid_t type, const void* data) {
    Hdf5Handle attribute = make_handle(
        H5Acreate2(object, name.c_str(), type, scalar_space_, attribute_properties_, H5P_DEFAULT));
    check_status(H5Awrite(attribute, type, data));
    check_status(attribute.close());
  };
  if (const auto* text = std::get_if<std::string>(&value)) {
    const char* const characters = text->c_str();
    write_values(string_type_, static_cast<const void*>(&characters));
  } else if (const auto* flag = std::get_if<bool>(&value)) {
    write_values(bool_type_, flag);
  } else if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    write_values(H5T_NATIVE_INT64, integer);
  } else {
    write_values(H5T_NATIVE_DOUBLE, &std::get<double>(value));
  }
}

void Hdf5File::write_dataset(hid_t group, const std::string& name, const Dataset& dataset) {
  const auto write_values = [&](hid_t type, hid_t space, const void* data, std::size_t bytes) {
    const bool compact = bytes > 0 && bytes <= kMaxCompactBytes;
    Hdf5Handle stored = make_handle(
        H5Dcreate2(group, name.c_str(), type, space, link_properties_,
                   compact ? compact_properties_ : contiguous_properties_, H5P_DEFAULT));
    if (bytes > 0)
      check_status(H5Dwrite(stored, type, H5S_ALL, H5S_ALL, transfer_properties_, data));
    check_status(stored.close());
  };
  const auto write_array = [&]<class T>(hid_t type, const std::vector<T>& values) {
    const std::vector<hsize_t> shape(dataset.shape.begin(), dataset.shape.end());
    if (std::reduce(shape.begin(), shape.end(), hsize_t{1}, std::multiplies()) != values.size()) {
      throw std::logic_error("the shape of the dataset " + name + " does not match its values");
    }
    write_values(
        type, make_handle(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr)),
        values.data(), values.size() * sizeof(T));
  };
  std::visit(
      [&]<class Values>(const Values& values) {
        using T = typename Values::value_type;
        if constexpr (std::is_same_v<T, char>) {
          const char* const characters = values.c_str();
          write_values(string_type_, scalar_space_, static_cast<const void*>(&characters),
                       sizeof characters);
        } else if constexpr (std::is_same_v<T, double>) {
          write_array(H5T_NATIVE_DOUBLE, values);
        } else if constexpr (std::is_same_v<T, std::int64_t>) {
          write_array(H5T_NATIVE_INT64, values);
        } else if constexpr (std::is_same_v<T, Complex>) {
          write_array(complex_type_, values);
        } else {
          write_array(H5T_NATIVE_UINT8, values);
        }
      },
      dataset.values);
}

}  // namespace ethmeasure
