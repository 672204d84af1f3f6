#include <algorithm>
#include <cerrno>
#include <memory>
#include <type_traits>

#include "storage/hdf5_file.hpp"

// Attributes and datasets of types that a Record cannot hold are skipped.
namespace ethmeasure {
namespace {

// The depth of observables/NAME/. The limit also terminates cycles of links.
constexpr int kMaxDepth = 2;

template <class Info>
herr_t collect_name(hid_t /*object*/, const char* name, const Info* /*info*/, void* names) try {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
} catch (const std::bad_alloc&) {  // must not unwind through HDF5
  errno = ENOMEM;
  return -1;
}

std::string take_string(char* characters) {
  const std::unique_ptr<char, herr_t (*)(void*)> owner(characters, H5free_memory);
  return characters == nullptr ? "" : characters;
}

}  // namespace

std::vector<std::string> Hdf5File::read_link_names(hid_t group) const {
  begin_operation();
  std::vector<std::string> names;
  check_status(
      H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect_name<H5L_info_t>, &names));
  std::ranges::sort(names);
  return names;
}

Record Hdf5File::read(const std::string& run, const NameFilter& datasets,
                      const NameFilter& attributes) const {
  begin_operation();
  const Hdf5Handle group = make_handle(H5Gopen2(runs_, run.c_str(), H5P_DEFAULT));
  std::vector<std::string> names;
  check_status(
      H5Aiterate2(group, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect_name<H5A_info_t>, &names));
  Record record;
  for (const std::string& name : names) {
    if (!attributes(name)) continue;
    if (auto value = read_attribute(group, name)) record.attributes[name] = std::move(*value);
  }
  read_datasets(group, "", datasets, record);
  return record;
}

std::optional<Attribute> Hdf5File::read_attribute(hid_t object, const std::string& name) const {
  const Hdf5Handle attribute = make_handle(H5Aopen(object, name.c_str(), H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(make_handle(H5Aget_space(attribute))) != 1) return {};
  const Hdf5Handle type = make_handle(H5Aget_type(attribute));
  const auto read_as = [&]<class T>(hid_t memory_type, T value) {
    check_status(H5Aread(attribute, memory_type, static_cast<void*>(&value)));
    return value;
  };
  switch (H5Tget_class(type)) {
    case H5T_INTEGER:
      return read_as(H5T_NATIVE_INT64, std::int64_t{});
    case H5T_FLOAT:
      return read_as(H5T_NATIVE_DOUBLE, 0.0);
    case H5T_ENUM:
      return read_as(H5T_NATIVE_INT8, std::int8_t{}) != 0;
    case H5T_STRING:
      if (H5Tis_variable_str(type) <= 0) return {};
      return take_string(read_as(type, static_cast<char*>(nullptr)));
    default:
      return {};
  }
}

void Hdf5File::read_datasets(hid_t group, const std::string& prefix, const NameFilter& requested,
                             Record& record) const {
  for (const std::string& link : read_link_names(group)) {
    const std::string name = prefix + link;
    const bool as_dataset = requested(name);
    const bool as_group = std::ranges::count(prefix, '/') < kMaxDepth && requested(name + '/');
    if (!as_dataset && !as_group) continue;
    const Hdf5Handle object = make_handle(H5Oopen(group, link.c_str(), H5P_DEFAULT));
    const H5I_type_t kind = H5Iget_type(object);
    if (kind == H5I_GROUP && as_group) read_datasets(object, name + '/', requested, record);
    if (kind != H5I_DATASET || !as_dataset) continue;
    if (auto dataset = read_dataset(object)) record.datasets[name] = std::move(*dataset);
  }
}

std::optional<Dataset> Hdf5File::read_dataset(hid_t dataset) const {
  const Hdf5Handle space = make_handle(H5Dget_space(dataset));
  const Hdf5Handle type = make_handle(H5Dget_type(dataset));
  std::vector<hsize_t> shape(check_status(H5Sget_simple_extent_ndims(space)));
  check_status(H5Sget_simple_extent_dims(space, shape.data(), nullptr));
  const hssize_t count = check_status(H5Sget_simple_extent_npoints(space));
  const auto read_as = [&]<class T>(hid_t memory_type, T zero) {
    std::vector<T> values(count, zero);
    if (count > 0) {
      const hid_t transfer = std::is_pointer_v<T> ? hid_t{transfer_properties_} : H5P_DEFAULT;
      check_status(H5Dread(dataset, memory_type, H5S_ALL, H5S_ALL, transfer,
                           static_cast<void*>(values.data())));
    }
    return values;
  };
  Dataset result{{shape.begin(), shape.end()}, {}};
  const H5T_class_t kind = H5Tget_class(type);
  if (kind == H5T_FLOAT) {
    result.values = read_as(H5T_NATIVE_DOUBLE, 0.0);
  } else if (kind == H5T_INTEGER && H5Tequal(type, H5T_NATIVE_UINT8) > 0) {
    result.values = read_as(H5T_NATIVE_UINT8, std::uint8_t{});
  } else if (kind == H5T_INTEGER) {
    result.values = read_as(H5T_NATIVE_INT64, std::int64_t{});
  } else if (H5Tequal(type, complex_type_) > 0) {
    result.values = read_as(complex_type_, Complex{});
  } else if (count == 1 && H5Tis_variable_str(type) > 0) {
    result.values = take_string(read_as(type, static_cast<char*>(nullptr)).front());
  } else {
    return {};
  }
  return result;
}

}  // namespace ethmeasure
