#include "storage/results_file.hpp"

#include <optional>

#include "storage/hdf5_file.hpp"
#include "storage/results_transaction.hpp"

namespace ethmeasure {

struct ResultsFile::Contents {
  Hdf5File file;
  std::optional<std::vector<std::string>> run_names;  // read on first use
};

ResultsFile::ResultsFile(const std::filesystem::path& path)
    : contents_(std::make_unique<Contents>(Hdf5File(path, Hdf5File::Mode::kRead, path.string()))) {}

ResultsFile::ResultsFile(ResultsFile&&) noexcept = default;
ResultsFile& ResultsFile::operator=(ResultsFile&&) noexcept = default;
ResultsFile::~ResultsFile() = default;

const std::vector<std::string>& ResultsFile::run_names() const {
  if (!contents_->run_names) {
    contents_->run_names.emplace(
        std::from_range, contents_->file.read_index(Hdf5File::Verification::kGroupHeader).runs);
  }
  return *contents_->run_names;
}

Record ResultsFile::read(const std::string& run, const NameFilter& datasets,
                         const NameFilter& attributes) const {
  return contents_->file.read(run, datasets, attributes);
}

void add_runs(const std::filesystem::path& path, const std::map<std::string, Record>& runs) {
  const Output output(path);
  retry_with_backoff(output, [&] {
    ResultsTransaction transaction(output);
    for (const auto& [name, record] : runs) transaction.add(name, record);
    return transaction.commit();
  });
}

}  // namespace ethmeasure
