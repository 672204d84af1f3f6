#include <cerrno>

#include "ethmeasure/core/error.hpp"
#include "storage/hdf5_file.hpp"

namespace ethmeasure {
namespace {

// Every run of format 1 has this text attribute.
constexpr const char* kRunMarkerAttribute = "terms_id";

}  // namespace

ResultsIndex Hdf5File::read_index(Verification verification) const {
  ResultsIndex index;
  for (const std::string& name : read_link_names(runs_)) {
    begin_operation();
    try {
      const Hdf5Handle run = open_if_run(name);
      if (run < 0) {
        index.user_entries.insert(name);
        continue;
      }
      if (verification == Verification::kFull) verify_run(run);
    } catch (const InputError&) {
      index.damaged_runs.insert(name);
    }
    index.runs.insert(index.runs.end(), name);
  }
  return index;
}

Hdf5Handle Hdf5File::open_if_run(const std::string& name) const {
  Hdf5Handle object(H5Oopen(runs_, name.c_str(), H5P_DEFAULT));
  if (object < 0) {
    H5L_info_t link{};
    check_status(H5Lget_info(runs_, name.c_str(), &link, H5P_DEFAULT));
    if (link.type == H5L_TYPE_HARD) throw_error();
    return {};  // a dangling soft or external link
  }
  const bool is_run =
      H5Iget_type(object) == H5I_GROUP && check_status(H5Aexists(object, kRunMarkerAttribute)) > 0;
  return is_run ? std::move(object) : Hdf5Handle();
}

// Visiting loads each object header, which verifies its checksum. Strings are in global heaps,
// which have no checksum: reading two strings of each run loads those heaps.
void Hdf5File::verify_run(hid_t run) const {
  const auto visit = [](hid_t, const char*, const H5L_info_t*, void*) -> herr_t { return 0; };
  check_status(H5Lvisit(run, H5_INDEX_NAME, H5_ITER_NATIVE, visit, nullptr));
  static_cast<void>(read_attribute(run, kRunMarkerAttribute));
  if (check_status(H5Lexists(run, "config", H5P_DEFAULT)) > 0) {
    static_cast<void>(read_dataset(make_handle(H5Oopen(run, "config", H5P_DEFAULT))));
  }
}

}  // namespace ethmeasure
